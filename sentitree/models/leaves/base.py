"""What all leaves have in common."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from sentitree.models.description import Component
from sentitree.text.vectors import WordVectors
from sentitree.text.vocabulary import Vocabulary
from sentitree.trees import TreeBatch

type Sentences = Sequence[Sequence[str]]


def frozen(values: Tensor) -> nn.Parameter:
    """Not a buffer, because DDP would send a buffer to every device at every step."""
    return nn.Parameter(values, requires_grad=False)


class Leaves(Component):
    """Built in two steps, since the sizes depend on the data: `initialise`, or else `allocate`.

    Attributes:
        assets: JSON values that `allocate` needs to make the same shapes again. `dim` is one.
        coverage: The share of training words and tokens that have a pretrained vector.
        reads_context: Whether a word's vector may depend on the words around it.
        knows_every_word: Whether a word outside the vocabulary is as good as one inside.
        halved_weights: The weights that `best.ckpt` may keep at 16 bits.
    """

    reads_context, knows_every_word = True, False
    halved_weights: tuple[str, ...] = ()

    def __init__(self) -> None:
        super().__init__()
        self.assets: dict[str, Any] = {}
        self.coverage: dict[str, float] = {}

    @property
    def dim(self) -> int:
        return int(self.assets["dim"])

    def inherit(self, other: Leaves) -> None:
        """Called before `initialise` with a starting model's leaves, to take more than vectors."""

    def initialise(
        self, sentences: Sentences, dim: int, vectors: WordVectors | None = None
    ) -> Vocabulary:
        """Prepare to train on `sentences`, for a cell of width `dim`, from another's `vectors`."""
        raise NotImplementedError

    def allocate(self, vocabulary: Vocabulary, assets: dict[str, Any]) -> None:
        """Make parameters of the right shapes, for saved weights to be loaded into."""
        raise NotImplementedError

    def lengths(self, sentences: Sentences) -> list[int]:
        """In the units that these leaves pad."""
        return [len(words) for words in sentences]

    def forward(self, batch: TreeBatch) -> tuple[Tensor, Tensor | None]:
        """Vectors `[distinct, dim]` and each leaf's row, or `[leaves, dim]` and None."""
        raise NotImplementedError
