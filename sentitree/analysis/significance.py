"""Whether two models differ by more than chance, on sentences that both were tested on.

Chance has two sources: which sentences were drawn, and which seeds or folds. SciPy's bootstrap
over whole sentences gives the first, and the spread between runs the second. Both hold the noise
of one run on one sentence, so that is subtracted once. This is Obuchowski and Rockette's method
for several readers of the same cases, with Satterthwaite's degrees of freedom.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from sentitree.analysis.predictions import Predictions
from sentitree.labels import polarities
from sentitree.trees import NO_LABEL

type Array = NDArray[np.float64]
type Statistic = Callable[[Array], Array]  # from counts summed over sentences, `[..., counts]`

_RESAMPLES, _CELLS_AT_ONCE = 2000, 4_000_000


class Measure(NamedTuple):
    """A metric as `[sentences, counts]`, and the way from their sums to its value."""

    counts: Array
    statistic: Statistic

    @property
    def value(self) -> float:
        return float(self.statistic(self.counts.sum(0)))


class Difference(NamedTuple):
    """`low` and `high` bound a 95% interval, and `p` is two-sided."""

    difference: float
    low: float
    high: float
    p: float


def share(sums: Array) -> Array:
    """Of hits and cases."""
    return sums[..., 0] / sums[..., 1].clip(1)


def _macro_f1(sums: Array) -> Array:
    """Of each class's hits, then of how often it was gold or guessed."""
    hits, mentions = np.split(sums, 2, -1)
    return (2 * hits / mentions.clip(1)).sum(-1) / (mentions > 0).sum(-1).clip(1)


def measures(predictions: Predictions) -> dict[str, Measure]:
    """Those of the test's metrics that apply, under the names that it logs them by."""

    def accuracy(hits: object, cases: object) -> Measure:
        return Measure(np.array([hits, cases], float).T, share)

    scored, roots = predictions.scored, predictions.roots
    gold, guess = np.array([tree.label for tree, _ in scored]), roots.argmax(1)
    known, found = gold != NO_LABEL, {}
    nodes = [(tree.labels != NO_LABEL).sum() for tree, _ in scored]
    if known.any():
        found["root_acc"] = accuracy(gold == guess, known)
    if sum(nodes) > known.sum():
        found["node_acc"] = accuracy([(s.guesses == s.tree.labels).sum() for s in scored], nodes)
    signs = np.array([*(polarities(predictions.labels) or [0] * roots.shape[1]), 0])
    if signs[gold].any():
        guessed = np.where(roots @ (signs[:-1] > 0) > roots @ (signs[:-1] < 0), 1, -1)
        found["binary_root_acc"] = accuracy(guessed == signs[gold], signs[gold] != 0)
    if known.any():
        is_gold, is_guess = (np.eye(roots.shape[1])[x] * known[:, None] for x in (gold, guess))
        found["macro_f1"] = Measure(np.hstack([is_gold * is_guess, is_gold + is_guess]), _macro_f1)
    return {f"test/{name}": measure for name, measure in found.items()}


class Fold(NamedTuple):
    """Two models on one test set, each with one or more runs.

    Attributes:
        sentences: `[sentences]`, a number for each, which it keeps in any other fold.
        first: `[runs, sentences, counts]`.
        second: Likewise.
    """

    sentences: NDArray[np.int64]
    first: Array
    second: Array


def paired_test(folds: Sequence[Fold], statistic: Statistic) -> Difference:
    """The second model minus the first, as the mean over runs and then over folds."""
    size = 1 + max(int(fold.sentences.max()) for fold in folds)
    observed = [term[:, 0] for term in _terms(folds, statistic, np.ones((1, size)))]
    difference = float(sum(term.mean() for term in observed))
    if size == 1:
        return Difference(difference, -1, 1, 1)
    # Each is a variance of the difference, with its degrees of freedom.
    parts = [
        (float(term.var(ddof=1)) / len(term), len(term) - 1) for term in observed if len(term) > 1
    ]
    parts.append((_variance_by_sentences(folds, statistic, size), size - 1))
    variance = float(sum(part for part, _ in parts))

    # However small that is, n sentences that differ cannot say more than n tosses of a coin.
    differing = [f.sentences[(f.first.mean(0) != f.second.mean(0)).any(1)] for f in folds]
    least_p = min(1.0, 2.0 ** (1 - len(np.unique(np.concatenate(differing)))))
    if variance < 1e-24:
        return Difference(difference, difference, difference, least_p if difference else 1.0)
    degrees = variance**2 / sum(part**2 / degrees for part, degrees in parts)
    error = stats.t(degrees, scale=variance**0.5)
    reach, p = float(error.ppf(0.975)), 2 * float(error.sf(abs(difference)))
    return Difference(difference, difference - reach, difference + reach, max(p, least_p))


def _terms(folds: Sequence[Fold], statistic: Statistic, weights: Array) -> list[Array]:
    """From `[resamples, sentences]` to independent samples `[repeats, resamples]`, whose means add
    up to the difference: each model's runs or, with several folds, the folds' differences."""
    pairs = []
    for sentences, first, second in folds:
        drawn = weights[:, sentences]
        pairs.append([-statistic(drawn @ first), statistic(drawn @ second)])
    return [np.stack([a.mean(0) + b.mean(0) for a, b in pairs])] if folds[1:] else pairs[0]


def _variance_by_sentences(folds: Sequence[Fold], statistic: Statistic, size: int) -> float:
    """As far as the spread between repeats does not hold it already."""
    counts = [len(term) for term in _terms(folds, statistic, np.ones((1, size)))]

    def of_resamples(drawn: NDArray[np.int64], axis: int) -> Array:
        weights = np.array(
            [np.bincount(row, minlength=size) for row in np.atleast_2d(drawn)], float
        )
        return np.concatenate(_terms(folds, statistic, weights)).reshape(-1, *drawn.shape[:-1])

    resampled = stats.bootstrap(
        (np.arange(size),),
        of_resamples,
        n_resamples=_RESAMPLES,
        batch=max(1, _CELLS_AT_ONCE // size),
        method="percentile",
        rng=0,
    ).bootstrap_distribution
    terms = np.split(resampled, np.cumsum(counts)[:-1])
    noise = [(t - t.mean(0)).var(1).mean() / (len(t) - 1) for t in terms if len(t) > 1]
    return max(0.0, float(np.var(sum(term.mean(0) for term in terms)) - sum(noise)))


def corrected(differences: Sequence[Difference]) -> list[Difference]:
    """With p-values for judging all of them at once, by Benjamini and Hochberg's rule."""
    adjusted = stats.false_discovery_control([difference.p for difference in differences])
    return [d._replace(p=float(p)) for d, p in zip(differences, np.ravel(adjusted), strict=True)]
