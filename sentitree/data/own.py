"""What the corpora have in common that are read from a user's own tables."""

from dataclasses import dataclass
from functools import cached_property
from inspect import getmembers

from sentitree.data.corpus import Corpus
from sentitree.data.splits import Splits, completed
from sentitree.models import Network
from sentitree.readers.formats import Kind
from sentitree.readers.table import Layout
from sentitree.text.tokeniser import Tokeniser


@dataclass(kw_only=True, eq=False, repr=False)
class OwnTables(Corpus):
    """The splits that the files lack are drawn from their training rows.

    Args:
        text_column: By name, or by position from 1. Found without help where that is unambiguous.
        label_column: Likewise.
        header: Whether the first row names the columns. Found without help by default.
        sheet: Of a workbook in which several hold text.
        records: The path to them, such as `data.reviews`, in JSON that has several lists of texts.
        input: What the files are, where neither their suffix nor their start tells.
        test_fraction: The share that becomes the test split, if there is none; 0.2 by default.
        dev_fraction: Likewise the share of the rest for the dev split; 0.1 by default.
        split_seed: Draws those splits.
    """

    text_column: str | int | None = None
    label_column: str | int | None = None
    header: bool | None = None
    sheet: str | None = None
    records: str | None = None
    input: Kind | None = None
    test_fraction: float | None = None
    dev_fraction: float | None = None
    split_seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(0 <= (share or 0) < 1 for share in (self.test_fraction, self.dev_fraction)):
            raise ValueError("test_fraction and dev_fraction must be at least 0 and below 1")

    @property
    def layout(self) -> Layout:
        text, label = (None if c is None else str(c) for c in (self.text_column, self.label_column))
        return Layout(self.input, text, label, self.header, self.encoding, self.sheet, self.records)

    @property
    def as_given(self) -> Splits:
        """With only the splits that the files name."""
        raise NotImplementedError

    def read(self) -> Splits:
        test = 0.2 if self.test_fraction is None else self.test_fraction
        dev = 0.1 if self.dev_fraction is None else self.dev_fraction
        return completed(self.as_given, test, dev, self.split_seed)

    def read_as(self, network: Network) -> None:
        tokeniser = Tokeniser(network.tokenisation, network.reads_markup)
        if vars(tokeniser) != vars(self.tokeniser):
            self.tokeniser = tokeniser
            for name, kind in getmembers(type(self)):  # forget whatever was read the other way
                if isinstance(kind, cached_property):
                    vars(self).pop(name, None)

    def hold_nothing_back(self, split: str) -> None:
        """For scoring a model that has never seen this data: without such a split, use it all."""
        self.source = self.as_given.all_in(split)
