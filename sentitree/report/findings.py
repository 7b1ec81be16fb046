"""A report's texts through the models, kept in the compact form that it needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from sentitree.errors import SentitreeError
from sentitree.inference.inputs import warn_of_foreign
from sentitree.inference.predictor import CHARACTERS_PER_BLOCK, Predictor
from sentitree.labels import polarities
from sentitree.readers.table import listed
from sentitree.report.mentions import Subject
from sentitree.report.packing import packed_trees
from sentitree.report.points import Points
from sentitree.report.rows import Rows
from sentitree.report.topics import Topics, complaints_among
from sentitree.report.trend import Trend, changes, periods_of
from sentitree.trees.tree import blocks

_SAME = 0.8  # of a problem's texts; a user's topic that has these stands for it


class Verdict(NamedTuple):
    """On one text. `certainty` is the probability of its polarity."""

    polarity: str
    score: float
    certainty: float
    english: bool


@dataclass(frozen=True)
class Findings:
    """`trees` has each text's `packed_trees`, if they were asked for."""

    rows: Rows
    labels: tuple[str, ...]
    verdicts: list[Verdict]
    problems: list[Subject]
    likings: list[Subject]
    topics: list[Subject]
    trend: Trend | None
    trees: list[NDArray[np.uint8]]


def examine(
    predictor: Predictor, rows: Rows, own_topics: Mapping[str, Sequence[str]], with_trees: bool
) -> Findings:
    if polarities(predictor.labels) is None:
        raise SentitreeError(f"the model's labels ({listed(predictor.labels)}) are no sentiment")
    terms = [term for of_topic in own_topics.values() for term in of_topic]
    complaints = complaints_among(terms, predictor)
    topics, points = Topics(own_topics, complaints), Points()
    verdicts: list[Verdict] = []
    trees = []
    with tqdm(total=len(rows.texts), unit=" texts", leave=False, disable=None, delay=1) as progress:
        for block in blocks([len(text) + 1 for text in rows.texts], CHARACTERS_PER_BLOCK):
            answers = predictor.tagged(rows.texts[block])
            trees += packed_trees([prediction for prediction, _ in answers]) if with_trees else []
            for index, (prediction, tags) in enumerate(answers, block.start):
                topics.add(index, prediction, tags)
                points.add(index, prediction, tags)
                certainty, english = round(prediction.verdict()[1], 6), bool(prediction.is_english)
                verdicts.append(
                    Verdict(**prediction.polarity_fields(), certainty=certainty, english=english)
                )
            progress.update(block.stop - block.start)
    warn_of_foreign(sum(not verdict.english for verdict in verdicts))

    ranked = topics.most_mentioned_first()
    own = [topic for topic in ranked if topic.is_own and topic.term in complaints]
    problems = _with_own(points.commonest(-1, rows.texts), own)
    likings, trend = points.commonest(1, rows.texts), _trend(rows, verdicts, problems)
    return Findings(rows, predictor.labels, verdicts, problems, likings, ranked, trend, trees)


def _with_own(found: list[Subject], topics: Sequence[Subject]) -> list[Subject]:
    """With the user's topics that are complaints in themselves."""
    own = [replace(t, mentions=[m for m in t.mentions if m.polarity == "negative"]) for t in topics]
    for topic in own:
        texts = {*topic.texts}
        found = [
            problem
            for problem in found
            if len(texts.intersection(problem.texts)) < _SAME * len(problem.texts)
        ]
    problems = [problem for problem in own + found if problem.mentions]
    return sorted(problems, key=lambda problem: -len(problem.mentions))


def _trend(rows: Rows, verdicts: Sequence[Verdict], problems: Sequence[Subject]) -> Trend | None:
    if rows.dates is None:
        return None
    negative = [index for index, verdict in enumerate(verdicts) if verdict.polarity == "negative"]
    sets = [negative, *(problem.texts for problem in problems)]
    return Trend(periods_of(rows.dates), changes(rows.dates, rows.breakdowns, sets))
