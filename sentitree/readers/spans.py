"""Texts with labelled spans, from tables that have a row for each span."""

import logging
import re
from collections.abc import Mapping, Sequence

from sentitree.errors import SentitreeError, located
from sentitree.labels import label_name, polarities
from sentitree.readers.columns import key, label_column, text_column
from sentitree.readers.table import Layout, Table, listed

log = logging.getLogger(__name__)

type Span = tuple[int, int, int]  # its first character, one past its last, and its polarity
type Texts = dict[str, list[Span]]

_NAMES = {
    "start": ("start", "from", "begin"),
    "end": ("end", "to"),
    "term": ("term", "aspect", "aspect_term", "span"),
}
_MOST_CUT = 0.2  # of the spans. Annotators slip too, but more means that all are miscounted
_UNDECIDED = "conflict"  # SemEval's label for a thing that is both liked and disliked


def read_spans(tables: Mapping[str, Sequence[Table]], layout: Layout) -> dict[str, Texts]:
    """By split, each text with its spans. A row without a span and a label is a text with none."""
    rows = {
        split: [r for t in of_split for r in _rows(t, layout)] for split, of_split in tables.items()
    }
    labels = sorted({label for of_split in rows.values() for *_, label in of_split} - {""})
    if not labels or (signs := polarities(labels)) is None:
        raise SentitreeError(f"the spans' labels ({listed(labels)}) are not about sentiment")
    splits: dict[str, Texts] = {split: {} for split in rows}
    for split, of_split in rows.items():
        for text, start, end, label in of_split:
            spans = splits[split].setdefault(text, [])
            spans += [(start, end, signs[labels.index(label)])] if label else []
    return splits


def _rows(table: Table, layout: Layout) -> list[tuple[str, int, int, str]]:
    keys = [key(name) for name in table.columns]
    at = {role: keys.index(n) for role, names in _NAMES.items() for n in names if n in keys}
    if not ({"start", "end"} <= at.keys() or "term" in at):
        raise SentitreeError(f"{table.source}: needs the columns `start` and `end`, or `term`")
    at["text"] = text_column(table, layout)
    at["label"] = label_column(table, layout, at["text"])
    rows = []
    for line, cells, _ in table.rows:
        if not (text := cells[at["text"]]).strip():
            continue
        given = {role: cells[at[role]].strip() for role in _NAMES if role in at}
        label = label_name(cells[at["label"]]).replace(_UNDECIDED, "neutral")
        if bool(label) != any(given.values()):
            raise located(table.source, line, "has a span or a label, but not both")
        try:
            rows.append((text, *(_span(text, given) if label else (0, 0)), label))
        except ValueError as error:
            raise located(table.source, line, str(error)) from error
    cut = [(text, a, b) for text, a, b, _ in rows if _cuts_a_word(text, a) or _cuts_a_word(text, b)]
    if len(cut) > _MOST_CUT * len(rows):
        text, start, end = cut[0]
        raise SentitreeError(
            f"{table.source}: {len(cut):,} of {len(rows):,} spans cut through a word, such as "
            f"{text[start:end][:40]!r}; count characters from 0, with `end` one past the last"
        )
    log.info("Read %s", table.account(len(rows), **at))
    return rows


def _cuts_a_word(text: str, at: int) -> bool:
    return bool(at and re.fullmatch("[a-zA-Z]{2}", text[at - 1 : at + 1]))


def _span(text: str, given: Mapping[str, str]) -> tuple[int, int]:
    term = given.get("term", "")
    if given.get("start") or given.get("end"):
        numbers = [label_name(given.get(role, "")) for role in ("start", "end")]
        if not all(map(str.isdecimal, numbers)):
            raise ValueError("start and end must be whole numbers")
        start, end = map(int, numbers)
        if not (start < end <= len(text) and text[start:end].strip()):
            raise ValueError(f"{start} to {end} is no span of a text of {len(text)} characters")
        if term and text[start:end].strip().casefold() != term.casefold():
            raise ValueError(f"{start} to {end} is {text[start:end][:40]!r}, not {term[:40]!r}")
        return start, end
    places = [*re.finditer(rf"(?<!\w){re.escape(term)}(?!\w)", text, re.IGNORECASE)]
    if len(places) != 1:
        advice = "; give its start and end" * bool(places)
        raise ValueError(f"{term[:40]!r} is in the text {len(places)} times{advice}")
    return places[0].span()
