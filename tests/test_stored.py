"""What earlier releases stored must keep opening. `stored/N/` was written at format version N."""

import json
import shutil
from pathlib import Path

import pytest

import sentitree
from sentitree.trees import parse_trees

TREE = "(1 (2 (2 the) (2 film)) (1 (2 is) (1 (2 not) (3 good))))"
STORED = Path(__file__).parent / "stored"
MODELS = {str(f.parent.relative_to(STORED)): f.parent for f in sorted(STORED.rglob("last.ckpt"))}


@pytest.mark.parametrize("folder", MODELS.values(), ids=MODELS)
@pytest.mark.parametrize("name", ["last.ckpt", "export"])
def test_a_stored_model_gives_the_answer_that_it_gave(folder, name):
    expected = json.loads((folder / "expected.json").read_text())[name]
    (result,) = sentitree.load(folder / name).predict_trees(parse_trees([TREE]))
    assert result["probabilities"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("folder", MODELS.values(), ids=MODELS)
def test_a_stored_run_resumes(cli, folder):
    shutil.copy(folder / "last.ckpt", ".")
    assert "(epoch 2)" in cli("fit", "--ckpt_path=last.ckpt", "--trainer.max_epochs=2")
