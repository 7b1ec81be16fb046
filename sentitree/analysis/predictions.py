"""A model's answers on a test split, as a Parquet table with a row for each sentence."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from sentitree.analysis.scored import ScoredTree
from sentitree.errors import SentitreeError
from sentitree.labels import correspondence
from sentitree.text.vocabulary import as_written
from sentitree.trees import build_trees

FILE, FORMAT_VERSION = "predictions.parquet", 1

_KEY = b"sentitree"


class Predictions(NamedTuple):
    """Trees with their gold labels, and with probabilities over the same `labels`."""

    labels: tuple[str, ...]
    scored: list[ScoredTree]

    @classmethod
    def of(
        cls, scored: list[ScoredTree], predicted: tuple[str, ...], gold: tuple[str, ...]
    ) -> Predictions:
        """From probabilities over the model's labels, which may be finer than the data's."""
        if predicted != gold:
            folding = np.array(correspondence(predicted, gold), np.float32)
            folded = ((tree, probabilities @ folding) for tree, probabilities in scored)
            scored = [ScoredTree(t, p / p.sum(1, keepdims=True).clip(1e-30)) for t, p in folded]
        return cls(gold, scored)

    @property
    def roots(self) -> Any:
        """`[sentences, classes]`."""
        return np.stack([probabilities[-1] for _, probabilities in self.scored])

    def to_parquet(self) -> bytes:
        trees, roots, names = [tree for tree, _ in self.scored], self.roots, (*self.labels, None)
        nodes = np.concatenate([probabilities for _, probabilities in self.scored])
        of_nodes = pa.FixedSizeListArray.from_arrays(nodes.ravel(), len(self.labels))
        columns = {
            "text": [" ".join(map(as_written, tree.words)) for tree in trees],
            "gold": pa.array([names[tree.label] for tree in trees], pa.string()),
            "predicted": [names[guess] for guess in roots.argmax(1)],
            **{f"p_{label}": roots[:, index] for index, label in enumerate(self.labels)},
            "words": [list(tree.words) for tree in trees],
            "merges": [tree.children[len(tree.words) :].ravel() for tree in trees],
            "node_gold": [tree.labels for tree in trees],
            "node_probabilities": pa.ListArray.from_arrays(
                np.cumsum([0, *(len(tree.nodes) for tree in trees)]), of_nodes
            ),
        }
        about = json.dumps({"format_version": FORMAT_VERSION, "labels": self.labels})
        sink = pa.BufferOutputStream()
        parquet.write_table(pa.table(columns, metadata={_KEY: about}), sink, use_dictionary=False)
        return bytes(sink.getvalue())

    @classmethod
    def from_parquet(cls, content: bytes, source: str) -> Predictions:
        try:
            table = parquet.ParquetFile(pa.BufferReader(content)).read()
            about = json.loads((table.schema.metadata or {})[_KEY])
            if about["format_version"] > FORMAT_VERSION:
                raise SentitreeError(f"{source}: saved by a newer version of sentitree")
            merges, gold, of_nodes = (
                table[name].combine_chunks().flatten()
                for name in ("merges", "node_gold", "node_probabilities")
            )
            trees = build_trees(table["words"].to_pylist(), merges.to_numpy(), gold.to_numpy())
            nodes = of_nodes.flatten().to_numpy().reshape(len(gold), len(about["labels"]))
        except (pa.ArrowException, OSError, KeyError, ValueError) as error:
            raise SentitreeError(f"{source}: its {FILE} is damaged ({error})") from error
        parts = np.split(nodes, np.cumsum([len(tree.nodes) for tree in trees])[:-1])
        pairs = zip(trees, parts, strict=True)
        return cls(tuple(about["labels"]), [ScoredTree(*pair) for pair in pairs])


def ensemble(members: Sequence[ScoredTree]) -> ScoredTree:
    """One sentence's mean probabilities. Where the trees differ, the first with the mean root."""
    tree, first = members[0]
    if all(np.array_equal(other.nodes, tree.nodes) for other, _ in members):
        return ScoredTree(tree, np.mean([probabilities for _, probabilities in members], 0))
    root = np.mean([probabilities[-1] for _, probabilities in members], 0)
    return ScoredTree(tree, np.vstack([first[:-1], root]))
