"""One self-contained page of drawn trees. It has no script and loads nothing."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, Template

from sentitree.analysis.scored import ScoredTree
from sentitree.render.palette import Style, printable, styles
from sentitree.render.svg import WINDOW_WIDTH, tree_svg
from sentitree.render.tables import Table
from sentitree.text.vocabulary import as_written


class Section(NamedTuple):
    """A heading and a note, above trees that each come with the words to show.

    Attributes:
        captions: One for each tree. With them, the trees stand side by side.
        marked: The position of a word to highlight.
        verdict: The index of a label to show before the note, in its colour.
    """

    heading: str
    note: str
    trees: Sequence[tuple[ScoredTree, Sequence[str]]]
    captions: Sequence[str] = ()
    marked: int | None = None
    verdict: int | None = None

    @classmethod
    def of_tree(cls, scored: ScoredTree, note: str, prefix: str = "") -> Section:
        words = [as_written(word) for word in scored.tree.words]
        return cls(prefix + " ".join(words), note, [(scored, words)])

    def drawings(self, styles: Sequence[Style]) -> Iterator[str]:
        room = WINDOW_WIDTH // 2 if self.captions else WINDOW_WIDTH
        return (tree_svg(tree, words, styles, room, self.marked) for tree, words in self.trees)


@cache
def template(name: str) -> Template:
    environment = Environment(loader=PackageLoader("sentitree.render", ""), autoescape=True)
    environment.filters |= {"printable": printable}
    return environment.get_template(name)


def page(
    title: str,
    labels: Sequence[str],
    sections: Iterable[Section],
    preface: Sequence[str | Table] = (),
) -> Iterator[str]:
    """The page in pieces, each section as soon as it is there."""
    return template("page.html").generate(
        title=title, styles=styles(labels), sections=sections, preface=preface
    )
