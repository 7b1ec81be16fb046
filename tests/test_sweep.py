import csv
import importlib
import io
import json
import os
import re
import shutil
import signal
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import pytest
import torch
from corpora import treebank
from mlflow.tracking._tracking_service.utils import _artifact_repos_cache
from runs import (
    SENTITREE,
    all_runs,
    artifacts,
    curve,
    folder_of,
    latest_run,
    started,
    wait_for,
    weights,
)

from sentitree.cli.main import main
from sentitree.data import Synthetic
from sentitree.experiments.configs import SHIPPED, chooses_devices
from sentitree.experiments.hardware import worker_environments
from sentitree.experiments.sweep.plan import Plan
from sentitree.experiments.training.shared_data import read_once
from sentitree.experiments.workers import Job, share_out
from sentitree.tracking.store import open_client

SWEEP = """
seeds: [0, 1]
curves: [test/ngram_acc, val/root_acc, cut/extract]
options: {data.path: trees, trainer.max_epochs: 1, analyses: [Accuracy, Cuts]}
rows:
  - {name: Plain, config: sst_rnn, published: {test/root_acc: 12.3}}
  - {name: Own, config: [sst_rnn, own.yaml], seeds: [0], options: {analyses: []}}
"""


def rows_of(path):
    return list(csv.reader(path.read_text("utf-8").splitlines()))


class Swept(NamedTuple):
    status: int
    out: str
    err: str


def sweep(*flags):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = main(["sweep", "s.yaml", "--jobs=1", *flags])
    return Swept(status, out.getvalue(), err.getvalue())


@pytest.fixture(scope="module")
def history(tmp_path_factory, empty_store):
    """A sweep with a row that fails, and the same sweep once that is mended. For each, what it
    printed and a copy of the folder that it left."""
    root, stages = tmp_path_factory.mktemp("history"), {}
    (folder := root / "work").mkdir()
    with chdir(folder):
        shutil.copytree(empty_store.parent, "mlruns")
        treebank("trees")
        Path("s.yaml").write_text(SWEEP)
        for stage, dropout, flags in (("failed", 7, []), ("mended", 0.1, ["--format=latex"])):
            Path("own.yaml").write_text(f"model: {{init_args: {{dropout: {dropout}}}}}")
            stages[stage] = sweep(*flags), shutil.copytree(folder, root / stage)
    return stages


def restored(history, stage):
    swept, folder = history[stage]
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    _artifact_repos_cache.clear()  # within a process, MLflow remembers where a run's files were
    return swept


@pytest.fixture
def failed(history):
    return restored(history, "failed")


@pytest.fixture
def mended(history):
    return restored(history, "mended")


def plain_accuracy():
    return mean(run.data.metrics["test/root_acc"] for run in all_runs()[1:3])


def test_a_failed_fit_is_named_and_the_others_are_kept(failed):
    assert failed.status == 1
    assert "Own, seed 0: failed: dropout must be" in failed.err
    parent, *children = all_runs()
    assert [child.data.tags["mlflow.parentRunId"] for child in children] == [parent.info.run_id] * 2


def test_the_table_is_printed_and_describes_the_run(failed):
    parent = all_runs()[0]
    for text in (failed.out, parent.data.tags["mlflow.note.content"]):
        assert f"{100 * plain_accuracy():.1f} ± " in text
        assert "(12.3)" in text
    assert str(artifacts(parent)["overview.html"].relative_to(Path.cwd())) in failed.err


def test_each_fit_has_a_log_and_a_worker_reads_the_data_once(failed):
    logs = [path.read_text() for path in folder_of(all_runs()[0]).glob("logs/*.log")]
    assert (len(logs), sum("Read " in log for log in logs)) == (3, 1)


def test_a_workers_second_fit_is_what_the_command_alone_gives(failed):
    second = all_runs()[2]
    flags = "--config=sst_rnn", "--data.path=trees", "--trainer.max_epochs=1", "--analyses=[]"
    assert main(["fit", *flags, "--seed_everything=1"]) == 0
    torch.testing.assert_close(weights(latest_run()), weights(second), rtol=0, atol=0)


def test_a_second_sweep_runs_only_the_fit_that_failed(mended):
    assert (mended.status, mended.err.splitlines()[0]) == (0, "1 of 3 fits to run")
    assert [run.info.status for run in all_runs()] == ["FINISHED"] * 4


def test_the_table_is_kept_in_each_format(mended):
    files = artifacts(all_runs()[0])
    assert mended.out.startswith(files["table.tex"].read_text())
    table = rows_of(files["table.csv"])
    assert [row[:2] for row in table] == [["row", "runs"], ["Plain", "2"], ["Own", "1"]]
    assert "±" not in table[2][2]


