"""The few lines that end a run."""

from collections.abc import Sequence

from sentitree.experiments.training import Result
from sentitree.places import printable_uri, uses_local_store
from sentitree.render.palette import printable

_SPLITS = {"best_val": "dev", "val": "dev", "test": "test"}
_MEASURES = {
    "root_acc": "root",
    "node_acc": "all nodes",
    "binary_root_acc": "binary root",
    "bracket_f1": "bracket F1",
}


def print_summary(
    name: str, result: Result, labels: Sequence[str], device: str, seconds: float
) -> None:
    metrics, checkpoint, run_id = result
    print(f"{printable(name)}: done in {seconds:.0f} s")
    for prefix, split in _SPLITS.items():
        scores = [
            f"{name} {100 * metrics[key]:.1f}"
            for measure, name in _MEASURES.items()
            if (key := f"{prefix}/{measure}") in metrics
        ]
        if scores:
            print(f"  {split:<10}  {'   '.join(scores)}")
        if f"{prefix}/rows" in metrics:
            for line in _details(metrics, prefix, labels):
                print(f"  {'':<10}  {line}")
    if checkpoint is not None:
        print(f"  checkpoint  {checkpoint} (epoch {metrics['best_epoch']:.0f})")
    print(f"  device      {device}")
    where = "sentitree ui" if uses_local_store() else printable_uri()
    print(f"  run         {run_id} (see it with: {where})")


def _details(metrics: dict[str, float], prefix: str, labels: Sequence[str]) -> list[str]:
    def percent(name: str) -> str:
        return f"{100 * metrics[f'{prefix}/{name}']:.1f}"

    recalls = (
        f"{printable(label)} {percent(f'recall/{index}')}"
        for index, label in enumerate(labels)
        if f"{prefix}/recall/{index}" in metrics
    )
    return [
        f"{metrics[f'{prefix}/rows']:,.0f} rows   "
        f"95% interval {percent('root_acc_low')} to {percent('root_acc_high')}   "
        f"majority baseline {percent('majority_acc')}   macro F1 {percent('macro_f1')}",
        f"recall: {', '.join(recalls)}",
    ]
