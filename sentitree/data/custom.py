"""A user's own labelled sentences or trees."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from sentitree.data.corpus import Corpus
from sentitree.data.files import open_splits, read_tables
from sentitree.data.hub import read_dataset
from sentitree.data.splits import Splits, completed
from sentitree.errors import SentitreeError
from sentitree.readers.formats import Kind
from sentitree.readers.splits import SPLIT_OF
from sentitree.readers.table import Layout, Table, records_table


class Custom(Corpus):
    """From tables, labelled lines, trees, folders of texts, or a data set on the hub.

    Args:
        dataset: A data set on the hub, in place of `path`.
        subset: Which of its configurations.
        text_column: By name, or by position from 1. Found without help where that is unambiguous.
        label_column: Likewise.
        header: Whether the first row names the columns. Found without help by default.
        sheet: Of a workbook in which several hold text.
        input: What the files are, where neither their suffix nor their start tells.
        test_fraction: The share that becomes the test split, if there is none.
        dev_fraction: The share of the rest that becomes the dev split, if there is none.
        split_seed: Draws those splits.
    """

    def __init__(
        self,
        dataset: str | None = None,
        subset: str | None = None,
        text_column: str | int | None = None,
        label_column: str | int | None = None,
        header: bool | None = None,
        test_fraction: float = 0.2,
        dev_fraction: float = 0.1,
        split_seed: int = 0,
        sheet: str | None = None,
        input: Kind | None = None,  # noqa: A002 (as `predict` calls it)
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if not (0 <= test_fraction < 1 and 0 <= dev_fraction < 1):
            raise ValueError("test_fraction and dev_fraction must be at least 0 and below 1")
        self.dataset, self.subset = dataset, subset
        text, label = (None if name is None else str(name) for name in (text_column, label_column))
        self.layout = Layout(input, text, label, header, self.encoding, sheet)
        self.fractions, self.split_seed = (test_fraction, dev_fraction), split_seed
        self.tokenisation = "penn"

    def read(self) -> Splits:
        return completed(self._own_splits, *self.fractions, self.split_seed)

    def hold_nothing_back(self, split: str) -> None:
        """For scoring a model that has never seen this data: without such a split, use it all."""
        own = self._own_splits
        everything = own.train + own.dev + own.test
        parts: dict[str, Any] = {"train": [], "dev": [], "test": [], split: everything}
        self.source = own if own[split] else replace(own, **parts)

    @cached_property
    def _own_splits(self) -> Splits:
        if (self.path is None) == (self.dataset is None):
            raise SentitreeError("name the data with either --data.path or --data.dataset")
        if self.path is not None:
            return read_tables(open_splits(self.path, self.layout), self.layout, self.tokenisation)
        tables: dict[str, list[Table]] = {}
        loaded = read_dataset(str(self.dataset), self.subset)
        for split in filter(SPLIT_OF.__contains__, loaded):
            records = ((number, row, False) for number, row in enumerate(loaded[split], 1))
            tables[SPLIT_OF[split]] = [records_table(records, f"{self.dataset} {split}", "hub")]
        if not tables:
            raise SentitreeError(f"{self.dataset}: has no split named train, dev or test")
        next(iter(tables.values()))[0].left_out += [
            f"the split {split!r}" for split in loaded if split not in SPLIT_OF
        ]
        return read_tables(tables, self.layout, self.tokenisation)

    def idle_options(self) -> dict[str, str]:
        hub = dict.fromkeys(("input", "header", "sheet"), "the data comes from the hub")
        own = {"subset": "it goes with --data.dataset"} if self.path else hub
        return super().idle_options() | own
