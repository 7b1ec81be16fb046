"""What the corpora have in common that are read from a user's own tables."""

from typing import Any

from sentitree.data.corpus import Corpus
from sentitree.data.splits import Splits, completed
from sentitree.readers.formats import Kind
from sentitree.readers.table import Layout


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

    def __init__(
        self,
        text_column: str | int | None = None,
        label_column: str | int | None = None,
        header: bool | None = None,
        test_fraction: float | None = None,
        dev_fraction: float | None = None,
        split_seed: int = 0,
        sheet: str | None = None,
        input: Kind | None = None,  # noqa: A002 (as `predict` calls it)
        records: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if not all(0 <= (fraction or 0) < 1 for fraction in (test_fraction, dev_fraction)):
            raise ValueError("test_fraction and dev_fraction must be at least 0 and below 1")
        text, label = (None if name is None else str(name) for name in (text_column, label_column))
        self.layout = Layout(input, text, label, header, self.encoding, sheet, records)
        self.fractions, self.split_seed = (test_fraction, dev_fraction), split_seed

    @property
    def as_given(self) -> Splits:
        """With only the splits that the files name."""
        raise NotImplementedError

    def read(self) -> Splits:
        test, dev = self.fractions
        test, dev = 0.2 if test is None else test, 0.1 if dev is None else dev
        return completed(self.as_given, test, dev, self.split_seed)

    def hold_nothing_back(self, split: str) -> None:
        """For scoring a model that has never seen this data: without such a split, use it all."""
        self.source = self.as_given.all_in(split)
