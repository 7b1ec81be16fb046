"""Everything that knows MLflow."""

import os

from sentitree.privacy import MLFLOW_OFFLINE, overridden

with overridden(os.environ, **MLFLOW_OFFLINE):  # MLflow sets up its telemetry as it is imported
    import mlflow  # noqa: F401
