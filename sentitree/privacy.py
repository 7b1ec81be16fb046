"""Keeps libraries from phoning home on our behalf, and leaves the host's settings as they were."""

import os
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from typing import Any

MLFLOW_OFFLINE = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_MODEL_CATALOG_URI": ""}


@contextmanager
def overridden(settings: MutableMapping[str, Any], **values: Any) -> Iterator[None]:
    before = {name: settings[name] for name in values if name in settings}
    settings.update(values)
    try:
        yield
    finally:
        for name in values:
            del settings[name]
        settings.update(before)


@contextmanager
def quiet_hub() -> Iterator[None]:
    """For an encoder without safetensors, transformers would ask a public service to make them."""
    from huggingface_hub import constants

    with (
        overridden(vars(constants), HF_HUB_DISABLE_TELEMETRY=True),
        overridden(os.environ, DISABLE_SAFETENSORS_CONVERSION="1"),
    ):
        yield
