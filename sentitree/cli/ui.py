"""`sentitree ui`."""

import os
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException

from sentitree.cli.main import Arguments
from sentitree.errors import SentitreeError
from sentitree.system.places import printable_uri, store_folder, tracking_uri
from sentitree.tracking.outbox import send_leftovers
from sentitree.tracking.store import open_client, require_store
from sentitree.tracking.view import WAY_BACK, results_route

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


def _answers(port: int) -> bool:
    with suppress(OSError, HTTPException), closing(HTTPConnection("127.0.0.1", port, 5)) as link:
        link.request("GET", "/health")
        return link.getresponse().status == 200
    return False


def _serve(port: int, route: str) -> None:
    # Through the environment, which unlike arguments other users cannot read.
    environment = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", **os.environ}
    environment.setdefault("PYTHONWARNINGS", "ignore:starlette.middleware.wsgi")  # MLflow's to mend
    environment["MLFLOW_BACKEND_STORE_URI"] = tracking_uri()
    options = ["--host", "127.0.0.1", "--port", str(port), "--workers", "1", "--no-serve-artifacts"]
    # Or it would print its bare address, which leads to MLflow's pages for language models.
    options += ["--uvicorn-opts", "--no-access-log --log-level warning"]
    options += ["--default-artifact-root", store_folder().as_uri()]
    command = [sys.executable, "-m", "mlflow", "ui", *options]
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not _answers(port):
                time.sleep(0.1)
            if server.poll() is None:
                print(f"MLflow UI at http://127.0.0.1:{port}{route} (Ctrl-C stops it)")
                print(WAY_BACK, flush=True)
            if server.wait():
                raise SentitreeError(f"MLflow's server ended with status {server.returncode}")
        finally:
            server.terminate()


def main(command: str, arguments: list[str]) -> None:
    parser = Arguments(prog="sentitree ui", description="Open the MLflow UI, on this machine only.")
    parser.add_argument("--port", type=int, help=f"{_USUAL_PORT} by default, or else any free one")
    parser.add_argument("--experiment", help="the one to open on; the latest run's by default")
    options = parser.parse_args(arguments)
    if not 0 <= (options.port or 0) < 2**16:
        raise SentitreeError("--port must be from 1 to 65535")
    require_store()
    client = open_client()  # brings the artifacts' paths up to date, if the folder has moved
    send_leftovers(client)
    if tracking_uri().startswith("databricks"):
        print(f"The runs are in the workspace of {printable_uri()}")
    elif tracking_uri().startswith(("http://", "https://")):
        address = printable_uri().rstrip("/") + results_route(client, options.experiment)
        print(f"The runs are on a server, which has the UI at {address}\n{WAY_BACK}")
    else:
        _serve(_free_port(options.port), results_route(client, options.experiment))
