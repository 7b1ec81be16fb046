"""`sentitree report`: its figures, and the whole round through a browser and back into training."""

import json
from pathlib import Path

import openpyxl
import pytest
from runs import latest_run

import sentitree
from sentitree.errors import SentitreeError
from sentitree.report.groups import grouped
from sentitree.report.topics import read_topics
from sentitree.system.files import replacing

HOSTILE = "😍😍 </script><img src=x onerror=document.title=1> Wow! The screen is lovely <!--"
LONG = "We waited " + "and waited " * 25 + "but the service never came."
REVIEWS = [
    ("R-1", "The battery is terrible but the screen is great.", "2024-01-30"),
    ("R-2", "Awful batteries. Shipping was wonderfully fast.", "2024-02-01"),
    ("R-3", "", "2024-02-02"),
    ("R-4", HOSTILE, "2024-02-11"),
    ("R-5", "Das Essen war schrecklich und der Kellner war sehr unfreundlich.", ""),
    ("R-6", LONG, "2024-02-12"),
    ("R-7", "This phone is sick", "2024-01-02"),
]


@pytest.fixture
def reviews():
    book = openpyxl.Workbook()
    for row in [("Our reviews",), (), ("Review ID", "Review", "Date"), *REVIEWS]:
        book.active.append(row)
    book.save("reviews.xlsx")
    return "reviews.xlsx"


def test_the_figures_are_those_of_predict(cli, reviews):
    flags = ["--format=json", "--by=date", "--topics=delivery: shipped, courier"]
    report = json.loads(cli("report", reviews, *flags))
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


def test_bad_requests(refused, reviews):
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


@pytest.mark.parametrize(
    ("cells", "groups", "order"),
    [
        (["10", "2.0", "2"], ["10", "2", "2"], ["2", "10"]),
        (["Tea ", "tea", "Mug", "tea"], ["tea", "tea", "Mug", "tea"], ["tea", "Mug"]),
        (["25/03/2024", "01/02/2024"], ["2024-03", "2024-02"], ["2024-02", "2024-03"]),
        (["03/25/2024", "01/02/2024"], ["2024-03", "2024-01"], ["2024-01", "2024-03"]),
        (["March 3, 2024", "31-Jul-18"], ["2024-03", "2018-07"], ["2018-07", "2024-03"]),
    ],
)
def test_groups(cells, groups, order):
    assert grouped(cells, "c") == (groups, order)


def test_dates_that_could_be_either_way_round_are_refused():
    with pytest.raises(SentitreeError, match="cannot tell the day from the month"):
        grouped(["01/02/2024", "03/04/2024"], "date")


def test_topics_from_a_file_or_a_list():
    Path("topics.txt").write_bytes("price\r\n\r\nDelivery: shipping; courier\r\n".encode("utf-16"))
    assert read_topics("topics.txt") == {
        "price": ["price"],
        "Delivery": ["Delivery", "shipping", "courier"],
    }
    assert read_topics("price, battery life") == {
        "price": ["price"],
        "battery life": ["battery life"],
    }


def test_the_whole_round_in_a_browser(cli, reviews, browser):
    cli("report", reviews, "--output=page.html", "--by=Date")
    requests, errors = [], []
    browser.on("request", lambda request: requests.append(request.url))
    browser.on("pageerror", errors.append)
    browser.set_viewport_size({"width": 360, "height": 740})
    browser.goto(Path("page.html").resolve().as_uri())
    entries = browser.locator("#texts > li")
    assert HOSTILE in entries.locator(".text").all_inner_texts()
    assert browser.locator("img").count() == 0

    browser.locator("#praised button").first.focus()
    browser.keyboard.press("Enter")
    assert browser.locator("#passages b").all_inner_texts() == ["screen", "screen"]
    marks = " ".join(browser.locator("#passages mark").all_inner_texts())
    assert ("great" in marks, "lovely" in marks, "terrible" in marks) == (True, True, False)
    browser.select_option("#group", "2024-01")
    assert entries.count() == 2
    browser.select_option("#group", "all")
    browser.select_option("#sort", "least certain first")
    results = sentitree.load().predict(text for _, text, _ in REVIEWS if text)
    sides = [[*r["probabilities"].values()] for r in results]
    certainty = [max(sum(p[:2]), p[2], sum(p[3:])) for p in sides]
    assert (
        entries.first.locator(".text").inner_text()
        == results[certainty.index(min(certainty))]["text"]
    )
    browser.select_option("#filter", "not English")
    assert "row 8 · id R-5" in entries.inner_text()
    browser.select_option("#filter", "all")

    browser.fill("#search", "r-6")
    entries.get_by_role("button", name="Tree").click()
    browser.locator(".node").first.wait_for()
    phrases = results[4]["sentences"][0]["phrases"]
    drawn = browser.locator(".node").evaluate_all(
        "all => all.map(n => n.getAttribute('aria-label'))"
    )
    assert drawn == [f"{LONG[p['start'] : p['end']]}: {p['label']}" for p in phrases]
    assert browser.evaluate("document.documentElement.scrollWidth") <= 360

    browser.fill("#search", "#10")
    entries.get_by_label("Correct the label of row 10").select_option("very positive")
    entries.get_by_role("button", name="Tree").click()
    browser.locator(".node").last.focus()
    for key in ("ArrowDown", "ArrowRight", "Enter", "p"):
        browser.keyboard.press(key)
    phrase = browser.locator(".phrase q").inner_text()
    browser.reload()
    with browser.expect_download() as download:
        browser.get_by_role("button", name="Save 2 corrections").click()
    download.value.save_as(download.value.suggested_filename)
    assert (errors, [url for url in requests if not url.startswith(("file:", "blob:"))]) == ([], [])

    assert "2 of 2 corrections" in cli("fit", "--config=custom", "--data.path=corrections.jsonl")
    after = sentitree.load(latest_run().info.run_id).predict(["This phone is sick", phrase])
    assert [result["label"] for result in after] == ["very positive", "positive"]
