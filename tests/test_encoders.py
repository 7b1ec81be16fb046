"""Leaves from a Hugging Face encoder."""

import json
import shutil
import sys
from pathlib import Path

import pytest
import torch
from corpora import treebank
from forests import LABELS
from runs import folder_of, latest_run

from sentitree.errors import SentitreeError
from sentitree.inference import saved
from sentitree.models import ContextualLeaves, PieceTable, TreeNetwork, VecAvgCell
from sentitree.text.encoders import FETCH_THEIR_KERNELS, encoder_vectors, load_encoder
from sentitree.trees import shaped_trees

SMALLEST = "sentence-transformers/all-MiniLM-L6-v2"


def contextual(name):
    network = TreeNetwork(VecAvgCell(4), ContextualLeaves(name))
    network.initialise([["good"]], LABELS)
    network.eval()
    return network, lambda *sentences: network.leaf_states(
        network.collate(shaped_trees(sentences, "left"))
    )


def test_a_word_is_the_mean_of_its_pieces(encoder):
    network, leaves_of = contextual(encoder)
    ids = torch.tensor([network.leaves.tokeniser.encode("the abc film").ids])
    states = network.leaves.encoder(ids).last_hidden_state[0]
    expected = network.leaves.projection(torch.stack([states[1], states[2:5].mean(0), states[5]]))
    torch.testing.assert_close(leaves_of(["good"] * 9, ["the", "abc", "film"])[9:], expected)


def test_a_sentence_longer_than_the_window_is_read_to_its_end(encoder):
    _, leaves_of = contextual(encoder)
    first, second = (leaves_of(["the"] * 40 + [last]) for last in ("film", "good"))
    torch.testing.assert_close(first[:30], second[:30])
    assert not torch.allclose(first[-1], second[-1])


def test_static_vectors_are_derived_once_whatever_else_is_cached(encoder):
    first = encoder_vectors(encoder, ["zebra"], 4)
    encoder_vectors(encoder, ["yak", "zebra"], 4)
    shutil.rmtree(encoder)
    again = encoder_vectors(encoder, ["zebra"], 4)
    assert {"zebra", "unseen"} <= set(first.words) == set(again.words)
    torch.testing.assert_close(first.values, again.values)


def test_every_word_is_spelled_from_its_pieces(encoder, tmp_path):
    network = TreeNetwork(VecAvgCell(4), PieceTable(encoder, dim=4, whiten=0.5))
    network.initialise([["the", "good", "abc", "film", "cde"]], LABELS)
    network.leaves.table.data += 1
    tokeniser = load_encoder(encoder)[1]
    saved.export(tmp_path / "export", {"model": network})
    shutil.rmtree(encoder)

    words = ["abc", "ABD", "unseen", "abd", "Good", "\u200b"]
    loaded = saved.load_network(tmp_path / "export")
    vectors = loaded.leaf_states(loaded.collate(shaped_trees([words], "left")))
    for word, vector in zip(words, vectors, strict=True):
        total = network.leaves.pieces[tokeniser.encode(word.lower(), add_special_tokens=False)]
        expected = 0.6 * torch.nn.functional.normalize(total.sum(0), dim=0)
        torch.testing.assert_close(vector, expected + (word in ("abc", "Good")))


def test_a_rare_word_is_spelled_in_training_too(encoder):
    network = TreeNetwork(VecAvgCell(4), PieceTable(encoder, min_count=2))
    network.initialise([["good", "good", "abc"]], LABELS)
    assert network.vocabulary.words == ["good"]
    batch = network.collate(shaped_trees([["abc", "good", "abd"]], "left"))
    torch.testing.assert_close(*(network.train(mode).leaf_states(batch) for mode in (True, False)))


