"""The bundled model, through the command line, Python and a browser."""

import csv
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from corpora import TEXTS
from forests import chain
from runs import SENTITREE, call, started

import sentitree
from sentitree.trees import parse_trees

LINES = "".join(f"{text}\n" for text in TEXTS)


@pytest.fixture(scope="module")
def model():
    return sentitree.load()


@pytest.fixture
def predict(cli):
    def run(*flags, content=LINES, name="in.txt"):
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli("predict", name, *flags)

    return run


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def test_jsonl_has_every_phrase_and_equals_python(predict, model):
    results = records(predict("--format=jsonl"))
    assert results == model.predict(TEXTS)
    assert [result["text"] for result in results] == TEXTS
    assert "positive" in results[0]["label"]
    assert (results[1]["label"], results[1]["sentences"]) == (None, [])
    two = results[2]
    assert "negative" in two["label"]
    assert [two["text"][s["start"] : s["end"]][:6] for s in two["sentences"]] == [
        "It’s a",
        "The ca",
    ]
    for sentence in two["sentences"]:
        phrases = sentence["phrases"]
        assert sentence["probabilities"] == phrases[-1]["probabilities"]
        for phrase in phrases:
            assert sum(phrase["probabilities"].values()) == pytest.approx(1, abs=1e-4)
            shares = [*phrase["probabilities"].values()]
            sides = {"negative": sum(shares[:2]), "neutral": shares[2], "positive": sum(shares[3:])}
            assert phrase["polarity"] == max(sides, key=sides.get)
            assert phrase["score"] == pytest.approx(sides["positive"] - sides["negative"], abs=1e-5)
            assert phrase["label"] == max(phrase["probabilities"], key=phrase["probabilities"].get)
            if phrase["children"]:
                left, right = (phrases[child] for child in phrase["children"])
                assert (
                    phrase["start"]
                    == left["start"]
                    < left["end"]
                    <= right["start"]
                    < right["end"]
                    == phrase["end"]
                )
    words = [two["text"][p["start"] : p["end"]] for p in phrases if not p["children"]]
    assert words == ["The", "café", "scene", "(", "sadly", ")", "is", "n't", "fun", ":(", "👎"]
    assert two["unknown_share"] == 0


def test_text_as_people_type_it(model):
    expected = {
        "It isnt great.": "negative",
        "👍": "positive",
        "👎": "negative",
        "No complaints.": "positive",
        "The film is never boring.": "positive",
    }
    assert {result["text"]: result["polarity"] for result in model.predict(expected)} == expected
    bare, closed = model.predict(["Fish &amp; chips, sooo good", "Fish & chips, so good."])
    assert bare["probabilities"] == pytest.approx(closed["probabilities"], abs=0.1)
    bare, closed = model.predict(["So so", "So so."])
    assert bare["probabilities"] == pytest.approx(closed["probabilities"], abs=1e-5)
    assert len(model.encode("So so")) == len(bare["sentences"][0]["phrases"]) == 3


def test_another_language_is_flagged_in_every_format(predict):
    content = "Das Essen war schrecklich.\nmeh\n👍\nThe food was awful.\n"
    assert [r["english"] for r in records(predict("--format=jsonl", content=content))] == [
        False,
        True,
        True,
        True,
    ]
    for form, flag in {
        "text": "not English",
        "tree": "not English",
        "html": "not English",
        "csv": ",False\n",
    }.items():
        assert predict(f"--format={form}", content=content).count(flag) == 1
    Path("in.txt").write_text(content, "utf-8")
    done = call(*SENTITREE, "predict", "in.txt", "--format=brackets")
    assert done.stderr.endswith("Not English, and so not to be relied on: 1 row\n")


def test_a_text_does_not_depend_on_its_batch(model):
    for text, together in zip(TEXTS, model.predict([*TEXTS, "so " * 90])[:-1], strict=True):
        alone = model.predict(text)
        assert alone["label"] == together["label"]
        assert (alone["probabilities"] or {}) == pytest.approx(
            together["probabilities"] or {}, abs=1e-4
        )


def test_readable_formats_keep_blank_lines_and_pass_no_escapes(predict):
    lines = predict().split("\n")
    assert len(lines) == len(TEXTS) + 1
    assert lines[0].endswith(TEXTS[0])
    assert lines[1] == ""
    tree = predict("--format=tree")
    assert "└─" in tree
    assert "\x1b" not in tree + "".join(lines)


