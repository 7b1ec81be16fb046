"""Reading back what a command left in the store, and running commands in other processes."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import torch

from sentitree.tracking.store import open_client

SENTITREE = [sys.executable, "-m", "sentitree"]
TINY = ["--data.size=150", "--trainer.max_epochs=2"]
QUICK = ["--config=demo", *TINY, "--analyses=[]"]


def all_runs():
    """Oldest first."""
    client = open_client()
    experiments = [experiment.experiment_id for experiment in client.search_experiments()]
    return client.search_runs(experiments, order_by=["attributes.start_time ASC"])


def latest_run():
    return all_runs()[-1]


def folder_of(run):
    return Path("mlruns", run.info.run_id).resolve()


def curve(run, name):
    return {p.step: p.value for p in open_client().get_metric_history(run.info.run_id, name)}


def artifacts(run):
    root = folder_of(run) / "artifacts"
    return {path.relative_to(root).as_posix(): path for path in root.rglob("*") if path.is_file()}


def weights(run, name="last.ckpt"):
    return torch.load(folder_of(run) / name, weights_only=True)["state_dict"]


def call(*command, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=600, **options
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def answers(address):
    with suppress(OSError), urllib.request.urlopen(address, timeout=5):
        return True


@contextmanager
def started(*command, **options):
    """A process that is killed, with all its children, at the end of the block."""
    process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, 9)
        process.communicate()


@contextmanager
def serving(*command, health="health", **options):
    """Starts a server on a free loopback port, and gives its address."""
    port = free_port()
    address = f"http://127.0.0.1:{port}"
    with started(*command, "--port", port, **options) as process:

        def is_up():
            assert process.poll() is None, "the server ended"
            return answers(f"{address}/{health}")

        wait_for(is_up)
        yield address


def tracking_server():
    """A real one, on a copy of this folder's empty store."""
    shutil.copytree("mlruns", "server")
    command = [sys.executable, "-m", "mlflow", "server", "--workers=1", "--host=127.0.0.1"]
    command += ["--backend-store-uri=sqlite:///mlflow.db"]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    return serving(*command, cwd="server", env=environment, stdout=subprocess.DEVNULL)