def test_the_best_checkpoint_holds_pieces_compactly_and_the_last_exactly(encoder, cli):
    flags = [f"--model.leaves.name={encoder}", "--trainer.max_epochs=1", "--analyses=[]"]
    cli("fit", "--config=sst_treelstm", f"--data.path={treebank()}", *flags)
    best, last = (folder_of(latest_run()) / f"{name}.ckpt" for name in ("best", "last"))
    for path, offsets in ((best, torch.float16), (last, torch.float32)):
        weights = saved.read_checkpoint(path)["state_dict"].items()
        tables = {k.split(".")[-1]: v.dtype for k, v in weights if ".leaves." in k and len(v)}
        assert tables == {"pieces": torch.int8, "table": offsets}
    ours, exact = (saved.load_network(path).word_vectors().values for path in (best, last))
    torch.testing.assert_close(ours, exact, atol=1e-3, rtol=0)
    cli("fit", f"--ckpt_path={last}", "--trainer.max_epochs=2")


def test_pieces_start_from_another_models_words(encoder):
    first, second = (TreeNetwork(VecAvgCell(4), PieceTable(encoder)) for _ in range(2))
    first.initialise([["good", "film"]], LABELS)
    first.leaves.table.data += 1
    second.initialise([["the", "the", "good"]], LABELS, first)
    trees = shaped_trees([["good"]], "left")
    torch.testing.assert_close(*(n.leaves(n.collate(trees))[0] for n in (first, second)))


@pytest.mark.parametrize("kind", ["T5", "XLNet"])
def test_another_kind_of_encoder_is_refused(encoder, kind):
    import transformers

    sizes = {"vocab_size": 70, "d_model": 8, "num_attention_heads": 2, "num_hidden_layers": 1}
    config = getattr(transformers, f"{kind}Config")(
        **sizes, **({"d_head": 4} if kind == "XLNet" else {})
    )
    getattr(transformers, f"{kind}Model")(config).save_pretrained(encoder)
    with pytest.raises(SentitreeError, match="not a BERT-like encoder"):
        contextual(encoder)


def test_pickled_weights_are_refused(encoder):
    torch.save(load_encoder(encoder)[0].state_dict(), f"{encoder}/pytorch_model.bin")
    Path(encoder, "model.safetensors").unlink()
    with pytest.raises(SentitreeError, match="safetensors"):
        contextual(encoder)


def test_an_encoders_config_cannot_have_it_load_code(encoder, tmp_path, monkeypatch):
    import transformers

    asked = []
    monkeypatch.setattr(
        transformers.PreTrainedModel,
        "set_use_kernels",
        lambda _, wanted, *args, **kwargs: asked.append(wanted),
        raising=False,
    )
    hostile = {"attn_implementation": "nobody/kernel", "auto_map": {"AutoModel": "nobody.Model"}}
    config = Path(encoder, "config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | hostile))
    network = contextual(encoder)[0]
    network.leaves.assets["config"] |= hostile
    saved.export(tmp_path / "export", {"model": network})
    for found in (network, saved.load_network(tmp_path / "export")):
        assert "nobody" not in str(vars(found.leaves.encoder.config))
    assert not any(asked)


def test_every_kind_of_model_that_fetches_its_own_kernels_is_refused(encoder):
    import transformers

    sources = Path(transformers.__file__).parent.glob("models/*/modeling_*.py")
    fetching = {path.parent.name for path in sources if b"get_kernel(" in path.read_bytes()}
    assert "yoso" in fetching
    assert fetching <= FETCH_THEIR_KERNELS
    transformers.YosoConfig().save_pretrained(encoder)
    with pytest.raises(SentitreeError, match="runs code from the hub"):
        contextual(encoder)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(SentitreeError, match="`encoders` extra"):
        contextual("any")


@pytest.mark.network
def test_a_real_encoder_is_fine_tuned(cli):
    flags = [f"--model.leaves.name={SMALLEST}", "--model.leaves.words=null", "--analyses=[]"]
    flags += ["--trainer.precision=32", "--trainer.max_epochs=4", "--data.batch_size=8"]
    cli("fit", "--config=sst_roberta", f"--data.path={treebank()}", *flags)
    assert latest_run().data.metrics["test/node_acc"] > 0.75
