"""One self-contained page of drawn trees. It has no script and loads nothing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, Template

from sentitree.analysis.scored import ScoredTree
from sentitree.render.palette import Style, printable, styles
from sentitree.render.svg import tree_svg
from sentitree.render.tables import Table
from sentitree.text.vocabulary import as_written


class Section(NamedTuple):
    """A heading and a note, above trees that each come with the words to show.

    Attributes:
        captions: One for each tree. With them, the trees stand side by side.
        marked: The position of a word to highlight.
        ringed: The nodes to highlight.
        verdict: To show before the note, in its colour.
        is_folded: Whether it takes a click to see the trees.
    """

    heading: str
    note: str
    trees: Sequence[tuple[ScoredTree, Sequence[str]]]
    captions: Sequence[str] = ()
    marked: int | None = None
    ringed: Sequence[int] = ()
    verdict: Style | None = None
    is_folded: bool = False

    @classmethod
    def of_tree(cls, scored: ScoredTree, note: str, prefix: str = "") -> Section:
        words = [as_written(word) for word in scored.tree.words]
        return cls(prefix + " ".join(words), note, [(scored, words)])

    def drawings(self, styles: Sequence[Style]) -> Iterator[str]:
        return (tree_svg(t, words, styles, self.marked, self.ringed) for t, words in self.trees)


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
    summary: Callable[[], str] | None = None,
) -> Iterator[str]:
    """The page in pieces, each section as soon as it is there. `summary` is asked after them."""
    return template("page.html").generate(
        title=title, styles=styles(labels), sections=sections, preface=preface, summary=summary
    )
