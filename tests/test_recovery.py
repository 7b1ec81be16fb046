"""Kills, full disks, damaged files and servers: nothing that was stored is lost."""

import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import ExitStack, closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import requests
import torch
from corpora import polarity_files
from runs import (
    SENTITREE,
    TINY,
    all_runs,
    curve,
    folder_of,
    free_port,
    latest_run,
    started,
    tracking_server,
    wait_for,
    weights,
)

import sentitree
from sentitree.errors import SentitreeError
from sentitree.tracking.store import open_client

NOISY = ["--config=demo", "--analyses=[]", "--model.leaves.dropout=0.3", "--data.size=300"]
NOISY += ["--trainer.callbacks+=MovingAverage", "--trainer.callbacks.every=2"]
QUICK = ["--config=demo", *TINY, "--analyses=[]"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_killed_run_resumes_to_the_same_weights(cli, number):
    with started(
        *SENTITREE,
        "fit",
        *NOISY,
        "--trainer.max_epochs=9999",
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as fit:
        (last,) = wait_for(lambda: list(Path("mlruns").glob("*/last.ckpt")))
        fit.send_signal(number)
        assert fit.wait(60) in (128 + number, -signal.SIGKILL)
        assert b"Traceback" not in fit.stderr.read()
    assert latest_run().info.status == ("RUNNING" if number == signal.SIGKILL else "KILLED")
    sentitree.load(last.with_name("best.ckpt"))

    epochs = torch.load(last, weights_only=True)["epoch"] + 3
    cli("fit", "--ckpt_path=last.ckpt", f"--trainer.max_epochs={epochs}")
    cli("fit", *NOISY, f"--trainer.max_epochs={epochs}")
    resumed, unbroken = all_runs()
    assert resumed.info.status == "FINISHED"
    assert curve(resumed, "val/loss") == curve(unbroken, "val/loss")
    for name in ("last.ckpt", "best.ckpt"):
        torch.testing.assert_close(weights(resumed, name), weights(unbroken, name), rtol=0, atol=0)


MOMENTS = {
    "in a transaction": """
from sqlalchemy import event
from sqlalchemy.pool import Pool
event.listen(Pool, "reset", strike)
""",
    "in a checkpoint": """
import io
class Stream(io.BufferedWriter):
    def write(self, data):
        if self.tell():
            strike()
        return super().write(data)
import torch
save = torch.save
torch.save = lambda state, stream: save(state, Stream(io.FileIO(os.dup(stream.fileno()), "w")))
""",
    "in a finaliser": """
from sentitree.callbacks import Progress
class Litter:
    __del__ = strike
Progress.on_validation_epoch_start = lambda *_: Litter()
""",
}


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_signal_at_an_awkward_moment_ends_the_run_cleanly(cli, moment):
    script = f"""
import glob, os, signal
struck = []
def strike(*_):
    if not struck and glob.glob("mlruns/*/last.ckpt"):
        struck.append(True)
        signal.raise_signal(signal.SIGTERM)
{MOMENTS[moment]}
from sentitree.cli.main import run
run()
"""
    command = [sys.executable, "-c", script, "fit", *QUICK, "--trainer.max_epochs=500"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 128 + signal.SIGTERM, done.stderr
    assert "Traceback" not in done.stderr
    assert latest_run().info.status == "KILLED"


def test_a_compiled_run_resumes_to_the_same_weights(cli):
    flags = [*NOISY, "--model.engine=fast", "--model.dropout=0.2"]
    cli("fit", *flags, "--trainer.max_epochs=1")
    cli("fit", "--ckpt_path=last.ckpt", "--trainer.max_epochs=3")
    cli("fit", *flags, "--trainer.max_epochs=3")
    torch.testing.assert_close(*map(weights, all_runs()), rtol=0, atol=0)


def test_lbfgs_resumes_with_its_history(cli):
    flags = ["--config=mr_rae", f"--data.path={polarity_files()}", "--analyses=[]"]
    flags += ["--model.optimizer.max_iter=3", "--data.dev_fraction=0"]
    cli("fit", *flags, "--trainer.max_epochs=1")
    cli("fit", f"--ckpt_path={latest_run().info.run_id}", "--trainer.max_epochs=2")
    cli("fit", *flags, "--trainer.max_epochs=2")
    torch.testing.assert_close(*map(weights, all_runs()), rtol=0, atol=0)


def test_a_run_resumes_where_the_store_does_not_know_it(cli, monkeypatch):
    cli("fit", *QUICK)
    shutil.copytree(folder_of(latest_run()), "elsewhere")
    monkeypatch.chdir("elsewhere")
    assert "best.ckpt" in cli("fit", "--ckpt_path=last.ckpt", "--trainer.max_epochs=3")
    assert list(curve(latest_run(), "val/loss")) == [3]


def test_a_moved_store_keeps_its_artifacts(cli, monkeypatch):
    cli("fit", *QUICK)
    Path("new place").mkdir()
    shutil.move("mlruns", "new place")
    monkeypatch.chdir("new place")
    listed = [a.path for a in open_client().list_artifacts(latest_run().info.run_id)]
    assert listed == ["config.yaml", "overview.html", "predictions.parquet"]


def test_what_a_checkpoint_would_override_is_refused(cli, refused):
    cli("fit", *QUICK)
    last, best = (folder_of(latest_run()) / name for name in ("last.ckpt", "best.ckpt"))
    assert "--model.cell.dim is 9, but" in refused(
        "test", "--ckpt_path", best, "--model.cell.dim=9"
    )
    for flag in (
        "--model.optimizer.lr=1",
        "--model.rates.cell=1",
        "--seed_everything=4",
        "--data.size=99",
    ):
        assert flag.partition("=")[0] in refused("fit", "--ckpt_path", last, flag)
    assert "holds no training state" in refused("fit", "--ckpt_path", best)
    cli("fit", *QUICK, "--ckpt_path", last)  # repeating the same flags is fine


def test_damaged_and_foreign_checkpoints(cli, refused):
    cli("fit", *QUICK)
    good = folder_of(latest_run()) / "best.ckpt"
    checkpoint = torch.load(good, weights_only=True)
    Path("cut.ckpt").write_bytes(good.read_bytes()[:3000])
    Path("empty.ckpt").touch()
    torch.save({"state_dict": {}}, "foreign.ckpt")
    torch.save(torch.nn.Linear(1, 1), "pickled.ckpt")
    torch.save(checkpoint | {"sentitree": {"format_version": 99}}, "future.ckpt")
    checkpoint["sentitree"]["network"] = {"class_path": "pathlib.Path", "init_args": {}}
    torch.save(checkpoint, "other_class.ckpt")
    for name, message in {
        "cut": "truncated",
        "empty": "truncated",
        "foreign": "not a sentitree model",
        "pickled": "holds objects",
        "future": "format version 99",
        "other_class": "not a model component",
    }.items():
        assert message in refused("test", f"--ckpt_path={name}.ckpt")


def test_a_failed_write_leaves_the_last_checkpoint_whole(cli):
    cli("fit", *QUICK, "--model.leaves.dim=20000", "--trainer.max_epochs=1")
    folder = folder_of(latest_run())
    before = {path: path.read_bytes() for path in folder.glob("*.ckpt")}
    done = subprocess.run(
        [*SENTITREE, "fit", f"--ckpt_path={folder}/last.ckpt", "--trainer.max_epochs=2"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, 3_000_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "cannot write" in done.stderr.splitlines()[-1]
    assert {path: path.read_bytes() for path in folder.glob("*.ckpt")} == before
    assert not list(folder.glob(".*"))


def test_four_fits_at_once_on_a_new_store():
    with ExitStack() as stack:
        fits = [stack.enter_context(started(*SENTITREE, "fit", *QUICK)) for _ in range(4)]
        assert [fit.wait(300) for fit in fits] == [0] * 4
    assert [run.info.status for run in all_runs()] == ["FINISHED"] * 4


def test_an_unreachable_server_is_named(refused, monkeypatch):
    address = f"127.0.0.1:{free_port()}"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:secret@{address}")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    message = refused("fit", *QUICK)
    assert f"cannot use the MLflow store at http://{address}" in message
    assert "secret" not in message


@contextmanager
def turning_away(address, is_busy):
    """A proxy that answers 429 while `is_busy()`."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, content = 429, b""
            if not is_busy():
                headers = {"Content-Type": self.headers.get("Content-Type")}
                reply = requests.request(
                    self.command, address + self.path, data=body, headers=headers
                )
                status, content = reply.status_code, reply.content
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PUT = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_real_tracking_server_with_an_outage(cli, monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    monkeypatch.setattr("sentitree.tracking.run._FINAL_PATIENCE_SECONDS", 0)
    first_calls, is_over = iter([True]), []

    def is_busy():
        return next(first_calls, False) or (any(Path().glob("mlruns/*/last.ckpt")) and not is_over)

    with tracking_server() as address, turning_away(address, is_busy) as proxy:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", proxy)
        cli("fit", "--config=demo", *TINY, "--analyses=[Accuracy]")
        is_over.append(True)
        assert "test/root_acc" not in latest_run().data.metrics
        cli("ui")
        run = latest_run()
        assert (run.info.status, list(curve(run, "val/loss"))) == ("FINISHED", [1, 2])
        assert "test/root_acc" in run.data.metrics
        assert run.info.artifact_uri.startswith("mlflow-artifacts:")
        listed = [a.path for a in open_client().list_artifacts(run.info.run_id, "accuracy")]
        assert {"accuracy/phrases_confusion.png", "accuracy/by_epoch.png"} <= set(listed)
        shutil.rmtree("mlruns")  # as on another machine
        assert sentitree.load(run.info.run_id).predict("good")["label"]


@pytest.mark.parametrize("folder", ["50%20off", "what?"])
def test_an_odd_folder_name(cli, tmp_path, monkeypatch, folder):
    shutil.copytree("mlruns", f"{folder}/mlruns")
    monkeypatch.chdir(folder)
    cli("fit", *QUICK)
    assert (folder_of(latest_run()) / "artifacts/config.yaml").exists()
    assert {path.name for path in tmp_path.iterdir()} == {"mlruns", folder}


def test_a_half_made_store_is_repaired(cli):
    with closing(sqlite3.connect("mlruns/mlflow.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = 'acf3f17fdcc7'")
        database.execute("DROP TABLE logged_models")
    cli("fit", *QUICK)
    assert latest_run().info.status == "FINISHED"


def test_a_store_that_fails_to_be_made_leaves_nothing(monkeypatch):
    def fill_the_disk(*_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("alembic.command.upgrade", fill_the_disk)
        with pytest.raises(SentitreeError, match="No space left"):
            open_client()
    assert not Path("mlruns/mlflow.db").exists()
