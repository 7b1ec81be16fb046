"""What a researcher sees, in a fresh browser with a window of 1280 by 720."""

import csv
import os
import re
import subprocess
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import optuna
import pytest
from playwright.sync_api import expect
from runs import (
    SENTITREE,
    TINY,
    all_runs,
    answers,
    artifacts,
    free_port,
    latest_run,
    started,
    tracking_server,
)

from sentitree.analysis.scored import ScoredTree
from sentitree.labels import FIVE_CLASSES
from sentitree.render import figures
from sentitree.render.page import Section, page
from sentitree.trees import shaped_trees

PATIENCE = 90_000


def visit(browser, printed):
    address = re.search(r"http://\S+", printed)[0]
    assert answers(address)
    browser.route(re.compile(r"https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
    browser.set_default_timeout(PATIENCE)
    browser.goto(address)
    return address.partition("/#")[0]


def assert_on_screen(browser, run, *metrics):
    link = browser.get_by_role("link", name=run.info.run_name, exact=True)
    expect(link).to_be_in_viewport(timeout=PATIENCE)
    row = browser.locator(".ag-row", has=link).get_attribute("row-index")
    for metric in metrics:
        cell = browser.locator(f'.ag-row[row-index="{row}"] [col-id="metrics.`{metric}`"]')
        expect(cell).to_be_in_viewport(ratio=0.9, timeout=PATIENCE)
        assert float(cell.inner_text()) == pytest.approx(run.data.metrics[metric], abs=1e-3)


def open_overview(browser, run, figure):
    browser.get_by_role("link", name=run.info.run_name, exact=True).click()
    browser.get_by_role("cell", name=figure, exact=True).first.wait_for()
    with browser.expect_popup() as tab:
        browser.get_by_role("link", name="All figures, tables and trees").click()
    overview = tab.value.frame_locator("iframe")
    expect(overview.locator("h1")).to_have_text(run.info.run_name, timeout=PATIENCE)
    return overview


def test_the_printed_address_shows_the_results(cli, browser):
    cli("fit", "--config=demo", *TINY, "--name=<i>alone</i>", "--analyses+=RatingStudy")
    alone = latest_run()
    Path("s.yaml").write_text("rows: [{name: A, config: demo, options: {analyses: []}}]")
    cli("sweep", "s.yaml", *TINY)
    child = latest_run()
    with started(
        *SENTITREE, "ui", f"--port={free_port()}", stdout=subprocess.PIPE, text=True
    ) as ui:
        server = visit(browser, ui.stdout.readline())
        for run in (alone, child):
            assert_on_screen(browser, run, "best_val/root_acc", "test/root_acc")
        open_overview(browser, alone, f"{100 * alone.data.metrics['test/node_acc']:.1f}")

        ids = f'["{alone.info.run_id}","{child.info.run_id}"]'
        browser.goto(f'{server}/#/compare-runs?runs={ids}&experiments=["{run.info.experiment_id}"]')
        # The table of metrics draws only the rows in view, which are the first by name.
        for text in ("model.cell.dim", "best_val/root_acc"):
            browser.get_by_text(text, exact=True).first.wait_for(state="attached")
        ui.terminate()
        ui.communicate(timeout=60)
        assert not answers(server)
    assert not Path("mlflow.db").exists()

    # What the UI's tables show of a curve is its last point.
    metrics, files = alone.data.metrics, artifacts(alone)
    assert metrics["test/ngram_acc"] == pytest.approx(metrics["test/node_acc"])
    assert metrics["test/sentence_length_acc"] == pytest.approx(metrics["test/root_acc"])

    requests = []
    browser.on("request", lambda request: requests.append(request.url))
    browser.goto(files["overview.html"].as_uri())
    assert len([url for url in requests if url.startswith("file:")]) == 1
    widths = browser.locator("img").evaluate_all("all => all.map(image => image.naturalWidth)")
    assert len(widths) == sum(name.endswith(".png") for name in files)
    assert min(widths) > 0
    assert browser.locator("table").count() == 1 + sum(name.endswith(".csv") for name in files)
    assert browser.locator("svg").count() > 5
    assert browser.evaluate("document.documentElement.scrollWidth") == 1280

    browser.goto(files["study/trees.html"].as_uri())
    sheet = list(csv.DictReader(files["study/sheet.csv"].read_text().splitlines()))
    marked = browser.locator(".word[text-decoration]").all_text_contents()
    assert marked == [row["word"] for row in sheet]
    assert set(marked) == {"not", "never"}
    assert "treebank's own" in (preface := browser.locator(".preface").inner_text())
    assert (f"There are {len(sheet)} trees" in preface) == (len(sheet) < 10)


def test_two_machines_share_a_search_and_a_server(cli, browser, monkeypatch):
    storage = f"sqlite:///{Path('shared.db').resolve()}"
    command = [*SENTITREE, "tune", "s.yaml", "--output=best.yaml", f"--storage={storage}", *TINY]
    with tracking_server() as address, ExitStack() as stack:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", address)
        machines = []
        for task, folder in enumerate((Path("first"), Path("second"))):
            folder.mkdir()
            (folder / "s.yaml").write_text(
                "{config: demo, trials: 6, search: {model.optimizer.lr: {low: 0.01, high: 0.2}}}"
            )
            as_srun_sets = {"SLURM_NTASKS": "2", "SLURM_PROCID": str(task)}
            options = {"cwd": folder, "env": os.environ | as_srun_sets, "stderr": subprocess.PIPE}
            machines.append(
                stack.enter_context(started(*command, "--jobs=1", text=True, **options))
            )
        logs = [machine.communicate(timeout=300)[1] for machine in machines]
        assert [machine.returncode for machine in machines] == [0, 0], logs
        shares = [len(re.findall("^trial", log, re.M)) for log in logs]
        assert sum(shares) == 6 > max(shares)
        assert Path("first/best.yaml").read_text() == Path("second/best.yaml").read_text()
        parent, *children = all_runs()
        assert [run.info.status for run in (parent, *children)] == ["FINISHED"] * 7
        assert {child.data.tags["mlflow.parentRunId"] for child in children} == {parent.info.run_id}
        study = optuna.load_study(study_name=None, storage=storage)
        assert len({t.params["model.optimizer.lr"] for t in study.trials if t.params}) == 6

        cli("fit", "--config=first/best.yaml", "--analyses=[]", "--name=best")
        best = latest_run()
        assert "test/root_acc" in cli("compare", "best", best.info.run_id)
        visit(browser, cli("ui"))
        assert_on_screen(browser, best, "best_val/root_acc", "test/root_acc")
        assert_on_screen(browser, parent, "best_val/root_acc")
        overview = open_overview(browser, parent, f"{100 * study.best_value:.2f}")
        expect(overview.locator("img")).to_have_count(2)


@pytest.mark.parametrize("shape", ["right", "balanced"])
def test_a_long_tree_fits_the_window(browser, shape):
    (tree,) = shaped_trees([("an overwhelmingly WONDERFUL film " * 20).split()], shape)
    scored = ScoredTree(tree, np.full((len(tree.nodes), 5), 0.2, np.float32))
    browser.set_content("".join(page("Long", FIVE_CLASSES, [Section.of_tree(scored, "")])))
    words, circles = (
        browser.locator(kind).evaluate_all(
            "all => all.map(e => e.getBoundingClientRect().toJSON())"
        )
        for kind in (".word", "circle")
    )
    assert all(0 <= box["left"] < box["right"] <= 1280 for box in words + circles)
    assert (len(words), min(box["height"] for box in words) >= 14) == (80, True)
    assert all(words[i]["bottom"] < words[i + 1]["top"] for i in range(79))


def test_figures_keep_long_names_whole_and_shares_within_bounds():
    names = [f"_{'a rather long name ' * 4}{n}" for n in range(9)]
    curves = {name: {1: 0.1, 2: 0.95} for name in names}
    lines = figures.curves_figure(curves, names[0] * 2, "epoch", spreads=curves)
    points = figures.points_figure(dict.fromkeys(names, (0.9, 0.3)), "title")
    assert max(lines.axes[0].get_ylim()[1], points.axes[0].get_xlim()[1]) <= 1.01
    for figure, texts in (
        (lines, lines.legends[0].texts),
        (points, points.axes[0].get_yticklabels()),
    ):
        figure.draw_without_rendering()
        assert [text.get_text().replace("\n", " ") for text in texts] == names
        for box in (text.get_window_extent() for text in [*texts, figure.axes[0].title]):
            assert figure.bbox.contains(*box.min)
            assert figure.bbox.contains(*box.max)
            assert not box.overlaps(figure.axes[0].bbox.padded(-1))
