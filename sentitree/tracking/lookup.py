"""From what a user calls a run, a sweep or one of its rows, to the runs."""

import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from mlflow import MlflowClient
from mlflow.entities import Run

from sentitree.errors import SentitreeError
from sentitree.system.places import BEST, printable_uri
from sentitree.tracking.store import find_run, our_runs, store_errors, while_busy
from sentitree.tracking.sweeps import PARENT_TAG, ROW_TAG, SWEEP_TAG, rows_of

_ID, _SHORT_ID = "[0-9a-f]{32}", "[0-9a-f]{6,32}"
_DATA_PARAMS = ("data.fingerprint", "data.task", "data.shape", "data.root_only", "data.parser")


class Group(NamedTuple):
    """Runs that repeat one another. `given` is what the user called them, or else their row."""

    given: str
    name: str
    runs: list[Run]


@while_busy
def find_groups(client: MlflowClient, given: str) -> list[Group]:
    """`given` is a run's or a sweep's id or name, a path in a run's folder, ids with commas between
    them, `SWEEP/ROW`, or a row alone. A sweep stands for all its rows."""
    with store_errors():
        if re.fullmatch(f"{_SHORT_ID}(,{_SHORT_ID})+", given):
            found = (_by_id(client, run_id) for run_id in given.split(","))
            runs = [*{run.info.run_id: run for run in found}.values()]
            return [Group(given, f"{runs[0].info.run_name} and {len(runs) - 1} more", runs)]
        if (run := _find_one(client, given)) is not None:
            return _groups_of(client, given, run)
        sweep, _, row = given.partition("/")
        if not (row and (parent := _find_one(client, sweep))):
            members = _having(client, f"tags.`{ROW_TAG}`", row := given)
            ids = {run.data.tags[PARENT_TAG] for run in members if run.data.tags[ROW_TAG] == row}
            if not (parents := [*filter(None, (find_run(client, run_id) for run_id in ids))]):
                run = _by_config_or_short_id(client, given)
                return _groups_of(client, given, run)
            parent = _the_only(parents, f"sweeps have a row {row!r}", f"ID/{row}")
        if row not in (rows := rows_of(client, parent.info.run_id)):
            raise SentitreeError(f"{given}: that sweep's finished rows are: {', '.join(rows)}")
        return [Group(given, row, rows[row])]


def _groups_of(client: MlflowClient, given: str, run: Run) -> list[Group]:
    if SWEEP_TAG not in run.data.tags:
        return [Group(given, run.info.run_name, [run])]
    if not (rows := rows_of(client, run.info.run_id)):
        raise SentitreeError(f"{given} has no finished fits that were tested")
    return [Group(row, row, runs) for row, runs in rows.items()]


def _by_config_or_short_id(client: MlflowClient, given: str) -> Run:
    """A fit is called `CONFIG seed N`. Tables tell runs of one name apart as `NAME (SHORT ID)`."""
    if short := re.fullmatch(rf"({_SHORT_ID})|.* \(({_SHORT_ID})\)", given):
        return _by_id(client, short[1] or short[2])
    runs = our_runs(client)
    fits = [r for r in runs if re.fullmatch(rf"{re.escape(given)} seed \d+", r.info.run_name)]
    if fits := [run for run in fits if run.info.status == "FINISHED"] or fits:
        return _the_only(fits, f"runs have the config {given!r}", "an id, or ids with commas,")
    latest = ", ".join(f"{run.info.run_name!r} ({run.info.run_id[:8]})" for run in runs[:5])
    raise SentitreeError(
        f"no run, sweep or row is called {given!r} in {printable_uri()}; the latest are {latest}"
    )


def _find_one(client: MlflowClient, given: str) -> Run | None:
    if re.fullmatch(_ID, given):
        return _by_id(client, given)
    if Path(given).exists() and (ids := re.findall(_ID, str(Path(given).resolve()))):
        return _by_id(client, ids[-1])
    named = [r for r in _having(client, "attributes.run_name", given) if r.info.run_name == given]
    finished = [run for run in named if run.info.status == "FINISHED"]
    return _the_only(finished or named, f"runs are called {given!r}", "an id") if named else None


def _by_id(client: MlflowClient, run_id: str) -> Run:
    """Or by its start."""
    if re.fullmatch(_ID, run_id):
        runs = [*filter(None, [find_run(client, run_id)])]
    else:
        runs = [run for run in our_runs(client) if run.info.run_id.startswith(run_id)]
    if not runs:
        raise SentitreeError(f"no run has the id {run_id} in {printable_uri()}")
    return _the_only(runs, f"runs have an id that starts with {run_id}", "a whole id")


def _having(client: MlflowClient, field: str, value: str) -> list[Run]:
    """And perhaps others: MLflow's queries cannot quote, so wildcards stand for odd characters."""
    pattern = re.sub("[^A-Za-z0-9 ]", "%", value)
    return our_runs(client, f"{field} LIKE '{pattern}'") if value else []


def _the_only(runs: list[Run], problem: str, remedy: str) -> Run:
    if len(runs) > 1:
        latest = sorted(runs, key=lambda run: -run.info.start_time)[:5]
        ids = ", ".join(run.info.run_id for run in latest)
        raise SentitreeError(f"{len(runs)} {problem}; give {remedy} instead (latest first: {ids})")
    return runs[0]


@while_busy
def artifact_of_test(client: MlflowClient, run: Run, name: str) -> bytes | None:
    """From the run itself, or else from the latest `test` of its best model on the same data."""
    with store_errors(), tempfile.TemporaryDirectory() as scratch:

        def read(run_id: str) -> bytes | None:
            if all(file.path != name for file in client.list_artifacts(run_id)):
                return None
            return Path(client.download_artifacts(run_id, name, scratch)).read_bytes()

        if (own := read(run.info.run_id)) is not None:
            return own
        tests = (
            test
            for test in _having(client, "tags.source_run", run.info.run_id)
            if test.data.tags.get("source_file") == BEST
            and all(test.data.params.get(k) == run.data.params.get(k) for k in _DATA_PARAMS)
        )
        return next(filter(None, (read(test.info.run_id) for test in tests)), None)
