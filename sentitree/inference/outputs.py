"""What `predict` writes. Each format yields a piece of output for each block of input."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

import orjson

from sentitree.inference.inputs import Results
from sentitree.inference.prediction import Prediction, columns, verdicts
from sentitree.readers.table import counted
from sentitree.render.palette import Style, printable, styles
from sentitree.render.sheets import csv_text
from sentitree.render.terminal import painted, tree_lines
from sentitree.trees import write_tree

type Writer = Callable[[Results, Sequence[str], bool], Iterator[bytes]]

_UNFOLDED_WORDS = 100  # on a page, the trees after so many take a click


def _each(results: Results, line: Callable[[Prediction], str]) -> Iterator[bytes]:
    for block in results.blocks:
        yield "".join(f"{line(prediction)}\n" for _, prediction in block).encode(errors="replace")


def _verdict_styles(labels: Sequence[str]) -> dict[str, Style]:
    return {style.label: style for style in styles(verdicts(labels))}


def _summary(prediction: Prediction, palette: Mapping[str, Style], colour: bool) -> str:
    if prediction.probabilities is None:
        return ""
    verdict, probability = prediction.verdict()
    shown = painted(f"{printable(verdict):<{max(map(len, palette))}}", palette[verdict], colour)
    notes = "".join(f"  [{note}]" for note in _notes(prediction))
    return f"{shown} {probability:4.0%}  {printable(prediction.text)}{notes}"


def _notes(prediction: Prediction) -> list[str]:
    unknown = [f"{share:.0%} unknown words"] if (share := prediction.unknown_share) else []
    return unknown + ["not English"] * (prediction.is_english is False) + _aspects(prediction)


def _aspects(prediction: Prediction) -> list[str]:
    text, aspects = prediction.text, prediction.aspects or ()
    return [f"{printable(text[a['start'] : a['end']])}: {a['polarity']}" for a in aspects]


def _text(results: Results, labels: Sequence[str], colour: bool) -> Iterator[bytes]:
    palette = _verdict_styles(labels)
    return _each(results, lambda prediction: _summary(prediction, palette, colour))


def _tree(results: Results, labels: Sequence[str], colour: bool) -> Iterator[bytes]:
    palette, of_verdicts = styles(labels), _verdict_styles(labels)

    def drawn(prediction: Prediction) -> str:
        lines = [
            line
            for s, words in prediction.shown()
            for line in tree_lines(s, words, palette, colour)
        ]
        return "\n".join([_summary(prediction, of_verdicts, colour), *lines, ""]) if lines else ""

    return _each(results, drawn)


def _jsonl(results: Results, labels: Sequence[str], colour: bool) -> Iterator[bytes]:
    for block in results.blocks:
        yield b"".join(
            orjson.dumps(prediction.as_dict(), option=orjson.OPT_APPEND_NEWLINE)
            for _, prediction in block
        )


def _csv(results: Results, labels: Sequence[str], colour: bool) -> Iterator[bytes]:
    added = columns(labels, results.columns, results.has_aspects)
    yield csv_text([[*results.columns, *added]]).encode()
    for block in results.blocks:
        yield csv_text(
            [*row.cells, *p.as_row(), *["; ".join(_aspects(p))] * results.has_aspects]
            for row, p in block
        ).encode()


def _brackets(results: Results, labels: Sequence[str], colour: bool) -> Iterator[bytes]:
    return _each(
        results,
        lambda p: " ".join(write_tree(s.tree.relabelled(s.guesses)) for s, _ in p.sentences),
    )


def _html(results: Results, labels: Sequence[str], colour: bool) -> Iterator[bytes]:
    from sentitree.render.page import Section, page  # the other formats need no template engine

    palette, counts = _verdict_styles(labels), Counter[str]()

    def sections() -> Iterator[Section]:
        words = 0
        for row, p in (pair for block in results.blocks for pair in block if pair[1].sentences):
            (verdict, probability), is_folded = p.verdict(), words > _UNFOLDED_WORDS
            note = " · ".join([f"{probability:.0%}", f"row {row.line}", *_notes(p)])
            yield Section(p.text, note, p.shown(), verdict=palette[verdict], is_folded=is_folded)
            words += sum(len(offsets) for _, offsets in p.sentences)
            counts[verdict] += 1

    def summary() -> str:
        shares = (f"{n:,} {name} ({n / counts.total():.0%})" for name, n in counts.most_common())
        return ", ".join([counted(counts.total(), "text"), *shares])

    return (piece.encode() for piece in page("Sentiment", labels, sections(), summary=summary))


FORMATS: dict[str, Writer] = {
    "text": _text,
    "tree": _tree,
    "jsonl": _jsonl,
    "csv": _csv,
    "brackets": _brackets,
    "html": _html,
}
