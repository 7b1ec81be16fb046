"""Settings for the whole process. A library must not touch these, so only the command does."""

import ctypes
import os
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def tune() -> None:
    """Call before torch is imported."""
    # An idle worker thread spins for milliseconds, which starves a second job on the same cores.
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    os.environ.setdefault("KMP_BLOCKTIME", "0")
    if platform.system() == "Linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        # glibc hands large temporaries back to the system, only to fault them in at the next step.
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 256 << 20)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