def test_a_person_reads_one_verdict_everywhere(predict, cli, model, browser):
    texts = ["A very good film.", "The plot is there, I suppose, and it ends."]
    expected = []
    for result in model.predict(texts):
        shares = [*result["probabilities"].values()]
        expected.append(
            (result["polarity"], f"{max(sum(shares[:2]), shares[2], sum(shares[3:])):.0%}")
        )
    assert (expected[0][0], model.predict(texts[0])["label"]) == ("positive", "very positive")

    def verdicts(output):
        return re.findall(r"^(?:\S+ )?(negative|neutral|positive) +(\d+%)", output, re.M)

    Path("page.html").write_text(predict("--format=html", content="\n".join(texts)), "utf-8")
    assert verdicts(cli("predict", "in.txt")) == expected
    assert verdicts(cli("predict", "in.txt", "--format=tree")) == expected
    cli("report", "in.txt")
    for name, place in (("page", "section > p"), ("report", "#texts .controls > :first-child")):
        browser.goto(Path(f"{name}.html").resolve().as_uri())
        assert verdicts("\n".join(browser.locator(place).all_inner_texts())) == expected


def test_brackets_read_back_as_trees(predict):
    brackets = predict("--format=brackets")
    trees = parse_trees(brackets.splitlines(), num_classes=5)
    assert len(trees) >= 5
    assert min(tree.labels.min() for tree in trees) >= 0
    assert ":-LRB-" in trees[2].words
    assert (
        predict("--format=brackets", content=brackets.splitlines()[0])
        == brackets.splitlines(True)[0]
    )


def test_a_penn_parse_and_a_deep_chain_are_scored_as_they_are(predict):
    parse = "(ROOT\n  (S (NP (DT The) (NN film))\n    (VP (VBZ is) (JJ superb)) (. .)))\n"
    first, deep = records(predict("--format=jsonl", content=parse + chain(5000)))
    spans = [first["text"][p["start"] : p["end"]] for p in first["sentences"][0]["phrases"][5:]]
    assert spans == ["The film", "is superb", "is superb .", "The film is superb ."]
    assert len(deep["sentences"][0]["phrases"]) == 9999


def test_csv_keeps_its_columns(predict):
    content = 'id;Review;label\r\n1;"Superb; a joy";x\r\n\r\n2;=cmd() is awful;-5\r\n'
    output = predict("--format=csv", content=content.encode("utf-16"), name="in.csv")
    first, blank, second = csv.DictReader(io.StringIO(output))
    assert (first["id"], first["Review"], first["label"]) == ("1", "Superb; a joy", "x")
    assert float(first["p_very_positive"]) > float(second["p_very_positive"])
    assert not any(blank.values())
    assert (second["Review"], second["label"]) == ("'=cmd() is awful", "-5")


def test_a_jsonl_column(predict, refused):
    content = '{"a": "so very good", "b": "so very bad"}\n\n{"a": null, "b": "x \\ud83d"}\n'
    results = records(predict("--format=jsonl", "--column=b", content=content, name="in.jsonl"))
    assert [result["text"] for result in results] == ["so very bad", "", "x ?"]
    assert "choose one of 'a', 'b' with --column" in refused("predict", "in.jsonl", "--column=c")


PROSE = ["Looks great, but it broke in a day", "Nice, but far too noisy", "Terrible, and a waste"]
SHORT = ["Great phone", "Awful battery", "Liked", "Would buy again"]


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("in.csv", "\n".join(SHORT), SHORT),
        ("in.csv", "\n".join(["Reviews", *PROSE]), PROSE),
        ("in.csv", "\n".join(PROSE), PROSE),
        ("in.csv", "".join(f'"{text}"\n' for text in ["review", *PROSE]), PROSE),
        ("in.txt", "".join(f"{text}\t{i % 2}\n" for i, text in enumerate(PROSE)), PROSE),
        ("in.txt", "".join(f"{text};{i % 2}\n" for i, text in enumerate(PROSE)), PROSE),
        ("in.txt", "".join(f"__label__a {text}\n" for text in PROSE), PROSE),
        ("in.txt", "Good phone\nBad phone\n" * 9, ["Good phone", "Bad phone"] * 9),
        ("in.txt", "((Great)) phone\nBad.", ["((Great)) phone", "Bad."]),
        ("in.txt", "A café\n".encode() + b"It wasn\x92t", ["A café", "It wasn’t"]),
        ("in.json", json.dumps(PROSE), PROSE),
    ],
    ids=range(11),
)
def test_no_part_of_a_text_is_lost(predict, name, content, texts):
    assert [
        r["text"] for r in records(predict("--format=jsonl", content=content, name=name))
    ] == texts


