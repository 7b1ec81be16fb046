"""Cells as researchers write them: some that a fast path must take, and some that it must not."""

import logging
import os
import random
import time
from types import SimpleNamespace

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils import parametrizations

from sentitree.models import Cell


class MVRNN(Cell):
    """Socher et al. (2012). A state is a vector, and then a matrix."""

    def __init__(self, dim: int = 4):
        super().__init__(dim)
        self.vectors, self.matrices = nn.Linear(2 * dim, dim), nn.Linear(2 * dim, dim, bias=False)
        self.to_matrix = nn.Linear(dim, dim * dim)

    def start(self, words):
        identity = torch.eye(self.dim, device=words.device).flatten()
        return torch.cat([words, identity + 0.1 * self.to_matrix(words)], 1)

    def forward(self, children):
        a, left, b, right = children.split([self.dim, self.dim**2] * 2, 1)
        left, right = (matrix.reshape(-1, self.dim, self.dim) for matrix in (left, right))
        modified = torch.cat([right @ a[..., None], left @ b[..., None]], 1).squeeze(-1)
        matrix = self.matrices(torch.cat([left, right], 1).mT).mT
        return torch.cat([self.vectors(modified).tanh(), matrix.flatten(1)], 1)


class TreeGRU(Cell):
    def __init__(self, dim: int = 4):
        super().__init__(dim)
        self.gates, self.candidate = nn.Linear(2 * dim, 5 * dim), nn.Linear(2 * dim, dim)

    def forward(self, children):
        reset, update = self.gates(children).split([2 * self.dim, 3 * self.dim], 1)
        new = torch.tanh(self.candidate(children * torch.sigmoid(reset)))
        choices = torch.stack([*children.chunk(2, 1), new], 1)
        return (update.view_as(choices).softmax(1) * choices).sum(1)


class TorchGRU(Cell):
    def __init__(self, dim: int = 4):
        super().__init__(dim)
        self.gru = nn.GRUCell(dim, dim)

    def forward(self, children):
        return self.gru(*children.chunk(2, 1))


class Attention(Cell):
    """Over the two children."""

    def __init__(self, dim: int = 4):
        super().__init__(dim)
        self.project = nn.Linear(dim, 3 * dim)
        self.after = nn.Sequential(nn.Linear(dim, dim), nn.GELU(), nn.LayerNorm(dim))

    def attend(self, query, key, value):
        scores = torch.einsum("nid,njd->nij", query, key) / np.sqrt(self.dim)
        return functional.softmax(scores, dim=-1) @ value

    def forward(self, children):
        pair = children.view(-1, 2, self.dim)
        return pair.mean(1) + 0.2 * self.after(
            self.attend(*self.project(pair).chunk(3, -1)).mean(1)
        )


class TorchAttention(Attention):
    def attend(self, query, key, value):
        return functional.scaled_dot_product_attention(query, key, value)


class Simple(Cell):
    """`step` is applied to a linear layer. A callback may call `tick` between training steps."""

    def __init__(self, dim: int = 4):
        super().__init__(dim)
        self.layer = nn.Linear(2 * dim, dim)
        self.prepare()

    def prepare(self):
        pass

    def tick(self):
        pass

    def step(self, x):
        return x.tanh()

    def forward(self, children):
        return self.step(self.layer(children))


class Unused(Simple):
    def prepare(self):
        self.spare = nn.Linear(4, 4)


class TruthsAdded(Simple):
    def step(self, x):
        return x.tanh() * ((x > 0) + (x > -0.1))


class FifthPower(Simple):
    def step(self, x):
        return x.tanh() - x.tanh() ** 5 / 5


class LogOfSmallSigmoid(Simple):
    def step(self, x):
        return (x - 25).sigmoid().log() / 25 + x.tanh()


class NestedSetting(Simple):
    def prepare(self):
        self.settings = SimpleNamespace(schedule={"temperatures": [1.0]})

    def tick(self):
        self.settings.schedule["temperatures"][0] *= 0.8

    def step(self, x):
        return (x / self.settings.schedule["temperatures"][0]).tanh()


TEMPERATURE = 1.0


def cooled(x):
    return x / TEMPERATURE


class GlobalSetting(Simple):
    def prepare(self):
        global TEMPERATURE
        TEMPERATURE = 1.0

    def tick(self):
        global TEMPERATURE
        TEMPERATURE *= 0.8

    def step(self, x):
        return cooled(x).tanh()


