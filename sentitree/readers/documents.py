"""JSON, whose records are found wherever they lie. A path such as `data.reviews` leads to them."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from sentitree.errors import SentitreeError, located
from sentitree.readers.columns import has_named_text, named_texts, part_with_text
from sentitree.readers.records import Record, at_hand, records_table
from sentitree.readers.table import SAMPLE_ROWS, Layout, Table, listed

_MOST_NESTING = 100
_TOO_DEEP = f"JSON nested over {_MOST_NESTING} levels deep"
_TOP = "."  # the path of the outermost records
_GAP = re.compile(r"[\s,]*")
_LINES = re.compile(r"\s*[{\[].*[}\]]\s*\n[{\[]")


def json_table(
    start: str, texts: Iterator[str], source: object, are_lines: bool, layout: Layout
) -> Table:
    """Lines of JSON and the items of a list are read as they arrive, and an object whole."""
    is_list = start.lstrip()[0] == "[" and not _LINES.match(start)
    is_document = not (is_list or are_lines or _LINES.match(start))
    values = _values(chain([start], texts), source, is_list)
    values = values if is_document else ((n, [value], latest) for n, value, latest in values)
    first, lists = at_hand(values), dict[str, list[Record]]()
    for path, records in (found for _, value, _ in first for found in _lists(value, layout)):
        if filled := [(0, record, False) for record in records[:SAMPLE_ROWS] if record]:
            lists.setdefault(path, []).extend(filled)
    if not lists:
        raise SentitreeError(f"{source}: holds no rows")
    parts = {path: records_table(records, source, "jsonl") for path, records in lists.items()}
    if (top := parts.get(_TOP)) and layout.records is None:
        if is_document and len(top.sample) == 1:  # a service's `message` is none of its rows
            top.columns = ["" if name == "message" else name for name in top.columns]
        elif has_named_text(top, layout):
            parts = {_TOP: top}
    chosen = part_with_text(parts, "records", layout)

    def rows() -> Iterator[Record]:
        count = 0
        for line, value, is_latest in chain(first, values):
            found = [r for path, of in _lists(value, layout, chosen) if path == chosen for r in of]
            for index, record in enumerate(found, 1):
                number = line if chosen == _TOP and len(found) == 1 else count + index
                yield number, record, is_latest and index == len(found)
            count += len(found)

    table = records_table(rows(), source, "jsonl")
    if others := [repr(path) for path in parts if path not in (chosen, _TOP)]:
        table.left_out.append(f"other lists ({listed(others)})")
    return table


def _lists(
    value: Any, layout: Layout, wanted: str | None = None, path: str = ""
) -> Iterator[tuple[str, list[Any]]]:
    """Every list within the value, with its path; or only those on the way to the `wanted` one."""
    rows = value if isinstance(value, list) else _pandas_rows(value, layout)
    own = [value] if rows is None else rows
    if rows is not None or not path:
        name = path.rpartition(".")[2] or "text"
        yield path or _TOP, [r if isinstance(r, dict | list) else {name: r} for r in own]
    for row in own:
        for key, inner in row.items() if isinstance(row, dict) else ():
            below = f"{path}.{key}" if path else key
            if isinstance(inner, dict | list) and (wanted or below).startswith(below):
                yield from _lists(inner, layout, wanted, below)


def _pandas_rows(table: Any, layout: Layout) -> list[Any] | None:
    """Of an object that is a table in one of pandas' orientations, or a column in each list."""
    match table:
        case {"schema": {"fields": _}, "data": [*rows]}:
            return rows
        case {"columns": [*names], "data": [[*_], *_] as rows}:
            return [dict(zip(map(str, names), row, strict=False)) for row in rows]
        case dict() if table and all(isinstance(v, dict) for v in table.values()):
            inner = [*next(iter(table.values()))]
            if all([*v] == inner for v in table.values()):
                # The side with the text's name has the columns, else the side without numbers.
                outside, inside = (_like_names(keys, layout) for keys in ([*table], inner))
                if outside > inside:
                    return [{name: cells[at] for name, cells in table.items()} for at in inner]
                return [*table.values()] if inside > outside else None
        case dict() if table and all(isinstance(v, list) for v in table.values()):
            is_flat = not any(isinstance(cell, dict) for cell in chain(*table.values()))
            if is_flat and len({*map(len, table.values())}) == 1:
                return [dict(zip(table, r, strict=True)) for r in zip(*table.values(), strict=True)]
        case dict() if all(map(str.isdecimal, table)):
            return [*table.values()]
    return None


def _like_names(keys: list[str], layout: Layout) -> tuple[bool, int]:
    is_numbered = all(map(str.isdecimal, keys))
    return bool(named_texts(keys[:SAMPLE_ROWS], layout)), -len(keys) * is_numbered


def _values(texts: Iterator[str], source: object, is_list: bool) -> Iterator[Record]:
    """A list's items by their number, or else values by their line, with `{}` for a blank one."""
    text, decode = next(texts), json.JSONDecoder().raw_decode
    at = text.index("[") + 1 if is_list else 0
    line, count = 1 + text.count("\n", 0, at), 0
    while True:
        start = _GAP.match(text, at).end()  # type: ignore[union-attr]
        if is_list and text.startswith("]", start):
            is_list, at = False, start + 1
            continue
        try:
            value, end = decode(text, start)
            if end == len(text) and is_list:  # a number may go on
                raise json.JSONDecodeError("Expecting ']'", text, end)
        except RecursionError as error:
            raise located(source, line, _TOO_DEEP) from error
        except ValueError as error:
            place = getattr(error, "pos", start)
            if "\n" not in text[place:].lstrip() and (more := _more(texts, len(text) - at)):
                text, at = text[at:] + more, 0
                continue
            if start == len(text) and not is_list:
                return
            line += text.count("\n", at, min(place, len(text.rstrip())))
            raise located(source, line, f"not JSON ({getattr(error, 'msg', error)})") from error
        first = line + text.count("\n", at, start)
        if _is_too_deep(value):
            raise located(source, first, _TOO_DEEP)
        yield from ((n, {}, False) for n in range(line + bool(count), 0 if is_list else first))
        count += 1
        yield count if is_list else first, value, not is_list and not text[end : end + 9].strip()
        line, at = first + text.count("\n", start, end), end


def _more(texts: Iterator[str], waiting: int) -> str:
    """Enough to double a long value, which is decoded from its start at each try."""
    parts: list[str] = []
    for text in filter(None, texts):
        parts.append(text)
        if (waiting := waiting - len(text)) < 100_000:
            break
    return "".join(parts)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(_MOST_NESTING + 1):
        inner = (v.values() if type(v) is dict else v for v in level if type(v) in (dict, list))
        if not (level := [*chain.from_iterable(inner)]):
            return False
    return True
