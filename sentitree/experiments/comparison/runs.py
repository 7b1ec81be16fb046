"""Runs, or rows of a sweep, compared through the predictions that their tests saved."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mean
from typing import NamedTuple

import numpy as np
from mlflow import MlflowClient
from mlflow.entities import Run

from sentitree.analysis.predictions import FILE, Predictions, ensemble
from sentitree.analysis.scored import ScoredTree
from sentitree.analysis.significance import Difference, Fold, corrected, measures, paired_test
from sentitree.data.copies import text_keys
from sentitree.errors import SentitreeError
from sentitree.tracking.lookup import Group, artifact_of_test, find_groups
from sentitree.tracking.store import TRIAL_TAG, open_client, require_store
from sentitree.trees import NO_LABEL

type Sentence = tuple[int, int, int]  # its text's key, its gold label, and which copy it is


class _TestSet(NamedTuple):
    labels: tuple[str, ...]
    sentences: tuple[Sentence, ...]


class _Tested:
    """One run's predictions, in an order that does not depend on the file that they came from."""

    def __init__(self, predictions: Predictions) -> None:
        labels, scored = predictions
        keys = text_keys([tree for tree, _ in scored]).tolist()
        copies: Counter[tuple[int, int]] = Counter()
        by_sentence = {}
        for key, item in zip(keys, scored, strict=True):
            copies[key, item.tree.label] += 1
            by_sentence[key, item.tree.label, copies[key, item.tree.label]] = item
        self.test_set = _TestSet(labels, tuple(sorted(by_sentence)))
        self.scored = [by_sentence[sentence] for sentence in self.test_set.sentences]
        self.measures = measures(Predictions(labels, self.scored))

    def phrases(self) -> bytes | None:
        """Stands for the labelled phrases, if there are any."""
        if "test/node_acc" not in self.measures:
            return None
        nodes = np.concatenate([np.c_[tree.spans, tree.labels] for tree, _ in self.scored])
        return hashlib.sha256(nodes[nodes[:, -1] != NO_LABEL].tobytes()).digest()


@dataclass
class Entry:
    """A run, or several that repeat one another, by the test set that each had."""

    given: str
    name: str
    runs: list[Run]
    tests: dict[_TestSet, list[_Tested]]

    def values(self, metric: str) -> list[float]:
        return [test.measures[metric].value for tests in self.tests.values() for test in tests]

    def value(self, metric: str) -> float:
        return mean(mean(t.measures[metric].value for t in tests) for tests in self.tests.values())


class Comparison:
    """`names` are as `find_groups` takes them. All are compared with the first."""

    def __init__(self, names: Sequence[str]) -> None:
        require_store()
        client = open_client()
        groups = [group for name in names for group in find_groups(client, name)]
        if len(groups) < 2:
            raise SentitreeError("name two or more runs, or a sweep with several rows")
        tested = _read_tests(client, groups)
        taken = Counter(group.name for group in groups)
        self.entries = [_entry(group, tested, taken[group.name] > 1) for group in groups]
        _refuse_other_data(self.entries)
        tests = [test for e in self.entries for tests in e.tests.values() for test in tests]
        self.labels = tests[0].test_set.labels
        self.metrics = [m for m in tests[0].measures if all(m in test.measures for test in tests)]
        if not self.metrics:
            raise SentitreeError("these runs have no metric in common")

    @property
    def num_sentences(self) -> int:
        return len(self._numbers)

    @cached_property
    def _numbers(self) -> dict[Sentence, int]:
        every = {sentence for test_set in self.entries[0].tests for sentence in test_set.sentences}
        return {sentence: number for number, sentence in enumerate(sorted(every))}

    @cached_property
    def differences(self) -> dict[str, list[Difference]]:
        """For each metric, of each entry but the first."""
        others = self.entries[1:]
        return {m: corrected([self._test(entry, m) for entry in others]) for m in self.metrics}

    def _test(self, entry: Entry, metric: str) -> Difference:
        folds = [
            Fold(
                np.array([self._numbers[sentence] for sentence in test_set.sentences]),
                np.stack([test.measures[metric].counts for test in first]),
                np.stack([test.measures[metric].counts for test in entry.tests[test_set]]),
            )
            for test_set, first in self.entries[0].tests.items()
        ]
        some_test = next(iter(entry.tests.values()))[0]
        found = paired_test(folds, some_test.measures[metric].statistic)
        # With few runs, Student's interval reaches beyond what a share can gain or lose.
        ours = self.entries[0].values(metric)
        return found._replace(low=max(found.low, -max(ours)), high=min(found.high, 1 - min(ours)))

    def settings(self) -> dict[str, list[str]]:
        """Each entry's values of the parameters in which the entries differ."""
        names = sorted({name for e in self.entries for run in e.runs for name in run.data.params})
        values = {
            name: [
                ", ".join(sorted({run.data.params.get(name, "-") for run in entry.runs}))
                for entry in self.entries
            ]
            for name in names
        }
        return {name: of_entries for name, of_entries in values.items() if len({*of_entries}) > 1}

    def ensemble_values(self, entries: Sequence[Entry]) -> dict[str, float]:
        """The metrics of the mean probabilities of all those entries' runs."""
        folds = [
            measures(Predictions(self.labels, _together(entries, test_set)))
            for test_set in entries[0].tests
        ]
        return {metric: mean(fold[metric].value for fold in folds) for metric in self.metrics}

    def disagreements(self) -> Iterator[list[ScoredTree]]:
        """Each entry's tree, for the sentences to which the entries give different labels."""
        for test_set in self.entries[0].tests:
            each = [_together([entry], test_set) for entry in self.entries]
            for trees in zip(*each, strict=True):
                if len({int(probabilities[-1].argmax()) for _, probabilities in trees}) > 1:
                    yield list(trees)


