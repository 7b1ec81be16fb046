"""Whole trees through four programs: words, leaves, parents and a head. Compiled by Numba."""

from typing import Any

import numpy as np
from numba import from_dtype, types

from sentitree.engine.cpu.arguments import HEAD, LEAVES, PARENTS, WORDS, Code, Forest, Results
from sentitree.engine.cpu.kernels import Rows, Tables, cached, compiled, inlined, run
from sentitree.engine.cpu.lanes import load, load_one, store, store_one
from sentitree.engine.cpu.layout import HEADER, INSTRUCTION, LANES, TABLE
from sentitree.engine.cpu.program import Area, Phase
from sentitree.trees.batch import NUM_TARGETS
from sentitree.trees.tree import LABEL, LEFT, LEVEL, RIGHT

# The four tables: the words' vectors, their states, all nodes' states, and the head's results.
_VECTORS, _WORD_STATES, _STATES, _RESULTS = range(4)
_READS = _VECTORS, _WORD_STATES, _STATES, _STATES  # by stage
_WRITES = _WORD_STATES, _STATES, _STATES, _RESULTS
_KEPT, _LOCAL = Area.KEPT.value, Area.LOCAL.value  # Numba takes no enum as an index
_UP, _DOWN, _WEIGHTS = (phase.value for phase in Phase)
_NODES_AT_ONCE = 2048  # enough for wide levels, and few enough to stay in the cache
_PAIRS_AT_ONCE = 384

_INT, _INTS, _MATRIX = types.int64, types.int64[::1], types.float32[:, ::1]
_CODE_TYPE = types.NamedTuple([from_dtype(r)[::1] for r in (INSTRUCTION, HEADER, TABLE)], Code)
_FOREST_TYPE = types.NamedTuple([types.int32[:, ::1], _INTS, _INTS, _INTS, _MATRIX], Forest)
_RESULTS_TYPE = types.NamedTuple(
    [_MATRIX, types.float64[::1], _MATRIX, types.float32[::1], types.float64], Results
)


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
def _distinct(rows: Any, seen: Any) -> Any:
    """The distinct `rows`, and `[leaves, 1]`, where each leaf's is among them. `seen` is all -1."""
    distinct, word_of, count = np.empty(len(rows), np.int64), np.empty((len(rows), 1), np.int64), 0
    for leaf in range(len(rows)):
        if seen[rows[leaf]] < 0:
            seen[rows[leaf]], distinct[count] = count, rows[leaf]
            count += 1
        word_of[leaf, 0] = seen[rows[leaf]]
    for word in range(count):
        seen[distinct[word]] = -1
    return distinct[:count], word_of


@inlined
def _generator(seed: int, share: int) -> Any:
    """The state for one thread's masks. It is empty if the `seed` is negative."""
    return np.full(int(seed >= 0), seed + (share << 40), np.uint64)


