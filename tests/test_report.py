"""`sentitree report`: its figures, its problems, and what it makes of a table."""

import json
from itertools import chain
from pathlib import Path

import pytest
from reports import REVIEWS, table_of, workbook

import sentitree
from sentitree.report.groups import by_value
from sentitree.report.topics import read_topics
from sentitree.system.files import replacing


def report_of(cli, rows, *flags):
    return json.loads(cli("report", table_of(rows), "--format=json", *flags))


def test_the_figures_are_those_of_predict(cli):
    flags = ["--format=json", "--by=date", "--topics=delivery: shipped, courier"]
    report = json.loads(cli("report", workbook(), *flags))
    polarities = [r["polarity"] for r in sentitree.load().predict(text for _, text, _ in REVIEWS)]
    for polarity in ("negative", "neutral", "positive"):
        assert report[polarity] == polarities.count(polarity)
    assert (report["texts"], report["not_english"]) == (6, 1)
    sizes = [(group["group"], group["texts"]) for group in report["groups"]]
    assert sizes == [("2024-01", 2), ("2024-02", 3), ("(none)", 1)]
    topics = {topic["term"]: topic for topic in report["topics"]}
    assert list(topics)[:2] == ["battery", "screen"]
    assert (topics["battery"]["negative"], topics["screen"]["positive"]) == (2, 2)
    assert (topics["delivery"]["positive"], "shipping" in topics) == (1, False)
    example = next(e for e in topics["battery"]["examples"] if e["id"] == "R-1")
    assert example["row"] == 4
    assert "terrible" in example["phrase"]
    assert "great" not in example["phrase"]


def test_bad_requests(refused):
    reviews = workbook()
    assert "is the input" in refused("report", reviews, "--output", reviews)
    Path("t.txt").write_text("price\n")
    Path("link.txt").hardlink_to("t.txt")
    assert "is the input" in refused("report", reviews, "--topics=t.txt", "--output=link.txt")
    assert "no single column 'shop'" in refused("report", reviews, "--by=shop")
    assert "no such file of topics" in refused("report", reviews, "--topics=mine.txt")
    assert not Path("report.html").exists()


def test_two_writers_of_one_file_each_leave_it_whole():
    with replacing(Path("out")) as first, replacing(Path("out")) as second:
        first.write(b"first")
        second.write(b"the second")
    assert (Path("out").read_text(), [*Path().glob(".out*")]) == ("first", [])


def test_markup_is_neither_a_thing_nor_in_a_quote(cli):
    rows = ["Lovely hotel.<br /><br />Great &#34;staff&#34; and <b>food</b>.", "<br>"]
    Path("r.csv").write_text("\n".join(["text", *rows]))
    report = json.loads(cli("report", "r.csv", "--format=json"))
    quotes = {topic["term"]: topic["examples"][0]["text"] for topic in report["topics"]}
    assert (report["texts"], "br" in quotes, quotes["food"]) == (
        1,
        False,
        'Great "staff" and food.',
    )


def test_problems_are_phrases_with_their_forms_and_synonyms_as_one(cli):
    wrong = {
        "crash": ["It keeps crashing.", "The app crashes when I pay.", "It crashed twice today."],
        "work": ["The search is not working.", "It stopped working.", "The map doesn't work."] * 2,
        "rude": [
            "The driver was rude.",
            "Very unprofessional driver.",
            "Such an unfriendly driver.",
        ],
    }
    others = ["Worst app.", "Not good.", "This app is terrible.", "It never crashes, I love it."]
    others += [
        "Very easy to use.",
        "So simple to use.",
        "Easy to use.",
        "Great app!",
        "The map works well.",
    ]
    texts = [*chain(*wrong.values()), *others]
    report = report_of(cli, [("id", "text"), *enumerate(texts)])
    assert len(report["problems"]) == len(wrong)
    for word, expected in wrong.items():
        (problem,) = (p for p in report["problems"] if texts[p["rows"][0] - 2] in expected)
        assert sorted(texts[row - 2] for row in problem["rows"]) == sorted(expected)
        assert sorted(example["text"] for example in problem["examples"]) == sorted(expected)
        assert problem["texts"] == len(expected)
        assert word in problem["term"]
    assert "work" in report["problems"][0]["term"]
    liked = report["likings"][0]
    assert (liked["texts"], liked["term"].endswith("to use")) == (3, True)


