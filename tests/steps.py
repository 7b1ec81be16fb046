"""Steps from which to build cells at random. Between them, they need every rule of the compiler.

Each takes `[nodes, width]`, of either sign, and a layer norm of that width, which is even."""

import random

import torch
from torch import nn
from torch.nn import functional

from sentitree.models import Cell


def gated(x, _):
    value, gate = x.chunk(2, -1)
    return torch.cat([gate.sigmoid() * value, (1 - gate.sigmoid()) * value.tanh()], -1)


def attended(x, _):
    pair = x.view(len(x), 2, -1)
    return (pair * pair.sum(2, keepdim=True).softmax(1)).flip(1).flatten(1)


def self_attended(x, _):
    pair = x.view(len(x), 2, -1)
    return functional.scaled_dot_product_attention(pair, pair.tanh(), pair).flatten(1)


def bilinear(x, _):
    left, right = x.tanh().chunk(2, 1)
    outer = torch.bmm(left[:, :, None], right[:, None])
    return torch.cat([outer.mean(1), torch.einsum("nij,nj->ni", outer, left)], 1)


def in_place(x, _):
    y = x.clone()
    y[:, :1] = x[:, 1:2].tanh()
    y += 0.1
    return y.relu_()


def picked(x, _):
    """One column twice, and one never."""
    return x.index_select(1, torch.tensor([1, *range(1, x.shape[1])]))


def truths(x, _):
    """True + True is True, and any number but zero is true."""
    either, both = (x > 0) + (x >= -0.1), (x < 0.5) * (x <= 0.2)
    return x * either + 0.5 * both + torch.logical_and(x.relu(), x != 0.3) * x.relu().bool()


STEPS = {
    **{f.__name__: f for f in (gated, attended, self_attended, bilinear, in_place, picked, truths)},
    "layer norm": lambda x, norm: norm(x),
    "weights alone": lambda x, norm: x * norm.weight.exp() + norm.bias.expand(len(x), -1),
    "gelu": lambda x, _: functional.gelu(x) + functional.gelu(-x, approximate="tanh"),
    "silu": lambda x, _: functional.silu(x),
    "leaky relu": lambda x, _: nn.LeakyReLU(0.2, inplace=True)(x),
    "normalize": lambda x, _: functional.normalize(x) + functional.normalize(x, p=1),
    "norm": lambda x, _: x / x.norm(dim=1, keepdim=True),
    "softmax": lambda x, _: functional.softmax(x, -1) + torch.softmax(-x, 1),
    "log softmax": lambda x, _: torch.stack(x.chunk(2, 1), 2).flatten(1).log_softmax(1),
    "log softmaxes": lambda x, _: functional.log_softmax(x, 1) - torch.log_softmax(-x, 1),
    "clamp": lambda x, _: x.abs().clamp(min=0.1, max=1) ** 1.5 - x.roll(1, 1),
    "whole powers": lambda x, _: sum(x.tanh() ** n for n in (0, 1, 2, 3, 4, 5, 7)) / 7,
    "negative powers": lambda x, _: (x.tanh() - 2) ** -3 + (x.tanh() - 2).reciprocal(),
    "roots": lambda x, _: (x * x + 1) ** 0.3 - (x * x + 2).sqrt() + (x.abs() + 1).rsqrt(),
    "logarithms": lambda x, _: (1 + x.exp()).log() - torch.sub(x.erf(), x, alpha=0.5),
    "extremes": lambda x, _: torch.maximum(x, -0.5 * x) + torch.minimum(x, x.roll(1, 1)),
    "largest": lambda x, _: x - 0.5 * x.amax(1, keepdim=True),
    "choices": lambda x, _: torch.where(x > x.flip(1), x, -x).masked_fill(x < -0.3, 0.5),
    "equal": lambda x, _: x + (x.relu() == 0).float(),
    "padded": lambda x, _: functional.pad(x[:, 2:], (1, 1), value=0.5) + x[:, 0][:, None],
    "repeated": lambda x, _: x[:, : x.shape[1] // 2].repeat(1, 2) * x,
}


class Mixed(Cell):
    """Linear layers with a step after each, and some extra state. Most of its norms go unused."""

    def __init__(self, dim, seed, names=None):
        super().__init__(dim)
        draw, width = random.Random(seed), 2 * (dim + 2)
        self.steps = [STEPS[name] for name in names or draw.sample([*STEPS], draw.randint(2, 4))]
        self.layers = nn.ModuleList()
        for _ in self.steps:
            out = 2 * draw.choice([2, 3, 8, 17])
            linear = nn.Linear(width, out, bias=draw.random() < 0.7)
            self.layers.append(nn.ModuleList([linear, nn.LayerNorm(out)]))
            width = out
        self.out = nn.Linear(width, dim + 2)

    def start(self, words):
        return torch.cat([words, words[:, :1].sigmoid(), torch.ones_like(words[:, :1])], 1)

    def forward(self, children):
        x = children
        for (linear, norm), step in zip(self.layers, self.steps, strict=True):
            x = step(linear(x), norm)
        return (0.2 * self.out(x) + children.unflatten(1, (2, -1)).mean(1)).tanh()
