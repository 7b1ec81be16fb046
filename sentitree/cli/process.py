"""Settings for the whole process. A library must not touch these, so only the command does."""

import atexit
import ctypes
import gc
import os
import platform
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from sentitree.system.privacy import MLFLOW_OFFLINE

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


def lock_bars_by_thread() -> None:
    """tqdm's own lock is a semaphore, for which Python starts a process that warns after a kill."""
    from tqdm import tqdm

    tqdm.set_lock(threading.RLock())


@contextmanager
def uncollected() -> Iterator[None]:
    """Importing torch makes millions of objects, which the collector would scan over and over. What
    exists at the end of this block is never scanned or freed, which also saves seconds at exit."""
    _mute_leak_reports()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@cache
def _mute_leak_reports() -> None:
    """After Python has shut down, triton's bindings list the objects that were not freed. So the
    last thing that we do is to take standard error away from native code. Python keeps a copy."""

    @atexit.register
    def mute() -> None:
        with suppress(OSError, ValueError):  # it may be closed already
            sys.stderr.flush()
            sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, errors="backslashreplace")
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