def test_the_curves_are_drawn_and_tabulated(mended):
    parent, child, *_ = all_runs()
    files = artifacts(parent)
    assert {"test_ngram_acc_by_length.png", "cuts.png", "test_root_acc.png"} <= files.keys()
    assert rows_of(files["val_root_acc_by_epoch.csv"])[0] == ["epoch", "Plain", "Own"]
    lengths = [int(row[0]) for row in rows_of(files["test_ngram_acc_by_length.csv"])[1:]]
    assert lengths == sorted(curve(child, "test/ngram_acc_cumulative"))
    assert len(lengths) > 10


def test_a_sweep_is_compared_whole_or_by_its_rows(mended, capsys):
    def compare(*names):
        assert main(["compare", *names, "--format=json"]) == 0
        return json.loads(capsys.readouterr().out)

    whole, by_row = compare("s"), compare("s/Plain", "Own")
    assert [item["p"] for item in whole] == [item["p"] for item in by_row]
    assert (whole[0]["run"], whole[0]["value"]) == ("Plain", pytest.approx(plain_accuracy()))


def test_other_metrics_replace_the_tables_and_a_mistyped_one_is_named(mended):
    metrics = "metrics: [test/loss, test/root_acc, test/rot_acc]"
    Path("s.yaml").write_text(re.sub("curves: .*", metrics, SWEEP).replace("[0, 1]", "[1]"))
    _, out, err = sweep()
    parent, _, second, *_ = all_runs()
    assert "no fit logged test/rot_acc; did you mean test/root_acc?" in err
    assert f" {second.data.metrics['test/loss']:.4g} " in out
    kept = {name for name in artifacts(parent) if not name.startswith("table.")}
    assert kept == {"sweep.yaml", "overview.html", "test_root_acc.png"}


def test_a_fit_that_the_sweep_no_longer_has_is_superseded(mended):
    Path("s.yaml").write_text(SWEEP.replace("[0, 1]", "[1]"))
    sweep()
    names = [run.info.run_name for run in all_runs()[1:]]
    assert names == ["(superseded) Plain, seed 0", "Plain, seed 1", "Own, seed 0"]


def test_a_description_keeps_the_users_words_and_one_table(mended):
    open_client().set_tag(all_runs()[0].info.run_id, "mlflow.note.content", "My own words.")
    Path("s.yaml").write_text(re.sub("curves: .*", "metrics: [test/loss, test/root_acc]", SWEEP))
    for _ in range(2):
        sweep()
    description = all_runs()[0].data.tags["mlflow.note.content"]
    assert (description.count("My own words."), description.count("test/loss")) == (1, 1)


def test_vary_can_give_a_row_for_each_value():
    Path("s.yaml").write_text(
        "seeds: [0, 1]\nrows:\n"
        "- {name: A, config: demo, vary: {model.cell.dim: [3, 4]}}\n"
        "- {name: B, config: demo, vary: {model.cell.dim: [3, 4]}, pool: false}"
    )
    children = Plan.read(Path("s.yaml")).children(Path(), [])
    assert [child.row for child in children] == ["A"] * 4 + ["B, dim 3"] * 2 + ["B, dim 4"] * 2
    assert children[-1].name == "B, dim 4, seed 1"
    assert children[-1].arguments == children[3].arguments


def test_workers_get_a_gpu_each(monkeypatch):
    def gpus(*arguments):
        return [given.get("CUDA_VISIBLE_DEVICES") for given in worker_environments(*arguments)]

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    assert (gpus(None, 20), gpus(None, 2), gpus(4, 20)) == ([*"012"], [*"01"], [*"0120"])
    assert gpus(2, 20, False) == [None, None]
    assert not chooses_devices(["--config=demo", "--trainer.devices=1"])
    assert chooses_devices(["--config=demo", "--config=multi_gpu"])
    assert chooses_devices(["--config=demo", "--trainer.devices", "[2]"])

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,7")
    Path("probe.py").write_text(
        "import os, pathlib\n"
        "def main(pipe):\n"
        "    pathlib.Path('gpu' + os.environ['CUDA_VISIBLE_DEVICES']).touch()\n"
        "    os._exit(9)"
    )
    monkeypatch.syspath_prepend(Path.cwd())
    outcomes = []
    share_out(
        lambda worker: outcomes.append(worker.fit(Job([], Path("log"), {}))),
        importlib.import_module("probe").main,
        worker_environments(None, 20),
    )
    assert sorted(path.name for path in Path().glob("gpu*")) == ["gpu4", "gpu7"]
    assert [outcome.failure for outcome in outcomes] == ["its process ended with status 9"] * 2
    assert os.environ["CUDA_VISIBLE_DEVICES"] == "4,7"


def test_data_that_depends_on_the_seed_is_read_for_each_fit():
    class Shuffled(Synthetic):
        def read(self):
            self.grammar_seed = int(torch.randint(1000, ()))
            return super().read()

    for kind, distinct in ((Synthetic, 1), (Shuffled, 2)):
        corpora = [kind(size=20), kind(size=20)]
        for corpus in corpora:
            read_once(corpus, {"class_path": kind.__name__, "init_args": {"size": 20}})
        assert len({id(corpus.as_read) for corpus in corpora}) == distinct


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
