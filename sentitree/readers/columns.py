"""Which row names the columns, and which column means what."""

import re
from collections.abc import Sequence
from statistics import median_low

from sentitree.errors import SentitreeError
from sentitree.labels import is_number, is_sentiment, label_name
from sentitree.readers.table import Layout, Row, Table, listed

_TEXT_NAMES = {"text", "sentence", "review", "comment", "tweet", "content", "body", "phrase"}
_TEXT_NAMES |= {"message", "feedback", "reviewtext"}
_LABEL_NAMES = {"label", "sentiment", "class", "polarity", "target", "rating", "star", "score"}
CORRECTION = "correction"  # as a label column, it says that the rows mend a model
_LABEL_NAMES |= {"liked", CORRECTION}
_MOST_TITLE_ROWS = 10
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][a-z]*")
_LETTERS = re.compile(r"[^\W\d_]")


def key(name: str) -> str:
    return name.strip().casefold().replace(" ", "_")


def _is_named(name: str, names: set[str]) -> bool:
    """By its last word, so `reviews.text` and `gold_label` count, and `review_id` does not."""
    last = "".join(_WORD.findall(name)[-1:]).lower()
    return len(name.split()) <= 2 and not names.isdisjoint({last, last.removesuffix("s")})


def names_text(name: str, layout: Layout) -> bool:
    asked = layout.text_column or ""
    return _is_named(name, _TEXT_NAMES) or (key(name) == key(asked) != "" and not asked.isdecimal())


def is_prose(values: Sequence[str]) -> bool:
    """Mostly several words, and not the same few over and over. JSON within a cell is not."""
    starts = [value[:200] for value in values if not value.startswith(('{"', '["', "[{"))]
    wordy = sum(" " in v and len(_LETTERS.findall(v)) > len(v) / 2 for v in starts)
    return wordy > len(values) / 3 and _varies(values)


def _varies(values: Sequence[str]) -> bool:
    return len(set(values)) > min(len(values) / 2, 10)


def holds_labels(values: Sequence[str]) -> bool:
    """Sentiment, or a few values over and over."""
    names = set(map(label_name, set(values))) - {""}
    return bool(names) and (all(map(is_sentiment, names)) or len(names) <= len(values) / 2)


def find_header(rows: Sequence[Row], layout: Layout) -> Row | None:
    """Among the first rows that are not blank. Those above it are a title."""
    if layout.header is False:
        return None
    width = median_low(sum(bool(cell.strip()) for cell in row.cells) for row in rows)
    best, most_known, is_first = None, 0, True
    for index, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        names = [name for cell in row.cells if (name := cell.strip())]
        if len(names) == 1:
            # Over a lone column, nothing but its place tells a name from a short text.
            stands_apart = index == 0 or row.line > rows[index - 1].line + 1
            if width == 1 and (layout.header or (stands_apart and is_plain_name(names[0], layout))):
                return row
            continue
        below = [other.cells for other in rows[index + 1 :] if len(other.cells) >= len(row.cells)]
        columns = [set(map(key, column)) - {""} for column in zip(*below, strict=False)]
        is_data = any(key(cell) in c for cell, c in zip(row.cells, columns, strict=False))
        is_data = is_data or any(is_sentiment(label_name(name)) for name in names)
        known = sum(names_text(name, layout) or _is_named(name, _LABEL_NAMES) for name in names)
        if not is_data and known >= max(1, most_known) and not all(map(is_number, names[1:])):
            best, most_known = row, known
        elif best is None and is_first and len(names) >= width - 1:
            short = not any(len(n) > 40 or n.count(" ") > 3 or n[-1] in ".!" for n in names)
            over_labels = any(len(c) <= len(below) / 4 or all(map(is_number, c)) for c in columns)
            if layout.header or (
                short and over_labels and not (is_data or any(map(is_number, names)))
            ):
                best = row
        is_first = is_first and len(names) < width - 1
        if len(names) >= width and (is_data or (most_known > 1)):
            break
    return best


def is_plain_name(name: str, layout: Layout) -> bool:
    """`Reviews` or `review text`, but not `Great content`."""
    words = name.split()
    return key(name) == key(layout.text_column or "") or all(names_text(w, layout) for w in words)


def text_column(table: Table, layout: Layout) -> int:
    if layout.text_column is not None:
        return column(table, layout.text_column, layout.flag("text_column"))
    values = _values(table)
    named = [i for i, name in enumerate(table.columns) if _is_named(name, _TEXT_NAMES)]
    prose = [i for i, column in enumerate(values) if is_prose(column)]
    words = [i for i, column in enumerate(values) if any(map(_LETTERS.search, column))]
    varied = [i for i in words if _varies(values[i]) and not holds_labels(values[i])]
    agreeing = [i for i in named if i in prose]
    candidates = sorted({*prose, *(i for i in named if i in varied)}) or varied
    candidates = candidates or [i for i in words if i in named] or words or named
    return _only(table, agreeing or candidates or range(len(values)), "text", layout)


def label_column(table: Table, layout: Layout, text: int) -> int:
    if layout.label_column is not None:
        return column(table, layout.label_column, layout.flag("label_column"))
    values = _values(table)
    named = [i for i, name in enumerate(table.columns) if _is_named(name, _LABEL_NAMES)]
    others = [i for i in range(len(values)) if i != text and (values[i] or i in named)]
    if not others:
        raise SentitreeError(f"{table.source}: has texts, but no column of labels beside them")
    repeating = [i for i in others if holds_labels(values[i])]
    agreeing = [i for i in repeating if i in named]
    candidates = [i for i in others if i in named or (i in repeating and len(set(values[i])) > 1)]
    return _only(table, agreeing or candidates or repeating or others, "label", layout)


def lacks_labels(table: Table, usual: str) -> bool:
    """Whether its header has neither the `usual` column of labels nor any named like one."""
    has_names = not (usual.isdecimal() or table.columns[0] == "1")
    found = any(key(n) == key(usual) or _is_named(n, _LABEL_NAMES) for n in table.columns)
    return len(table.columns) == 1 or (has_names and not found)


def column(table: Table, wanted: str, flag: str) -> int:
    """By name, whatever its case, or by position from 1."""
    keys = [key(name) for name in table.columns]
    if keys.count(key(wanted)) == 1:
        return keys.index(key(wanted))
    if wanted.isdecimal() and 1 <= int(wanted) <= len(keys):
        return int(wanted) - 1
    raise _question(table, f"has no single column {wanted!r}", range(len(keys)), flag)


def _values(table: Table) -> list[list[str]]:
    columns = range(len(table.columns))
    return [[value for row in table.sample if (value := row[i].strip())] for i in columns]


def _only(table: Table, found: Sequence[int], role: str, layout: Layout) -> int:
    if len(found) != 1:
        cause = f"cannot tell which column holds the {role}"
        raise _question(table, cause, found, layout.flag(f"{role}_column"))
    return found[0]


def _question(table: Table, cause: str, candidates: Sequence[int], flag: str) -> SentitreeError:
    names = listed([repr(table.columns[i][:40] or str(i + 1)) for i in candidates], 50)
    return SentitreeError(f"{table.source}: {cause}; choose one of {names} with {flag}")
