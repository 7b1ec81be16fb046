import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from corpora import reviews
from markdown_it import MarkdownIt
from runs import TINY, all_runs, artifacts, latest_run
from scipy.stats import binomtest, ttest_1samp

from sentitree.analysis.significance import Difference, Fold, corrected, paired_test, share
from sentitree.render.tables import Table, as_latex, as_markdown

QUICK = ["--config=demo", *TINY, "--analyses=[]"]
ODD_NAME = "<b>50%</b> | it's *wide* & $x_1$ www.example.org"


def hits(correct):
    return np.stack([correct, np.ones_like(correct)], -1).astype(float)


@pytest.mark.parametrize(
    ("seeds", "folds", "seed_spread"), [(1, 1, 0), (5, 1, 0), (5, 1, 0.2), (1, 8, 0.2)]
)
def test_equal_models_are_called_different_one_time_in_twenty(
    monkeypatch, seeds, folds, seed_spread
):
    """Sentences differ in difficulty, each model has its own strengths, and each run its luck. A
    sentence has ten nodes, whose fates are linked."""
    monkeypatch.setattr("sentitree.analysis.significance._RESAMPLES", 200)
    draw, size = np.random.default_rng(0), 200 // folds

    def runs(ease):
        luck = draw.normal(0, seed_spread, (seeds, 1)) + draw.normal(0, 0.7, (seeds, size))
        chance = 1 / (1 + np.exp(-(ease + draw.normal(0, 0.5, size) + luck)))
        return np.stack([draw.binomial(10, chance), np.full(chance.shape, 10)], -1).astype(float)

    def trial():
        eases = enumerate(draw.normal(0, 1.5, (folds, size)))
        return paired_test(
            [Fold(np.arange(size) + size * i, runs(e), runs(e)) for i, e in eases], share
        )

    results = [trial() for _ in range(500)]
    assert 0.025 < np.mean([result.p < 0.05 for result in results]) < 0.075
    assert 0.925 < np.mean([result.low < 0 < result.high for result in results]) < 0.975


def test_the_test_agrees_with_the_classic_ones():
    first, second = np.zeros((2, 1, 2000))
    first[0, :60], second[0, 60:150] = 1, 1
    result = paired_test([Fold(np.arange(2000), hits(first), hits(second))], share)
    assert result.difference == pytest.approx(30 / 2000)
    assert result.p == pytest.approx(binomtest(60, 150).pvalue, abs=0.006)  # McNemar's
    few = paired_test([Fold(np.arange(3), hits(np.zeros((1, 3))), hits(np.ones((1, 3))))], share)
    assert few.p == binomtest(0, 3).pvalue

    pairs = np.random.default_rng(0).random((10, 2, 1, 500)) < [[[0.7]], [[0.74]]]
    folds = [Fold(np.arange(500) + 500 * i, *map(hits, pair)) for i, pair in enumerate(pairs)]
    gaps = pairs[:, 1].mean((1, 2)) - pairs[:, 0].mean((1, 2))
    interval = ttest_1samp(gaps, 0).confidence_interval()
    assert paired_test(folds, share)[1:3] == pytest.approx(interval, abs=0.002)
    assert [d.p for d in corrected([Difference(0, 0, 0, p) for p in (0.01, 0.5)])] == [0.02, 0.5]


