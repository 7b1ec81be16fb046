"""Further texts without labels, for an autoencoder or for a teacher to answer."""

import logging
from collections.abc import Sequence

from sentitree.data.copies import overlaps
from sentitree.data.splits import placeholder_trees
from sentitree.errors import SentitreeError
from sentitree.readers.columns import text_column
from sentitree.readers.formats import open_table
from sentitree.readers.table import Layout, counted
from sentitree.text.tokeniser import Tokeniser
from sentitree.trees import NO_LABEL, Tree

log = logging.getLogger(__name__)


def read_unlabelled(
    paths: str | list[str], encoding: str | None, tokenisation: str, held_out: Sequence[Tree]
) -> list[Tree]:
    """A tree for each sentence, but for those that would give away some of `held_out`."""
    tokeniser, layout = Tokeniser(tokenisation), Layout(encoding=encoding)
    sentences = []
    for path in [paths] if isinstance(paths, str) else paths:
        table = open_table(path, layout)
        column = text_column(table, layout)
        texts = [row.cells[column] for row in table.rows if not row.is_blank]
        if not (found := [words for t in dict.fromkeys(texts) for words in tokeniser.words(t)]):
            raise SentitreeError(f"{path}: holds no sentences")
        log.info("Read %s, without labels", table.account(len(texts), text=column))
        sentences += found
    trees = placeholder_trees([[words] for words in sentences], [NO_LABEL] * len(sentences))
    kept = [
        tree for tree, is_copy in zip(trees, overlaps(trees, held_out), strict=True) if not is_copy
    ]
    if dropped := len(trees) - len(kept):
        log.info(
            "Left out %s found in the dev or test data", counted(dropped, "unlabelled sentence")
        )
    return kept