def test_several_files_each_get_a_line_on_standard_error():
    Path("a.txt").write_text("Superb.\n")
    Path("b.csv").write_text("Our reviews\n\nid,review\n1,So dull.\n2,So good.\n")
    done = call(*SENTITREE, "predict", "a.txt", "b.csv")
    assert len(done.stdout.splitlines()) == 3
    assert done.stderr.splitlines() == [
        "Read a.txt: 1 row",
        "Read b.csv: 2 rows, text from column 'review', left out 1 row above the header",
    ]


@pytest.mark.parametrize(
    "flags", [["--input=lines", "--column=a"], ["--sheet=a"], ["--input=jsonl", "--header=true"]]
)
def test_an_option_that_cannot_act_is_refused(refused, flags):
    Path("in.txt").write_text('{"a": "so good"}\n')
    assert "does not apply" in refused("predict", "in.txt", *flags)


@pytest.mark.parametrize("form", ["csv", "brackets"])
def test_a_terminal_gets_no_escapes(predict, monkeypatch, form):
    assert "\x1b" in predict(f"--format={form}")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "\x1b" not in predict(f"--format={form}")


def test_loading_leaves_the_host_alone():
    script = """
import csv, os, torch
before = dict(os.environ), csv.field_size_limit(), torch.get_num_threads()
import sentitree
sentitree.load().predict("Good.")
assert before == (dict(os.environ), csv.field_size_limit(), torch.get_num_threads())
"""
    call(sys.executable, "-c", script, env={"PATH": os.environ["PATH"]})


def test_a_line_of_5000_words(model):
    result = model.predict("very good " * 2500)
    assert sum((len(s["phrases"]) + 1) // 2 for s in result["sentences"]) == 5000


@pytest.mark.parametrize(("flags", "line"), [([], "Superb."), (["--column=t"], '{"t": "Superb."}')])
def test_a_pipe_is_answered_line_by_line_without_heavy_imports(flags, line):
    command = [sys.executable, "-X", "importtime", "-m", "sentitree", "predict", *flags]
    with (
        Path("log").open("w") as log,
        started(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        for _ in range(2):
            process.stdin.write(f"{line}\n".encode())
            process.stdin.flush()
            assert b"positive" in process.stdout.readline()
    imported = {entry.rpartition("|")[2].strip() for entry in Path("log").read_text().splitlines()}
    assert "torch" in imported
    assert not imported & {"lightning", "mlflow", "transformers", "torchmetrics", "torch._dynamo"}


def test_appending_to_the_input_is_refused():
    Path("in.txt").write_text("Good.\n")
    with Path("in.txt").open("a") as stream:
        done = subprocess.run(
            [*SENTITREE, "predict", "in.txt"], stdout=stream, stderr=subprocess.PIPE
        )
    assert (done.returncode, Path("in.txt").read_text()) == (1, "Good.\n")
    assert b"is the input" in done.stderr


def test_help_imports_no_torch():
    done = call(sys.executable, "-X", "importtime", "-m", "sentitree", "--help")
    assert "predict" in done.stdout
    assert "torch" not in done.stderr


def test_the_page_in_a_browser(predict, browser):
    long = " ".join(["an utterly WONDERFUL but overwhelmingly slow mammoth movie of 1999"] * 5)
    Path("page.html").write_text(
        predict("--format=html", content="\n".join([*TEXTS, long])), "utf-8"
    )
    requests = []
    browser.on("request", lambda request: requests.append(request.url))
    browser.goto(Path("page.html").resolve().as_uri())
    assert (browser.title(), browser.locator("script").count(), len(requests)) == (
        "Sentiment",
        0,
        1,
    )
    assert TEXTS[3] in browser.locator("h2").all_inner_texts()

    assert browser.locator("section > p").nth(1).inner_text().endswith("% · row 3")
    assert browser.locator("#summary").inner_text().startswith("5 texts, ")
    assert (
        browser.locator("#summary").bounding_box()["y"]
        < browser.locator("h2").first.bounding_box()["y"]
    )
    colours = browser.locator(".verdict").evaluate_all("all => all.map(v => v.style.background)")
    assert colours[0] != colours[1]
    assert browser.evaluate("document.documentElement.scrollWidth <= innerWidth")

    tree = browser.locator("svg").last
    boxes = tree.locator(".word").evaluate_all(
        "all => all.map(w => w.getBoundingClientRect().toJSON())"
    )
    assert len(boxes) == 50
    assert min(box["height"] for box in boxes) >= 14
    assert all(a["bottom"] < b["top"] for a, b in zip(boxes, boxes[1:]))  # noqa: B905, RUF007
    node = browser.locator(".node").nth(1)
    node.hover()
    assert node.locator("circle").evaluate("c => getComputedStyle(c).strokeWidth") == "3px"
    assert node.locator("title").text_content().startswith("wonderful\nvery negative: ")
    assert node.locator("text").text_content() in ("+", "++")
