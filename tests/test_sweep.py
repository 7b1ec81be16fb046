import csv
import signal
import subprocess
from pathlib import Path
from statistics import mean

import pytest
from runs import SENTITREE, all_runs, artifacts, started, wait_for

from sentitree.experiments.configs import SHIPPED
from sentitree.experiments.sweep_file import Plan

SWEEP = """
seeds: [0, 1]
curves: [test/ngram_acc, cut/extract]
options: {data.size: 100, trainer.max_epochs: 1, analyses: [Accuracy, Cuts]}
rows:
  - {name: Plain, config: demo, published: {test/root_acc: 12.3}}
  - {name: Own, config: [demo, own.yaml], seeds: [0], options: {analyses: []}}
"""


def sweep(*flags):
    return subprocess.run(
        [*SENTITREE, "sweep", "s.yaml", *flags], capture_output=True, text=True, timeout=300
    )


def test_a_failed_child_loses_nothing_and_a_second_sweep_runs_only_that(store):
    Path("s.yaml").write_text(SWEEP)
    Path("own.yaml").write_text("model: {init_args: {dropout: 7}}")
    first = sweep()
    assert first.returncode == 1
    assert "dropout must be" in first.stderr
    parent, *children = all_runs()
    assert [child.data.tags["mlflow.parentRunId"] for child in children] == [parent.info.run_id] * 2
    accuracy = 100 * mean(child.data.metrics["test/root_acc"] for child in children)
    assert f"{accuracy:.1f} ± " in first.stdout
    assert "(12.3)" in first.stdout

    Path("own.yaml").write_text("model: {init_args: {dropout: 0.1}}")
    second = sweep()
    assert (second.returncode, second.stderr.splitlines()[0]) == (0, "1 of 3 fits to run")
    assert [run.info.status for run in all_runs()] == ["FINISHED"] * 4
    files = artifacts(parent)
    assert {"test_ngram_acc.png", "cuts.png", "test_root_acc.png"} <= files.keys()
    table = list(csv.reader(files["table.csv"].read_text("utf-8").splitlines()))
    assert [row[:2] for row in table[1:]] == [["Plain", "2"], ["Own", "1"]]
    assert "±" not in table[2][2]

    edited = SWEEP.replace(
        "curves: [test/ngram_acc, cut/extract]", "metrics: [test/loss, test/root_acc, test/rot_acc]"
    )
    Path("s.yaml").write_text(edited.replace("seeds: [0, 1]", "seeds: [1]"))
    third = sweep()
    assert "no fit logged test/rot_acc; did you mean test/root_acc?" in third.stderr
    (kept,) = (child for child in children if child.info.run_name == "Plain, seed 1")
    assert f" {kept.data.metrics['test/loss']:.4g} " in third.stdout
    assert artifacts(parent).keys() == {"sweep.yaml", "table.csv", "test_root_acc.png"}
    assert "(superseded) Plain, seed 0" in [run.info.run_name for run in all_runs()]


def test_an_interrupted_sweep_stops_its_children(store):
    Path("s.yaml").write_text("rows: [{name: Long, config: demo}]")
    with started(*SENTITREE, "sweep", "s.yaml", "--trainer.max_epochs=9999") as process:
        wait_for(lambda: list(Path("mlruns").glob("*/last.ckpt")))
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM
    assert [run.info.status for run in all_runs()] == ["KILLED", "KILLED"]


@pytest.mark.parametrize("path", sorted((SHIPPED / "sweeps").glob("*.yaml")), ids=lambda p: p.stem)
def test_shipped_sweeps_expand_to_distinct_fits(path):
    children = Plan.read(path).children(path.parent, [])
    assert len({child.key for child in children}) == len({child.name for child in children}) > 2


def test_a_mistyped_sweep_key_is_named(refused):
    Path("s.yaml").write_text("seedz: [1]\nrows: [{name: A, config: demo}]")
    assert "seedz" in refused("sweep", "s.yaml")


def sheet(name, answers, delimiter=","):
    rows = [("item", "phenomenon", "sentence", "question", "correct")]
    rows += [(i, "negation", f"not {'x' * i}", "Right?", a) for i, a in enumerate(answers, 1)]
    Path(name).write_text("".join(delimiter.join(map(str, row)) + "\n" for row in rows))
    return name


def test_rating_sheets(cli, refused):
    first = sheet("a.csv", ["yes", "no", "no", "yes"])
    table = cli("ratings", first, sheet("b.csv", ["Y", "NO ", "1", "n"], ";"))
    assert table.splitlines()[-1].split() == ["all", "4", "25%", "50%", "0.00"]
    assert "c.csv:3: the rating is ''" in refused(
        "ratings", first, sheet("c.csv", ["y", "", "y", "y"])
    )
    assert "differ in item 4" in refused("ratings", first, sheet("d.csv", "yyy"))
    assert "two or more sheets" in refused("ratings", first, first)
