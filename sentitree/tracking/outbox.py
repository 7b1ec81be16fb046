"""Writes to a run. While its server is out, they wait on disk, and later go in order."""

import json
import logging
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Metric, Param, RunTag

from sentitree.errors import SentitreeError
from sentitree.system.files import replacing
from sentitree.system.places import run_folder, store_folder
from sentitree.tracking.store import OutageError, find_run, store_errors

log = logging.getLogger(__name__)

_FOLDER = "unsent"
_LEAST_PAUSE_SECONDS = 2


class Outbox:
    """A write is a JSON object with any of `metrics`, `params`, `tags`, `artifact` and `status`."""

    def __init__(self, client: MlflowClient, run_id: str) -> None:
        self._client, self._run_id = client, run_id
        self._folder = run_folder(run_id) / _FOLDER
        self._next_try = 0.0

    def post(self, **write: Any) -> None:
        if self._waiting() or not self._attempt(write):
            with replacing(self._folder / f"{time.time_ns()}.json") as stream:
                stream.write(json.dumps(write).encode())
            self.flush()

    def post_artifact(self, name: str, content: bytes | Path) -> None:
        with replacing(self._folder / "files" / name) as stream:
            stream.write(content if isinstance(content, bytes) else content.read_bytes())
        self.post(artifact=name)

    def flush(self, patience: float = 0) -> bool:
        """Whether everything has been sent, within `patience` seconds."""
        deadline = time.monotonic() + patience
        while waiting := self._waiting():
            if self._next_try > max(deadline, time.monotonic()):
                return False
            time.sleep(max(0, min(self._next_try - time.monotonic(), _LEAST_PAUSE_SECONDS)))
            self._next_try = 0.0
            with FileLock(store_folder() / f".{_FOLDER}.lock"):  # another command may send them too
                for path in waiting:
                    if path.exists() and not self._attempt(json.loads(path.read_bytes())):
                        break
                    path.unlink(missing_ok=True)
        return True

    def _waiting(self) -> list[Path]:
        return sorted(self._folder.glob("[0-9]*.json"))

    def _attempt(self, write: Mapping[str, Any]) -> bool:
        started = time.monotonic()
        try:
            with store_errors():
                self._send(write)
        except OutageError as error:
            if not self._waiting():
                log.warning("%s; going on, and sending the figures later", error)
            # However slowly the server fails, that takes a small share of the fit's time.
            now = time.monotonic()
            self._next_try = now + max(_LEAST_PAUSE_SECONDS, min(4 * (now - started), 60))
            return False
        return True

    def _send(self, write: Mapping[str, Any]) -> None:
        if "artifact" in write:
            name, files = PurePosixPath(write["artifact"]), (self._folder / "files").resolve()
            if (path := (files / name).resolve()).is_relative_to(files) and path.is_file():
                folder = str(name.parent) if name.parent.name else None
                self._client.log_artifact(self._run_id, str(path), folder)
        elif "status" in write:
            self._client.set_terminated(self._run_id, write["status"], write["time"])
            shutil.rmtree(self._folder / "files", ignore_errors=True)
            with suppress(OSError):
                self._folder.rmdir()
        else:
            self._client.log_batch(
                self._run_id,
                [Metric(*point) for point in write.get("metrics", ())],
                [Param(*item) for item in write.get("params", {}).items()],
                [RunTag(*item) for item in write.get("tags", {}).items()],
            )


def send_leftovers(client: MlflowClient) -> None:
    """What earlier commands in this folder could not send to this store."""
    with suppress(SentitreeError):
        for run_id in {path.parts[-3] for path in store_folder().glob(f"*/{_FOLDER}/*.json")}:
            if find_run(client, run_id) is not None:
                Outbox(client, run_id).flush()
