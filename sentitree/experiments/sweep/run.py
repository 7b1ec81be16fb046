"""Many fits as child runs of one parent, in parallel processes."""

import difflib
import sys
from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from mlflow.entities import Run

from sentitree.errors import SentitreeError
from sentitree.experiments import hardware
from sentitree.experiments.configs import chooses_devices
from sentitree.experiments.sweep.plan import Child, Plan
from sentitree.experiments.sweep.report import report
from sentitree.experiments.workers import Job, Main, Worker, share_out
from sentitree.readers.decoding import read_text
from sentitree.render.palette import printable
from sentitree.render.tables import Format
from sentitree.system.places import run_folder
from sentitree.tracking.run import RunLogger
from sentitree.tracking.sweeps import (
    ROWS_TAG,
    child_tags,
    clear_report,
    finished_children,
    mark_killed,
    parent_run,
)


def sweep(
    path: Path, extra: list[str], jobs: int | None, experiment: str, form: Format, main: Main
) -> None:
    """`extra` are flags for every fit, `form` is for the printed tables, and workers run `main`."""
    plan = Plan.read(path)
    children = plan.children(path.parent, extra)

    parent = parent_run(path.stem, extra, experiment)
    with ExitStack() as once_closed, parent.held_open():
        parent.report.log_text("sweep.yaml", read_text(path))
        parent.log_tags({ROWS_TAG: "\n".join(row.name for row in plan.rows)})
        rows = {child.key: child.row for child in children}
        done = finished_children(parent, rows)
        waiting = [child for child in children if child.key not in done]
        print(f"{len(waiting)} of {len(children)} fits to run", file=sys.stderr)
        failed = _run_all(waiting, parent, experiment, jobs, main)
        mark_killed(parent, failed)
        done = finished_children(parent, rows)
        runs = {
            row.name: [done[key] for key in rows if rows[key] == row.name and key in done]
            for row in plan.rows
        }
        clear_report(parent)
        # Printing comes last, as it fails if the reader has had enough.
        once_closed.callback(_print, map(form, report(plan, runs, parent)), runs, parent)
        if failed:
            raise SentitreeError(
                f"{len(failed)} of {len(children)} fits failed; run again to retry them"
            )
        logged = {name for run in done.values() for name in run.data.metrics}
        if missing := [name for name in plan.metrics + plan.curves if name not in logged]:
            near = difflib.get_close_matches(missing[0], logged, 1)
            hint = f"; did you mean {near[0]}?" if near else ""
            raise SentitreeError(f"{path}: no fit logged {missing[0]}{hint}")


def _print(tables: Iterable[str], runs: Mapping[str, list[Run]], parent: RunLogger) -> None:
    print("\n".join(tables))
    print(f"These tables whole, with figures: {parent.report.overview_place()}", file=sys.stderr)
    if sum(any("test/rows" in run.data.metrics for run in row) for row in runs.values()) > 1:
        print(f"Whether the rows really differ: sentitree compare {parent.run_id}", file=sys.stderr)


def _run_all(
    children: list[Child], parent: RunLogger, experiment: str, jobs: int | None, main: Main
) -> set[str]:
    """The keys of those that failed."""
    waiting, failed = deque(children), set()

    def work(worker: Worker) -> None:
        with suppress(IndexError):  # another worker took the last one
            while child := waiting.popleft():
                flags = [f"--experiment={experiment}", *child.arguments, f"--name={child.name}"]
                log = run_folder(parent.run_id) / "logs" / f"{child.key}.log"
                tags = child_tags(parent.run_id, child.key, child.row)
                if failure := worker.fit(Job(flags, log, tags)).failure:
                    failed.add(child.key)
                ending = f"failed: {failure} (see {log})" if failure else "done"
                print(printable(f"{child.name}: {ending}"), file=sys.stderr)

    spread = not any(chooses_devices(child.arguments) for child in children)
    share_out(work, main, hardware.worker_environments(jobs, len(children), spread))
    return failed
