"""Whole trees through four programs: words, leaves, parents and a head. Compiled by Numba."""

from typing import Any

import numpy as np

from sentitree.engine.cpu.kernels import cached, compiled, inlined, run
from sentitree.engine.cpu.lanes import load, load_one, store, store_one
from sentitree.engine.cpu.program import DOWN, KEPT, LANES, LOCAL, SIZES, SUMS, UP, WEIGHTS
from sentitree.trees.batch import NUM_FACTS
from sentitree.trees.tree import LABEL, LEFT, LEVEL, RIGHT

WORDS, LEAVES, PARENTS, HEAD = range(4)
_NODES_AT_ONCE = 2048  # enough for wide levels, and few enough to stay in the cache
_PAIRS_AT_ONCE = 384
_MACHINE = "Tuple((i8[:, :, ::1], i8[:, ::1], i8[::1], i8[::1], i8[::1]))"
_BATCH = "Tuple((i4[:, ::1], i8[::1], i8[::1], i8[::1], f4[:, ::1]))"
_WORDS = "UniTuple(f4[:, ::1], 2)"
_RESULTS = "Tuple((f4[:, ::1], f8[::1], f4[::1], f8))"


@inlined
def _address(array: Any) -> int:
    return np.int64(array.ctypes.data) // 4  # type: ignore[return-value]


@compiled
def _aligned(size: int) -> Any:
    memory = np.empty(size + 2 * LANES, np.float32)
    return memory[-_address(memory) % LANES :]


@inlined
def _copy(target: int, source: int, width: int) -> None:
    """Exactly `width` numbers, since one of the two is not our own memory."""
    for j in range(0, width, LANES) if width >= LANES else range(0):
        store(target + min(j, width - LANES), load(source + min(j, width - LANES)))
    for j in range(width if width < LANES else 0):
        store_one(target + j, load_one(source + j))


@compiled
def _sorted_by_level(table: Any, lengths: Any) -> Any:
    """Each node's place, where each level ends, the children's places, and each node's root."""
    ends = np.zeros(table[np.cumsum(2 * lengths - 1) - 1, LEVEL].max() + 1, np.int64)
    for node in range(len(table)):
        ends[table[node, LEVEL]] += 1
    for level in range(1, len(ends)):
        ends[level] += ends[level - 1]
    free, place, root = ends.copy(), np.empty(len(table), np.int64), np.empty(len(table), np.int64)
    children, start = np.empty((len(table) - ends[1], 2), np.int64), 0
    for length in lengths:
        for node in range(start, start + 2 * length - 1):
            level, root[node] = table[node, LEVEL], start + 2 * length - 2
            place[node] = free[level - 1]
            free[level - 1] += 1
            if level > 1:
                children[place[node] - ends[1], 0] = place[start + table[node, LEFT]]
                children[place[node] - ends[1], 1] = place[start + table[node, RIGHT]]
        start += 2 * length - 1
    return place, ends[1:] - ends[1], children, root


@compiled
def _some_trees(machine: Any, trees: Any, words: Any, results: Any, seen: Any, seed: Any) -> None:
    code, facts, shared, widths, strides = machine
    table, lengths, rows, positions, answers = trees
    vectors, of_vectors = words
    outputs, totals, sums, weight = results
    place, level_ends, children, root = _sorted_by_level(table, lengths)
    nodes, leaves, is_training = len(table), len(rows), len(sums) > 0

    # A word that repeats is computed once.
    distinct, word_of, count = np.empty(leaves, np.int64), np.empty((leaves, 1), np.int64), 0
    for leaf in range(leaves):
        if seen[rows[leaf]] < 0:
            seen[rows[leaf]], distinct[count] = count, rows[leaf]
            count += 1
        word_of[leaf, 0] = seen[rows[leaf]]
    for word in range(count):
        seen[distinct[word]] = -1

    # Four tables: the words' vectors, their states, all nodes' states, and the head's results.
    # Their gradients follow them, then what each stage keeps, and then the room for one block.
    counts = count, leaves, nodes - leaves, nodes
    starts, kept = np.zeros(5, np.int64), np.zeros(5, np.int64)
    for stage, height in enumerate((count, count, nodes, nodes)):
        starts[stage + 1] = starts[stage] + height * strides[stage]
        kept[stage + 1] = kept[stage] + counts[stage] * facts[stage, SIZES + KEPT]
    size = starts[4] * (1 + is_training)
    memory = _aligned(size + kept[4] + facts[:, SIZES + LOCAL].max())
    at, itself, to_gradient = _address(memory), np.arange(nodes).reshape(nodes, 1), starts[4]

    def step(stage: int, phase: int, start: int, end: int) -> None:
        below, above = min(stage, 2), (1, 2, 2, 3)[stage]
        sources = word_of if stage == LEAVES else children if stage == PARENTS else itself
        own = starts[above] + (leaves * strides[2] if stage == PARENTS else 0)
        tables = sources, at + starts[below], strides[below], at + own, strides[above], to_gradient
        own_sums = _address(sums) + facts[:stage, SIZES + SUMS].sum()
        areas = shared[stage], own_sums, at + size + kept[4], at + size + kept[stage]
        span = np.int64(start), end, counts[stage]
        run(code, facts[stage], np.int64(phase), span, areas, tables, seed)

    for word in range(count):
        _copy(at + word * strides[0], _address(vectors) + distinct[word] * widths[0], widths[0])
    step(WORDS, UP, 0, count)
    step(LEAVES, UP, 0, leaves)
    for level in range(1, len(level_ends)):
        step(PARENTS, UP, level_ends[level - 1], level_ends[level])
    for node in range(nodes):  # as `TreeBatch.facts` has them
        known = starts[2] + place[node] * strides[2] + widths[2] - NUM_FACTS - answers.shape[1]
        memory[known], memory[known + 1] = table[node, LABEL], table[root[node], LABEL]
        memory[known + 2], memory[known + 3] = table[node, LEVEL], node == root[node]
        for j in range(answers.shape[1]):
            memory[known + NUM_FACTS + j] = answers[node, j]
    step(HEAD, UP, 0, nodes)
    for node in range(nodes):
        result = starts[3] + place[node] * strides[3]
        for j in range(len(totals)):
            totals[j] += memory[result + j]
        if len(outputs):
            _copy(_address(outputs) + positions[node] * widths[3], at + result, widths[3])
    if not is_training:
        return

    gradients = memory[to_gradient:size]
    for i in range(len(gradients)):
        gradients[i] = 0
    for node in range(nodes):
        gradients[starts[3] + node * strides[3]] = weight
    step(HEAD, DOWN, 0, nodes)
    for level in range(len(level_ends) - 1, 0, -1):
        step(PARENTS, DOWN, level_ends[level - 1], level_ends[level])
    step(LEAVES, DOWN, 0, leaves)
    step(WORDS, DOWN, 0, count)
    for stage in range(4):
        step(stage, WEIGHTS, 0, counts[stage])
    for word in range(count):
        total, share = of_vectors[distinct[word]], gradients[word * strides[0] :]
        for j in range(widths[0]):
            total[j] += share[j]


