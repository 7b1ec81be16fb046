"""The few lines that end a run."""

import re
from collections.abc import Iterator, Sequence

from lightning.pytorch import Trainer

from sentitree.experiments.headlines import SCORES, SPLITS
from sentitree.experiments.training.config import RunConfig
from sentitree.experiments.training.experiment import Result
from sentitree.models import TreeNetwork
from sentitree.render.palette import printable
from sentitree.system.places import printable_uri, uses_local_store
from sentitree.tracking.run import RunLogger

_KEPT = {
    "start": "the starting model, as nothing did better",
    "classifier": "a new classifier on the starting model's vectors",
}


def print_summary(config: RunConfig, trainer: Trainer, result: Result, seconds: float) -> None:
    task, labels = config.task, config.data.splits.labels
    if not trainer.is_global_zero:
        return
    device = trainer.strategy.root_device.type.replace("cuda", "gpu").upper()
    if isinstance(task.network, TreeNetwork) and task.losses:  # this process has trained
        device += f", {task.network.engine.path}"
    metrics, checkpoint, run_id = result
    print(f"{printable(str(config.options.name))}: done in {seconds:.0f} s")
    for prefix, split in SPLITS.items():
        for heading, line in _lines(metrics, prefix, split, labels):
            print(f"  {heading:<10}  {line}")
    if config.stage == "fit" and task.start_from is not None:
        print(f"  start       {printable(task.start_from)}")
    if checkpoint is not None:
        epoch = int(metrics["best_epoch"])
        if kept := _KEPT.get(task.provenance.get("before_training", "")):
            print(f"  kept        {f'the model after epoch {epoch}' if epoch else kept}")
        print(f"  checkpoint  {checkpoint} (epoch {epoch})")
    if config.options.analyses and config.has_test and isinstance(run := trainer.logger, RunLogger):
        print(f"  figures     {run.report.overview_place()}")
    print(f"  device      {device}")
    where = "sentitree ui" if uses_local_store() else printable_uri()
    print(f"  run         {run_id} (see it with: {where})")


def _lines(
    metrics: dict[str, float], prefix: str, split: str, labels: Sequence[str]
) -> Iterator[tuple[str, str]]:
    def percent(name: str) -> str:
        return f"{100 * metrics[f'{prefix}/{name}']:.1f}"

    def scores(of: str = "") -> str:
        measured = (m for m in SCORES if f"{prefix}/{of}{m}" in metrics)
        return "   ".join(f"{SCORES[measure]} {percent(of + measure)}" for measure in measured)

    def recalls(of: str = "") -> str:
        return "recall: " + ", ".join(
            f"{printable(label)} {percent(f'{of}recall/{index}')}"
            for index, label in enumerate(labels)
            if f"{prefix}/{of}recall/{index}" in metrics
        )

    if rows := metrics.get(f"{prefix}/corrections/rows"):
        now, before = (metrics.get(f"{prefix}/corrections/{of}root_acc") for of in ("", "start/"))
        then = "" if before is None else f"; the starting model had {before * rows:.0f} right"
        yield "learned", f"{(now or 0) * rows:.0f} of {rows:.0f} corrections{then}"
        for kind, name in (("given", "sentences"), ("made_up", "made-up texts")):
            if texts := metrics.get(f"corrections/{kind}_texts"):
                changed = metrics[f"corrections/{kind}_texts_changed"]
                yield "changed", f"the answer to {changed:,.0f} of {texts:,.0f} other {name}"
        return
    if scores():
        yield split, scores()
    if f"{prefix}/rows" in metrics:
        interval = f"95% interval {percent('root_acc_low')} to {percent('root_acc_high')}"
        others = f"majority baseline {percent('majority_acc')}   macro F1 {percent('macro_f1')}"
        yield "", f"{metrics[f'{prefix}/rows']:,.0f} rows   {interval}   {others}"
        yield "", recalls()
    if f"{prefix}/start/rows" in metrics:
        yield " at start", f"{scores('start/')}   macro F1 {percent('start/macro_f1')}"
        yield "", recalls("start/")
    for key in metrics:
        if (corpus := re.fullmatch(f"{prefix}/([^/]+)/rows", key)) and corpus[1] != "start":
            of = f"{corpus[1]}/"
            yield "", f"{corpus[1]}: {scores(of)}   macro F1 {percent(of + 'macro_f1')}"
