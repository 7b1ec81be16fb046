"""The Stanford Sentiment Treebank (Socher et al. 2013)."""

from typing import Any

from sentitree.data.corpus import Corpus
from sentitree.data.files import Columns, completed, read_files, split_files
from sentitree.data.hub import read_parquet_files
from sentitree.data.splits import Splits
from sentitree.labels import FIVE_CLASSES
from sentitree.trees import parse_trees

REPOSITORY = "stanfordnlp/sst"
# The repository's main branch holds only a script. This is a commit of its Parquet conversion.
REVISION = "8a7d55ee01d70b8ae53e0b3c66a83b2a6198c2a7"
FILES = {split: f"ptb/{split}/0000.parquet" for split in ("train", "validation", "test")}


class SST(Corpus):
    """From the hub, or from a folder of train, dev and test files.

    Args:
        revision: The hub commit to read.
    """

    def __init__(self, revision: str = REVISION, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.revision = revision

    def read(self) -> Splits:
        if self.path is not None:
            splits = read_files(split_files(self.path), Columns(), "penn", FIVE_CLASSES)
            return completed(splits, test_fraction=0.2, dev_fraction=0.1, seed=0)
        train, dev, test = (
            parse_trees(columns["ptb_tree"], f"{REPOSITORY} {split}", len(FIVE_CLASSES))
            for split, columns in read_parquet_files(REPOSITORY, self.revision, FILES).items()
        )
        return Splits(train, dev, test, FIVE_CLASSES)
