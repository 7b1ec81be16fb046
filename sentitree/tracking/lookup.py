"""From what a user calls a run, a sweep or one of its rows, to the runs."""

import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from mlflow import MlflowClient
from mlflow.entities import Run

from sentitree.errors import SentitreeError
from sentitree.places import BEST, printable_uri
from sentitree.tracking.store import find_run, our_runs, store_errors, while_busy
from sentitree.tracking.sweeps import PARENT_TAG, ROW_TAG, SWEEP_TAG, rows_of

_ID = "[0-9a-f]{32}"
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
        if re.fullmatch(f"{_ID}(,{_ID})+", given):
            runs = [_by_id(client, run_id) for run_id in dict.fromkeys(given.split(","))]
            return [Group(given, f"{runs[0].info.run_name} and {len(runs) - 1} more", runs)]
        if (run := _find_one(client, given)) is not None:
            if SWEEP_TAG not in run.data.tags:
                return [Group(given, run.info.run_name, [run])]
            if not (rows := rows_of(client, run.info.run_id)):
                raise SentitreeError(f"{given} has no finished fits that were tested")
            return [Group(row, row, runs) for row, runs in rows.items()]
        sweep, _, row = given.partition("/")
        if not (row and (parent := _find_one(client, sweep))):
            members = _having(client, f"tags.`{ROW_TAG}`", row := given)
            ids = {run.data.tags[PARENT_TAG] for run in members if run.data.tags[ROW_TAG] == row}
            if not (parents := [*filter(None, (find_run(client, run_id) for run_id in ids))]):
                raise SentitreeError(
                    f"no run, sweep or row is called {given!r} in {printable_uri()}"
                )
            parent = _the_only(parents, f"sweeps have a row {row!r}", f"ID/{row}")
        if row not in (rows := rows_of(client, parent.info.run_id)):
            raise SentitreeError(f"{given}: that sweep's finished rows are: {', '.join(rows)}")
        return [Group(given, row, rows[row])]


def _find_one(client: MlflowClient, given: str) -> Run | None:
    if re.fullmatch(_ID, given):
        return _by_id(client, given)
    if Path(given).exists() and (ids := re.findall(_ID, str(Path(given).resolve()))):
        return _by_id(client, ids[-1])
    named = [r for r in _having(client, "attributes.run_name", given) if r.info.run_name == given]
    finished = [run for run in named if run.info.status == "FINISHED"]
    return _the_only(finished or named, f"runs are called {given!r}", "an id") if named else None


def _by_id(client: MlflowClient, run_id: str) -> Run:
    if (run := find_run(client, run_id)) is None:
        raise SentitreeError(f"no run has the id {run_id} in {printable_uri()}")
    return run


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
