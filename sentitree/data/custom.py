"""A user's own labelled sentences or trees."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Literal

from sentitree.data import corrections
from sentitree.data.corpus import Member
from sentitree.data.files import Tables, open_splits, read_tables
from sentitree.data.hub import read_dataset
from sentitree.data.own import OwnTables
from sentitree.data.splits import Splits
from sentitree.errors import SentitreeError
from sentitree.readers.records import records_table
from sentitree.readers.splits import SPLIT_OF
from sentitree.readers.table import Table


@dataclass(eq=False, repr=False)
class Custom(OwnTables):
    """From tables, labelled lines, trees, folders of texts, or a data set on the hub.

    Args:
        dataset: A data set on the hub, in place of `path`.
        subset: Which of its configurations.
        corrections: Whether the rows mend the starting model: all are learned, and its classes and
            its other answers stay. With `auto`, they do if the label column is named `correction`.
    """

    dataset: str | None = None
    subset: str | None = None
    corrections: bool | Literal["auto"] = False

    def read(self) -> Splits:
        return corrections.all_learned(self.as_given) if self.are_corrections else super().read()

    @cached_property
    def are_corrections(self) -> bool:
        own, are_marked = self._contents
        has_splits = own.dev or own.test or (self.test_fraction, self.dev_fraction) != (None, None)
        if self.corrections == "auto":
            return are_marked and not has_splits
        return self.corrections

    @property
    def members(self) -> list[Member]:
        return [Member(corrections.NAME if self.corrections and self.are_corrections else "", self)]

    def hold_nothing_back(self, split: str) -> None:
        super().hold_nothing_back(split)
        self.are_corrections = False

    @property
    def as_given(self) -> Splits:
        return self._contents[0]

    @cached_property
    def _contents(self) -> tuple[Splits, bool]:
        """The splits, and whether every table has a column of corrections."""
        tables = self._tables()
        are_marked = corrections.are_marked(chain(*tables.values()))
        return read_tables(tables, self.layout, self.tokeniser), are_marked

    def _tables(self) -> Tables:
        if (self.path is None) == (self.dataset is None):
            raise SentitreeError("name the data with either --data.path or --data.dataset")
        if self.path is not None:
            return open_splits(self.path, self.layout)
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
        return tables

    def idle_options(self) -> dict[str, str]:
        hub = dict.fromkeys(("input", "header", "sheet", "records"), "the data comes from the hub")
        own = {"subset": "it goes with --data.dataset"} if self.path else hub
        return super().idle_options() | own
