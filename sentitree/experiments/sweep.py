"""Many fits as child runs of one parent, in parallel processes."""

import difflib
import json
import multiprocessing
import multiprocessing.connection
import os
import sys
from collections.abc import Callable, Iterator
from multiprocessing.process import BaseProcess
from pathlib import Path

from sentitree.errors import SentitreeError
from sentitree.experiments.hardware import cores
from sentitree.experiments.sweep_file import Child, Plan
from sentitree.experiments.sweep_report import report
from sentitree.places import run_folder
from sentitree.readers.decoding import read_text
from sentitree.tracking.sweeps import (
    TAGS_VARIABLE,
    child_tags,
    clear_report,
    finished_children,
    parent_run,
)

Fit = Callable[[list[str]], None]


def sweep(path: Path, extra: list[str], jobs: int, experiment: str, fit: Fit) -> None:
    """`extra` are flags for every fit. `fit` runs one from its flags, in a process of its own."""
    plan = Plan.read(path)
    children = plan.children(path.parent, extra)

    parent = parent_run(path.stem, extra, experiment)
    with parent.held_open():
        parent.log_text("sweep.yaml", read_text(path))
        keys = {child.key for child in children}
        done = finished_children(parent, keys)
        waiting = [child for child in children if child.key not in done]
        print(f"{len(waiting)} of {len(children)} fits to run", file=sys.stderr)
        common = [f"--experiment={experiment}"]
        if jobs > 1:
            common.append(f"--threads={max(1, cores() // jobs)}")
        failed = 0
        for child, failure in _run_all(waiting, common, parent.run_id, jobs, fit):
            print(f"{child.name}: {failure or 'done'}", file=sys.stderr)
            failed += bool(failure)
        done = finished_children(parent, keys)
        runs = {
            row.name: [done[c.key] for c in children if c.row == row.name and c.key in done]
            for row in plan.rows
        }
        clear_report(parent)
        report(plan, runs, parent)
        if failed:
            raise SentitreeError(
                f"{failed} of {len(children)} fits failed; run again to retry them"
            )
        logged = {name for run in done.values() for name in run.data.metrics}
        if missing := [name for name in plan.metrics + plan.curves if name not in logged]:
            near = difflib.get_close_matches(missing[0], logged, 1)
            hint = f"; did you mean {near[0]}?" if near else ""
            raise SentitreeError(f"{path}: no fit logged {missing[0]}{hint}")


def _run_all(
    children: list[Child], common: list[str], parent_id: str, jobs: int, fit: Fit
) -> Iterator[tuple[Child, str | None]]:
    """Each child as it ends, with the cause if it failed."""
    # A fork server imports torch and Lightning once, not once for each fit.
    forking = "forkserver" in multiprocessing.get_all_start_methods()
    context = multiprocessing.get_context("forkserver" if forking else "spawn")
    context.set_forkserver_preload(["sentitree.cli.training"])
    logs = run_folder(parent_id) / "logs"
    logs.mkdir(parents=True, exist_ok=True)
    waiting = children[::-1]
    running: dict[object, tuple[BaseProcess, Child, Path]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                child = waiting.pop()
                tags = child_tags(parent_id, child.key)
                flags = [*common, *child.arguments, f"--name={child.name}"]
                log = logs / f"{child.key}.log"
                worker = context.Process(target=_fit, args=(fit, flags, tags, log))  # type: ignore[attr-defined]
                worker.start()
                running[worker.sentinel] = worker, child, log
            for sentinel in multiprocessing.connection.wait(
                [w.sentinel for w, _, _ in running.values()]
            ):
                worker, child, log = running.pop(sentinel)
                worker.join()
                last = (log.read_text("utf-8", "replace").strip().splitlines() or ["killed"])[-1]
                yield child, f"failed: {last} (see {log})" if worker.exitcode else None
    finally:
        for worker, _, _ in running.values():
            worker.terminate()
        for worker, _, _ in running.values():
            worker.join()


def _fit(fit: Fit, flags: list[str], tags: dict[str, str], log: Path) -> None:
    os.environ[TAGS_VARIABLE] = json.dumps(tags)
    if hasattr(os, "setpgrp"):
        os.setpgrp()  # Ctrl-C reaches the parent only, which then stops each child once
    with log.open("wb") as stream:
        for target in (sys.stdout, sys.stderr):
            os.dup2(stream.fileno(), target.fileno())
    fit(flags)
