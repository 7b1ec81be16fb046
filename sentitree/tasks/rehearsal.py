"""Text on which a model is held to its old answers while it learns a few corrections."""

import random
from functools import partial

from sentitree.data.corpus import reshaped
from sentitree.data.dataset import WeightedDataset
from sentitree.data.generated.lessons import lessons
from sentitree.data.splits import placeholder_trees
from sentitree.data.teacher import soft_targets_of
from sentitree.models import TreeNetwork
from sentitree.text.tokeniser import Tokeniser
from sentitree.trees import NO_LABEL

_LESSONS, _JUMBLES = 2000, 4000
_LONGEST_JUMBLE = 24
_PER_EPOCH, _CORRECTIONS_PER_EPOCH = 2000, 150


def rehearsed(corrections: WeightedDataset, start: TreeNetwork) -> WeightedDataset:
    """A model keeps none of its training text, so this is made up: generated sentences, and words
    at random, each as often as the model met it."""
    draw, vocabulary, cut = random.Random(0), start.vocabulary, Tokeniser(start.tokenisation).words
    met = vocabulary.words[: len(vocabulary.counts)]
    words = iter(draw.choices(met, vocabulary.counts, k=_JUMBLES * _LONGEST_JUMBLE))
    texts = [cut(text) for text in lessons(_LESSONS, 0)]
    for _ in range(_JUMBLES):
        texts.append([[*(next(words) for _ in range(draw.randint(1, _LONGEST_JUMBLE))), "."]])
    trees = reshaped(placeholder_trees(texts, [NO_LABEL] * len(texts)), start.shape, start.parser)
    old = WeightedDataset.once(trees).times(_PER_EPOCH / len(trees))
    new = corrections.untaught().times(max(2, _CORRECTIONS_PER_EPOCH / len(corrections.trees)))
    return WeightedDataset.joined([new, old]).with_soft_targets(
        partial(soft_targets_of, start), len(start.labels)
    )
