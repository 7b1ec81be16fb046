"""The four models in plain PyTorch, for the peers that differ only in how they walk the trees."""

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
    """A state is a tuple: the vectors and, for the Tree-LSTM, the memories."""
    x = functional.embedding(words, p["leaves.table"], sparse=options.device == "cpu")
    if options.model != "treelstm":
        return (x,)
    i, u, o = functional.linear(x, p["leaf_layer.weight"], p["leaf_layer.bias"]).chunk(3, 1)
    memory = i.sigmoid() * u.tanh()
    return o.sigmoid() * memory.tanh(), memory


def compose(x, left_memory=None, right_memory=None):
    """`x` is `[nodes, 2 * DIM]`, the children's vectors."""
    total = torch.addmm(p["cell.bias"], x, p["cell.matrix"])
    if options.model == "rnn":
        return (total.tanh(),)
    if options.model == "rntn":
        halfway = (x @ p["cell.tensor"].flatten(1)).view(len(x), -1, DIM)
        return ((total + torch.bmm(x[:, None], halfway)[:, 0]).tanh(),)
    if options.model == "rn3":
        return (torch.addmm(total[:, :DIM], total[:, DIM:].relu(), p["cell.nested"]).relu(),)
    u, i, keep_left, keep_right, o = total.chunk(5, 1)
    kept = keep_left.sigmoid() * left_memory + keep_right.sigmoid() * right_memory
    memory = i.sigmoid() * u.tanh() + kept
    return o.sigmoid() * memory.tanh(), memory


def measure(encode):
    """`encode` takes trees, and returns their nodes' vectors and labels in any one order."""

    def forward(trees):
        vectors, labels = encode(trees)
        return functional.linear(vectors, p["classifier.weight"], p["classifier.bias"]), labels

    def loss(trees):
        return functional.cross_entropy(*forward(trees), reduction="sum") / len(trees)

    def step(trees):
        optimiser.zero_grad()
        loss(trees).backward()
        optimiser.step()

    predict = torch.no_grad()(lambda trees: forward(trees)[0].argmax(1).cpu())
    reference.measure(options, train, dev, lambda trees: loss(trees).item(), step, predict)
