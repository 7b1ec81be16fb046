"""The report's page in a browser, and the round from there back into training."""

import json
import re
from pathlib import Path

import pytest
from reports import HOSTILE, LONG, REVIEWS, a_year_of_two_products, table_of, workbook
from runs import latest_run

import sentitree
from sentitree.render.layout import places


@pytest.fixture
def opened(cli, browser):
    errors = []
    browser.on("pageerror", errors.append)

    def open_report(*arguments, width=1200):
        cli("report", *arguments, "--output=page.html")
        browser.set_viewport_size({"width": width, "height": 800})
        browser.goto(Path("page.html").resolve().as_uri())
        return browser

    yield open_report
    assert errors == []


def test_the_address_holds_the_state(opened):
    page = opened(a_year_of_two_products(), "--by=product", "--date=date")
    steps = [
        lambda: page.locator("#problems button", has_text="crash").click(),
        lambda: page.select_option("#by1", "watch"),
        lambda: page.get_by_role("button", name="Positive", exact=True).click(),
        lambda: page.fill("#search", "rude"),
        lambda: page.select_option("#sort", "most positive first"),
    ]

    def seen():
        values = page.locator("select, input").evaluate_all("all => all.map(each => each.value)")
        return page.locator("body").inner_text(), values

    views = [seen()]
    for step in steps:
        step()
        views.append(seen())
    assert len({*map(str, views[1:])}) == len(steps)
    assert "crash" in page.input_value("#about")  # though nobody says so of the watch
    assert page.inner_text("#total") == "360 texts"
    page.reload()
    assert seen() == views[-1]
    link = page.url
    for view in reversed(views[:-1]):
        page.go_back()
        page.wait_for_timeout(50)
        assert seen() == view
    page.goto("about:blank")
    page.goto(link)
    assert seen() == views[-1]
    page.goto(f"{link}&about=constructor&sort=__proto__&by1-sort=toString&texts=x")
    assert page.inner_text("#total") == "360 texts"


def test_the_chart_and_the_marks_are_those_of_the_json(cli, opened):
    flags = [a_year_of_two_products(), "--by=product", "--date=date"]
    report, page = json.loads(cli("report", *flags, "--format=json")), opened(*flags, width=390)
    for name, figures in [("all", report), *((g["group"], g) for g in report["groups"])]:
        page.select_option("#by1", name)
        drawn = page.locator("#trend circle title").all_text_contents()
        assert len(drawn) == 12
        for title, period in zip(drawn, figures["trend"], strict=True):
            assert title.startswith("{period}: {negative} of {texts},".format(**period))
            bounds = [float(x) / 100 for x in re.findall(r"(\d+)%", title)[1:]]
            assert bounds == pytest.approx([period["low"], period["high"]], abs=0.006)
        rising = page.locator("#problems li:has(.rising) .term").all_inner_texts()
        assert rising == [p["term"] for p in figures["problems"] if p["change"]]
        assert bool(rising) == (name != "watch")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_correction_shows_everywhere_and_can_be_undone(opened):
    rows = [("Awful", "red"), ("Awful", "blue"), ("Awful", "blue"), ("Lovely", "red")]
    page = opened(table_of([("text", "colour"), *rows]), "--by=colour")
    assert "1 repeated row" in page.inner_text("#repeats")

    def negative():
        return page.locator("#by1-groups td:nth-child(3) .quiet").all_inner_texts()

    assert negative() == ["1", "1"]
    page.get_by_label("Correct the label of row 2").select_option("positive")
    assert negative() == ["0", "0"]
    assert page.get_by_label("Correct the label of row 3").input_value() == "positive"
    assert "also changed 1 other row" in page.inner_text("#effect")
    assert "the whole of 2 rows" in page.inner_text("#corrections")
    page.get_by_role("button", name="Undo").click()
    assert negative() == ["1", "1"]
    assert page.locator("#save").is_hidden()


def test_search(opened):
    texts = ["I don’t like it", "It is not  LOUD", "Loud, but not bad", "Order #34 or #3", "Café"]
    page = opened(table_of([("text",), *zip(texts)]))
    for query, expected in {
        "don't": [0],
        '"not loud"': [1],
        "not loud": [1, 2],
        "#3": [1],
        '"#34"': [3],
        "cafe": [4],
    }.items():
        page.fill("#search", query)
        assert page.locator("#texts .text").all_text_contents() == [texts[at] for at in expected]


def test_the_whole_round_in_a_browser(cli, browser):
    cli("report", workbook(), "--output=page.html", "--by=Date")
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
    browser.select_option("#by1", "2024-01")
    assert entries.count() == 2
    browser.select_option("#by1", "all")
    browser.select_option("#sort", "least certain first")
    results = sentitree.load().predict(text for _, text, _ in REVIEWS if text)
    sides = [[*r["probabilities"].values()] for r in results]
    certainty = [max(sum(p[:2]), p[2], sum(p[3:])) for p in sides]
    assert (
        entries.first.locator(".text").inner_text()
        == results[certainty.index(min(certainty))]["text"]
    )
    browser.select_option("#show", "not English")
    assert "row 8 · id R-5" in entries.inner_text()
    browser.select_option("#show", "all")

    browser.fill("#search", "r-6")
    entries.get_by_role("button", name="Tree").click()
    browser.locator(".node").first.wait_for()
    phrases = results[4]["sentences"][0]["phrases"]
    drawn = browser.locator(".node").evaluate_all(
        "all => all.map(n => n.getAttribute('aria-label'))"
    )
    assert drawn == [f"{LONG[p['start'] : p['end']]}: {p['label']}" for p in phrases]
    assert browser.evaluate("document.documentElement.scrollWidth") <= 360
    ((scored, words),) = sentitree.load().of_texts([LONG])[0].shown()
    moves = browser.locator(".node").evaluate_all(
        "all => all.map(n => n.getAttribute('transform'))"
    )
    assert moves == [f"translate({x} {y})" for x, y in places([scored.tree], [words])[:-1, 2:]]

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
