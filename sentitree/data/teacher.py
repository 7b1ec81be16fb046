"""A saved model's probabilities on every node of some trees, worked out once and kept."""

import hashlib
import logging
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import load, save
from tqdm import tqdm

from sentitree.analysis.scored import ScoredTree, batches_of, score_trees
from sentitree.data.dataset import SoftTargets
from sentitree.engine import has_bfloat16
from sentitree.errors import SentitreeError
from sentitree.inference import saved
from sentitree.labels import correspondence
from sentitree.models import ContextualLeaves, TreeNetwork
from sentitree.system import caching
from sentitree.trees import Tree

log = logging.getLogger(__name__)

_CACHE_VERSION = 2
_TREES_PER_FILE = 2000  # all that a kill can lose


def soft_targets_of(network: TreeNetwork, trees: Sequence[Tree]) -> SoftTargets:
    """For each tree, `[nodes, classes]`."""
    device = network.device.type
    is_mixed = isinstance(network.leaves, ContextualLeaves) and has_bfloat16(device)
    with torch.autocast(device, torch.bfloat16, enabled=is_mixed):
        scored = score_trees(network, batches_of(network, trees))
    if network.builds_trees:
        return [_by_span(own, tree) for own, tree in zip(scored, trees, strict=True)]
    return [probabilities.astype(np.float16) for _, probabilities in scored]


def _by_span(scored: ScoredTree, tree: Tree) -> NDArray[np.float16]:
    """An autoencoder has no targets for a phrase that its own tree lacks."""
    known = dict(zip(map(tuple, scored.tree.spans.tolist()), scored.probabilities, strict=True))
    nothing = np.zeros(scored.probabilities.shape[1])
    return np.array([known.get(tuple(span), nothing) for span in tree.spans.tolist()], np.float16)


class Teacher:
    """`model` is `bundled`, a checkpoint, an exported folder or a run id. It runs on `device`."""

    def __init__(self, model: str, device: torch.device | str) -> None:
        self._path, self._device = saved.named(model), device
        if not self._path.exists():
            raise SentitreeError(
                f"there is no teacher at {model}; train one, and pass --model.teacher RUN_ID"
            )
        network = saved.load_network(self._path)
        if not isinstance(network, TreeNetwork):
            raise SentitreeError(f"{model} is a parser, and has no labels to teach")
        self.network = network

    def soft_targets(self, trees: Sequence[Tree], labels: tuple[str, ...]) -> SoftTargets:
        """For each tree, `[nodes, labels]`."""
        own = self.network.labels
        if own != labels and (folding := correspondence(own, labels)) is None:
            raise SentitreeError(
                f"the teacher's labels ({', '.join(own)}) do not fold into {', '.join(labels)}"
            )
        soft_targets = self._cached(trees)
        if own == labels:
            return soft_targets
        # What a teacher gives to a class that is not learned, such as neutral, teaches nothing.
        return [targets @ np.array(folding, np.float16) for targets in soft_targets]

    def _cached(self, trees: Sequence[Tree]) -> SoftTargets:
        folder = f"answers-{_CACHE_VERSION}-{self._digest()}"
        keys = [_key(tree) for tree in trees]
        with caching.locked(folder):
            known = {k: a for entry in caching.entries(folder) for k, a in _read(entry).items()}
            missing = {key: tree for key, tree in zip(keys, trees, strict=True) if key not in known}
            # Texts of like length go together, which spares an encoder its padding.
            waiting = sorted(missing, key=lambda key: len(missing[key].words))
            if waiting:
                log.info("Asking the teacher about %s texts, once", f"{len(waiting):,}")
                self.network.to(self._device)
            for start in tqdm(range(0, len(waiting), _TREES_PER_FILE), leave=False, disable=None):
                some = waiting[start : start + _TREES_PER_FILE]
                soft_targets = soft_targets_of(self.network, [missing[key] for key in some])
                _write(f"{folder}/{some[0]:016x}", some, soft_targets)
                known.update(zip(some, soft_targets, strict=True))
        return [known[key] for key in keys]

    def _digest(self) -> str:
        digest = hashlib.sha256()
        for path in sorted(self._path.glob("model.*")) if self._path.is_dir() else [self._path]:
            with path.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
        return digest.hexdigest()[:16]


def mean_soft_targets(
    teachers: Sequence[Teacher], labels: tuple[str, ...], trees: Sequence[Tree]
) -> SoftTargets:
    """For each tree, `[nodes, labels]`."""
    each = (teacher.soft_targets(trees, labels) for teacher in teachers)
    return [reduce(np.add, given) / np.float16(len(given)) for given in zip(*each, strict=True)]


def _key(tree: Tree) -> int:
    text = "\n".join([str(len(tree.parts)), *tree.words]).encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(text + tree.children.tobytes(), digest_size=8).digest())


def _write(entry: str, keys: list[int], soft_targets: SoftTargets) -> None:
    bounds = np.fromiter(accumulate(map(len, soft_targets), initial=0), np.int64)
    arrays: dict[str, NDArray[Any]]
    arrays = {
        "keys": np.array(keys, np.uint64),
        "bounds": bounds,
        "rows": np.concatenate(soft_targets),
    }
    caching.write(entry, {"answers": save(arrays)})


def _read(entry: str) -> dict[int, NDArray[np.float16]]:
    if not (files := caching.read(entry)):
        return {}
    arrays = load(files["answers"])
    soft_targets = (arrays["rows"][a:b] for a, b in pairwise(arrays["bounds"].tolist()))
    return dict(zip(arrays["keys"].tolist(), soft_targets, strict=True))
