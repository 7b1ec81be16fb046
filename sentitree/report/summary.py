"""The report as JSON."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Any

from sentitree.labels import THREE_CLASSES
from sentitree.report.findings import Findings, Verdict
from sentitree.report.groups import Breakdown
from sentitree.report.mentions import Mention, Subject
from sentitree.report.rows import Rows
from sentitree.report.trend import Change, Trend
from sentitree.text.markup import readable

type Json = dict[str, Any]

_EXAMPLES_OF_A_POINT, _EXAMPLES_PER_POLARITY = 10, 3


def summary(findings: Findings) -> Json:
    rows, verdicts, trend = findings.rows, findings.verdicts, findings.trend
    problems = [_point(problem, rows) for problem in findings.problems]
    breakdowns = [_breakdown(findings, at) for at in range(len(rows.breakdowns))]
    over_time: Json = {}
    if trend is not None:
        overall, *of_problems = trend.changes[(None,) * len(breakdowns)]
        for problem, change in zip(problems, of_problems, strict=True):
            problem["change"] = change
        periods = _periods(trend, verdicts, range(len(verdicts)))
        over_time = {"trend_by": trend.periods.unit, "change": overall, "trend": periods}
    return {
        "source": rows.source,
        "texts": len(verdicts),
        **_counts(verdicts),
        "not_english": sum(not verdict.english for verdict in verdicts),
        "repeats": rows.repeats,
        "problems": problems,
        "likings": [_point(liking, rows) for liking in findings.likings],
        **over_time,
        **(breakdowns[0] if breakdowns else {}),
        **({"further_breakdowns": breakdowns[1:]} if breakdowns[1:] else {}),
        "topics": [_topic(topic, rows) for topic in findings.topics],
    }


def _counts(items: Sequence[Verdict] | Sequence[Mention]) -> dict[str, int]:
    counts = Counter(item.polarity for item in items)
    return {polarity: counts[polarity] for polarity in THREE_CLASSES}


def _point(point: Subject, rows: Rows) -> Json:
    """Its examples are spread from the strongest passage to the weakest."""
    step = max(1, len(point.mentions) // _EXAMPLES_OF_A_POINT)
    examples = [_example(m, rows) for m in point.mentions[::step][:_EXAMPLES_OF_A_POINT]]
    lines = sorted(rows.lines[text] for text in point.texts)
    return {"term": point.term, "texts": len(lines), "examples": examples, "rows": lines}


def _topic(topic: Subject, rows: Rows) -> Json:
    examples = [
        _example(mention, rows)
        for polarity in THREE_CLASSES
        for mention in islice(
            (m for m in topic.mentions if m.polarity == polarity), _EXAMPLES_PER_POLARITY
        )
    ]
    groups = {"groups": _by_group(topic, rows.breakdowns[0])} if rows.breakdowns else {}
    return {"term": topic.term, **_counts(topic.mentions), **groups, "examples": examples}


def _by_group(topic: Subject, breakdown: Breakdown) -> Json:
    members: dict[int, list[Mention]] = {}
    for mention in topic.mentions:
        members.setdefault(breakdown.of_texts[mention.text], []).append(mention)
    return {breakdown.groups[group]: _counts(own) for group, own in members.items()}


def _example(mention: Mention, rows: Rows) -> Json:
    text = rows.texts[mention.text]
    return {
        "row": rows.lines[mention.text],
        "id": rows.ids[mention.text] or None,
        "polarity": mention.polarity,
        "score": mention.score,
        "text": readable(text[slice(*mention.passage)]),
        "phrase": readable(text[slice(*mention.mark)]) or None,
    }


def _breakdown(findings: Findings, at: int) -> Json:
    every, trend = findings.rows.breakdowns, findings.trend
    column, names, of_texts, is_by_month = every[at]
    members: list[list[int]] = [[] for _ in names]
    for text, group in enumerate(of_texts):
        members[group].append(text)
    counts = [Counter(of_texts[text] for text in problem.texts) for problem in findings.problems]

    def described(group: int) -> Json:
        texts, over_time = members[group], {}
        problems: list[Json] = [
            {"term": problem.term, "texts": of_problem[group]}
            for problem, of_problem in zip(findings.problems, counts, strict=True)
        ]
        if trend is not None and not is_by_month:
            choice = tuple(group if other == at else None for other in range(len(every)))
            none: list[Change] = [None] * (1 + len(problems))
            overall, *of_problems = trend.changes.get(choice, none)
            problems = [p | {"change": c} for p, c in zip(problems, of_problems, strict=True)]
            over_time = {"change": overall, "trend": _periods(trend, findings.verdicts, texts)}
        return {
            "group": names[group],
            "texts": len(texts),
            **_counts([findings.verdicts[text] for text in texts]),
            "problems": sorted((p for p in problems if p["texts"]), key=lambda p: -p["texts"]),
            **over_time,
        }

    return {"by": column, "groups": [*map(described, range(len(names)))]}


def _periods(trend: Trend, verdicts: Sequence[Verdict], texts: Sequence[int]) -> list[Json]:
    """Each with Wilson's 95% interval of its negative share."""
    from scipy.stats import binomtest  # only a report with dates waits for this

    _, names, of_texts = trend.periods
    sizes = Counter(of_texts[text] for text in texts)
    negative = Counter(of_texts[text] for text in texts if verdicts[text].polarity == "negative")
    periods = []
    for at in sorted(sizes.keys() - {-1}):
        low, high = binomtest(negative[at], sizes[at]).proportion_ci(0.95, "wilson")
        shares = {"share": negative[at] / sizes[at], "low": low, "high": high}
        counts = {"period": names[at], "texts": sizes[at], "negative": negative[at]}
        periods.append(counts | {name: round(float(share), 4) for name, share in shares.items()})
    return periods
