"""A user's own labelled sentences or trees."""

import logging
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any, Literal

from sentitree.data.corpus import Corpus
from sentitree.data.files import open_splits, read_tables
from sentitree.data.hub import read_dataset
from sentitree.data.splits import Splits, completed
from sentitree.errors import SentitreeError
from sentitree.labels import polarities
from sentitree.models import Network
from sentitree.readers.columns import CORRECTION
from sentitree.readers.formats import Kind
from sentitree.readers.splits import SPLIT_OF
from sentitree.readers.table import Layout, Table, records_table

log = logging.getLogger(__name__)

_FEWEST_TO_SPLIT = 50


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
        test_fraction: The share that becomes the test split, if there is none; 0.2 by default.
        dev_fraction: Likewise the share of the rest for the dev split; 0.1 by default.
        split_seed: Draws those splits.
        corrections: Whether the rows mend the starting model: all are learned, and its classes and
            its other answers stay. With `auto`, they do if they are about sentiment and too few
            to split, or if the label column is named `correction`.
    """

    def __init__(
        self,
        dataset: str | None = None,
        subset: str | None = None,
        text_column: str | int | None = None,
        label_column: str | int | None = None,
        header: bool | None = None,
        test_fraction: float | None = None,
        dev_fraction: float | None = None,
        split_seed: int = 0,
        sheet: str | None = None,
        input: Kind | None = None,  # noqa: A002 (as `predict` calls it)
        corrections: bool | Literal["auto"] = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if not all(0 <= (fraction or 0) < 1 for fraction in (test_fraction, dev_fraction)):
            raise ValueError("test_fraction and dev_fraction must be at least 0 and below 1")
        self.dataset, self.subset, self.corrections = dataset, subset, corrections
        text, label = (None if name is None else str(name) for name in (text_column, label_column))
        self.layout = Layout(input, text, label, header, self.encoding, sheet)
        self._is_marked = False
        self.fractions, self.split_seed = (test_fraction, dev_fraction), split_seed

    def read(self) -> Splits:
        own, (test, dev) = self._own_splits, self.fractions
        if self.are_corrections:
            log.info("Taking the rows as corrections, so none is held out")
            return replace(own, dev=own.train + own.dev, train=own.train + own.dev)
        test, dev = 0.2 if test is None else test, 0.1 if dev is None else dev
        return completed(own, test, dev, self.split_seed)

    @cached_property
    def are_corrections(self) -> bool:
        own = self._own_splits
        if self.corrections != "auto" or self.fractions != (None, None) or own.dev or own.test:
            return self.corrections is True
        return self._is_marked or (
            len(own.train) < _FEWEST_TO_SPLIT and bool(polarities(own.labels))
        )

    @property
    def members(self) -> dict[str, Corpus]:
        return {"corrections" if self.are_corrections else "": self}

    def leave_out_seen(self, network: Network, split: str) -> None:
        if not (self.are_corrections and split == "dev"):  # it shows whether they were learned
            super().leave_out_seen(network, split)

    def hold_nothing_back(self, split: str) -> None:
        """For scoring a model that has never seen this data: without such a split, use it all."""
        self.source, self.are_corrections = self._own_splits.all_in(split), False

    @cached_property
    def _own_splits(self) -> Splits:
        if (self.path is None) == (self.dataset is None):
            raise SentitreeError("name the data with either --data.path or --data.dataset")
        if self.path is not None:
            files = open_splits(self.path, self.layout)
            self._is_marked = all(CORRECTION in table.columns for table in chain(*files.values()))
            return read_tables(files, self.layout, self.tokenisation)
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