def _together(entries: Sequence[Entry], test_set: _TestSet) -> list[ScoredTree]:
    members = [test.scored for entry in entries for test in entry.tests[test_set]]
    return [ensemble(trees) for trees in zip(*members, strict=True)]


def _entry(group: Group, tested: Mapping[str, _Tested], needs_id: bool) -> Entry:
    tests: dict[_TestSet, list[_Tested]] = {}
    for test in (tested[run.info.run_id] for run in group.runs):
        tests.setdefault(test.test_set, []).append(test)
    name = f"{group.name} ({group.runs[0].info.run_id[:8]})" if needs_id else group.name
    return Entry(group.given, name, group.runs, tests)


def _read_tests(client: MlflowClient, groups: Sequence[Group]) -> dict[str, _Tested]:
    tested, lacking = {}, []
    for run_id, run in {run.info.run_id: run for group in groups for run in group.runs}.items():
        if (content := artifact_of_test(client, run, FILE)) is None:
            lacking.append(run)
        else:
            tested[run_id] = _Tested(Predictions.from_parquet(content, f"run {run_id}"))
    if lacking:
        raise SentitreeError(
            f"{lacking[0].info.run_name} has no saved predictions; {_remedy(*lacking)}"
        )
    return tested


def _remedy(run: Run, *others: Run) -> str:
    if TRIAL_TAG in run.data.tags:
        return "a trial is never tested, so fit its config.yaml"
    if "best_epoch" not in run.data.metrics:
        return "compare needs a finished fit or a new `sentitree test`"
    likewise = f", likewise for {' '.join(other.info.run_id for other in others)}," * bool(others)
    return f"run `sentitree test --ckpt_path {run.info.run_id}`{likewise} and compare again"


def _refuse_other_data(entries: Sequence[Entry]) -> None:
    def account(entry: Entry) -> str:
        sizes = sum(len(test_set.sentences) for test_set in entry.tests)
        sets = f" in {len(entry.tests)} test sets" * (len(entry.tests) > 1)
        return f"{sizes:,} sentences{sets} with {len(next(iter(entry.tests)).labels)} classes"

    first = entries[0]
    for entry in entries[1:]:
        if entry.tests.keys() != first.tests.keys():
            how = f"{account(first)}, against {account(entry)}"
            how = (
                how if account(first) != account(entry) else "the sentences or their labels differ"
            )
            raise SentitreeError(
                f"{first.name} and {entry.name} were tested on different data: {how}"
            )
    if len({test_set.labels for test_set in first.tests}) > 1:
        raise SentitreeError(
            f"the runs of {first.name} were tested on different data: the classes differ"
        )
    for test_set in first.tests:
        if len({test.phrases() for e in entries for test in e.tests[test_set]} - {None}) > 1:
            raise SentitreeError(
                "the runs were tested on different data: the phrases' labels differ"
            )
