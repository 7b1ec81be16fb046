"""`sentitree ui`."""

import os
import sys

from sentitree.cli.main import Arguments
from sentitree.errors import SentitreeError
from sentitree.tracking.locate import printable_uri, store_folder, tracking_uri, uses_local_store


def main(command: str, arguments: list[str]) -> None:
    parser = Arguments(prog="sentitree ui", description="Open the MLflow UI, on this machine only.")
    parser.add_argument("--port", type=int, default=5000)
    port = parser.parse_args(arguments).port
    if tracking_uri().startswith(("http://", "https://")):
        print(f"The runs are on a server, which has the UI at {printable_uri()}")
        return
    if uses_local_store():
        if not (store_folder() / "mlflow.db").exists():
            raise SentitreeError(f"no runs in {store_folder()}; go to the folder where you ran fit")
        from sentitree.tracking.store import open_client

        open_client()  # brings the artifacts' paths up to date, if the folder has moved
    print(f"MLflow UI at http://127.0.0.1:{port} (Ctrl-C stops it)", flush=True)
    # Through the environment, which unlike arguments other users cannot read.
    os.environ["MLFLOW_BACKEND_STORE_URI"] = tracking_uri()
    os.environ.setdefault("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    options = ["--host", "127.0.0.1", "--port", str(port), "--workers", "1", "--no-serve-artifacts"]
    options += ["--uvicorn-opts", "--no-access-log"]
    options += ["--default-artifact-root", store_folder().as_uri()]
    os.execv(sys.executable, [sys.executable, "-m", "mlflow", "ui", *options])
