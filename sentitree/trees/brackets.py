"""Bracket notation, as in `(3 (2 a) (4 gem))`: reader and writer. Neither recurses."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from sentitree.errors import SentitreeError, located
from sentitree.labels import MAX_CLASSES
from sentitree.readers.decoding import read_lines
from sentitree.trees.tree import NO_LABEL, Tree, build_trees

MAX_WORDS = 100_000

# ASCII white space only: three of the treebank's words hold a no-break space.
_TOKEN = re.compile(r"(\()\s*([^\s()]*)(?:\s+([^\s()]+)\s*\))?|(\))|([^\s()]+)", re.ASCII)
_INTEGER = re.compile(r"[-+]?\d{1,9}(\.0*)?", re.ASCII)
_WRAPPERS = ("", "ROOT", "TOP")
_EMPTY_ELEMENT = "-NONE-"
_ESCAPES = str.maketrans({"(": "-LRB-", ")": "-RRB-"} | dict.fromkeys(" \t\n\r\f\v", "\xa0"))


@dataclass(slots=True)
class _Draft:
    """A tree being read. Leaf i is called i, and merge k is called ~k until n is known."""

    line: int
    words: list[str] = field(default_factory=list)
    leaf_labels: list[int] = field(default_factory=list)
    merges: list[int] = field(default_factory=list)
    merge_labels: list[int] = field(default_factory=list)
    category: tuple[int, str] | None = None

    def leaf(self, word: str, label: int) -> int:
        self.words.append(word)
        self.leaf_labels.append(label)
        return len(self.words) - 1

    def join(self, parts: list[int], label: int) -> int:
        """Binarise to the right. In a unary chain the outermost label wins."""
        node = parts.pop()
        while parts:
            self.merges += (parts.pop(), node)
            node = ~len(self.merge_labels)
            self.merge_labels.append(NO_LABEL)
        if label != NO_LABEL:
            if node < 0:
                self.merge_labels[~node] = label
            else:
                self.leaf_labels[node] = label
        return node


class BracketReader:
    """Reads trees from lines as they arrive.

    A tree has integer labels, -1 for none, or else only categories such as NP, which are dropped.
    """

    def __init__(self, source: object, num_classes: int = MAX_CLASSES) -> None:
        self._source = source
        self._num_classes = num_classes
        self._classes = {str(label): label for label in range(NO_LABEL, num_classes)}
        self._line = 0
        self._draft = _Draft(0)
        # For each open bracket: its tag, its label, its finished children and its bare words.
        self._open: list[tuple[str, int, list[int], list[str]]] = []

    def feed(self, lines: Iterable[str]) -> list[Tree]:
        """The trees that these lines complete."""
        sentences, merges, labels = [], [], []
        for line in lines:
            self._line += 1
            for draft in self._scan(line):
                last_leaf = len(draft.words) - 1
                sentences.append(draft.words)
                merges += [node if node >= 0 else last_leaf - node for node in draft.merges]
                labels += draft.leaf_labels + draft.merge_labels
        return build_trees(sentences, merges, labels) if sentences else []

    def close(self) -> None:
        if self._open:
            raise located(self._source, self._draft.line, "this tree lacks a closing bracket")

    def _scan(self, line: str) -> Iterator[_Draft]:
        stack, draft, classes = self._open, self._draft, self._classes
        if not stack and line.lstrip().startswith("#"):
            return
        for opening, tag, word, closing, bare in _TOKEN.findall(line.lstrip("\ufeff")):
            node = None
            if opening:
                if not stack:
                    draft = self._draft = _Draft(self._line)
                label = classes[tag] if tag in classes else self._unusual_label(tag)
                if not word:
                    stack.append((tag, label, [], []))
                    continue
                if tag != _EMPTY_ELEMENT:
                    node = draft.leaf(word, label)
            elif not stack:
                raise self._error(
                    "a closing bracket too many" if closing else f"{bare[:40]!r} is outside a tree"
                )
            elif closing:
                node = self._close_bracket()
            else:
                stack[-1][3].append(bare)
                continue
            if not stack:
                yield self._checked(draft)
            elif node is not None:
                stack[-1][2].append(node)
        if len(draft.words) > MAX_WORDS or len(stack) > 2 * MAX_WORDS:
            raise self._error(f"a tree of more than {MAX_WORDS:,} words or levels")

    def _close_bracket(self) -> int | None:
        tag, label, parts, bare = self._open.pop()
        if bare and (parts or len(bare) > 1):
            raise self._error(f"the word {bare[-1][:40]!r} needs a bracket and a label of its own")
        if bare:
            return self._draft.leaf(bare[0], label)
        if parts:
            return self._draft.join(parts, label)
        if tag in self._classes or not tag:
            raise self._error(f"({tag}) holds no word")
        return None  # a phrase of empty elements

    def _unusual_label(self, tag: str) -> int:
        if _INTEGER.fullmatch(tag):
            if NO_LABEL <= (label := int(float(tag))) < self._num_classes:
                return label
            raise self._error(f"label {tag} is outside 0 to {self._num_classes - 1} (-1 for none)")
        if tag.upper() not in _WRAPPERS:
            self._draft.category = self._draft.category or (self._line, tag)
        return NO_LABEL

    def _checked(self, draft: _Draft) -> _Draft:
        if not draft.words:
            raise self._error("a tree without words")
        if draft.category and max(draft.leaf_labels + draft.merge_labels) != NO_LABEL:
            line, tag = draft.category
            raise located(self._source, line, f"label {tag[:40]!r} is not a whole number")
        return draft

    def _error(self, cause: str) -> SentitreeError:
        return located(self._source, self._line, cause)


def parse_trees(
    lines: Iterable[str], source: object = "<text>", num_classes: int = MAX_CLASSES
) -> list[Tree]:
    """Trees from brackets such as `(3 (2 not) (1 bad))`. An error names `source` and the line."""
    reader = BracketReader(source, num_classes)
    trees = reader.feed(lines)
    reader.close()
    return trees


def read_trees(path: str | Path, num_classes: int = MAX_CLASSES) -> list[Tree]:
    """The trees of a file of brackets."""
    return parse_trees(read_lines(path), path, num_classes)


def write_tree(tree: Tree) -> str:
    """One line in the treebank's own format."""
    pieces = [f"({label}" for label in tree.labels.tolist()]
    opening: list[list[str]] = [[] for _ in tree.words]
    closing = [0] * len(tree.words)
    for piece, (start, end) in zip(pieces, tree.spans.tolist(), strict=True):
        opening[start].append(piece)
        closing[end - 1] += 1
    return " ".join(
        f"{' '.join(reversed(before))} {word.translate(_ESCAPES)}{')' * after}"
        for before, word, after in zip(opening, tree.words, closing, strict=True)
    )
