"""Which column means what. A flag decides, else the columns' names, else what they hold."""

import re
from collections.abc import Mapping, Sequence

from sentitree.errors import SentitreeError
from sentitree.labels import is_sentiment, label_name
from sentitree.readers.table import Layout, Table, listed

CORRECTION = "correction"  # as a label column, it says that the rows mend a model
TEXT_NAMES = {"text", "sentence", "review", "comment", "tweet", "content", "body", "phrase"}
TEXT_NAMES |= {"message", "feedback", "reviewtext"}
LABEL_NAMES = {"label", "sentiment", "class", "polarity", "target", "rating", "star", "score"}
LABEL_NAMES |= {"liked", CORRECTION}
# Beside a known name, these make it a count or somebody else's: `num_comments`, `Reply text`.
_OTHERS = {"n", "num", "number", "total", "is", "has", "reply", "response", "owner", "agent"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][a-z]*")
_LETTERS = re.compile(r"[^\W\d_]")


def key(name: str) -> str:
    return name.strip().casefold().replace(" ", "_")


def is_named(name: str, names: set[str]) -> bool:
    """By its last word, so `reviews.text` and `gold_label` count, and `review_id` does not."""
    *rest, last = [word.lower() for word in _WORD.findall(name[:100])] or [""]
    is_known = last in names or last.removesuffix("s") in names
    return is_known and len(name.split()) <= 2 and _OTHERS.isdisjoint(rest)


def named_texts(names: Sequence[str], layout: Layout) -> list[int]:
    """The columns whose names say that they are the text."""
    asked = None if (layout.text_column or "1").isdecimal() else key(str(layout.text_column))
    return [i for i, name in enumerate(names) if is_named(name, TEXT_NAMES) or key(name) == asked]


def holds_labels(values: Sequence[str]) -> bool:
    """Sentiment, or a few values over and over."""
    names = set(map(label_name, set(values))) - {""}
    return bool(names) and (all(map(is_sentiment, names)) or len(names) <= len(values) / 2)


def _is_prose(values: Sequence[str]) -> bool:
    """Mostly several words, and not the same few over and over."""
    wordy = sum(" " in v and len(_LETTERS.findall(v)) > len(v) / 2 for v in values)
    return wordy > len(values) / 3 and len(set(values)) > min(len(values) / 2, 10)


def _values(table: Table) -> list[list[str]]:
    """The start of each filled cell, column by column. JSON within a cell is no text."""
    columns = ([row[i].strip()[:200] for row in table.sample] for i in range(len(table.columns)))
    return [[v for v in column if v and not v.startswith(('{"', '["', "[{"))] for column in columns]


def _named_texts(table: Table, layout: Layout) -> list[int]:
    """In JSON, a list of `comments` is no text itself."""
    named = named_texts(table.columns, layout)
    if table.kind not in ("jsonl", "parquet"):
        return named
    return [i for i in named if not _are_lists([row[i] for row in table.sample if row[i]])]


def _are_lists(cells: Sequence[str]) -> bool:
    return bool(cells) and all(c.startswith(('["', "[{", "[]")) and c[-1] == "]" for c in cells)


def has_named_text(table: Table, layout: Layout) -> bool:
    return bool(table.sample and _named_texts(table, layout))


def text_column(table: Table, layout: Layout) -> int:
    if layout.text_column is not None:
        return column(table, layout.text_column, layout.flag("text_column"))
    values, named = _values(table), _named_texts(table, layout)
    prose = [i for i, column in enumerate(values) if _is_prose(column)]
    if len(named) == 1 and len(own := values[named[0]]) > 2 and all(map(str.isdecimal, own)):
        named += prose  # a `feedback` of 0 or 1 leaves a doubt
    words = [i for i, column in enumerate(values) if any(map(_LETTERS.search, column))]
    varied = [i for i in words if not holds_labels(values[i])]
    return only(table, named or prose or varied or range(len(values)), "text", layout)


def label_column(table: Table, layout: Layout, text: int) -> int:
    if layout.label_column is not None:
        return column(table, layout.label_column, layout.flag("label_column"))
    values = _values(table)
    named = [i for i, name in enumerate(table.columns) if i != text and is_named(name, LABEL_NAMES)]
    others = [i for i, column in enumerate(values) if i != text and column]
    if not (named or others):
        raise SentitreeError(f"{table.source}: has texts, but no column of labels beside them")
    repeating = [i for i in others if holds_labels(values[i])]
    varying = [i for i in repeating if len(set(values[i])) > 1]
    return only(table, named or varying or repeating or others, "label", layout)


def lacks_labels(table: Table, usual: str) -> bool:
    """Whether its header has neither the `usual` column of labels nor any named like one."""
    has_names = not (usual.isdecimal() or table.columns[0] == "1")
    found = any(key(n) == key(usual) or is_named(n, LABEL_NAMES) for n in table.columns)
    return len(table.columns) == 1 or (has_names and not found)


def column(table: Table, wanted: str, flag: str) -> int:
    """By name, whatever its case, or by position from 1."""
    keys = [key(name) for name in table.columns]
    if keys.count(key(wanted)) == 1:
        return keys.index(key(wanted))
    if wanted.isdecimal() and 1 <= int(wanted) <= len(keys):
        return int(wanted) - 1
    raise _question(table, f"has no single column {wanted!r}", range(len(keys)), flag)


def only(table: Table, found: Sequence[int], role: str, layout: Layout) -> int:
    if len(found) != 1:
        cause = f"cannot tell which column holds the {role}"
        raise _question(table, cause, found, layout.flag(f"{role}_column"))
    return found[0]


def _question(table: Table, cause: str, candidates: Sequence[int], flag: str) -> SentitreeError:
    names = listed([repr(table.columns[i][:40] or str(i + 1)) for i in candidates], 50)
    return SentitreeError(f"{table.source}: {cause}; choose one of {names} with {flag}")


def part_with_text(parts: Mapping[str, Table], option: str, layout: Layout) -> str:
    """Of a workbook's sheets or a document's lists: the one that the layout's `option` names, or
    else the only one that could hold the texts."""
    if (asked := getattr(layout, option)) is not None:
        found = [name for name in parts if key(name) == key(asked)]
    else:
        named = [name for name, table in parts.items() if has_named_text(table, layout)]
        longest = max((len(parts[name].sample) for name in named), default=1)
        rivals = [n for n, table in parts.items() if n not in named and _is_rival(table, longest)]
        found = [name for name in parts if name in named + rivals] or [*parts]
    if len(found) != 1:
        names, source = listed([*map(repr, found or parts)], 50), next(iter(parts.values())).source
        what = "sheets" if option == "sheet" else "lists"
        raise SentitreeError(
            f"{source}: choose one of the {what} {names} with {layout.flag(option)}"
        )
    return found[0]


def _is_rival(table: Table, rows: int) -> bool:
    """Whether it has prose, and is not just some notes beside a table of so many `rows`."""
    least = rows if len(table.columns) == 1 else 1
    return len(table.sample) > least and any(map(_is_prose, _values(table)))
