"""Where things are kept. MLflow is imported only to fetch from a server."""

import os
import re
from pathlib import Path

from sentitree.errors import SentitreeError

BEST, LAST = "best.ckpt", "last.ckpt"


def store_folder() -> Path:
    return Path.cwd() / "mlruns"


def run_folder(run_id: str) -> Path:
    return store_folder() / run_id


def local_uri() -> str:
    return f"sqlite:///{(store_folder() / 'mlflow.db').as_posix()}"


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or local_uri()


def uses_local_store() -> bool:
    return tracking_uri() == local_uri()


def printable_uri() -> str:
    return re.sub(r"//[^/]*@", "//", tracking_uri())  # without a password


def locate(model: str | os.PathLike[str]) -> Path:
    """A path as it is, the store's only file of that name, or the best checkpoint of a run id."""
    path = Path(model).expanduser()
    if path.exists():
        return path
    if str(model) in (BEST, LAST) and (found := list(store_folder().glob(f"*/{model}"))):
        if len(found) == 1:
            return found[0]
        latest = max(found, key=lambda file: file.stat().st_mtime)
        raise SentitreeError(f"{len(found)} runs have a {model}; the latest is {latest}")
    if not re.fullmatch(r"[0-9a-f]{32}", str(model)):
        raise SentitreeError(f"{model}: no such checkpoint, exported folder or run id")
    best = run_folder(str(model)) / BEST
    if not best.exists():
        if uses_local_store():
            raise SentitreeError(f"run {model} has no checkpoint in {store_folder()}")
        from sentitree.tracking.store import download

        download(str(model), BEST, best)
    return best
