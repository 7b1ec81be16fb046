"""The data that a worker has read, for its next fit to take over."""

import json
import random
from typing import Any

import numpy as np
import torch

from sentitree.data import Corpus, Mixture

_APPLIED_AFTER_READING = {"batch_size", "eval_batch_size", "by_length", "task", "shape", "parser"}
_APPLIED_AFTER_READING |= {"root_only", "unlabelled", "train_limit", "balance", "noise", "weights"}

_latest: dict[str, list[dict[str, Any]]] = {}


def read_once(corpus: Corpus, config: dict[str, Any]) -> None:
    """`config` is the class and arguments that the corpus was built from."""
    options = {k: v for k, v in config["init_args"].items() if k not in _APPLIED_AFTER_READING}
    key = json.dumps(config | {"init_args": options}, default=str)
    readers = (
        [member.corpus for member in corpus.members] if isinstance(corpus, Mixture) else [corpus]
    )
    if key in _latest:
        for reader, attributes in zip(readers, _latest[key], strict=True):
            vars(reader).update(attributes)
        return
    _latest.clear()
    before = _random_states()
    read = [_set_by_reading(reader) for reader in readers]
    if _random_states() == before:  # or what was read depends on the fit's seed
        _latest[key] = read


def _set_by_reading(corpus: Corpus) -> dict[str, Any]:
    """`as_read` and its fingerprint, and whatever else the corpus notes while it reads."""
    before = dict(vars(corpus))
    _ = corpus.fingerprint
    return {k: v for k, v in vars(corpus).items() if k not in before or before[k] is not v}


def _random_states() -> object:
    of_numpy: Any = np.random.get_state()
    return random.getstate(), of_numpy[1].tobytes(), of_numpy[2], torch.get_rng_state().tolist()
