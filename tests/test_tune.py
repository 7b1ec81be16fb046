import csv
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import optuna
import pytest
import yaml
from runs import SENTITREE, all_runs, artifacts, curve, latest_run, started, wait_for

from sentitree.cli.main import main
from sentitree.experiments.configs import SHIPPED, as_flags, flatten
from sentitree.experiments.search.importance import importances
from sentitree.experiments.search.space import Search
from sentitree.experiments.search.storage import counted

SEARCH = """
config: demo
trials: 14
options: {data.size: 150, trainer.max_epochs: 4}
search:
  model.cell.dim: {low: 2, high: 20}
  model.optimizer.lr: {low: 1e-4, high: 0.3, log: true}
  model.dropout: [0, 0.1, 0.2, 7]
"""
# It fails if it meets a test sentence.
WATCH = """
from lightning.pytorch import Callback

class Watch(Callback):
    def on_validation_end(self, trainer, task):
        assert not trainer.datamodule.splits.test
"""


def trials_of(parent):
    text = artifacts(parent)["trials.csv"].read_text()
    return list(csv.DictReader(text.splitlines()))


def test_a_search_prunes_survives_failures_and_ends_with_a_config(cli, monkeypatch):
    Path("s.yaml").write_text(SEARCH)
    Path("watch.py").write_text(WATCH)
    monkeypatch.syspath_prepend(Path.cwd())
    flags = "--output=best.yaml", "--jobs=1", "--trainer.callbacks=watch.Watch"
    out = cli("tune", "s.yaml", *flags)
    parent, *children = all_runs()
    trials = trials_of(parent)
    assert [child.data.tags["mlflow.parentRunId"] for child in children] == [
        parent.info.run_id
    ] * 14
    assert {trial["state"] for trial in trials} == {"complete", "pruned", "failed"}
    for trial, child in zip(trials, children, strict=True):
        assert child.data.tags["sentitree.trial"] == trial["state"]
        assert not any(name.startswith("test/") for name in child.data.metrics)
        assert (child.info.status == "FAILED") == (trial["dropout"] == "7")
        assert ("dropout must be" in trial["failure"]) == (trial["dropout"] == "7")
        assert (len(curve(child, "val/score")) == 4) == (trial["state"] == "complete")
    assert {"history.png", "importance.png", "best.yaml"} <= artifacts(parent).keys()
    assert not list(Path("mlruns").rglob("*.ckpt"))

    complete = [c for c in children if c.data.tags["sentitree.trial"] == "complete"]
    score = max(max(curve(child, "val/score").values()) for child in complete)
    assert out.splitlines()[3].split()[1] == f"{100 * score:.2f}"
    cli("fit", "--config=best.yaml", "--trainer.callbacks=[]", "--analyses=[]")
    metrics = latest_run().data.metrics
    assert metrics["best_val/score"] == pytest.approx(score)
    assert metrics["test/rows"] == 30


def simulated(trials, planted, idle, seed):
    """A real sampler's search, whose score depends on one setting and on noise."""
    noise = np.random.default_rng(seed)

    def score(trial):
        for name, kind in {"idle": idle, "planted": planted}.items():
            if kind == "choice":
                value = float(trial.suggest_categorical(name, ["0.1", "0.7"]))
            elif kind == "range":
                value = trial.suggest_float(name, 0, 1)
        return (-((value - 0.7) ** 2) if planted else 0) + noise.normal(0, 0.01)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(score, trials)
    settings = {name: [t.params[name] for t in study.trials] for name in study.best_params}
    return importances(settings, [trial.value for trial in study.trials])


@pytest.mark.parametrize("trials", [10, 60])
@pytest.mark.parametrize("planted", ["choice", "range"])
@pytest.mark.parametrize("idle", ["choice", "range"])
def test_a_planted_setting_comes_first_and_an_idle_one_last(trials, planted, idle):
    found = [simulated(trials, planted, idle, seed) for seed in range(10)]
    assert {(first.setting, last.setting) for first, last in found} == {("planted", "idle")}
    assert sum(first.is_clear for first, _ in found) >= 8
    assert sum(last.is_clear for _, last in found) <= 3


def test_trials_that_differ_only_by_chance_cannot_tell():
    found = [simulated(10, None, "range", seed)[0] for seed in range(100)]
    assert sum(importance.is_clear for importance in found) <= 10
    assert importances({"a": [1, 2, 3]}, [0.5] * 3) == [("a", 0, False)]


