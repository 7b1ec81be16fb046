"""Every page's commands and Python blocks, in their order, on small files of the names they use.

A block whose first line is a comment with a file's name is saved as that file. A `text` block after
a command or a Python block is what that prints. A `console` block is only shown.
"""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from unittest.mock import patch

import huggingface_hub
import pandas as pd
import pytest
from corpora import hub_files, labelled, polarity_files, reviews, spans, treebank
from runs import all_runs, call

from sentitree.cli.main import COMMANDS
from sentitree.experiments.configs import SHIPPED, find_config

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "sentitree/bundled/README.md"]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))

# What installs, serves, or needs other machines. The packaging, ui, export, cluster and tune tests
# run these in their own way. `make` and the benchmarks take too long, and Docker needs a daemon.
NOT_RUN = re.compile(
    r"(make|pip|source|python benchmarks/|docker|torchrun|curl|export|MLFLOW_TRACKING_URI=)"
    r"|sentitree (ui|.*--storage|.*--trainer.devices 4|.*multi_gpu)"
)
QUICK = "--trainer.max_epochs=1"
# Starting a second worker takes longer than these fits.
QUICKER = {"fit": [QUICK], "sweep": [QUICK, "--jobs=1"], "tune": [QUICK, "--jobs=1"]}


def shortened(plan):
    """A sweep with two seeds or folds, or a search with two trials."""
    plan = re.sub(r"(seeds|folds): \[0, 1.*?\]", r"\1: [0, 1]", plan)
    return re.sub(r"trials: \d+", "trials: 2", plan)


@pytest.fixture
def files(encoder, tmp_path, monkeypatch):
    """SST and MR are in the hub's cache, and a folder with an encoder's name stands in for it."""
    treebank()
    polarity_files()
    for name, content in hub_files().items():
        repository, path = name.split("/resolve/")
        target = Path("hub", f"datasets--{repository.replace('/', '--')}", "snapshots", path)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
    for name, value in {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}.items():
        monkeypatch.setenv(name, value)
        monkeypatch.setattr(huggingface_hub.constants, name, value)
    for name in ("FacebookAI/roberta-base", "FacebookAI/roberta-large", "intfloat/e5-base-v2"):
        shutil.copytree(encoder, name)
    shutil.copytree("sst", "data/sst")
    for sweep in (SHIPPED / "sweeps").iterdir():
        Path(sweep.stem).write_text(shortened(sweep.read_text()))

    table = pd.read_csv(reviews()).assign(product=lambda rows: rows.index % 2)
    table["date"] = pd.date_range("2024-01-01", periods=len(table))
    table.to_excel("reviews.xlsx", index=False)
    table.assign(text=table.text + " today").to_csv("more_reviews.csv", index=False)
    corrections = table[["text", "label"]].rename(columns={"label": "correction"})
    corrections[:3].to_json("corrections.jsonl", orient="records", lines=True)
    for name in ("reviews.txt", "more.txt", "snippets.txt", "endings.txt"):
        Path(name).write_text("".join(f"{text}\n" for text, _ in labelled(40)))
    shutil.copy("reviews.csv", "yelp_labelled.txt")
    shutil.copy(spans(90), "other_spans.csv")
    spans(60)
    for rater, answers in (("first", ["yes", "no"]), ("second", ["yes", "yes"])):
        sheet = {"item": [1, 2], "phenomenon": "negation", "sentence": "No.", "correct": answers}
        pd.DataFrame(sheet).to_csv(f"{rater}.csv", index=False)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    yield
    sys.modules.pop("my_cells", None)


def with_run_ids(text, cli):
    """RUN_ID is the latest fit, and OTHER_RUN_ID the first."""

    def fits():
        return [run.info.run_id for run in all_runs() if "best_epoch" in run.data.metrics]

    if "RUN_ID" not in text:
        return text
    if not fits():
        cli("fit", "--config=sst_rn3", QUICK)
    return text.replace("OTHER_RUN_ID", fits()[0]).replace("RUN_ID", fits()[-1])


def run_command(line, cli):
    if re.search(r" [|>] |--print_config", line):
        return call("bash", "-o", "pipefail", "-c", line).stdout
    if variable := re.match(r"([A-Z_]+)=(\S*) ", line):
        with patch.dict(os.environ, {variable[1]: variable[2]}):
            return run_command(line[variable.end() :], cli)
    program, command, *arguments = shlex.split(line, comments=True)
    assert program == "sentitree"
    return cli(command, *arguments, *QUICKER.get(command, ()))


def assert_printed(block, command, printed):
    """A fit here has other data than the page's, so `test_real_data.py` checks its accuracies."""
    if not command.startswith("sentitree fit"):
        assert block.strip("\n") == printed.strip("\n")
        return
    for line in block.splitlines():
        assert re.search(r"\d+\.\d".join(map(re.escape, re.split(r"\d+\.\d", line))), printed)


@every_page
def test_the_page_can_be_followed(page, files, cli, capsys):
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)
    for _, block in blocks:
        if named := re.match(r"# (\w+\.(py|yaml))\n", block):
            Path(named[1]).write_text(shortened(block))
    names, command, printed = {}, "", ""
    for language, block in blocks:
        if language == "python":
            command = with_run_ids(block, cli)
            capsys.readouterr()
            exec(command, names)
            printed = capsys.readouterr().out
        elif language == "sh":
            for line in block.replace("\\\n", "").splitlines():
                if line and not NOT_RUN.match(line):
                    command, printed = line, run_command(with_run_ids(line, cli), cli)
        elif language == "text":
            assert_printed(block, command, printed)


@every_page
def test_the_docs_name_only_what_exists(page):
    text = page.read_text("utf-8")
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", text):
        linked = page.parent / target if target else page
        headings = re.findall(r"^#+ (.+)", linked.read_text("utf-8"), re.M)
        assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    for name in re.findall(r"--config ([a-z]\w+)\b(?!\.yaml|/)", text):
        assert find_config(name).parent == SHIPPED
    for name in re.findall(r"sentitree sweep ([a-z]\w+)\b(?![./])", text):
        assert find_config(name, SHIPPED / "sweeps").exists()
    for name in re.findall(r"sentitree tune ([a-z]\w+)\b(?![./])", text):
        assert find_config(name, SHIPPED / "searches").exists()
    assert (
        set(re.findall(r"(?:^|`|\| )sentitree ([a-z]+)(?= -|`|$)", text, re.M)) <= COMMANDS.keys()
    )
