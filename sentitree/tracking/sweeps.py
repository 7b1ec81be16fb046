"""A sweep's parent run and its children."""

import hashlib
import json
from collections.abc import Sequence

from mlflow.entities import Run

from sentitree.tracking.run import RunLogger
from sentitree.tracking.store import experiment_id, open_client, store_errors

_PARENT_TAG = "mlflow.parentRunId"
_SWEEP_TAG, _CHILD_TAG = "sentitree.sweep", "sentitree.sweep_child"
_MOST_CHILDREN = 50_000


def parent_run(name: str, flags: Sequence[str], experiment: str) -> RunLogger:
    """The run that this sweep had before with the same flags, or a new one."""
    key = hashlib.sha256(json.dumps([name, list(flags)]).encode()).hexdigest()[:16]
    client = open_client()
    with store_errors():
        found = client.search_runs(
            [experiment_id(client, experiment)], f"tags.`{_SWEEP_TAG}` = '{key}'"
        )
    return RunLogger(name, experiment, found[0].info.run_id if found else None, {_SWEEP_TAG: key})


def child_tags(parent_id: str, key: str) -> dict[str, str]:
    return {_PARENT_TAG: parent_id, _CHILD_TAG: key}


def finished_children(parent: RunLogger) -> dict[str, Run]:
    """By their keys."""
    query = f"tags.`{_PARENT_TAG}` = '{parent.run_id}' and attributes.status = 'FINISHED'"
    with store_errors():
        experiment = parent.client.get_run(parent.run_id).info.experiment_id
        runs = parent.client.search_runs([experiment], query, max_results=_MOST_CHILDREN)
    return {run.data.tags.get(_CHILD_TAG, ""): run for run in runs}