def test_two_runs(cli, browser):
    cli("fit", *QUICK, "--model.cell.dim=2")
    cli("fit", *QUICK, f"--name={ODD_NAME}")
    runs = all_runs()
    ids = [run.info.run_id for run in runs]
    frames = [pd.read_parquet(artifacts(run)["predictions.parquet"]) for run in runs]
    assert frames[0].text[0].endswith(" .")

    found = {(r["run"], r["metric"]): r for r in json.loads(cli("compare", *ids, "--format=json"))}
    assert len(found) == 8
    for (run_id, metric), record in found.items():
        values = [run.data.metrics[metric] for run in runs]
        assert record["value"] == pytest.approx(values[ids.index(run_id)], abs=1e-6)
        if run_id == ids[1]:
            assert record["difference"] == pytest.approx(values[1] - values[0], abs=1e-6)
            assert record["low"] < record["difference"] < record["high"]
    assert found[ids[0], "test/node_acc"]["p"] is None
    assert found[ids[1], "test/node_acc"]["p"] < 0.001
    root = found[ids[1], "test/root_acc"]
    assert root["value"] == (frames[1].gold == frames[1].predicted).mean()
    together = (frames[0].filter(regex="^p_") + frames[1].filter(regex="^p_")).idxmax(axis=1)
    assert root["ensemble"] == (together == "p_" + frames[0].gold).mean()
    assert (root["settings"].keys(), root["settings"]["model.cell.dim"]) == (
        {"model.cell.dim", "parameters"},
        "16",
    )

    text = cli("compare", f"mlruns/{ids[0]}/best.ckpt", ODD_NAME, "--output=page.html")
    assert re.search(r"model.cell.dim +2 +16", text)
    browser.goto(Path("page.html").resolve().as_uri())
    differ = frames[0].predicted != frames[1].predicted
    assert sorted(browser.locator("h2").all_inner_texts()) == sorted(frames[0].text[differ])
    left, right = (tree.bounding_box() for tree in browser.locator("figure").all()[:2])
    assert left["y"] == right["y"]
    assert left["x"] + left["width"] < right["x"] < 1280 - right["width"]
    assert browser.locator("figcaption").nth(1).inner_text().startswith(ODD_NAME)

    cli("compare", *ids, "--output=page.html", "--word=NOT")
    negated = differ & frames[0].text.str.contains(" not ")
    assert Path("page.html").read_text("utf-8").count("<section>") == negated.sum() > 0
    same = json.loads(cli("compare", ",".join(ids), ",".join(ids[::-1]), "--format=json"))[-1]
    assert (same["difference"], same["p"]) == (0, 1)
    worse, better = sorted(run.data.metrics[same["metric"]] for run in runs)
    assert -better - 1e-6 < same["low"] < same["high"] < 1 - worse + 1e-6

    by_start = json.loads(cli("compare", "demo", ids[1][:8], "--format=json"))
    assert [r["value"] for r in by_start] == [r["value"] for r in found.values()]
    pages = {*Path("mlruns/comparisons").iterdir()}
    cli("compare", *ids, "--word=not")
    assert len({*Path("mlruns/comparisons").iterdir()} - pages) == 1


def test_what_cannot_be_compared(cli, refused):
    cli("fit", *QUICK, "--then_test=false")
    cli("fit", *QUICK, "--data.grammar_seed=1")
    cli("fit", *QUICK, "--data.root_only=true", "--name=roots")
    untested, other, roots = (run.info.run_id for run in all_runs())
    assert "tested on different data" in refused("compare", roots, other)
    assert "2 runs are called" in refused("compare", "demo seed 0", roots)
    assert "no run, sweep or row is called" in refused("compare", "x' OR '1", roots)
    assert f"the latest are 'roots' ({roots[:8]})" in refused("compare", "sst_rnn", roots)
    assert "no run has the id" in refused("compare", "0" * 32, roots)
    assert "two or more" in refused("compare", roots)

    cli("test", f"--ckpt_path=mlruns/{untested}/last.ckpt")  # which is another model
    advice = re.search("`sentitree (.*)`", refused("compare", untested, roots))[1]
    cli(*advice.split())
    records = json.loads(cli("compare", untested, roots, "--format=json"))
    assert records[0]["value"] == pytest.approx(latest_run().data.metrics["test/root_acc"])
    assert "test/node_acc" not in {record["metric"] for record in records}
    artifacts(latest_run())["predictions.parquet"].write_bytes(b"PAR1")
    assert "is damaged" in refused("compare", untested, roots)


def test_predictions_are_in_the_datas_own_classes(cli):
    cli("fit", *QUICK)
    cli("test", f"--ckpt_path={latest_run().info.run_id}", f"--data.path={reviews()}")
    run = latest_run()
    frame = pd.read_parquet(artifacts(run)["predictions.parquet"])
    probabilities = frame.filter(regex="^p_")
    assert set(probabilities) == {f"p_{label}" for label in frame.gold}
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-5)
    assert (frame.gold == frame.predicted).mean() == pytest.approx(
        run.data.metrics["test/root_acc"]
    )


def test_text_stays_text_in_markdown_and_latex():
    cells = [ODD_NAME, "[a](b) `c` _d_ a_b \\ ~~e~~ http://f"]
    table = Table("a\n# b", ["x", "y"], [cells])
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(as_markdown(table))
    inline = [token.children for token in tokens if token.type == "inline"][-2:]
    assert [[(t.type, t.content) for t in cell] for cell in inline] == [
        [("text", c)] for c in cells
    ]
    row = as_latex(Table("", ["x", "y"], [["[1] 5% & \\input{a_b} $", "1 ± 2"]])).splitlines()[4]
    assert row == r"{[}1{]} 5\% \& \textbackslash{}input\{a\_b\} \$ & 1 $\pm$ 2 \\"
