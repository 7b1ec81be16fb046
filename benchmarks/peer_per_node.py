"""The four models in plain PyTorch: a call for each inner node, with the rest batched."""

import numpy as np
import reference
import torch
from torch.nn import functional

options, weights, train, dev = reference.load()
DIM = weights["classifier.weight"].shape[1]

torch.set_num_threads(1)
p = {
    name: torch.tensor(w, device=options.device, requires_grad=True) for name, w in weights.items()
}
optimiser = torch.optim.Adagrad(p.values(), reference.RATE, eps=1e-8)


def leaves(words):
    x = functional.embedding(words, p["leaves.table"], sparse=True)
    if options.model != "treelstm":
        return zip(x.unbind())
    i, u, o = functional.linear(x, p["leaf_layer.weight"], p["leaf_layer.bias"]).chunk(3, 1)
    memory = i.sigmoid() * u.tanh()
    return zip((o.sigmoid() * memory.tanh()).unbind(), memory.unbind(), strict=True)


def compose(left, right):
    x = torch.cat([left[0], right[0]])
    total = x @ p["cell.matrix"] + p["cell.bias"]
    if options.model == "rnn":
        return (total.tanh(),)
    if options.model == "rntn":
        return ((total + x @ (x @ p["cell.tensor"].flatten(1)).view(-1, DIM)).tanh(),)
    if options.model == "rn3":
        return ((total[:DIM] + total[DIM:].relu() @ p["cell.nested"]).relu(),)
    u, i, keep_left, keep_right, o = total.chunk(5)
    memory = (
        i.sigmoid() * u.tanh() + keep_left.sigmoid() * left[1] + keep_right.sigmoid() * right[1]
    )
    return o.sigmoid() * memory.tanh(), memory


def forward(trees):
    words, _, _, labels, _ = torch.from_numpy(np.concatenate(trees, 1)).to(options.device)
    next_leaf, vectors = leaves(words[words >= 0]), []
    for tree in trees:
        states = []
        for left, right in tree[1:3].T.tolist():
            states.append(next(next_leaf) if left < 0 else compose(states[left], states[right]))
        vectors += [state[0] for state in states]
    return functional.linear(
        torch.stack(vectors), p["classifier.weight"], p["classifier.bias"]
    ), labels


def loss(trees):
    return functional.cross_entropy(*forward(trees), reduction="sum") / len(trees)


def step(trees):
    optimiser.zero_grad()
    loss(trees).backward()
    optimiser.step()


predict = torch.no_grad()(lambda trees: forward(trees)[0].argmax(1).cpu())
reference.measure(options, train, dev, lambda trees: loss(trees).item(), step, predict)
