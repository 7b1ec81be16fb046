import random
from pathlib import Path

import numpy as np
import pytest
from forests import chain, forests, random_brackets
from hypothesis import given
from hypothesis import strategies as st

from sentitree.errors import SentitreeError
from sentitree.readers.decoding import read_lines
from sentitree.readers.formats import starts_with_tree
from sentitree.trees import collate, parse_trees, read_trees, shaped_trees, write_tree
from sentitree.trees.pruning import low_subtrees

CLEAN = "(3 (2 (2 a) (2 café)) (4 8\xa01\\/2))"


def rewritten(text):
    return [write_tree(tree) for tree in parse_trees(text.split("\n"), "f.txt", 5)]


@given(st.integers(1, 30), st.integers(0, 10**6))
def test_brackets_round_trip(length, seed):
    text = random_brackets(random.Random(seed), length)
    assert rewritten(text) == [text]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(3\n  (2 a)\n\n\t(4\n b ) )", "(3 (2 a) (4 b))"),
        ("( (3 (2 a) (4 b)) )", "(3 (2 a) (4 b))"),
        ("(ROOT (3 (2 a) (4 b)))", "(3 (2 a) (4 b))"),
        ("# a comment\n(3(2 a)(4 #))", "(3 (2 a) (4 #))"),
        ("(1 (-1 (3 (2 a) (0 (4 b)))))", "(1 (2 a) (0 b))"),
        ("(3 (2 a) (1 b) (4 c))", "(3 (2 a) (-1 (1 b) (4 c)))"),
        ("(S (NP (-NONE- *)) (NP (DT a)) (. .))", "(-1 (-1 a) (-1 .))"),
        ("(4 alone)", "(4 alone)"),
    ],
)
def test_trees_as_people_have_them(text, expected):
    assert rewritten(text) == [expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(3 (2 a) (4 b)\n(2 c)", "f.txt:2: this tree lacks a closing bracket"),
        ("(3 (2 a) (4 b)))", "f.txt:2: a closing bracket too many"),
        ("(3 (2 a)\n(7 b))", "f.txt:3: label 7 is outside 0 to 4"),
        ("(3 (x a) (4 b))", "f.txt:2: label 'x' is not a whole number"),
        ("(3 (2 a) (4))", r"f.txt:2: \(4\) holds no word"),
        ("(3 (2 a) b)", "f.txt:2: the word 'b' needs a bracket"),
        ("just words", "f.txt:2: 'just' is outside a tree"),
        ("(" * 300_000, "f.txt:2: a tree of more than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_tree_is_located(text, message):
    with pytest.raises(SentitreeError, match=message):
        rewritten(f"(2 fine)\n{text}")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(tmp_path, encoding, end):
    (tmp_path / "f").write_bytes(f"{CLEAN}{end}{end}{CLEAN}".encode(encoding))
    assert [write_tree(tree) for tree in read_trees("f")] == [CLEAN, CLEAN]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("ascii_bytes", [2**18 - 2, 2**18 - 1, 2**18, 600_000])
def test_an_accent_after_much_ascii(encoding, ascii_bytes):
    text = "a" * ascii_bytes + "é…"
    Path("f").write_bytes(f"{text}\nb".encode(encoding))
    assert read_lines("f") == [text, "b"]


def test_a_chain_of_5000_levels_reads_and_writes():
    assert rewritten(chain(5000)) == [chain(5000)]


@pytest.mark.parametrize(
    ("line", "is_tree"),
    [
        ("(3 (2 a) (4 b))", True),
        ("(ROOT", True),
        ("( (S (NN a)))", True),
        ("(4 alone)", True),
        ("(Spoilers) it is bad", False),
        ("(5 stars) great (really)", False),
        ("(5 stars)", False),
    ],
)
def test_trees_are_told_from_text(line, is_tree):
    assert starts_with_tree(["", line, "(S (NN a))" if is_tree else "more"]) == is_tree


@given(forests)
def test_a_batch_holds_the_same_trees_by_level(trees):
    words = [word for tree in trees for word in tree.words]
    batch = collate(trees, np.arange(len(words)))

    def brackets(node):
        start, end = batch.spans[node].tolist()
        if node < batch.num_leaves:
            assert (start, end, batch.levels[node]) == (node, node + 1, 1)
            return f"({batch.labels[node]} {words[node]})"
        left, right = batch.children[node - batch.num_leaves].tolist()
        assert (start, end) == (batch.spans[left, 0], batch.spans[right, 1])
        assert batch.levels[node] == 1 + max(batch.levels[left], batch.levels[right])
        return f"({batch.labels[node]} {brackets(left)} {brackets(right)})"

    assert [brackets(root) for root in batch.roots] == [write_tree(tree) for tree in trees]
    assert batch.levels.tolist() == sorted(batch.levels.tolist())
    assert batch.levels.bincount()[1:].tolist() == batch.level_sizes
    assert batch.tree_of[batch.roots].tolist() == list(range(len(trees)))


@pytest.mark.parametrize(
    ("shape", "expected"),
    [("left", "(((a b) c) d)"), ("right", "(a (b (c d)))"), ("balanced", "((a b) (c d))")],
)
def test_shapes(shape, expected):
    one, four = shaped_trees([["z"], list("abcd")], shape)
    text = write_tree(four).replace("-1 ", "")
    for word in "abcd":
        text = text.replace(f"({word})", word)
    assert (write_tree(one), text) == ("(-1 z)", expected)


def test_random_shapes_follow_their_seed():
    first, again, other = (
        write_tree(shaped_trees([list("abcdefghij")], "random", seed)[0]) for seed in (1, 1, 2)
    )
    assert first == again != other
    assert rewritten(first) == [first]


@given(forests, st.integers(1, 6), st.integers(1, 5))
def test_low_subtrees_against_their_brackets(trees, count, levels):
    def subtrees(tree, node):
        """Its brackets without its label, its height and its leaves; then those of each below."""
        if node < len(tree.words):
            return [(tree.words[node], 1, [node])]
        children = tree.children[node].tolist()
        left, right = (subtrees(tree, child) for child in children)
        a, b = (
            f"({tree.labels[c]} {s[0][0]})" for c, s in zip(children, (left, right), strict=True)
        )
        own = f"{a} {b}", 1 + max(left[0][1], right[0][1]), left[0][2] + right[0][2]
        return [own, *left, *right]

    batch = collate(trees, np.arange(sum(len(tree.words) for tree in trees)))
    sample, leaves = low_subtrees(batch, count, levels)
    assert sample.words.tolist() == leaves.tolist()
    assert sample.num_trees == min(count, len(trees))
    start, taken = 0, iter(leaves.tolist())
    for tree, found in zip(trees, sample.trees(), strict=False):
        low = [s for s in subtrees(tree, len(tree.nodes) - 1) if s[1] <= levels]
        brackets, height, _ = subtrees(found, len(found.nodes) - 1)[0]
        assert (brackets, height, [next(taken) - start for _ in found.words]) in low
        assert len(found.words) == max(len(s[2]) for s in low)
        assert found.label == tree.label
        start += len(tree.words)
