"""pandas in and out."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from sentitree.errors import SentitreeError
from sentitree.inference.prediction import Prediction, columns
from sentitree.readers.columns import named_texts, only, text_column
from sentitree.readers.table import SAMPLE_ROWS, Layout, Table, as_text, listed


def texts_of(data: Any, column: Any = None) -> list[str]:
    """Of a Series, or of a DataFrame's text column. A missing value becomes a blank text."""
    if isinstance(data, pd.DataFrame):
        data = data.iloc[:, _position(data, column)]
    elif not isinstance(data, pd.Series):
        raise TypeError(f"expected a DataFrame or a Series, not a {type(data).__name__}")
    elif column is not None:
        raise TypeError("a Series has no columns to choose from")
    return ["" if gone else as_text(value) for value, gone in zip(data, data.isna(), strict=True)]


def _position(frame: Any, column: Any) -> int:
    names = list(frame.columns)
    if column is not None and names.count(column) != 1:
        raise SentitreeError(f"no single column {column!r} among {listed([*map(repr, names)], 50)}")
    if column is not None or len(names) == 1:
        return names.index(column) if column is not None else 0
    some = frame.iloc[:: 1 + len(frame) // SAMPLE_ROWS]
    sample = [texts_of(pd.Series(row, dtype=object)) for row in some.itertuples(index=False)]
    table = Table("the DataFrame", "frame", [*map(str, names)], sample, iter(()))
    # A name settles it, so that a row gets the same answer alone as among others.
    named = named_texts(table.columns, layout := Layout(prefix=""))
    return only(table, named, "text", layout) if named else text_column(table, layout)


def as_frame(
    predictions: Iterable[Prediction], labels: Sequence[str], index: Any, aspects: bool
) -> Any:
    rows = [[*prediction.as_row(), *[prediction.aspects] * aspects] for prediction in predictions]
    names = columns(labels, aspects=aspects)
    kinds = {n: float for n in names if n.startswith("p_") or n in ("unknown_share", "score")}
    return pd.DataFrame(rows, index, names).astype(kinds | {"english": "boolean"})
