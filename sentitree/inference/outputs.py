"""What `predict` writes. Each format yields a piece of output for each block of input."""

from collections.abc import Callable, Iterator, Sequence

import orjson

from sentitree.inference.inputs import Results
from sentitree.inference.prediction import Prediction, columns
from sentitree.render.palette import Style, printable, styles
from sentitree.render.sheets import csv_text
from sentitree.render.terminal import painted, tree_lines
from sentitree.trees import write_tree

type Writer = Callable[[Results, Sequence[str], bool], Iterator[bytes]]


def _each(results: Results, line: Callable[[Prediction], str]) -> Iterator[bytes]:
    for block in results.blocks:
        yield "".join(f"{line(prediction)}\n" for _, prediction in block).encode(errors="replace")


def _summary(prediction: Prediction, palette: Sequence[Style], colour: bool) -> str:
    if prediction.probabilities is None:
        return ""
    style = palette[int(prediction.probabilities.argmax())]
    width = max(len(other.label) for other in palette)
    label = painted(f"{printable(style.label):<{width}}", style, colour)
    notes = "".join(f"  [{note}]" for note in _notes(prediction))
    return f"{label} {prediction.probabilities.max():4.0%}  {printable(prediction.text)}{notes}"


def _notes(prediction: Prediction) -> list[str]:
    unknown = [f"{share:.0%} unknown words"] if (share := prediction.unknown_share) else []
    return unknown + ["not English"] * (prediction.is_english is False) + _aspects(prediction)


def _aspects(prediction: Prediction) -> list[str]:
    text, aspects = prediction.text, prediction.aspects or ()
    return [f"{printable(text[a['start'] : a['end']])}: {a['polarity']}" for a in aspects]


def _text(results: Results, labels: Sequence[str], colour: bool) -> Iterator[bytes]:
    palette = styles(labels)
    return _each(results, lambda prediction: _summary(prediction, palette, colour))


def _tree(results: Results, labels: Sequence[str], colour: bool) -> Iterator[bytes]:
    palette = styles(labels)

    def drawn(prediction: Prediction) -> str:
        lines = [
            line
            for s, words in prediction.shown()
            for line in tree_lines(s, words, palette, colour)
        ]
        return "\n".join([_summary(prediction, palette, colour), *lines, ""]) if lines else ""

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

    sections = (
        Section(
            p.text,
            " · ".join([f"{p.probabilities.max():.0%}", f"row {row.line}", *_notes(p)]),
            p.shown(),
            verdict=int(p.probabilities.argmax()),
        )
        for block in results.blocks
        for row, p in block
        if p.probabilities is not None
    )
    return (piece.encode() for piece in page("Sentiment", labels, sections))


FORMATS: dict[str, Writer] = {
    "text": _text,
    "tree": _tree,
    "jsonl": _jsonl,
    "csv": _csv,
    "brackets": _brackets,
    "html": _html,
}
