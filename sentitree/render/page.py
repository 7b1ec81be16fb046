"""One self-contained page of drawn trees. It has no script and loads nothing."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader

from sentitree.analysis.scored import ScoredTree
from sentitree.render.palette import printable, styles
from sentitree.render.svg import tree_svg
from sentitree.text.vocabulary import as_written


class Section(NamedTuple):
    """A heading and a note, above trees that each come with the words to show."""

    heading: str
    note: str
    trees: Sequence[tuple[ScoredTree, Sequence[str]]]

    @classmethod
    def of_tree(cls, scored: ScoredTree, note: str, prefix: str = "") -> "Section":
        words = [as_written(word) for word in scored.tree.words]
        return cls(prefix + " ".join(words), note, [(scored, words)])


def page(title: str, labels: Sequence[str], sections: Iterable[Section]) -> Iterator[str]:
    """The page in pieces, each section as soon as it is there."""
    environment = Environment(loader=PackageLoader("sentitree.render", ""), autoescape=True)
    environment.filters |= {"printable": printable}
    return environment.get_template("page.html").generate(
        title=title, styles=styles(labels), sections=sections, tree_svg=tree_svg
    )
