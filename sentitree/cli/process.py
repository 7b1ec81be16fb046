"""Settings for the whole process. A library must not touch these, so only the command does."""

import ctypes
import os
import platform

from sentitree.privacy import MLFLOW_OFFLINE

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_ENVIRONMENT = MLFLOW_OFFLINE | {
    # An idle worker thread spins for milliseconds, which starves a second job on the same cores.
    "GOMP_SPINCOUNT": "2000",
    "KMP_BLOCKTIME": "0",
    # MLflow would hold up a fit for minutes. We retry later instead.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "30",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "TRANSFORMERS_VERBOSITY": "error",
}


def tune() -> None:
    """Call before torch is imported."""
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    if platform.system() == "Linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        # glibc hands large temporaries back to the system, only to fault them in at the next step.
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 256 << 20)
