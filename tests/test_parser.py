"""CKY and the inside algorithm, against an enumeration of all trees."""

import numpy as np
import torch
from forests import built, random_forest
from hypothesis import given
from hypothesis import strategies as st

from sentitree.models import SpanParser, WordTable
from sentitree.models.chart import best_merges, log_partition
from sentitree.models.parser import MAX_WORDS
from sentitree.trees import build_trees, parse_trees, write_tree


def all_trees(first, last):
    if first == last:
        return [[]]
    return [
        [(first, last), *left, *right]
        for split in range(first, last)
        for left in all_trees(first, split)
        for right in all_trees(split + 1, last)
    ]


@given(st.lists(st.integers(1, 6), min_size=1, max_size=4), st.integers(0, 10**6))
def test_best_tree_and_partition(lengths, seed):
    torch.manual_seed(seed)
    scores = torch.randn(len(lengths), max(lengths), max(lengths), dtype=torch.float64)
    trees = build_trees([["w"] * n for n in lengths], best_merges(scores, np.array(lengths)))
    partitions = log_partition(scores, torch.tensor(lengths))
    for table, length, tree, partition in zip(scores, lengths, trees, partitions, strict=True):
        candidates = all_trees(0, length - 1)
        totals = torch.tensor(
            [sum(table[s].item() for s in c) for c in candidates], dtype=torch.float64
        )
        found = {(start, end - 1) for start, end in tree.spans[length:].tolist()}
        assert found == set(candidates[totals.argmax()])
        torch.testing.assert_close(partition, totals.logsumexp(0))


def small_parser(trees):
    return built(SpanParser(WordTable(4), hidden=5, span_dim=3), trees)


def test_padding_does_not_change_a_sentence():
    trees = random_forest([3, 9, 1])
    parser = small_parser(trees)
    alone = parser.span_scores(parser.collate(trees[:1]))[0]
    torch.testing.assert_close(parser.span_scores(parser.collate(trees))[0, :3, :3], alone)


def test_the_likelihoods_of_all_trees_sum_to_one():
    trees = parse_trees(["(1 (1 (1 a) (1 b)) (1 c))", "(1 (1 a) (1 (1 b) (1 c)))"])
    parser = small_parser(trees)
    losses = torch.stack([parser.negative_log_likelihood(parser.collate([t])) for t in trees])
    torch.testing.assert_close((-losses).exp().sum().item(), 1.0)


def test_a_long_sentence_is_parsed_in_pieces():
    words = [f"w{i}" for i in range(2 * MAX_WORDS + 1)]
    short, long = small_parser(random_forest([4])).parse([["w1"], words])
    assert short.words == ["w1"]
    assert parse_trees([write_tree(long)])[0].words == words
    assert [0, MAX_WORDS] in long.spans.tolist()
