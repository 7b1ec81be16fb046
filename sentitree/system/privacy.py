"""Keeps libraries from phoning home on our behalf, and leaves the host's settings as they were."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from sentitree.system.overrides import overridden

MLFLOW_OFFLINE = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_MODEL_CATALOG_URI": ""}


@contextmanager
def quiet_hub() -> Iterator[None]:
    """For an encoder without safetensors, transformers would ask a public service to make them.
    And some of its layers would fetch their kernels as they are built."""
    from huggingface_hub import constants

    with (
        overridden(vars(constants), HF_HUB_DISABLE_TELEMETRY=True),
        overridden(os.environ, DISABLE_SAFETENSORS_CONVERSION="1", USE_HUB_KERNELS="NO"),
    ):
        yield
