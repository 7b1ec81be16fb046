"""The data that a worker has read, for its next fit to take over."""

import json
import random
from typing import Any

import numpy as np
import torch

from sentitree.data import Corpus
from sentitree.data.splits import Splits

_APPLIED_AFTER_READING = {"batch_size", "eval_batch_size", "by_length", "task", "shape"}
_APPLIED_AFTER_READING |= {"root_only", "parser", "unlabelled"}

_latest: dict[str, Splits] = {}


def read_once(corpus: Corpus, config: dict[str, Any]) -> None:
    """Fill `corpus.as_read`. `config` is the class and arguments that it was built from."""
    options = {k: v for k, v in config["init_args"].items() if k not in _APPLIED_AFTER_READING}
    key = json.dumps(config | {"init_args": options}, default=str)
    if key in _latest:
        corpus.as_read = _latest[key]
        return
    _latest.clear()
    before = _random_states()
    splits = corpus.as_read
    if _random_states() == before:  # or what was read depends on the fit's seed
        _latest[key] = splits


def _random_states() -> object:
    of_numpy: Any = np.random.get_state()
    return random.getstate(), of_numpy[1].tobytes(), of_numpy[2], torch.get_rng_state().tolist()
