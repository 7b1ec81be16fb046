"""Metrics as people read them."""

import re
from collections.abc import Mapping, Sequence
from statistics import mean, stdev

from sentitree.render.tables import Table

_SHARE = re.compile(
    r"_(acc|f1|precision|recall|covered|cumulative|flips|word|low|high)$|/score$|/recall/|^(cut|probe|shape|bracket_f1)"
)
SPLITS = {"best_val": "dev", "val": "dev", "test": "test"}
SCORES = {
    "root_acc": "root",
    "node_acc": "all nodes",
    "binary_root_acc": "binary root",
    "bracket_f1": "bracket F1",
    "aspect_precision": "precision",
    "aspect_recall": "recall",
    "polarity_acc": "polarity",
    "binary_polarity_acc": "binary polarity",
    "opinion_f1": "opinion F1",
    "tie_acc": "ties",
}
_MEASURES = SCORES | {"macro_f1": "macro F1", "majority_acc": "majority baseline"}


def is_share(metric: str) -> bool:
    return bool(_SHARE.search(metric))


def spread(values: Sequence[float]) -> float:
    return stdev(values) if len(values) > 1 else 0.0


def cell(
    metric: str, values: Sequence[float], published: float | None = None, decimals: int = 1
) -> str:
    """Mean ± sd, with shares as percentages. One value has no spread."""
    if not values:
        return "-"
    scale, form = (100, f".{decimals}f") if is_share(metric) else (1, ".4g")
    text = " ± ".join(f"{scale * x:{form}}" for x in (mean(values), spread(values))[: len(values)])
    return text if published is None else f"{text} ({published:{form}})"


def headline_table(metrics: Mapping[str, float]) -> Table:
    """A run's scores, with a row for dev and one for test."""

    def shown(name: str) -> str:
        return cell(name, [metrics[name]] if name in metrics else [])

    splits = [s for s in SPLITS if any(f"{s}/{measure}" in metrics for measure in _MEASURES)]
    measures = [m for m in _MEASURES if any(f"{split}/{m}" in metrics for split in splits)]
    rows = [
        [SPLITS[split]] + [shown(f"{split}/{measure}") for measure in measures] for split in splits
    ]
    notes = [f"Dev chose epoch {epoch:.0f}."] if (epoch := metrics.get("best_epoch")) else []
    if "test/rows" in metrics:
        low, high = (100 * metrics[f"test/root_acc_{end}"] for end in ("low", "high"))
        notes.append(
            f"On {metrics['test/rows']:,.0f} test rows, the root accuracy's 95% interval is "
            f"{low:.1f} to {high:.1f}."
        )
    return Table(
        "Accuracy in percent", ["", *(_MEASURES[m] for m in measures)], rows, " ".join(notes)
    )
