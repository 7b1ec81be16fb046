"""`sentitree ui`."""

import os
import socket
import sys

from sentitree.cli.main import Arguments
from sentitree.errors import SentitreeError
from sentitree.places import printable_uri, store_folder, tracking_uri, uses_local_store
from sentitree.tracking.outbox import send_leftovers
from sentitree.tracking.store import open_client

_USUAL_PORT = 5000  # on a Mac, AirPlay has it


def _free_port(wanted: int | None) -> int:
    with socket.socket() as probe:
        is_taken = probe.connect_ex(("127.0.0.1", wanted or _USUAL_PORT)) == 0
    if is_taken and wanted:
        raise SentitreeError(f"port {wanted} is in use; pass another --port")
    if not is_taken:
        return wanted or _USUAL_PORT
    with socket.create_server(("127.0.0.1", 0)) as any_free:
        return int(any_free.getsockname()[1])


def main(command: str, arguments: list[str]) -> None:
    parser = Arguments(prog="sentitree ui", description="Open the MLflow UI, on this machine only.")
    parser.add_argument("--port", type=int, help=f"{_USUAL_PORT} by default, or else any free one")
    port = parser.parse_args(arguments).port
    if tracking_uri().startswith(("http://", "https://", "databricks")):
        send_leftovers(open_client())
        print(f"The runs are on a server, which has the UI at {printable_uri()}")
        return
    port = _free_port(port)
    if uses_local_store():
        if not (store_folder() / "mlflow.db").exists():
            raise SentitreeError(f"no runs in {store_folder()}; go to the folder where you ran fit")
        open_client()  # brings the artifacts' paths up to date, if the folder has moved
    print(f"MLflow UI at http://127.0.0.1:{port} (Ctrl-C stops it)", flush=True)
    # Through the environment, which unlike arguments other users cannot read.
    os.environ["MLFLOW_BACKEND_STORE_URI"] = tracking_uri()
    os.environ.setdefault("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    options = ["--host", "127.0.0.1", "--port", str(port), "--workers", "1", "--no-serve-artifacts"]
    options += ["--uvicorn-opts", "--no-access-log"]
    options += ["--default-artifact-root", store_folder().as_uri()]
    os.execv(sys.executable, [sys.executable, "-m", "mlflow", "ui", *options])
