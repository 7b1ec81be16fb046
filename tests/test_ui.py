"""What a researcher sees, in a fresh browser with a window of 1280 by 720."""

import csv
import os
import re
import subprocess
from contextlib import ExitStack
from itertools import pairwise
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
    curve,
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
        assert '"Override saved view"' in ui.stdout.readline()
        browser.go_back()
        browser.get_by_role("button", name="results").click()
        browser.get_by_role("menu").get_by_text("results").click()
        assert_on_screen(browser, alone, "test/root_acc")
        browser.get_by_role("button", name="Override saved view").click()
        browser.get_by_role("link", name=child.info.run_name, exact=True).click()
        browser.get_by_role("tab", name="Artifacts").wait_for()
        browser.get_by_text("Model training").click()
        assert_on_screen(browser, alone, "test/root_acc")
        browser.reload()
        assert_on_screen(browser, alone, "test/root_acc")

        ids = f'["{alone.info.run_id}","{child.info.run_id}"]'
        browser.goto(f'{server}/#/compare-runs?runs={ids}&experiments=["{run.info.experiment_id}"]')
        # The table of metrics draws only the rows in view, which are the first by name.
        for text in ("model.cell.dim", "best_val/root_acc"):
            browser.get_by_text(text, exact=True).first.wait_for(state="attached")
        ui.terminate()
        ui.communicate(timeout=60)
        assert not answers(server)
    assert not Path("mlflow.db").exists()

    metrics, files = alone.data.metrics, artifacts(alone)
    assert metrics["test/ngram_acc_cumulative"] == pytest.approx(metrics["test/node_acc"])
    by_length = csv.DictReader(files["accuracy/phrases_by_length.csv"].read_text().splitlines())
    assert [*curve(alone, "test/ngram_acc")] == [int(row["length"]) for row in by_length]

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
    assert not re.search(r"\b0\.\d{4}\b", browser.locator("body").text_content())
    browser.get_by_role("link", name="Study").click()
    expect(browser.get_by_role("heading", name="Study")).to_be_in_viewport()
    browser.set_viewport_size({"width": 390, "height": 800})
    assert_readable(browser, 390)

    browser.goto(files["study/trees.html"].as_uri())
    sheet = list(csv.DictReader(files["study/sheet.csv"].read_text().splitlines()))
    marked = browser.locator(".word[text-decoration]").all_text_contents()
    assert marked == [row["word"] for row in sheet]
    assert browser.locator(".ringed").count() == 2 * len(sheet)
    assert_readable(browser, 390)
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


def assert_readable(browser, width):
    """Words at their full size, none over another, on a page that needs no sideways scrolling."""
    assert browser.evaluate("document.documentElement.scrollWidth") == width
    script = "all => all.map(e => e.getBoundingClientRect().toJSON())"
    words = [box for box in browser.locator(".word").evaluate_all(script) if box["width"]]
    assert min(box["height"] for box in words) >= 14
    assert all(0 <= box["left"] < box["right"] <= width for box in words)
    assert all(a["bottom"] < b["top"] or a["right"] < b["left"] for a, b in pairwise(words))
    return words


@pytest.mark.parametrize("shape", ["right", "balanced"])
@pytest.mark.parametrize(("repeats", "upright_from"), [(1, 390), (3, 1280), (20, None)])
def test_a_tree_stands_upright_where_it_fits(browser, shape, repeats, upright_from):
    (tree,) = shaped_trees([("an overwhelmingly GOOD film " * repeats).split()], shape)
    scored = ScoredTree(tree, np.full((len(tree.nodes), 5), 0.2, np.float32))
    browser.set_content("".join(page("Long", FIVE_CLASSES, [Section.of_tree(scored, "")])))
    for width in (390, 1280):
        browser.set_viewport_size({"width": width, "height": 720})
        words = assert_readable(browser, width)
        assert len(words) == 4 * repeats
        assert (words[0]["top"] == words[-1]["top"]) == (width >= (upright_from or 9999))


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