@compiled
def _some_trees(
    code: Code, forest: Forest, vectors: Any, results: Results, seen: Any, seed: Any
) -> None:
    headers, tables, table = code.headers, code.tables, forest.table
    place, level_ends, children, root = _sorted_by_level(table, forest.lengths)
    distinct, word_of = _distinct(forest.rows, seen)  # a word that repeats is computed once
    words, leaves, nodes = len(distinct), len(forest.rows), len(table)
    is_training = len(results.sums) > 0

    # The tables, then their gradients, then what each stage keeps, and then the room for one block.
    counts = words, leaves, nodes - leaves, nodes
    starts, kept, local = np.zeros(5, np.int64), np.zeros(5, np.int64), 0
    for index, height in enumerate((words, words, nodes, nodes)):
        starts[index + 1] = starts[index] + height * tables[index].stride
        kept[index + 1] = kept[index] + counts[index] * headers[index].sizes[_KEPT]
        local = max(local, headers[index].sizes[_LOCAL])
    to_gradient, size = starts[-1], starts[-1] * (1 + is_training)
    memory = _aligned(size + kept[-1] + local)
    at, itself = _address(memory), np.arange(nodes).reshape(nodes, 1)

    def row(which: int, index: int) -> int:
        return starts[which] + index * tables[which].stride

    def step(stage: int, phase: int, start: int, end: int) -> None:
        header, read, written = headers[stage], _READS[stage], _WRITES[stage]
        sources = word_of if stage == LEAVES else children if stage == PARENTS else itself
        below = Rows(at + row(read, 0), tables[read].stride, 1)
        above = Rows(at + row(written, leaves * (stage == PARENTS)), tables[written].stride, 1)
        sums = _address(results.sums) + header.sums
        areas = header.shared, sums, at + size + kept[-1], at + size + kept[stage]
        span, states = (
            (np.int64(start), end, counts[stage]),
            Tables(sources, below, above, to_gradient),
        )
        run(code.instructions, header, np.int64(phase), span, areas, states, seed)

    word_dim, result_width = tables[_VECTORS].width, tables[_RESULTS].width
    for word in range(words):
        _copy(at + row(_VECTORS, word), _address(vectors) + distinct[word] * word_dim, word_dim)
    step(WORDS, _UP, 0, words)
    step(LEAVES, _UP, 0, leaves)
    for level in range(1, len(level_ends)):
        step(PARENTS, _UP, level_ends[level - 1], level_ends[level])
    classes = forest.soft_targets.shape[1]
    for node in range(nodes):  # after each state, as `TreeBatch.targets` has them
        known = row(_STATES, place[node]) + tables[_STATES].width - NUM_TARGETS - classes
        memory[known], memory[known + 1] = table[node, LABEL], table[root[node], LABEL]
        memory[known + 2], memory[known + 3] = table[node, LEVEL], node == root[node]
        for j in range(classes):
            memory[known + NUM_TARGETS + j] = forest.soft_targets[node, j]
    step(HEAD, _UP, 0, nodes)
    for node in range(nodes):
        result = row(_RESULTS, place[node])
        for j in range(len(results.totals)):
            results.totals[j] += memory[result + j]
        if len(results.outputs):
            target = _address(results.outputs) + forest.positions[node] * result_width
            _copy(target, at + result, result_width)
    if not is_training:
        memory[0] = 0  # Numba frees an array after its last use by name
        return

    gradients = memory[to_gradient:size]
    for i in range(len(gradients)):
        gradients[i] = 0
    for node in range(nodes):
        gradients[row(_RESULTS, node)] = results.weight
    step(HEAD, _DOWN, 0, nodes)
    for level in range(len(level_ends) - 1, 0, -1):
        step(PARENTS, _DOWN, level_ends[level - 1], level_ends[level])
    step(LEAVES, _DOWN, 0, leaves)
    step(WORDS, _DOWN, 0, words)
    for stage in range(len(headers)):
        step(stage, _WEIGHTS, 0, counts[stage])
    for word in range(words):
        total, share = results.of_vectors[distinct[word]], gradients[row(_VECTORS, word) :]
        for j in range(word_dim):
            total[j] += share[j]


@cached(types.void(_CODE_TYPE, _FOREST_TYPE, _MATRIX, _RESULTS_TYPE, _INT, _INT, _INT))
def trees(
    code: Code, forest: Forest, vectors: Any, results: Results, seed: int, share: int, shares: int
) -> None:
    """One of `shares` parts of a batch: up and, if there are sums to fill, down again."""
    table, lengths, rows, positions, soft_targets = forest
    seen, state = np.full(len(vectors), -1), _generator(seed, share)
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
            some = Forest(
                table[first_node:node],
                lengths[first_tree:tree],
                rows[first_leaf:leaf],
                positions[first_node:node],
                soft_targets[first_node:node],
            )
            _some_trees(code, some, vectors, results, seen, state)


@cached(types.void(_CODE_TYPE, _MATRIX, types.int64[:, ::1], _MATRIX, _INT, _INT))
def parents(code: Code, states: Any, pairs: Any, out: Any, seed: int, share: int) -> None:
    """The parent `[pairs, width]` of each pair `[pairs, 2]` of rows of `states`."""
    header, width, stride = code.headers[PARENTS], states.shape[1], code.tables[_STATES].stride
    size = 3 * _PAIRS_AT_ONCE * stride  # the children, and then their parents
    memory, state = _aligned(size + header.sizes[_LOCAL]), _generator(seed, share)
    at, sources = _address(memory), np.arange(2 * _PAIRS_AT_ONCE).reshape(_PAIRS_AT_ONCE, 2)
    above = Rows(at + 2 * _PAIRS_AT_ONCE * stride, stride, 1)
    tables = Tables(sources, Rows(at, stride, 1), above, 0)
    areas = header.shared, at, at + size, at
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        count = min(_PAIRS_AT_ONCE, len(pairs) - start)
        for i in range(2 * count):
            _copy(at + i * stride, _address(states) + pairs[start + i // 2, i % 2] * width, width)
        span = np.int64(0), count, count
        run(code.instructions, header, np.int64(_UP), span, areas, tables, state)
        for i in range(count):
            _copy(_address(out) + (start + i) * width, above.at + i * stride, width)
    memory[0] = 0  # as above
