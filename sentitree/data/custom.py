"""A user's own labelled sentences or trees."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from sentitree.data.corpus import Corpus
from sentitree.data.files import SPLIT_OF, Columns, completed, read_files, read_tables, split_files
from sentitree.data.hub import read_dataset
from sentitree.data.splits import Splits
from sentitree.errors import SentitreeError
from sentitree.tables import records_table


class Custom(Corpus):
    """From a CSV, TSV, JSONL, Parquet or tree file, a folder of them, or a data set on the hub.

    Args:
        dataset: A data set on the hub, in place of `path`.
        subset: Which of its configurations.
        text_column: By name, or by position from 1. Found without help where that is unambiguous.
        label_column: Likewise.
        header: Whether the first row names the columns. Found without help by default.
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
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if not (0 <= test_fraction < 1 and 0 <= dev_fraction < 1):
            raise ValueError("test_fraction and dev_fraction must be at least 0 and below 1")
        self.dataset, self.subset = dataset, subset
        text, label = (None if name is None else str(name) for name in (text_column, label_column))
        self.columns = Columns(text, label, header)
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
            return read_files(split_files(self.path), self.columns, self.tokenisation)
        tables = {}
        for split, rows in read_dataset(str(self.dataset), self.subset).items():
            # Benchmarks often publish their test split with the labels hidden.
            hidden = rows and any(all(row[column] is None for row in rows) for column in rows[0])
            if split in SPLIT_OF and not (hidden and split == "test"):
                source = f"{self.dataset} {split}"
                tables[SPLIT_OF[split]] = records_table(enumerate(rows, 1), source)
        return read_tables(tables, self.columns, self.tokenisation)
