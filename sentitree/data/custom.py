"""A user's own labelled sentences or trees."""

import logging
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any, Literal

from sentitree.data.corpus import Corpus
from sentitree.data.files import Tables, open_splits, read_tables
from sentitree.data.hub import read_dataset
from sentitree.data.own import OwnTables
from sentitree.data.splits import Splits
from sentitree.errors import SentitreeError
from sentitree.labels import polarities
from sentitree.models import Network
from sentitree.readers.columns import CORRECTION
from sentitree.readers.records import records_table
from sentitree.readers.splits import SPLIT_OF
from sentitree.readers.table import Table

log = logging.getLogger(__name__)

_FEWEST_TO_SPLIT = 50


class Custom(OwnTables):
    """From tables, labelled lines, trees, folders of texts, or a data set on the hub.

    Args:
        dataset: A data set on the hub, in place of `path`.
        subset: Which of its configurations.
        corrections: Whether the rows mend the starting model: all are learned, and its classes and
            its other answers stay. With `auto`, they do if they are about sentiment and too few
            to split, or if the label column is named `correction`.
    """

    def __init__(
        self,
        dataset: str | None = None,
        subset: str | None = None,
        corrections: bool | Literal["auto"] = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.dataset, self.subset, self.corrections = dataset, subset, corrections

    def read(self) -> Splits:
        if not self.are_corrections:
            return super().read()
        log.info("Taking the rows as corrections, so none is held out")
        own = self.as_given
        return replace(own, dev=own.train + own.dev, train=own.train + own.dev)

    @cached_property
    def are_corrections(self) -> bool:
        own, is_marked = self._contents
        if self.corrections != "auto" or self.fractions != (None, None) or own.dev or own.test:
            return self.corrections is True
        return is_marked or (len(own.train) < _FEWEST_TO_SPLIT and bool(polarities(own.labels)))

    @property
    def members(self) -> dict[str, Corpus]:
        return {"corrections" if self.are_corrections else "": self}

    def leave_out_seen(self, network: Network, split: str) -> None:
        if not (self.are_corrections and split == "dev"):  # it shows whether they were learned
            super().leave_out_seen(network, split)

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
        names = ({*map(str.casefold, table.columns)} for table in chain(*tables.values()))
        is_marked = all(CORRECTION in columns for columns in names)
        return read_tables(tables, self.layout, self.tokeniser), is_marked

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
