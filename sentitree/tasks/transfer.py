"""Starting one network from the weights of another."""

import logging
from typing import Literal

import torch

from sentitree.errors import SentitreeError
from sentitree.labels import correspondence
from sentitree.models import Network, TreeNetwork, WordTable

log = logging.getLogger(__name__)

type Copied = Literal["words", "cell", "all"]


@torch.no_grad()
def copy_matching(source: Network, target: Network) -> Copied:
    """Copy the cell if it is of the same kind and size, and the classifier if the labels compare.

    Word vectors are not handled here: they go by word, when the leaves are initialised.
    """
    theirs, ours = source.state_dict(), target.state_dict()
    same_kind = type(getattr(source, "cell", None)) is type(getattr(target, "cell", None))
    own = (
        "leaves.table",
        "leaves.untrained",
        "leaves.fixed",
        "leaves.pair",
        "leaves.pieces",
        "leaves.words.",
    )
    shared = [name for name in ours if not name.startswith((*own, "classifier.", "sentence_"))]
    if not same_kind or any(n not in theirs or theirs[n].shape != ours[n].shape for n in shared):
        if not (
            isinstance(source.leaves, WordTable) and any(map(_takes_vectors, target.modules()))
        ):
            raise SentitreeError("--model.start_from: none of that model's weights fit this one")
        log.info("Not copying the starting model's cell, which is of another kind or size")
        return "words"
    for name in shared:
        ours[name].copy_(theirs[name])
    if not (isinstance(source, TreeNetwork) and isinstance(target, TreeNetwork)):
        return "cell"
    if source.labels == target.labels:
        mean = torch.eye(len(source.labels))
    elif (folding := correspondence(source.labels, target.labels)) is not None:
        mean = torch.nn.functional.normalize(torch.tensor(folding).float(), p=1, dim=0).T
    else:
        return "cell"
    target.classifier.weight.copy_(mean @ source.classifier.weight / source.temperature)
    target.classifier.bias.copy_(mean @ source.classifier.bias / source.temperature)
    target.combination = source.combination
    return "all"


def _takes_vectors(module: torch.nn.Module) -> bool:
    return isinstance(module, WordTable) and module.vectors is None
