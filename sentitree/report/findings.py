"""A table's texts through the models, kept in the compact form that a report needs."""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from sentitree.errors import SentitreeError
from sentitree.inference.inputs import row_blocks, warn_of_foreign
from sentitree.inference.prediction import Prediction
from sentitree.inference.predictor import Predictor
from sentitree.labels import THREE_CLASSES, polarities
from sentitree.readers.columns import column, text_column
from sentitree.readers.formats import tree_column
from sentitree.readers.table import Layout, Table, counted, listed
from sentitree.render.layout import places
from sentitree.report.groups import grouped
from sentitree.report.topics import Mention, Topic, Topics
from sentitree.text.markup import readable

log = logging.getLogger(__name__)

MOST_TEXTS = 200_000
_EXAMPLES_PER_POLARITY = 3
_ID = re.compile(r"(?i:(^|[\W_])id)$|[a-z]I[Dd]$")


class Verdict(NamedTuple):
    """On one text. `certainty` is the probability of its polarity."""

    row: int
    id: str
    text: str
    group: str | None
    polarity: str
    certainty: float
    score: float
    english: bool


@dataclass
class Findings:
    """Attributes:
    groups: The values of the column `by`, in the order to show.
    trees: For each text, its `packed_trees`.
    """

    source: str
    labels: tuple[str, ...]
    by: str | None
    groups: list[str]
    verdicts: list[Verdict]
    topics: list[Topic]
    trees: list[NDArray[np.uint8]]

    def as_dict(self) -> dict[str, Any]:
        members: dict[str | None, list[Verdict]] = {group: [] for group in self.groups}
        for verdict in self.verdicts if self.by else ():
            members[verdict.group].append(verdict)
        groups = [{"group": g, "texts": len(of), **_counts(of)} for g, of in members.items()]
        return {
            "source": self.source,
            "texts": len(self.verdicts),
            **_counts(self.verdicts),
            "not_english": sum(not verdict.english for verdict in self.verdicts),
            **({"by": self.by, "groups": groups} if self.by else {}),
            "topics": [*map(self._topic, self.topics)],
        }

    def _topic(self, topic: Topic) -> dict[str, Any]:
        mentions = topic.strongest_first()
        members: dict[str | None, list[Mention]] = {}
        for mention in mentions if self.by else ():
            members.setdefault(self.verdicts[mention.text].group, []).append(mention)
        examples = [
            self._example(mention)
            for polarity in THREE_CLASSES
            for mention in islice(
                (m for m in mentions if m.polarity == polarity), _EXAMPLES_PER_POLARITY
            )
        ]
        groups = {"groups": {g: _counts(of) for g, of in members.items()}} if self.by else {}
        return {"term": topic.term, **_counts(mentions), **groups, "examples": examples}

    def _example(self, mention: Mention) -> dict[str, Any]:
        verdict = self.verdicts[mention.text]
        return {
            "row": verdict.row,
            "id": verdict.id or None,
            "polarity": mention.polarity,
            "score": mention.score,
            "text": readable(verdict.text[slice(*mention.passage)]),
            "phrase": readable(verdict.text[slice(*mention.mark)]) or None,
        }


def _counts(items: Sequence[Verdict] | Sequence[Mention]) -> dict[str, int]:
    counts = Counter(item.polarity for item in items)
    return {polarity: counts[polarity] for polarity in THREE_CLASSES}


def examine(
    predictor: Predictor,
    table: Table,
    layout: Layout,
    by: str | None,
    id_column: str | None,
    own_topics: Mapping[str, Sequence[str]],
) -> Findings:
    """`by` and `id_column` name columns. Without the second, one that is called an id serves."""
    if polarities(predictor.labels) is None:
        raise SentitreeError(f"the model's labels ({listed(predictor.labels)}) are no sentiment")
    if tree_column(table, layout) is not None:
        raise SentitreeError(f"{table.source}: holds trees, and a report is made of texts")
    chosen = {"text": 0 if table.kind == "lines" else text_column(table, layout)}
    if ids := [i for i, name in enumerate(table.columns) if _ID.search(name)]:
        chosen["id"] = max(ids, key=lambda i: len({cells[i] for cells in table.sample}))
    for role, name in {"id": id_column, "group": by}.items():
        if name is not None:
            chosen[role] = column(table, name, "--id" if role == "id" else "--by")
    filled = [*islice((row for row in table.rows if not row.is_blank), MOST_TEXTS + 1)]
    if len(filled) > MOST_TEXTS:
        raise SentitreeError(f"{table.source}: a report takes at most {MOST_TEXTS:,} rows")
    if not (rows := [row for row in filled if readable(row.cells[chosen["text"]]).strip()]):
        raise SentitreeError(f"{table.source}: holds no texts")
    if blank := len(filled) - len(rows):
        table.left_out.append(f"{counted(blank, 'row')} with no text")
    by = None if by is None else table.columns[chosen["group"]]
    groups, order = grouped([row.cells[chosen["group"]] for row in rows], by) if by else ([], [])
    log.info("Read %s", table.account(len(rows), **chosen))

    topics = Topics(own_topics)
    verdicts: list[Verdict] = []
    trees = []
    with tqdm(total=len(rows), unit=" texts", leave=False, disable=None, delay=1) as progress:
        for block in row_blocks(
            replace(table, rows=(row._replace(is_latest=False) for row in rows))
        ):
            answers = predictor.tagged([row.cells[chosen["text"]] for row in block])
            for (line, cells, _), (prediction, tags) in zip(block, answers, strict=True):
                topics.add(len(verdicts), prediction, tags)
                trees.append(packed_trees(prediction))
                verdicts.append(
                    Verdict(
                        row=line,
                        id=cells[chosen["id"]] if "id" in chosen else "",
                        text=prediction.text,
                        group=groups[len(verdicts)] if by else None,
                        certainty=round(prediction.verdict()[1], 6),
                        english=bool(prediction.is_english),
                        **prediction.polarity_fields(),
                    )
                )
            progress.update(len(block))
    warn_of_foreign(sum(not verdict.english for verdict in verdicts))
    source, ranked = Path(str(table.source)).name, topics.most_mentioned_first()
    return Findings(source, predictor.labels, by, order, verdicts, ranked, trees)


def packed_trees(prediction: Prediction) -> NDArray[np.uint8]:
    """The bytes of a row for each node, and of one more after each sentence.

    Two numbers of 32 bits come first. For a word, they are the characters since the word before,
    and its length, negated. For a longer phrase they are how far back its children are. Then come
    16 bits each for the label, its percentage and the four `places`. Small numbers compress well.
    """
    tables, done = [], 0
    pairs = zip(prediction.sentences, prediction.shown(), strict=True)
    for ((tree, probabilities), offsets), (_, words) in pairs:
        wide, narrow = (np.zeros((len(tree.nodes) + 1, n), t) for n, t in ((2, "<i4"), (6, "<i2")))
        wide[:-1] = np.arange(len(tree.nodes))[:, None] - tree.children
        bounds = np.array(offsets).ravel()
        wide[: len(offsets)] = np.diff(bounds, prepend=done).reshape(-1, 2) * (1, -1)
        narrow[:-1, 0], narrow[:-1, 1] = probabilities.argmax(1), 100 * probabilities.max(1) + 0.5
        narrow[:, 2:] = places(tree, words)
        tables.append(np.hstack([wide.view(np.uint8), narrow.view(np.uint8)]))
        done = bounds[-1]
    return np.concatenate(tables)
