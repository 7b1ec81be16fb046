"""Rows that mend a starting model: it learns them all, and keeps its classes and its answers."""

import logging
import random
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from sentitree.data.dataset import WeightedDataset
from sentitree.data.generated.lessons import lessons
from sentitree.data.prepared import Learner, Part
from sentitree.data.reshaping import reshaped
from sentitree.data.splits import Splits, placeholder_trees
from sentitree.data.teacher import soft_targets_of
from sentitree.labels import correspondence, whole_scale
from sentitree.models import Network, TreeNetwork
from sentitree.readers.columns import CORRECTION, key
from sentitree.readers.table import Table
from sentitree.text.tokeniser import Tokeniser
from sentitree.trees import NO_LABEL

log = logging.getLogger(__name__)

NAME = "corrections"  # of their metrics

_LESSONS, _JUMBLES = 2000, 4000
_LONGEST_JUMBLE = 24
_PER_EPOCH, _CORRECTIONS_PER_EPOCH = 2000, 150


def are_marked(tables: Iterable[Table]) -> bool:
    """As a report saves them."""
    return all(CORRECTION in map(key, table.columns) for table in tables)


def all_learned(splits: Splits) -> Splits:
    """The dev split repeats them, to show how many were learned."""
    log.info("Taking the rows as corrections, so none is held out")
    return replace(splits, train=splits.train + splits.dev, dev=splits.train + splits.dev)


def corrected(part: Part, learner: Learner, start: Network | None) -> TreeNetwork | None:
    """The starting model, if the part corrects it in labels that it can express."""
    if part.is_held_out or not (learner.takes_soft_targets and isinstance(start, TreeNetwork)):
        return None
    labels = part.splits.labels
    fits = set(labels) <= set(start.labels) or correspondence(start.labels, whole_scale(labels))
    return start if fits else None


def rehearsed(corrections: WeightedDataset, start: TreeNetwork) -> WeightedDataset:
    """With text on which the model is held to its old answers. It keeps none of its training text,
    so this is made up: generated sentences, and words at random, as often as it met each."""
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
