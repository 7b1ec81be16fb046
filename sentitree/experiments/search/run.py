"""A search for the best settings: Optuna's trials as child runs, fitted by the sweep's workers."""

import logging
import re
import sys
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

import optuna
import yaml
from filelock import FileLock
from optuna.exceptions import UpdateFinishedTrialError
from optuna.trial import TrialState

from sentitree.errors import SentitreeError
from sentitree.experiments import hardware
from sentitree.experiments.configs import as_flags, digest, values_in
from sentitree.experiments.search.report import ranked, report, trial_line
from sentitree.experiments.search.space import Search
from sentitree.experiments.search.storage import (
    counted,
    founding,
    load_study,
    open_storage,
    storage_errors,
)
from sentitree.experiments.workers import DismissedError, Job, Main, Worker, share_out
from sentitree.readers.decoding import read_text
from sentitree.render.tables import as_text
from sentitree.system.files import refuse_overwriting, replacing
from sentitree.system.places import run_folder, store_folder
from sentitree.tracking.run import RunLogger
from sentitree.tracking.store import TRIAL_TAG
from sentitree.tracking.sweeps import child_tags, mark_killed, parent_run

log = logging.getLogger(__name__)

_MOST_ALIKE_FAILURES = 10


class _NoResultError(Exception):
    """Fails a trial, but not the search."""


@dataclass
class _Trials:
    """This command's part in a search. Each of its threads loads a study of its own."""

    spec: Search
    flags: list[str]
    parent: RunLogger
    experiment: str
    load: Callable[[], optuna.Study]
    command: str = field(default_factory=lambda: uuid.uuid4().hex)
    failures: list[str | None] = field(default_factory=list)  # None for each that did not fail

    def work(self, worker: Worker) -> None:
        """Until all trials have ended, here and elsewhere: one that is killed has to be redone."""
        study = self.load()
        while not worker.is_dismissed:
            optuna.storages.fail_stale_trials(study)
            trials = counted(study, self.command)
            if len(trials) < self.spec.trials:
                with suppress(UpdateFinishedTrialError):  # taken for killed, as after a suspend
                    study.optimize(lambda trial: self._run(trial, worker), 1, catch=_NoResultError)
                self._refuse_if_hopeless()
            elif all(trial.state.is_finished() for trial in trials):
                return
            else:
                time.sleep(0.5)

    def _refuse_if_hopeless(self) -> None:
        failures = self.failures
        kinds = {re.sub(r"=\S+", "", failure or "") for failure in failures}  # less flags' values
        if len(failures) >= _MOST_ALIKE_FAILURES and all(failures) and len(kinds) == 1:
            raise SentitreeError(f"every trial fails, whatever its settings: {failures[-1]}")

    def _run(self, trial: optuna.Trial, worker: Worker) -> float:
        spec, number, study = self.spec, trial.number, trial.study
        if sum(other.number < number for other in counted(study, self.command)) >= spec.trials:
            raise _NoResultError  # another worker took the last trial at the same moment
        # With one seed for all, a resumed search or a second machine would repeat the first draws.
        study.sampler = optuna.samplers.TPESampler(seed=hash((spec.seed, number)) % 2**32)
        settings, name = spec.draw(trial), f"{self.parent.run_name}, trial {number}"
        tags = child_tags(self.parent.run_id, str(number)) | {TRIAL_TAG: "started"}
        run = RunLogger(name, self.experiment, tags=tags)
        for key, value in {"command": self.command, "run": run.run_id, "flags": settings}.items():
            trial.set_user_attr(key, value)
        is_pruned = False

        def goes_on(validation: int, value: float) -> bool:
            nonlocal is_pruned
            trial.report(value, validation)
            is_pruned = bool(trial.should_prune())
            return not is_pruned

        flags = [f"--experiment={self.experiment}", *self.flags, *as_flags(settings)]
        printed = run_folder(self.parent.run_id) / "logs" / f"{number}.log"
        job = Job([*flags, f"--name={name}"], printed, {}, run.run_id, spec.metric)
        try:
            metrics, config, fingerprint, failure, _ = worker.fit(job, goes_on)
        except DismissedError:
            run.finalize("killed")  # the worker may not have opened it yet
            raise
        self.failures.append(failure)
        state = "failed" if failure else "pruned" if is_pruned else "complete"
        print(trial_line(number, state, spec.metric, metrics, failure, settings), file=sys.stderr)
        run.log_tags({TRIAL_TAG: state})
        if failure:
            trial.set_user_attr("failure", failure)
            run.report.describe(f"Failed: {failure}")
            run.finalize("failed")
            raise _NoResultError
        trial.set_user_attr("metrics", metrics)
        if is_pruned:
            raise optuna.TrialPruned
        trial.set_user_attr("data", fingerprint)
        trial.set_user_attr("config", {k: v for k, v in config.items() if k != "name"})
        return metrics[f"best_{spec.metric}"]


def tune(
    path: Path,
    extra: list[str],
    jobs: int | None,
    experiment: str,
    storage_url: str | None,
    output: Path | None,
    main: Main,
) -> None:
    """`extra` are flags for every trial, `output` gets the best config, and workers run `main`."""
    spec = Search.read(path, extra)
    flags = spec.fixed_flags(path.parent, extra)
    if output is not None and output.is_dir():
        raise SentitreeError(f"--output {output} is a folder")
    choices = [values for values in spec.search.values() if isinstance(values, list)]
    refuse_overwriting(output, [path, *values_in(flags), *choices])
    key = digest([spec.key(path.parent, extra), experiment])
    name = f"{path.stem}-{key}"

    with storage_errors(storage_url):
        storage = open_storage(storage_url)
        with founding(storage, name, spec):
            parent = parent_run(path.stem, [key], experiment)
            folder = run_folder(parent.run_id)
        trials = _Trials(spec, flags, parent, experiment, lambda: load_study(storage, name, spec))
        study = trials.load()
        with ExitStack() as at_end, parent.held_open():
            done = sum(t.state.is_finished() for t in counted(study, trials.command))
            left = max(0, spec.trials - done)
            print(f"{left} of {spec.trials} trials to run", file=sys.stderr)
            share_out(trials.work, main, hardware.worker_environments(jobs, left))

            # Until the run is closed, as other machines may write their report in this folder.
            at_end.enter_context(FileLock(store_folder() / ".report.lock"))
            failed = study.get_trials(deepcopy=False, states=[TrialState.FAIL])
            mark_killed(parent, {str(trial.number) for trial in failed})
            ended = counted(study, trials.command)
            if not (best := ranked(ended, spec)):
                raise SentitreeError(f"every trial failed: {ended[-1].user_attrs['failure']}")
            data = {trial.user_attrs["data"] for trial in best}
            if len(data) > 1 and not any(flag.startswith("data") for flag in spec.search):
                log.warning("The data changed during this search, so its trials do not compare")
            config = yaml.safe_dump(best[0].user_attrs["config"], sort_keys=False)
            parent.report.log_text("search.yaml", read_text(path))
            parent.report.log_text("best.yaml", config)
            table = report(ended, spec, parent)
            output = output or folder / "best.yaml"
            with replacing(output) as stream:
                stream.write(config.encode())
    print(as_text(table))
    print(
        f"Every trial, the history and what mattered: {parent.report.overview_place()}",
        file=sys.stderr,
    )
    print(f"Train and test the best with: sentitree fit --config {output}", file=sys.stderr)
