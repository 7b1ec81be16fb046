"""Recursive sentiment models: a label for every phrase of a sentence."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sentitree.inference.predictor import Predictor

__version__ = "0.1.0"

# These libraries phone home unless they are told not to before they are imported.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_MODEL_CATALOG_URI", "")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")


def load(
    model: str | os.PathLike[str] | None = None,
    parser: str | os.PathLike[str] | None = None,
    device: str = "cpu",
) -> "Predictor":
    """A model that is ready to label text.

    Args:
        model: An exported folder, a checkpoint or an MLflow run id; the bundled model by default.
        parser: Likewise; by default the one exported with the model, or else the bundled one.
        device: Where to run, such as `cuda`.
    """
    from sentitree.inference.predictor import Predictor
    from sentitree.tracking.locate import locate

    model_path, parser_path = (None if name is None else locate(name) for name in (model, parser))
    return Predictor.load(model_path, parser_path, device)
