"""The texts that a model has trained on or been chosen by, on which it is never scored."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from sentitree.data.copies import packed, text_keys, unpacked
from sentitree.data.splits import NAMES, Splits
from sentitree.errors import SentitreeError
from sentitree.readers.table import counted
from sentitree.trees import NO_LABEL

log = logging.getLogger(__name__)

type Seen = dict[str, str]  # for the train and the dev split, the `packed` keys of their texts


def of(splits: Splits, is_scored_whole: bool = False) -> Seen:
    """Splits that are scored whole keep the texts that they share with an earlier one."""
    found = {}
    for index, name in enumerate(NAMES[:2]):
        keys = text_keys([tree for tree in splits[name] if tree.labels.max() != NO_LABEL])
        later = [tree for other in NAMES[index + 1 :] for tree in splits[other]]
        found[name] = packed(np.setdiff1d(keys, text_keys(later)) if is_scored_whole else keys)
    return found


def union(each: Sequence[Mapping[str, str]]) -> Seen:
    """What a model has seen, its students and successors have seen too."""
    names = sorted({name for seen in each for name in seen})
    return {name: packed(*(unpacked(seen.get(name, "")) for seen in each)) for name in names}


def without(splits: Splits, split: str, seen: Mapping[str, str], origin: str) -> Splits:
    """The `split` without the texts that the model has seen in an earlier one."""
    known = np.concatenate([unpacked(seen.get(name, "")) for name in NAMES[: NAMES.index(split)]])
    is_new = ~np.isin(text_keys(splits[split]), known)
    if is_new.all():
        return splits
    if not is_new.any() and not splits.train:
        raise SentitreeError(f"{origin}: the model has seen every row in training")
    rows = f"{counted(len(is_new) - int(is_new.sum()), 'row')} of {len(is_new):,}"
    log.warning("Left out of the %s data: %s that the model saw in training", split, rows)
    kept: dict[str, Any] = {split: list(compress(splits[split], is_new))}
    return replace(splits, **kept)
