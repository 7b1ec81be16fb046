"""The corpora that only the bundled model's recipe uses."""

from dataclasses import dataclass

from sentitree.data.corpus import Corpus
from sentitree.data.generated.lessons import lessons
from sentitree.data.splits import Splits, placeholder_trees
from sentitree.labels import THREE_CLASSES


@dataclass(eq=False, repr=False)
class Lessons(Corpus):
    """Model-labelled sentences in three classes, to mix with real ones. All are for training.

    Args:
        size: How many are drawn. Repeats are dropped.
        seed: Draws them.
    """

    size: int = 10_000
    seed: int = 0

    @property
    def is_remembered(self) -> bool:
        return False  # no test set holds them, but for the odd "Not good."

    def read(self) -> Splits:
        texts, cut = lessons(self.size, self.seed), self.tokeniser.words
        train = placeholder_trees([*map(cut, texts)], [*texts.values()])
        return Splits(train, [], [], THREE_CLASSES, False, self.tokeniser.convention)


@dataclass(eq=False, repr=False)
class Unlabelled(Corpus):
    """Only the sentences of `unlabelled`, to give them a weight of their own in a mixture."""

    def read(self) -> Splits:
        return Splits([], [], [], THREE_CLASSES, False, self.tokeniser.convention)
