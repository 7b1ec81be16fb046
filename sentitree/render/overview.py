"""A run's figures, tables and trees on one page, which has no script and loads nothing."""

import base64
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sentitree.render.page import Section, template
from sentitree.render.palette import styles
from sentitree.render.tables import Table

_MOST_ROWS = 500


class Block(NamedTuple):
    """A piece of the page. `name` is its artifact's, without the suffix."""

    name: str
    kind: str
    html: str


def _parts() -> Any:
    return template("parts.html").module


def table_block(name: str, table: Table) -> Block:
    if len(table.rows) > _MOST_ROWS:
        note = f"The first {_MOST_ROWS} of {len(table.rows):,} rows; {name}.csv has them all."
        table = table._replace(rows=table.rows[:_MOST_ROWS], note=note)
    return Block(name, "table", _parts().table(table))


def figure_block(name: str, png: bytes) -> Block:
    return Block(name, "figure", _parts().figure(name, base64.b64encode(png).decode()))


def trees_block(name: str, title: str, labels: Sequence[str], sections: Sequence[Section]) -> Block:
    return Block(name, "trees", _parts().gallery(title, styles(labels), sections))


def overview(title: str, blocks: Iterable[Block]) -> str:
    """Grouped by folder. A table that has a figure's name is folded away beneath that figure."""
    groups: dict[str, dict[str, dict[str, str]]] = {"": {}}
    for name, kind, html in blocks:
        groups.setdefault(name.rpartition("/")[0], {}).setdefault(name, {})[kind] = html
    return template("overview.html").render(title=title, groups=groups)
