"""Recursive sentiment models: a label for every phrase of a sentence."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sentitree.inference.predictor import Predictor

__version__ = "0.2.0"


def load(
    model: str | os.PathLike[str] | None = None,
    parser: str | os.PathLike[str] | None = None,
    device: str = "cpu",
    aspects: str | os.PathLike[str] | None = None,
) -> "Predictor":  # noqa: UP037 (`inspect.signature` would not find the name)
    """A model that is ready to label text.

    Args:
        model: An exported folder, a checkpoint or an MLflow run id; the bundled model by default.
        parser: Likewise; by default the one exported with the model, or else the bundled one.
        device: Where to run, such as `cuda`.
        aspects: The model that finds aspects; by default the one exported with the model, or else
            the bundled one.

    A model with a cell or leaves of your own loads once you have imported their module.
    """
    from sentitree.inference.predictor import Predictor
    from sentitree.locate import locate

    paths = [None if name is None else locate(name) for name in (model, parser, aspects)]
    return Predictor.load(paths[0], paths[1], device, paths[2])