@cached(f"void({_MACHINE}, {_BATCH}, {_WORDS}, {_RESULTS}, i8, i8, i8)")
def trees(
    machine: Any, batch: Any, words: Any, results: Any, seed: int, share: int, shares: int
) -> None:
    """One of `shares` parts of a batch, all the way up and, if there are sums to fill, down again.

    Args:
        machine: All four programs' code, each one's facts and shared area, and the width and stride
            of each table.
        batch: The table of nodes, the trees' lengths, each leaf's row of the vectors, each
            node's row of the outputs, and its further facts.
        words: The vectors, and their gradient to add to.
        results: The head's outputs and their totals, the sums for the weights' gradients, and what
            the first output's gradient is. Any that is empty is not wanted.
    """
    table, lengths, rows, positions, answers = batch
    seen, state = np.full(len(words[0]), -1), np.full(1, seed + (share << 40), np.uint64)
    low, high = len(table) * share // shares, len(table) * (share + 1) // shares
    most = (high - low) // -(-(high - low + 1) // _NODES_AT_ONCE) + 1
    tree = node = leaf = 0
    while tree < len(lengths):
        first_tree, first_node, first_leaf = tree, node, leaf
        is_ours = low <= node + lengths[tree] - 1 < high  # by its middle
        while tree < len(lengths) and (tree == first_tree or node - first_node < most):
            if (low <= node + lengths[tree] - 1 < high) != is_ours:
                break
            tree, node, leaf = tree + 1, node + 2 * lengths[tree] - 1, leaf + lengths[tree]
        if is_ours:
            some = (
                table[first_node:node],
                lengths[first_tree:tree],
                rows[first_leaf:leaf],
                positions[first_node:node],
                answers[first_node:node],
            )
            _some_trees(machine, some, words, results, seen, state)


@cached(f"void({_MACHINE}, f4[:, ::1], i8[:, ::1], f4[:, ::1], i8)")
def parents(machine: Any, states: Any, pairs: Any, out: Any, seed: int) -> None:
    """The parent `[pairs, width]` of each pair `[pairs, 2]` of rows of `states`."""
    code, facts, shared, _, strides = machine
    width, stride, size = states.shape[1], strides[2], 3 * _PAIRS_AT_ONCE * strides[2]
    memory, state = _aligned(size + facts[PARENTS, SIZES + LOCAL]), np.full(1, seed, np.uint64)
    at, sources = _address(memory), np.arange(2 * _PAIRS_AT_ONCE).reshape(_PAIRS_AT_ONCE, 2)
    own = 2 * _PAIRS_AT_ONCE * stride
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        count = min(_PAIRS_AT_ONCE, len(pairs) - start)
        for i in range(2 * count):
            _copy(at + i * stride, _address(states) + pairs[start + i // 2, i % 2] * width, width)
        areas = shared[PARENTS], at, at + size, at
        tables = sources, at, stride, at + own, stride, own
        run(code, facts[PARENTS], np.int64(UP), (np.int64(0), count, count), areas, tables, state)
        for i in range(count):
            _copy(_address(out) + (start + i) * width, at + own + i * stride, width)
    memory[0] = 0  # Numba frees an array after its last use by name
