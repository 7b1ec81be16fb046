"""However a fit's processes are started, there is one run, and it is about the right model."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import torch
from runs import SENTITREE, TINY, all_runs, call, folder_of, latest_run, started, wait_for, weights

QUICK = ["fit", "--config=demo", *TINY, "--analyses=[]", "--trainer.accelerator=cpu"]
SLURM = {"NTASKS": 1, "JOB_ID": 7, "JOB_NAME": "a", "PROCID": 0, "LOCALID": 0, "NODEID": 0}


@pytest.fixture
def slurm(monkeypatch):
    for name, value in SLURM.items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))


def test_under_slurm_no_other_checkpoint_is_taken_and_a_requeued_job_goes_on(
    cli, slurm, monkeypatch
):
    cli(*QUICK, "--trainer.max_epochs=1", "--model.optimizer.lr=0")
    shutil.copy(folder_of(latest_run()) / "last.ckpt", "hpc_ckpt_1.ckpt")
    cli(*QUICK)
    untrained, trained = all_runs()
    assert trained.data.metrics["test/node_acc"] > untrained.data.metrics["test/node_acc"] + 0.2
    monkeypatch.setenv("SLURM_RESTART_COUNT", "1")
    cli(*QUICK)
    assert len(all_runs()) == 2
    cli("test", f"--ckpt_path={trained.info.run_id}")
    assert latest_run().data.metrics["test/node_acc"] == trained.data.metrics["test/node_acc"]


def test_slurm_tasks_that_do_not_match_the_devices(refused, slurm, monkeypatch):
    call(*SENTITREE, *QUICK, "--trainer.devices=2")
    assert [run.info.status for run in all_runs()] == ["FINISHED"]
    monkeypatch.setenv("SLURM_NTASKS", "3")
    assert "--ntasks-per-node=3" in refused(*QUICK)
    monkeypatch.setenv("SLURM_NTASKS_PER_NODE", "3")
    for devices in (1, 2):
        assert "3 processes were started" in refused(*QUICK, f"--trainer.devices={devices}")


@pytest.mark.parametrize(("strategy", "devices"), [("ddp", 1), ("ddp_spawn", 2)])
def test_each_strategy_tests_the_best_weights_in_one_run(cli, strategy, devices):
    flags = [*QUICK, "--trainer.precision=64", "--model.optimizer.lr=0.5", "--trainer.max_epochs=3"]
    cli(*flags)
    call(*SENTITREE, *flags, f"--trainer.strategy={strategy}", f"--trainer.devices={devices}")
    one, other = all_runs()
    assert other.info.status == "FINISHED"
    for name in ("best_epoch", "test/loss", "best_val/loss"):
        assert other.data.metrics[name] == pytest.approx(one.data.metrics[name], rel=1e-3)


def test_a_notebooks_fit_hands_back_the_model_and_one_run(store):
    script = """
import torch
from lightning.pytorch import Trainer
from sentitree.callbacks import Checkpoints
from sentitree.data import Synthetic
from sentitree.models import RNNCell
from sentitree.tasks import TreeClassifier
from sentitree.tracking.run import RunLogger

task, data = TreeClassifier(RNNCell(8)), Synthetic(size=100)
trainer = Trainer(
    accelerator="cpu", devices=2, strategy="ddp_notebook", max_epochs=1,
    logger=RunLogger(), callbacks=[Checkpoints()],
)
trainer.fit(task, data)
torch.save(task.state_dict(), "returned")
trainer.test(task, data)
"""
    call(sys.executable, "-c", script)
    (run,) = all_runs()
    assert run.info.status == "FINISHED"
    assert {"val/root_acc", "test/root_acc"} <= run.data.metrics.keys()
    torch.testing.assert_close(torch.load("returned", weights_only=True), weights(run))


def test_one_machine_listens_on_loopback_and_a_lost_process_gets_one_line(store):
    flags = ["--trainer.devices=2", "--trainer.max_epochs=9999"]
    with started(*SENTITREE, *QUICK, *flags, stderr=subprocess.PIPE, text=True) as fit:
        wait_for(lambda: list(Path("mlruns").glob("*/last.ckpt")))
        first = psutil.Process(fit.pid)
        sockets = [c for process in (first, *first.children()) for c in process.net_connections()]
        assert {c.laddr.ip for c in sockets if c.status == "LISTEN"} == {"127.0.0.1"}
        os.kill(first.children()[0].pid, signal.SIGKILL)
        assert fit.wait(60) == 1
        lines = [line for line in fit.stderr if not line.startswith(("epoch", "To continue"))]
    assert len(lines) == 1
    assert "lost the process of another device" in lines[0]
    assert latest_run().info.status == "FAILED"
