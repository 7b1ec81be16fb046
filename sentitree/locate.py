"""From what a user calls a model to where it lies. MLflow is imported only to fetch one."""

import os
import re
from pathlib import Path

from sentitree.errors import SentitreeError
from sentitree.inference.saved import named
from sentitree.system.places import BEST, LAST, run_folder, store_folder, uses_local_store


def locate(model: str | os.PathLike[str]) -> Path:
    """A path, `bundled`, the store's only file of that name, or a run id's best checkpoint."""
    path = named(model)
    if path.exists():
        return path
    if str(model) in (BEST, LAST) and (found := list(store_folder().glob(f"*/{model}"))):
        if len(found) == 1:
            return found[0]
        latest = max(found, key=lambda file: file.stat().st_mtime)
        raise SentitreeError(f"{len(found)} runs have a {model}; the latest is {latest}")
    if not re.fullmatch(r"[0-9a-f]{32}", str(model)):
        raise SentitreeError(
            f"{model}: no such checkpoint, exported folder or run id (a run's name will not do)"
        )
    if uses_local_store():
        raise SentitreeError(f"run {model} has no checkpoint in {store_folder()}")
    from sentitree.tracking.store import download

    download(str(model), BEST, best := run_folder(str(model)) / BEST)
    return best
