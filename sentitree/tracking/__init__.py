"""Everything that knows MLflow."""

import os

from sentitree.system.overrides import overridden
from sentitree.system.privacy import MLFLOW_OFFLINE

with overridden(os.environ, **MLFLOW_OFFLINE):  # MLflow sets up its telemetry as it is imported
    import mlflow  # noqa: F401
