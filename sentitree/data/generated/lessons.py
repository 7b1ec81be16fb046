"""Generated sentences that teach negation, contrast, complaints, ratings and plain facts."""

import random
import re
from collections.abc import Iterator

from sentitree.data.generated.word_lists import choices
from sentitree.labels import THREE_CLASSES
from sentitree.readers.spans import Mark, Marked

_GRAMMAR = "lessons", "complaints", "indirect", "everyday", "opinions", "names"
_SYMBOL = re.compile(r"\{(\w+)\}")
_SIGNS = {"negative": -1, "complaint": -1, "disliked_thing": -1, "neutral": 0, "fact": 0}
_SIGNS |= {"positive": 1, "praise": 1, "liked_thing": 1}
_MARKED = re.compile(r"\[([^]]*)\]|<([^>]*)>")
_SENTENCE_START = re.compile(r"(?:^|[.?!] )[a-z]")


def _expanded(symbol: str, draw: random.Random, sign: int = 0) -> Iterator[tuple[str, int | None]]:
    """Pieces of text. One that names a thing comes with the polarity of its clause."""
    choice = draw.choice(choices(*_GRAMMAR)[symbol])
    for index, piece in enumerate(_SYMBOL.split(choice)):
        if index % 2:
            yield from _expanded(piece, draw, _SIGNS.get(symbol, sign))
        else:
            yield piece, sign if symbol == "thing" else None


def _written(symbol: str, draw: random.Random) -> tuple[str, list[Mark]]:
    text, marks = "", []
    for piece, sign in _expanded(symbol, draw):
        if re.match("[aeio]|un", piece):
            text = re.sub(r"\ba (<?)$", r"an \1", text)
        marks += [] if sign is None else [Mark((len(text), len(text) + len(piece)), None, sign)]
        text += piece.removeprefix(".") if text.endswith("?") else piece
    return text, marks


def _as_sentences(text: str) -> str:
    return _SENTENCE_START.sub(lambda match: match[0].upper(), text) + "." * text[-1].isalnum()


def lessons(count: int, seed: int) -> dict[str, int]:
    """Up to `count` different texts, each with the index of its class."""
    draw = random.Random(seed)
    labels = draw.choices(range(3), (2, 1, 2), k=count)
    texts = (_written(f"{THREE_CLASSES[label]}_lesson", draw)[0] for label in labels)
    return dict(zip(map(_as_sentences, texts), labels, strict=True))


def with_things(count: int, seed: int) -> list[Marked]:
    """Up to `count` different texts, in which the things are marked."""
    draw = random.Random(seed)
    texts = dict(_written("opinions", draw) for _ in range(count))
    return [Marked(_as_sentences(text), marks, False) for text, marks in texts.items()]


def with_opinions(count: int, seed: int) -> list[Marked]:
    """Likewise, of one or two clauses, in which the opinions are marked too."""
    draw, texts = random.Random(seed), {}
    for _ in range(count):
        text, marks = "", []
        for sign in draw.choices((-1, 1), (3, 2), k=draw.randint(1, 2)):
            text += _written("between_clauses", draw)[0] if text else ""
            clause, spans = _written(f"{THREE_CLASSES[sign + 1]}_clause", draw)[0], {}
            for index, piece in enumerate(_MARKED.split(clause)):
                if piece is not None:  # plain text, a thing and an opinion take turns
                    spans[index % 3] = len(text), len(text := text + piece)
            marks.append(Mark(spans.get(1), spans.get(2), sign))
        texts[text] = marks
    return [Marked(_as_sentences(text), marks, True) for text, marks in texts.items()]
