"""The kept outputs of frozen layers, against running those layers every time."""

from copy import deepcopy

import pytest
import torch
from forests import LABELS

from sentitree.models import ContextualLeaves, TreeNetwork, VecAvgCell
from sentitree.models.leaves import lower_layers
from sentitree.trees import shaped_trees

SENTENCES = [["the", "abc", "film"], ["good"], ["the"] * 40 + ["film"], ["good", "film"]]


def built(folder, kind="Bert", **options):
    import transformers

    sizes = {"vocab_size": 70, "hidden_size": 8, "num_attention_heads": 2, "num_hidden_layers": 3}
    sizes |= {"intermediate_size": 8, "max_position_embeddings": 34, "pad_token_id": 0}
    config = getattr(transformers, f"{kind}Config")(**sizes, initializer_range=0.5)
    getattr(transformers, f"{kind}Model")(config).save_pretrained(folder)
    options = {"frozen_layers": 2, "encoder_dropout": False} | options
    network = TreeNetwork(VecAvgCell(4), ContextualLeaves(folder, **options))
    network.initialise(SENTENCES, LABELS)
    return network


def states(network, sentences=SENTENCES, training=True):
    network.train(training).zero_grad()
    vectors = network.leaf_states(network.collate(shaped_trees(sentences, "left")))
    vectors.square().sum().backward()
    return vectors, [weight.grad for weight in network.parameters() if weight.grad is not None]


def runs_of_lowest_layer(network):
    runs, layer = [], lower_layers.layers_of(network.leaves.encoder)[0]
    inner = next(module for module in layer.modules() if isinstance(module, torch.nn.Linear))
    inner.register_forward_hook(lambda *_: runs.append(None))
    return runs


@pytest.mark.parametrize("kind", ["Bert", "Roberta", "DistilBert", "DebertaV2", "MPNet", "Albert"])
def test_later_epochs_have_the_same_values_and_gradients(encoder, kind):
    network = built(encoder, kind)
    states(network)
    others = SENTENCES[::-3]
    torch.testing.assert_close(states(network, others), states(network, others, training=False))


def test_frozen_layers_run_once_even_with_dropout_above(encoder):
    network = built(encoder, encoder_dropout=True)
    runs = runs_of_lowest_layer(network)
    first, second = states(network)[0], states(network)[0]
    assert len(runs) == 1 and not torch.allclose(first, second)


def test_past_the_memory_limit_they_run_again(encoder, monkeypatch):
    monkeypatch.setattr(lower_layers, "_MOST_BYTES", 100)
    network = built(encoder)
    runs = runs_of_lowest_layer(network)
    torch.testing.assert_close(states(network), states(network))
    assert len(runs) == 2


@pytest.mark.parametrize("change", ["thaw", "load", "copy"])
def test_nothing_stale_is_used(encoder, change):
    network = built(encoder)
    states(network)
    if change == "thaw":
        network.requires_grad_(True)
    else:
        network = deepcopy(network) if change == "copy" else network
        network.load_state_dict(built(encoder).state_dict())
    torch.testing.assert_close(states(network), states(network, training=False))
