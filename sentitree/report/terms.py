"""A sentence's words as terms, each of which stands for all its forms and plain synonyms."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain
from typing import Any, NamedTuple

import Stemmer
import yaml

NOT = "not "

_STEMMER = Stemmer.Stemmer("english")
_REACH = 4  # of a negation, in words


class Term(NamedTuple):
    """`key` begins with `NOT` if it is negated. It spans the words from `start` to `end`."""

    key: str
    start: int
    end: int


@cache
def _lists() -> dict[str, Any]:
    return dict(yaml.safe_load((files(__package__) / "words.yaml").read_bytes()))


@cache
def _entries(name: str) -> set[str]:
    return {*_lists()[name].split(", ")}


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    word = word.lower()
    is_adverb = word.endswith("ly") and word in _entries("fillers")  # `highly` is not `high`
    return word if is_adverb or word in _entries("unstemmed") else str(_STEMMER.stemWord(word))


class Lexicon:
    """The lists of `words.yaml`, which says what each is for."""

    def __init__(self) -> None:
        kinds = {
            kind: [[*map(_stems, line.split(", "))] for line in _lists()[kind]]
            for kind in ("problems", "likings", "things")
        }
        self._synonyms = {entry: line[0] for line in chain(*kinds.values()) for entry in line}
        self.signs = {line[0]: -1 for line in kinds["problems"]}
        self.signs |= {line[0]: 1 for line in kinds["likings"]}
        self.things = {line[0] for line in kinds["things"]}
        self.matters = {_stems(thing): _stems(term) for thing, term in _lists()["matters"].items()}
        self.negations, self.breaks, self.leads = map(_entries, ("negations", "breaks", "leads"))
        self.fillers, self.particles, self.verdicts, self.shortages, self.measures, self.wholes = (
            {*map(_stems, _entries(name))}
            for name in ("fillers", "particles", "verdicts", "shortages", "measures", "wholes")
        )
        entries = [entry.removeprefix(NOT) for entry in (*self._synonyms, *self.verdicts)]
        self._pairs = {entry for entry in entries if " " in entry}

    def terms(self, words: Sequence[str]) -> Iterator[Term]:
        """Of a sentence in lower case. An entry of two words may have one more between them."""
        stems, negation, done = [*map(stem, words), "", ""], None, 0
        for at, word in enumerate(words):
            if at < done:
                continue
            key, done = stems[at], at + 1
            if (pair := f"{key} {stems[at + 1]}") in self._pairs:
                key, done = pair, at + 2
            elif (pair := f"{key} {stems[at + 2]}") in self._pairs and stems[
                at + 1
            ] in self.fillers:
                key, done = pair, at + 3
            elif word in self.negations:
                negation = at
                continue
            elif key in self.fillers or word == "longer":
                continue
            elif word in self.breaks or key in self.particles or not word[0].isalpha():
                negation = None
                continue
            key = self._synonyms.get(key, key)
            if negation is not None and at - negation <= _REACH:
                negated = NOT + (stems[at] if done == at + 1 else pair)
                yield Term(self._synonyms.get(negated, NOT + key), negation, done)
            else:
                yield Term(key, at, done)
            # It reaches over one word to a problem, as in `no ear ache`.
            following = self._synonyms.get(stems[done], stems[done])
            negation = negation if self.signs.get(following) == -1 else None

    def thing(self, words: Sequence[str]) -> str:
        """The key of a thing's name; empty if it has no word that counts."""
        stems = [each for each in map(stem, words) if each not in self.fillers and each.isalpha()]
        name = " ".join(stems[-2:])
        return self._synonyms.get(name) or self._synonyms.get(" ".join(stems[-1:]), name)


def _stems(entry: str) -> str:
    return " ".join(map(stem, entry.split()))


lexicon = cache(Lexicon)
