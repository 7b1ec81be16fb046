"""A colour and a mark for each label. The mark says the same as the colour, for all readers."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sentitree.labels import valences

# Orange against blue stays apart under every common form of colour blindness.
_BY_VALENCE = {
    -2: ("#b34700", "−−"),
    -1: ("#f6b26b", "−"),
    0: ("#e4e4e4", "0"),
    1: ("#9cc7e8", "+"),
    2: ("#1b5fa8", "++"),
}
# Okabe and Ito's palette, for labels that have no order.
CATEGORICAL = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#555555")
_DARK = ("#b34700", "#1b5fa8", "#0072b2", "#555555")
_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff\u2028\u2029\ufffe\uffff]")


class Style(NamedTuple):
    label: str
    colour: str
    mark: str

    @property
    def ink(self) -> str:
        """For text on this colour."""
        return "#ffffff" if self.colour in _DARK else "#000000"


def styles(labels: Sequence[str]) -> list[Style]:
    if (scale := valences(labels)) is not None:
        return [Style(label, *_BY_VALENCE[v]) for label, v in zip(labels, scale, strict=True)]
    return [Style(name, CATEGORICAL[i % len(CATEGORICAL)], str(i)) for i, name in enumerate(labels)]


def printable(text: str) -> str:
    """Without the characters that would steer a terminal or break XML."""
    return _CONTROL.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def harmless(output: bytes) -> bytes:
    """`printable`, for lines that are already encoded."""
    return "\n".join(map(printable, output.decode().split("\n"))).encode()
