"""Texts with marked things and opinions, from tables that have a row for each."""

import logging
import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sentitree.errors import SentitreeError, located
from sentitree.labels import label_name, polarities
from sentitree.readers.columns import key, label_column, text_column
from sentitree.readers.table import Layout, Table, listed

log = logging.getLogger(__name__)

type Span = tuple[int, int]  # its first character, and one past its last

_THING = {
    "start": ("start", "from", "begin"),
    "end": ("end", "to"),
    "term": ("term", "aspect", "aspect_term", "span"),
}
_OPINION = {
    "start": ("opinion_start", "opinion_from"),
    "end": ("opinion_end", "opinion_to"),
    "term": ("opinion", "opinion_term"),
}
_IMPLIED = {"NULL", "-1"}  # as the public sets of opinions write it
_MOST_CUT = 0.2  # of the spans. Annotators slip too, but more means that all are miscounted
_UNDECIDED = "conflict"  # SemEval's label for a thing that is both liked and disliked
_CLITIC = r"(?:t|s|re|ve|ll|d|m)\b"
_ADDED_SPACE = re.compile(
    rf"(?i) (?=[.,;:!?%)/]|n't\b|' ?{_CLITIC})|(?<=[($/]) "
    rf"|(?<=\w ') (?={_CLITIC})|(?<=\d \.) (?=\d)"
)


class Mark(NamedTuple):
    """A thing, the words that judge it, and their polarity. Either span may be only implied."""

    thing: Span | None
    opinion: Span | None
    sign: int


class Marked(NamedTuple):
    """Unless it `states_opinions`, only its things were looked for."""

    text: str
    marks: list[Mark]
    states_opinions: bool

    def detokenised(self) -> Marked:
        """Without the spaces that a tokeniser adds, as in `it doesn ' t work .`"""
        gone = [space.start() for space in _ADDED_SPACE.finditer(self.text)]

        def moved(span: Span | None) -> Span | None:
            start, end = (at - bisect_left(gone, at) for at in span or (0, 0))
            return span and (start, end)

        marks = [Mark(moved(thing), moved(opinion), sign) for thing, opinion, sign in self.marks]
        return Marked(_ADDED_SPACE.sub("", self.text), marks, self.states_opinions)


class _Row(NamedTuple):
    text: str
    thing: Span | None
    opinion: Span | None
    label: str
    states_opinions: bool


def read_spans(tables: Mapping[str, Sequence[Table]], layout: Layout) -> dict[str, list[Marked]]:
    """By split. A row without a span and a label is a text with no marks."""
    rows = {
        split: [r for t in of_split for r in _rows(t, layout)] for split, of_split in tables.items()
    }
    labels = sorted({row.label for of_split in rows.values() for row in of_split} - {""})
    if not labels or (signs := polarities(labels)) is None:
        raise SentitreeError(f"the spans' labels ({listed(labels)}) are not about sentiment")
    splits: dict[str, dict[str, Marked]] = {split: {} for split in rows}
    for split, of_split in rows.items():
        for text, thing, opinion, label, states_opinions in of_split:
            marked = splits[split].setdefault(text, Marked(text, [], states_opinions))
            if label:
                marked.marks.append(Mark(thing, opinion, signs[labels.index(label)]))
    return {split: [*texts.values()] for split, texts in splits.items()}


def _rows(table: Table, layout: Layout) -> list[_Row]:
    if not _is_enough(thing_at := _columns(table, _THING)):
        raise SentitreeError(f"{table.source}: needs the columns `start` and `end`, or `term`")
    text_at = text_column(table, layout)
    label_at = label_column(table, layout, text_at)
    opinion_at = _columns(table, _OPINION, but=(text_at, label_at))
    if opinion_at and not _is_enough(opinion_at):
        raise SentitreeError(f"{table.source}: needs both `opinion_start` and `opinion_end`")
    rows = []
    for line, cells, _ in table.rows:
        if not (text := cells[text_at]).strip():
            continue
        label = label_name(cells[label_at]).replace(_UNDECIDED, "neutral")
        try:
            thing, opinion = (_span(text, cells, at) for at in (thing_at, opinion_at))
        except ValueError as error:
            raise located(table.source, line, str(error)) from error
        if not (thing or opinion_at) if label else thing or opinion:
            raise located(table.source, line, "has a span or a label, but not both")
        rows.append(_Row(text, thing, opinion, label, bool(opinion_at)))
    _check_counting(table, [(r.text, span) for r in rows for span in (r.thing, r.opinion) if span])
    opinion_at = {f"opinion {role}": at for role, at in opinion_at.items()}
    chosen = thing_at | opinion_at | {"text": text_at, "label": label_at}
    log.info("Read %s", table.account(len(rows), **chosen))
    return rows


def _columns(
    table: Table, names: Mapping[str, Sequence[str]], but: Sequence[int] = ()
) -> dict[str, int]:
    keys = ["" if at in but else key(name) for at, name in enumerate(table.columns)]
    return {role: keys.index(n) for role, of_role in names.items() for n in of_role if n in keys}


def _is_enough(columns: Mapping[str, int]) -> bool:
    return {"start", "end"} <= columns.keys() or "term" in columns


def _check_counting(table: Table, spans: Sequence[tuple[str, Span]]) -> None:
    cut = [text[a:b] for text, (a, b) in spans if _cuts_a_word(text, a) or _cuts_a_word(text, b)]
    if len(cut) > _MOST_CUT * len(spans):
        raise SentitreeError(
            f"{table.source}: {len(cut):,} of {len(spans):,} spans cut through a word, such as "
            f"{cut[0][:40]!r}; count characters from 0, with `end` one past the last"
        )


def _cuts_a_word(text: str, at: int) -> bool:
    return bool(at and re.fullmatch("[a-zA-Z]{2}", text[at - 1 : at + 1]))


def _span(text: str, cells: Sequence[str], columns: Mapping[str, int]) -> Span | None:
    given = {r: cell for r, at in columns.items() if (cell := cells[at].strip()) not in _IMPLIED}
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
    if not term:
        return None
    places = [*re.finditer(rf"(?<!\w){re.escape(term)}(?!\w)", text, re.IGNORECASE)]
    if len(places) != 1:
        advice = "; give its start and end" * bool(places)
        raise ValueError(f"{term[:40]!r} is in the text {len(places)} times{advice}")
    return places[0].span()
