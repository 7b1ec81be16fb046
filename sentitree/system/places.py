"""Where things are kept."""

import os
import re
from pathlib import Path

BEST, LAST = "best.ckpt", "last.ckpt"


def store_folder() -> Path:
    return Path.cwd() / "mlruns"


def run_folder(run_id: str) -> Path:
    return store_folder() / run_id


def local_uri() -> str:
    return sqlite_uri(store_folder() / "mlflow.db")


def sqlite_uri(path: Path) -> str:
    return "sqlite:///" + path.as_posix().replace("%", "%25").replace("?", "%3F")


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or local_uri()


def uses_local_store() -> bool:
    return tracking_uri() == local_uri()


def printable_uri() -> str:
    return re.sub(r"//[^/]*@", "//", tracking_uri())  # without a password