def test_a_killed_search_resumes(cli, monkeypatch):
    Path("s.yaml").write_text(
        "{config: demo, trials: 3, prune_after: null, options: {data.size: 150},"
        " search: {model.optimizer.lr: {low: 0.01, high: 0.2}}}"
    )
    flags = "tune", "s.yaml", "--jobs=1", "--trainer.max_epochs=20"
    with started(*SENTITREE, *flags, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("trial 0"))
        wait_for(
            lambda: [p for p in Path("mlruns").glob("*/logs/1.log") if "epoch" in p.read_text()]
        )
        os.kill(process.pid, signal.SIGKILL)
        process.communicate(timeout=60)  # its worker holds the pipe too, so that has ended as well
    monkeypatch.setattr("sentitree.experiments.search.storage._SILENT_SECONDS", 4)
    cli(*flags)
    parent, *children = all_runs()
    statuses = [child.info.status for child in children]
    assert (parent.info.status, statuses[0], statuses[2:]) == (
        "FINISHED",
        "FINISHED",
        ["FINISHED"] * 2,
    )
    assert statuses[1] in ("KILLED", "FAILED")
    trials = trials_of(parent)
    assert [trial["trial"] for trial in trials] == ["0", "2", "3"]
    assert len({trial["optimizer.lr"] for trial in trials}) == 3
    assert yaml.safe_load(Path("mlruns", parent.info.run_id, "best.yaml").read_text())["model"]


def test_a_search_that_cannot_work_ends_early_and_spends_no_trials(store):
    Path("s.yaml").write_text("{config: demo, trials: 500, search: {model.cel.dim: [3, 4]}}")
    done = subprocess.run(
        [*SENTITREE, "tune", "s.yaml", "--jobs=1"], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "whatever its settings" in done.stderr.splitlines()[-1]
    assert "cel" in done.stderr.splitlines()[-1]
    (summary,) = optuna.get_all_study_summaries("sqlite:///mlruns/optuna.db")
    study = optuna.load_study(study_name=summary.study_name, storage="sqlite:///mlruns/optuna.db")
    assert (len(study.trials), counted(study, "a later command")) == (10, [])


@pytest.mark.parametrize(
    ("change", "flag", "cause"),
    [
        ({"metric": "test/root_acc"}, None, "chooses on dev"),
        ({"trails": 3}, None, "trails"),
        ({"trials": 0}, None, "at least one trial"),
        ({"search": {"model.dropout": 0.5}}, None, "list of choices"),
        ({"search": {"model.dropout": {"low": 0.5}}}, None, "high"),
        ({"search": {"model.dropout": {"low": 0, "high": 1}}}, None, "high: 1.0"),
        ({"search": {"model.dropout": {"low": 0, "high": 0.5, "log": True}}}, None, "above 0"),
        ({}, "--model.cell.dim=3", "set by the search"),
        ({}, "--output=s.yaml", "is the input"),
        ({}, "--output=d.csv --data.path d.csv", "is the input"),
        ({}, "--output=d.csv --data.path=*.csv", "is the input"),
        ({"options": {"data.path": "."}}, "--output=d.csv", "is the input"),
        ({}, "--storage=nosuch://me:secret@127.0.0.1/db", "nosuch://127.0.0.1/db"),
    ],
)
def test_a_bad_search_is_refused(refused, change, flag, cause):
    Path("s.yaml").write_text(yaml.safe_dump(yaml.safe_load(SEARCH) | change))
    Path("d.csv").write_text("text,label\n")
    assert cause in refused("tune", "s.yaml", *(flag or "").split())
    assert not all_runs()


@pytest.mark.parametrize(
    "path", sorted((SHIPPED / "searches").glob("*.yaml")), ids=lambda p: p.stem
)
def test_shipped_searches_draw_flags_that_fit_takes(path, capsys):
    spec = Search.read(path, [])
    settings = spec.draw(optuna.create_study().ask())
    with pytest.raises(SystemExit):
        main(["fit", *spec.fixed_flags(path.parent, []), *as_flags(settings), "--print_config"])
    config = flatten(yaml.safe_load(capsys.readouterr().out))
    assert str(config["model.cell.dim"]) == settings["model.cell.dim"]
