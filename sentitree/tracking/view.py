"""What MLflow's UI shows first: the table of runs with their accuracy, and a run's description."""

import json
from collections.abc import Iterable

from mlflow import MlflowClient
from mlflow.entities import Run
from mlflow.exceptions import MlflowException

from sentitree.errors import SentitreeError
from sentitree.system.places import printable_uri, tracking_uri
from sentitree.tracking.store import TRIAL_TAG, our_runs, store_errors

OVERVIEW = "overview.html"
# MLflow keeps the columns and the mode only in the browser, once they are chosen there.
WAY_BACK = (
    'MLflow forgets the accuracy columns after Back or a reload, until you click "Override saved '
    'view".\nTo get them back, choose "results" in the menu at the top right. If a run opens as '
    'GenAI, click "Model training" once.'
)

_CLASSIC_PAGES = "workflowType=machine_learning"  # not those for language models
_VIEW = "results"
_VIEW_TAG = f"mlflow.sharedViewState.{_VIEW}"  # as the UI stores what its Views menu lists
_DESCRIPTION_TAG = "mlflow.note.content"
_START, _END = "<!-- written by sentitree -->", "<!-- end -->"
_LONGEST_DESCRIPTION = 4000  # half of what a tag may have; the rest is the user's
_MEASURES = ("root_acc", "node_acc", "bracket_f1")
_RECENT_RUNS = 100
_NO_TRIALS = f"tags.`{TRIAL_TAG}` IS NULL"


def results_route(client: MlflowClient, experiment_name: str | None = None) -> str:
    """The end of an address that opens on an experiment's runs; by default the latest run's."""
    with store_errors():
        if experiment_name is not None:
            if (experiment := client.get_experiment_by_name(experiment_name)) is None:
                raise SentitreeError(f"no experiment is called {experiment_name!r}")
        elif latest := our_runs(client, limit=1):
            experiment = client.get_experiment(latest[0].info.experiment_id)
        else:
            return f"/#/experiments?{_CLASSIC_PAGES}"
        route = f"/#/experiments/{experiment.experiment_id}/runs?{_CLASSIC_PAGES}"
        runs = client.search_runs([experiment.experiment_id], _NO_TRIALS, max_results=_RECENT_RUNS)
        state = _view({name for run in runs for name in run.data.metrics})
        view = json.dumps(
            {"name": _VIEW, "createdAt": experiment.creation_time or 0, "state": state}
        )
        if experiment.tags.get(_VIEW_TAG) != view:
            try:
                client.set_experiment_tag(experiment.experiment_id, _VIEW_TAG, view)
            except MlflowException:  # one may read runs without the right to change anything
                if _VIEW_TAG not in experiment.tags:
                    return route
    return f"{route}&viewStateShareKey={_VIEW}"


def _view(logged: Iterable[str]) -> str:
    """The scores come early, since a side panel leaves the table only 700 of 1280 px."""
    names = [f"{split}/{measure}" for measure in _MEASURES for split in ("best_val", "test")]
    scores = {
        f"metrics.`{name}`": 8 * len(name) + 10 for name in names if name in {*logged, *names[:2]}
    }
    widths = {"attributes.`Run Name`": 200, "runDateAndNestInfo": 150, **scores, "duration": 80}
    return json.dumps(
        {
            "selectedColumns": list(scores),
            "columnOrder": list(widths),
            "columnWidths": widths,
            "searchFilter": _NO_TRIALS,
            # Under the name `start_time`, the same order would fold a sweep's fits away.
            "orderByKey": "attributes.`created`",
            "orderByAsc": False,
        }
    )


def overview_link(run: Run) -> str:
    return f"[All figures, tables and trees on one page]({_overview_route(run)})"


def overview_address(run: Run) -> str:
    if tracking_uri().startswith(("http://", "https://")):
        return f"{printable_uri().rstrip('/')}/{_overview_route(run)}"
    return f"{OVERVIEW} of run {run.info.run_id}"


def _overview_route(run: Run) -> str:
    page = f"#/experiments/{run.info.experiment_id}/runs/{run.info.run_id}/artifacts/{OVERVIEW}"
    return f"{page}?{_CLASSIC_PAGES}"


def description_tag(run: Run, markdown: str) -> dict[str, str]:
    """Our part of the description is replaced, and whatever the user has written there stays."""
    if len(markdown) > _LONGEST_DESCRIPTION:
        markdown = markdown[:_LONGEST_DESCRIPTION].rpartition("\n")[0] + "\n\n…"
    before, _, rest = run.data.tags.get(_DESCRIPTION_TAG, "").partition(_START)
    parts = before.rstrip(), _START, markdown.rstrip(), _END, rest.partition(_END)[2].lstrip()
    return {_DESCRIPTION_TAG: "\n\n".join(filter(None, parts))}