def test_a_topic_that_is_a_complaint_counts_as_one(cli):
    texts = ["It crashes.", "Crashes at every start.", "It stopped working in May."]
    texts += ["Lovely, and it never crashes!", "The price is fair.", "The price is too high."]
    report = report_of(cli, [("text",), *zip(texts)], "--topics=crash, stopped working, price")
    counts = {t["term"]: (t["negative"], t["positive"]) for t in report["topics"]}
    assert [counts[term] for term in ("crash", "stopped working", "price")] == [
        (2, 1),
        (1, 0),
        (1, 1),
    ]
    problems = {problem["term"]: problem["rows"] for problem in report["problems"]}
    assert (problems["crash"], problems["stopped working"]) == ([2, 3], [4])
    assert "price" not in problems
    assert sum(2 in rows for rows in problems.values()) == 1


def test_topics_from_a_file_or_a_list():
    Path("topics.txt").write_bytes("price\r\n\r\nDelivery: shipping; courier\r\n".encode("utf-16"))
    assert read_topics("topics.txt") == {
        "price": ["price"],
        "Delivery": ["Delivery", "shipping", "courier"],
    }
    assert read_topics("battery life, crash, price: fee, expensive, size: fit") == {
        "battery life": ["battery life"],
        "crash": ["crash"],
        "price": ["price", "fee", "expensive"],
        "size": ["size", "fit"],
    }


def test_repeated_rows_count_once_unless_they_are_kept(cli):
    rows = [("Awful.", "red"), ("Awful. ", "red"), ("Awful.", "blue"), ("Lovely.", "red")]
    table = [("", "text", "colour"), *((index, *row) for index, row in enumerate(rows))]
    for flags, negative in (([], 2), (["--keep-repeats"], 3)):
        report = report_of(cli, table, *flags)
        assert (report["repeats"], report["negative"], report["positive"]) == (1, negative, 1)


def test_several_text_columns_make_one_text(cli, refused):
    table = [("title", "body"), ("Great screen", "the battery is awful"), ("Rude staff", "")]
    report = report_of(cli, table, "--column=title", "--column=Body")
    quotes = {topic["term"]: topic["examples"][0]["text"] for topic in report["topics"]}
    assert report["texts"] == 2
    assert quotes == {"screen": "Great screen", "battery": table[1][1], "staff": "Rude staff"}
    assert "one --column at a time" in refused(
        "predict", "r.csv", "--column=title", "--column=body"
    )


@pytest.mark.parametrize(
    ("column", "cells", "groups", "order"),
    [
        ("c", ["10", "2.0", "2"], ["10", "2", "2"], ["2", "10"]),
        ("c", ["Tea ", "tea", "Mug", "tea"], ["tea", "tea", "Mug", "tea"], ["tea", "Mug"]),
        ("c", ["1.5", "1.25", ""], ["1.5", "1.25", "(none)"], ["1.25", "1.5", "(none)"]),
        ("version", ["1.10", "1.1", "1.2"], ["1.10", "1.1", "1.2"], ["1.1", "1.2", "1.10"]),
        ("c", ["3.1.10", "3.1.9"], ["3.1.10", "3.1.9"], ["3.1.9", "3.1.10"]),
    ],
)
def test_groups(column, cells, groups, order):
    breakdown = by_value(cells, column)
    assert ([breakdown.groups[at] for at in breakdown.of_texts], breakdown.groups) == (
        groups,
        order,
    )
