"""What a word is marked as, packed into the one integer that a node has for its label."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

UNSTATED = -1  # in place of an opinion's class, where the data marks no opinions at all
_CLASSES = 4  # none, negative, neutral and positive


class Marks(NamedTuple):
    """Each is one number, or an array of them. A thing alone packs to its own class.

    Attributes:
        thing: Its class as the name of a thing.
        opinion: Its class as the carrier of an opinion, or `UNSTATED`.
        pair: From 1, the number that an opinion's words share with those of its thing.
    """

    thing: Any
    opinion: Any = UNSTATED
    pair: Any = 0

    def packed(self) -> Any:
        return self.thing + _CLASSES * (self.opinion + 1 + (_CLASSES + 1) * self.pair)


def unpacked(labels: NDArray[Any]) -> Marks:
    rest, thing = np.divmod(labels, _CLASSES)
    pair, opinion = np.divmod(rest, _CLASSES + 1)
    return Marks(thing, opinion - 1, pair)
