"""Rows that mend a starting model: it learns them all, and keeps its classes and its answers."""

import logging
import random
from collections.abc import Iterable
from dataclasses import replace

from sentitree.data.generated.lessons import lessons
from sentitree.data.reshaping import reshaped
from sentitree.data.splits import Splits, placeholder_trees
from sentitree.models import Network
from sentitree.readers.columns import CORRECTION, key
from sentitree.readers.table import Table
from sentitree.text.tokeniser import Tokeniser
from sentitree.trees import NO_LABEL, Tree

log = logging.getLogger(__name__)

NAME = "corrections"  # of their metrics

_LESSONS, _JUMBLES = 500, 1500
_LONGEST_JUMBLE = 30
_UNKNOWN, _UNKNOWN_SHARE = "qzxj", 0.03


def are_marked(tables: Iterable[Table]) -> bool:
    """As a report saves them."""
    return all(CORRECTION in map(key, table.columns) for table in tables)


def all_learned(splits: Splits) -> Splits:
    """The dev split repeats them, to show how many were learned."""
    log.info("Taking the rows as corrections, so none is held out")
    return replace(splits, train=splits.train + splits.dev, dev=splits.train + splits.dev)


def made_up_texts(model: Network) -> list[Tree]:
    """To stand for all other text. A model keeps none of its training text, so these are generated
    sentences, and words at random, as often as it met each."""
    draw, vocabulary, cut = random.Random(0), model.vocabulary, Tokeniser(model.tokenisation).words
    met = [*vocabulary.words[: len(vocabulary.counts)], _UNKNOWN]
    counts = [*vocabulary.counts, _UNKNOWN_SHARE * sum(vocabulary.counts)]
    words = iter(draw.choices(met, counts, k=_JUMBLES * _LONGEST_JUMBLE))
    texts = [cut(text) for text in lessons(_LESSONS, 0)]
    for _ in range(_JUMBLES):
        texts.append([[*(next(words) for _ in range(draw.randint(1, _LONGEST_JUMBLE))), "."]])
    return reshaped(placeholder_trees(texts, [NO_LABEL] * len(texts)), model.shape, model.parser)
