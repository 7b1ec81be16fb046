"""The four models in DyNet, batched by hand: one call of the cell for each level of a batch."""

import dynet_config
import numpy as np
import reference

dynet_config.set(mem="3072", random_seed=1, autobatch=0)
import dynet as dy  # noqa: E402

options, weights, train, dev = reference.load()
DIM = weights["classifier.weight"].shape[1]

collection = dy.ParameterCollection()
table = collection.lookup_parameters_from_numpy(weights.pop("leaves.table"))
weights["cell.matrix"] = weights["cell.matrix"].T
if "cell.nested" in weights:
    weights["cell.nested"] = weights["cell.nested"].T
if "cell.tensor" in weights:  # DyNet reshapes column by column
    weights["cell.tensor"] = weights["cell.tensor"].swapaxes(1, 2).reshape(-1, 2 * DIM)
parameters = {name: collection.parameters_from_numpy(w.copy()) for name, w in weights.items()}
trainer = dy.AdagradTrainer(collection, reference.RATE, eps=1e-16)
trainer.set_clip_threshold(0)
trainer.set_sparse_updates(True)


def part(x, index):
    return dy.pick_range(x, index * DIM, (index + 1) * DIM)


def leaf(p, x):
    """A state is a list: the vector and, in an LSTM, the memory."""
    if options.model != "treelstm":
        return [x]
    gates = dy.affine_transform([p["leaf_layer.bias"], p["leaf_layer.weight"], x])
    memory = dy.cmult(dy.logistic(part(gates, 0)), dy.tanh(part(gates, 1)))
    return [dy.cmult(dy.logistic(part(gates, 2)), dy.tanh(memory)), memory]


def compose(p, left, right):
    x = dy.concatenate([left[0], right[0]])
    total = dy.affine_transform([p["cell.bias"], p["cell.matrix"], x])
    if options.model == "rnn":
        return [dy.tanh(total)]
    if options.model == "rntn":
        return [dy.tanh(total + dy.reshape(p["cell.tensor"] * x, (DIM, 2 * DIM)) * x)]
    if options.model == "rn3":
        nested = dy.rectify(dy.pick_range(total, DIM, len(weights["cell.bias"])))
        return [dy.rectify(dy.affine_transform([part(total, 0), p["cell.nested"], nested]))]
    gates = dy.logistic(total)
    memory = dy.cmult(part(gates, 1), dy.tanh(part(total, 0)))
    memory += dy.cmult(part(gates, 2), left[1]) + dy.cmult(part(gates, 3), right[1])
    return [dy.cmult(part(gates, 4), dy.tanh(memory)), memory]


def collate(trees):
    """The words, the labels by level, and for each level where its children come from."""
    sizes = [tree.shape[1] for tree in trees]
    word, left, right, label, height = np.concatenate(trees, 1)
    offset = np.repeat(np.cumsum([0, *sizes[:-1]]), sizes)
    order = np.argsort(height, kind="stable")
    position = np.empty_like(order)
    position[order] = np.arange(len(order))
    starts = np.cumsum([0, *np.bincount(height)])
    level_of, index_in_level = height[order], np.arange(len(order)) - starts[height[order]]
    sides = position[np.stack([left + offset, right + offset])[:, order]]
    plan = []
    for start, end in zip(starts[1:-1].tolist(), starts[2:].tolist(), strict=True):
        children = sides[:, start:end].ravel()
        by_source = children.argsort()
        ordered = children[by_source]
        sources = {}
        for level, index in zip(level_of[ordered].tolist(), index_in_level[ordered].tolist()):  # noqa: B905
            sources.setdefault(level, []).append(index)
        back = by_source.argsort().tolist()
        plan.append((sources, back[: end - start], back[end - start :]))
    return word[order[: starts[1]]].tolist(), label[order].tolist(), plan


def forward(trees):
    words, labels, plan = collate(trees)
    dy.renew_cg()
    p = {name: parameter.expr(update=True) for name, parameter in parameters.items()}
    pick, join = dy.pick_batch_elems, dy.concatenate_to_batch
    levels = [leaf(p, dy.lookup_batch(table, words))]
    for sources, left, right in plan:
        pools = [
            join([pick(levels[level][k], rows) for level, rows in sources.items()])
            for k in range(len(levels[0]))
        ]
        levels.append(compose(p, [pick(x, left) for x in pools], [pick(x, right) for x in pools]))
    vectors = join([state[0] for state in levels])
    return dy.affine_transform([p["classifier.bias"], p["classifier.weight"], vectors]), labels


def loss(trees):
    return dy.sum_batches(dy.pickneglogsoftmax_batch(*forward(trees))) / len(trees)


def step(trees):
    value = loss(trees)
    value.forward()
    value.backward()
    trainer.update()


reference.measure(
    options,
    train,
    dev,
    lambda trees: loss(trees).value(),
    step,
    lambda trees: forward(trees)[0].npvalue().argmax(0),
)
