"""What earlier releases stored must keep opening. `stored/N/` was written at format version N."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from corpora import labelled
from runs import folder_of, latest_run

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


def test_an_older_model_reads_markup_as_it_did_in_training(cli):
    """Or its run could not resume, and a test would not know its training rows again."""
    rows = "".join(f"{text}<br />Bye,{label}\n" for text, label in labelled(80))
    Path("d.csv").write_text(f"text,label\n{rows}")
    flags = ["--config=sst_rnn", "--data=Custom", "--data.path=d.csv", "--analyses=[]"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sentitree.text.tokeniser.laid_out", lambda text: (text, []))
        cli("fit", *flags, "--trainer.max_epochs=1")
    checkpoint = torch.load(folder_of(latest_run()) / "last.ckpt", weights_only=True)
    del checkpoint["sentitree"]["reads_markup"]
    checkpoint["sentitree"]["format_version"] = 2
    torch.save(checkpoint, "old.ckpt")
    cli("fit", "--ckpt_path=old.ckpt", "--trainer.max_epochs=2")
    for model, count in (
        (sentitree.load(folder_of(latest_run()) / "last.ckpt"), 1),
        (sentitree.load(), 2),
    ):
        assert len(model.predict("Good<br>Dull")["sentences"]) == count