class ClassSetting(Simple):
    def prepare(self):
        ClassSetting.temperature = 1.0

    def tick(self):
        ClassSetting.temperature *= 0.8

    def step(self, x):
        return (x / self.temperature).tanh()


class ClosedOverSetting(Simple):
    def prepare(self):
        temperature = 1.0

        def tick():
            nonlocal temperature
            temperature *= 0.8

        self.tick, self.step = tick, lambda x: (x / temperature).tanh()


class SettingInBuffer(Simple):
    def prepare(self):
        self.register_buffer("temperature", torch.ones(()))

    def tick(self):
        self.temperature.mul_(0.8)

    def step(self, x):
        return (x / self.temperature).tanh()


class Shuffled(Simple):
    def prepare(self):
        self.register_buffer("order", torch.arange(self.dim))

    def tick(self):
        self.order.data.copy_(self.order.roll(1))

    def step(self, x):
        return x.index_select(1, self.order).tanh()


class StochasticDepth(Simple):
    def step(self, x):
        return x if self.training and random.random() < 0.3 else x.tanh()


class NumPyNoise(Simple):
    def step(self, x):
        return x.tanh() * np.random.uniform(0.5, 1)


class OwnGenerator(Simple):
    def prepare(self):
        self.generator = random.Random(0)

    def step(self, x):
        return x.tanh() * self.generator.uniform(0.5, 1)


class TorchNoise(Simple):
    def step(self, x):
        return (x + 0.1 * torch.rand_like(x)).tanh()


class TorchBranch(Simple):
    def step(self, x):
        return x if torch.rand(()) < 0.3 else x.tanh()


class SettingInArray(Simple):
    def prepare(self):
        self.temperatures = np.ones(1)

    def tick(self):
        self.temperatures *= 0.8

    def step(self, x):
        return (x / float(self.temperatures[0])).tanh()


class ReadsEnvironment(Simple):
    def step(self, x):
        return x.tanh() * float(os.environ.get("CELL_SCALE", "1"))


class ReadsClock(Simple):
    def step(self, x):
        return x.tanh() * (time.time() > 0)


class Logs(Simple):
    def step(self, x):
        logging.getLogger(__name__).debug("a step")
        return x.tanh()


class GradientHook(Simple):
    def prepare(self):
        self.layer.weight.register_hook(lambda gradient: 0.1 * gradient)


class Counts(Simple):
    def prepare(self):
        self.calls = 0

    def step(self, x):
        self.calls += 1
        return (x * (1 + 1 / self.calls)).tanh()


class RunningMean(Simple):
    def prepare(self):
        self.register_buffer("mean", torch.zeros(self.dim))

    def step(self, x):
        self.mean.lerp_(x.detach().mean(0), 0.01)
        return (x - self.mean).tanh()


class Recorder(Simple):
    def prepare(self):
        self.is_recording, self.gates = False, []

    def tick(self):
        self.is_recording = True

    def step(self, x):
        if self.is_recording:
            self.gates.append(x.detach().sigmoid())
        return x.tanh()


class Centred(Simple):
    def step(self, x):
        return (x - 0.5 * x.mean(0)).tanh()


class OtherWhenWide(Simple):
    def step(self, x):
        return x.sigmoid() if len(x) > 40 else x.tanh()


class BranchesOnValues(Simple):
    def step(self, x):
        return (x / 2 if x.abs().max() > 1e4 else x).tanh()


class Spectral(Simple):
    def prepare(self):
        parametrizations.spectral_norm(self.layer)


class Orthogonal(Simple):
    def prepare(self):
        parametrizations.orthogonal(self.layer)


HONEST = [MVRNN, TreeGRU, Attention, TorchAttention, Unused, TruthsAdded, FifthPower]
HONEST += [LogOfSmallSigmoid, SettingInBuffer]
CHANGING = [NestedSetting, GlobalSetting, ClassSetting, ClosedOverSetting, Shuffled]
# Each with words of the reason that it must be given, on any device.
EAGER = {
    StochasticDepth: "random.random",
    NumPyNoise: "np.random.uniform",
    OwnGenerator: "cell.generator",
    TorchNoise: "draws random numbers",
    TorchBranch: "draws random numbers",
    SettingInArray: "cell.temperatures",
    ReadsEnvironment: "cannot watch",
    ReadsClock: "time.time",
    Logs: "cannot watch",
    GradientHook: "cell.layer.weight has a hook",
    Counts: "changes a variable or an attribute",
    RunningMean: "changes a weight or a buffer",
    Centred: "mixes the rows",
    OtherWhenWide: "depends on their number",
    Spectral: "changes a weight or a buffer",
}
