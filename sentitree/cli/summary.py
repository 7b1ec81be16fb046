"""The few lines that end a run."""

from pathlib import Path

from sentitree.tracking.locate import printable_uri, uses_local_store
from sentitree.tracking.run import RunLogger

_SPLITS = {"best_val": "dev", "val": "dev", "test": "test"}
_MEASURES = {
    "root_acc": "root",
    "node_acc": "all nodes",
    "binary_root_acc": "binary root",
    "bracket_f1": "bracket F1",
}


def print_summary(
    run: RunLogger, metrics: dict[str, float], checkpoint: Path | None, epoch: int, seconds: float
) -> None:
    print(f"{run.run_name}: done in {seconds:.0f} s")
    for prefix, split in _SPLITS.items():
        scores = [
            f"{name} {100 * metrics[key]:.1f}"
            for measure, name in _MEASURES.items()
            if (key := f"{prefix}/{measure}") in metrics
        ]
        if scores:
            print(f"  {split:<10}  {'   '.join(scores)}")
    if checkpoint is not None:
        print(f"  checkpoint  {checkpoint} (epoch {epoch})")
    where = "sentitree ui" if uses_local_store() else printable_uri()
    print(f"  run         {run.run_id} (see it with: {where})")
