"""The Stanford Sentiment Treebank (Socher et al. 2013)."""

from dataclasses import dataclass

from sentitree.data.corpus import Corpus
from sentitree.data.files import Tables, open_splits, read_tables
from sentitree.data.hub import fetch_files, hub_table
from sentitree.data.splits import Splits, completed
from sentitree.labels import FIVE_CLASSES
from sentitree.readers.splits import SPLIT_OF
from sentitree.readers.table import Layout

REPOSITORY = "stanfordnlp/sst"
# The repository's main branch holds only a script. This is a commit of its Parquet conversion.
REVISION = "8a7d55ee01d70b8ae53e0b3c66a83b2a6198c2a7"
FILES = {split: f"ptb/{split}/0000.parquet" for split in ("train", "validation", "test")}
_PUBLISHED = "a024200850f9efe0"  # their fingerprint


@dataclass(eq=False, repr=False)
class SST(Corpus):
    """From the hub, or from a folder of train, dev and test files.

    Args:
        revision: The hub commit to read.
    """

    revision: str = REVISION

    def read(self) -> Splits:
        layout = Layout(encoding=self.encoding)
        tables = self._hub_tables() if self.path is None else open_splits(self.path, layout)
        splits = read_tables(tables, layout, self.tokeniser, FIVE_CLASSES)
        return completed(splits, test_fraction=0.2, dev_fraction=0.1, seed=0)

    def _hub_tables(self) -> Tables:
        paths = fetch_files(REPOSITORY, self.revision, FILES)
        return {SPLIT_OF[split]: [hub_table(REPOSITORY, split, paths[split])] for split in FILES}

    @property
    def is_scored_whole(self) -> bool:
        """The published splits share three short sentences, and others score those too."""
        return self.fingerprint == _PUBLISHED
