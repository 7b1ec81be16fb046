"""The examples of docs/extending.md, as they are printed."""

import re
import sys
from pathlib import Path

import pytest
import torch
from corpora import treebank
from runs import artifacts, latest_run

import sentitree

PAGE = (Path(__file__).parent.parent / "docs" / "extending.md").read_text()
BLOCKS = re.findall(r"```python\n(.*?)```", PAGE, re.S)


def test_own_parts_train_compile_and_predict(cli, tmp_path, monkeypatch):
    Path("mine.py").write_text("\n".join(BLOCKS[:4]))
    monkeypatch.syspath_prepend(tmp_path)
    data = ["--data=mine.OneFile", f"--data.path={treebank(sizes=(400, 1, 1))}/train.txt"]
    model = ["--model.cell=mine.CountingCell", "--model.leaves=mine.HashedLeaves"]
    cli(
        "fit", "--config=demo", *data, *model, "--model.engine=fast", "--analyses=[mine.Confidence]"
    )
    run = latest_run()
    assert run.data.params["engine.path"] == "compiled"
    assert run.data.metrics["test/node_acc"] > 0.85
    assert 0.2 < run.data.metrics["test/confidence"] < 1
    assert "confidence.csv" in artifacts(run)
    assert sentitree.load(run.info.run_id).predict("superb")["label"] == "very positive"
    del sys.modules["mine"]


def test_node_vectors_and_the_roots_gradient():
    names = {}
    exec("\n".join(BLOCKS[4:]), names)
    model, gradients = names["model"], names["gradients"]
    probabilities = model.network.classify(torch.from_numpy(names["vectors"])).softmax(1)
    for row, phrase in zip(probabilities.tolist(), names["phrases"], strict=True):
        assert row == pytest.approx(list(phrase["probabilities"].values()), abs=1e-5)
    assert [len(v) for v in model.encode(["Good. Not bad.", "", "Dull"])] == [8, 0, 1]
    assert len(gradients) == 9
    assert gradients.abs().sum(1).min() > 0
