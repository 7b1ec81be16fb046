"""Generated sentences that teach negation, contrast, complaints, ratings and plain facts."""

import random
import re
from collections.abc import Iterator

from sentitree.data.generated.word_lists import choices
from sentitree.labels import THREE_CLASSES
from sentitree.readers.spans import Span

_GRAMMAR = "lessons", "complaints", "indirect", "everyday", "names"
_SYMBOL = re.compile(r"\{(\w+)\}")
_SIGNS = {"negative": -1, "complaint": -1, "disliked_thing": -1, "neutral": 0, "fact": 0}
_SIGNS |= {"positive": 1, "praise": 1, "liked_thing": 1}
_SENTENCE_START = re.compile(r"(?:^|[.?!] )[a-z]")


def _expanded(symbol: str, draw: random.Random, sign: int = 0) -> Iterator[tuple[str, int | None]]:
    """Pieces of text. One that names a thing comes with the polarity of its clause."""
    choice = draw.choice(choices(*_GRAMMAR)[symbol])
    for index, piece in enumerate(_SYMBOL.split(choice)):
        if index % 2:
            yield from _expanded(piece, draw, _SIGNS.get(symbol, sign))
        else:
            yield piece, sign if symbol == "thing" else None


def _written(symbol: str, draw: random.Random) -> tuple[str, list[Span]]:
    text, spans = "", []
    for piece, sign in _expanded(symbol, draw):
        if re.match("[aeio]|un", piece) and re.search(r"\ba $", text):
            text = f"{text[:-1]}n "
        spans += [] if sign is None else [(len(text), len(text) + len(piece), sign)]
        text += piece.removeprefix(".") if text.endswith("?") else piece
    text = _SENTENCE_START.sub(lambda match: match[0].upper(), text)
    return text + "." * text[-1].isalnum(), spans


def lessons(count: int, seed: int) -> dict[str, int]:
    """Up to `count` different texts, each with the index of its class."""
    draw = random.Random(seed)
    labels = draw.choices(range(3), (2, 1, 2), k=count)
    return {_written(f"{THREE_CLASSES[label]}_lesson", draw)[0]: label for label in labels}


def opinions(count: int, seed: int) -> dict[str, list[Span]]:
    """Up to `count` different texts, each with the things that it names."""
    draw = random.Random(seed)
    return dict(_written("opinions", draw) for _ in range(count))
