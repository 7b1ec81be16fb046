"""A stored model may come from anyone: it gets nothing imported or built that we did not name."""

import json
import sys
from pathlib import Path

import pytest
import torch
from runs import TINY, folder_of, latest_run

import sentitree
from sentitree.errors import SentitreeError

QUICK = ["--config=demo", *TINY, "--analyses=[]"]
MODULE = """
import pathlib
from sentitree.models import RN3Cell

pathlib.Path("it ran").touch()

class Own(RN3Cell):
    pass
"""


@pytest.fixture
def module(tmp_path, monkeypatch):
    Path("strange.py").write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("strange", None)


def test_a_users_module_is_imported_only_once_it_is_named(cli, refused, module):
    cli("fit", *QUICK, "--model.cell=strange.Own")
    run = latest_run().info.run_id
    cli("export", run, "out", "--no-mlflow")
    Path("in.txt").write_text("good\n")
    for command, naming in (
        (["predict", "--model=out", "in.txt"], "--trust=strange"),
        (["export", run, "again", "--no-mlflow"], "--trust=strange"),
        (["test", f"--ckpt_path={run}"], "--trust=strange"),
        (["fit", f"--ckpt_path={run}", "--trainer.max_epochs=3"], "--model.cell=strange.Own"),
    ):
        del sys.modules["strange"]
        Path("it ran").unlink()
        assert "--trust strange" in refused(*command)
        with pytest.raises(SentitreeError, match="import it first"):
            sentitree.load("out")
        assert not Path("it ran").exists()
        cli(*command, naming)


def test_an_edited_config_builds_nothing_foreign(cli, refused, module, caplog):
    cli("fit", *QUICK)
    last = folder_of(latest_run()) / "last.ckpt"

    def edited(change):
        checkpoint = torch.load(last, weights_only=True)
        change(checkpoint["sentitree"]["config"])
        torch.save(checkpoint, "edited.ckpt")
        return "fit", "--ckpt_path=edited.ckpt", "--trainer.max_epochs=3"

    def spec(path, /, **arguments):
        return {"class_path": path, "init_args": arguments}

    writers = {
        "profiler": spec(
            "lightning.pytorch.profilers.SimpleProfiler", dirpath="made", filename="a"
        ),
        "logger": spec("lightning.pytorch.loggers.CSVLogger", save_dir="made"),
        "callbacks": [spec("lightning.pytorch.callbacks.ModelCheckpoint", dirpath="made")],
    }
    cli(*edited(lambda config: config["trainer"].update(writers)))
    assert "ModelCheckpoint" in caplog.text
    Path("more.yaml").write_text(json.dumps(spec("strange.Own")))
    lambdas = spec("torch.optim.lr_scheduler.LambdaLR", lr_lambda="strange.Own")
    for change in (
        lambda config: config["trainer"].update(callbacks=["strange.Own"]),
        lambda config: config["trainer"].update(strategy="strange.Own"),
        lambda config: config.update(analyses=[writers["callbacks"][0]]),
        lambda config: config.update(data=spec("strange.Own")),
        lambda config: config["model"]["init_args"].update(lr_scheduler=lambdas),
        lambda config: config["model"]["init_args"].update(cell="more.yaml"),
        lambda config: config["model"]["init_args"].update(optimizer=spec("os.mkdir", path="made")),
    ):
        refused(*edited(change))
    assert not Path("made").exists()
    assert not Path("it ran").exists()
