"""What the report counts: a passage of a text that bears on something."""

from dataclasses import dataclass
from typing import NamedTuple

from sentitree.readers.spans import Span

NOWHERE = (0, 0)


class Mention(NamedTuple):
    """The spans are in the text whose index is `text`.

    Attributes:
        mark: The phrase that decides; empty if none does.
    """

    text: int
    polarity: str
    score: float
    thing: Span
    mark: Span
    passage: Span


@dataclass(frozen=True, eq=False)
class Subject:
    """A problem, a liking or a topic, with its mentions in the order to show."""

    term: str
    mentions: list[Mention]
    is_own: bool = False

    @property
    def texts(self) -> list[int]:
        return [mention.text for mention in self.mentions]
