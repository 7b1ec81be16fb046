"""Texts as people type them: without apostrophes and periods, misspelt, and about someone else."""

import random
from collections.abc import Sequence
from dataclasses import replace

from sentitree.data.generated.word_lists import choices
from sentitree.trees import Tree
from sentitree.trees.pruning import pruned

_CLITICS = {"n't", "'s", "'re", "'ve", "'ll", "'d", "'m"}
_HABIT = 0.5  # the chance that a writer leaves out all apostrophes, or all periods
_SLIP = 0.12  # the chance that a word is misspelt or stretched
_SHORTEST_SLIP = 4  # shorter words would turn into other words


def mistyped(trees: Sequence[Tree], seed: int) -> tuple[list[Tree], list[list[int]]]:
    """A noisy copy of each tree, and the node of the original behind each of its nodes."""
    draw = random.Random(seed)
    peers = {name.lower(): names for names in choices("names").values() for name in names}
    changed, dropped = [], []
    for tree in trees:
        words, gone = list(tree.words), set()
        no_apostrophes, no_period = draw.random() < _HABIT, draw.random() < _HABIT
        for index, word in enumerate(words):
            if index and no_apostrophes and word.lower() in _CLITICS and index - 1 not in gone:
                words[index - 1] += word.replace("'", "")
                gone.add(index)
            elif word.lower() in peers:
                words[index] = draw.choice(peers[word.lower()])
            elif len(word) >= _SHORTEST_SLIP and word.isalpha() and draw.random() < _SLIP:
                words[index] = _slip(word, draw)
            elif no_apostrophes and word[0].isalpha():
                words[index] = word.replace("'", "")
        if no_period and words[1:] and words[-1] == ".":
            gone.add(len(words) - 1)
        changed.append(replace(tree, words=words))
        dropped.append(gone)
    return pruned(changed, dropped)


def _slip(word: str, draw: random.Random) -> str:
    at = draw.randrange(1, len(word) - 1)
    before, letter, following, rest = word[:at], word[at], word[at + 1], word[at + 2 :]
    return draw.choice(
        (
            before + following + rest,
            before + following + letter + rest,
            before + (draw.choice("aeiou") if letter in "aeiou" else 2 * letter) + following + rest,
            before + letter * draw.randint(3, 5) + following + rest,
            word + word[-1] * draw.randint(1, 4),
        )
    )
