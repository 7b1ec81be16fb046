"""What a file states decides how it is read. Where that leaves two readings, the user is asked."""

import json
import random
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from runs import call

from sentitree.errors import SentitreeError
from sentitree.readers.columns import text_column
from sentitree.readers.formats import open_table, tree_column
from sentitree.readers.spans import read_spans
from sentitree.readers.table import Layout

REVIEWS = [
    "The screen is bright but the case is flimsy.",
    "It came late, and the box was wet.",
    "Nobody answered my letters.",
    "A fair price for a sturdy kettle.",
]
AWKWARD = [
    *REVIEWS,
    *("Good, but slow", "one; two; three", "a|b", "tab\there", "ends in a tab\t", " padded  "),
    *('"Quoted"', '"Opens only', 'a 5" screen', '""', "it's 'fine'", "back\\slash\\"),
    *("two\nlines", "Windows\r\nlines", "blank\n\nline", "ends in a break\n", "a\tb\nc\td"),
    *("<p>fish&nbsp;&amp; chips</p>", "=) nice", "-5", "10", "1.10", "2024-01-03", "#1 choice"),
    *("text", "review", "positive", "None", "(2 stars)", '{"a": 1}', "[sic]", "👎", "naïve café"),
]
TRIES = 40
ORIENTS = ("records", "columns", "index", "split", "table", "values")
WRITERS = {
    "t.csv": lambda frame, path, index: frame.to_csv(path, index=index),
    "windows.csv": lambda frame, path, index: frame.to_csv(
        path, sep=";", index=index, encoding="utf-8-sig", lineterminator="\r\n"
    ),
    "t.tsv": lambda frame, path, index: frame.to_csv(path, sep="\t", index=index),
    "t.jsonl": lambda frame, path, _: frame.to_json(path, orient="records", lines=True),
    "t.xlsx": lambda frame, path, index: frame.to_excel(path, index=index),
    "t.parquet": lambda frame, path, index: frame.to_parquet(path, index=index),
    **{
        f"{orient}.json": lambda frame, path, index, orient=orient: frame.to_json(
            path, orient=orient, index=index if orient in ("split", "table") else None
        )
        for orient in ORIENTS
    },
}


def texts(name, content=None, **options):
    if content is not None:
        Path(name).write_text(content, "utf-8", newline="")
    layout = Layout(**options, prefix="--")
    table = open_table(name, layout)
    assert tree_column(table, layout) is None
    at = text_column(table, layout)
    return [row.cells[at] for row in table.rows]


def random_frame(draw, text_name):
    count = draw.choice([1, 2, 5, 30])
    others = {
        "id": range(100, 100 + count),
        "product": draw.choices(["Best Buy Speaker", "The big red kettle", None], k=count),
        "stars": draw.choices([1, 5, None], k=count),
    }
    columns = [(text_name, draw.choices(AWKWARD, k=count))]
    columns += draw.sample([*others.items()], draw.randrange(4))
    draw.shuffle(columns)
    index = draw.choice([range(count), range(7, 7 + count), [f"r{n}" for n in range(count)]])
    return pd.DataFrame({name: [*values] for name, values in columns}, index)


@pytest.mark.parametrize("name", WRITERS)
def test_what_pandas_writes_reads_back_or_gets_a_question(name):
    draw, questions = random.Random(name), []
    for _ in range(TRIES):
        frame = random_frame(draw, text_name := draw.choice(["text", "Review", "Answer"]))
        WRITERS[name](frame, name, draw.random() < 0.5)
        expected = frame[text_name].tolist()
        if name.endswith("xlsx"):  # XML has one kind of line end
            expected = [text.replace("\r\n", "\n") for text in expected]
        options = {}
        if name == "values.json":  # it has no names
            options = {"text_column": str(1 + frame.columns.get_loc(text_name))}
        elif text_name == "Answer":
            options = {"text_column": "answer"}
        try:
            assert texts(name, **options) == expected, frame.to_dict("split")
        except SentitreeError as question:
            questions.append(str(question))
    assert all("quotes enclose what look like further rows" in q for q in questions), questions
    assert len(questions) <= TRIES / 20 * name.endswith("tsv")


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("heading", ["Answer", "What could we do better next time?", 0])
@pytest.mark.parametrize("has_index", [False, True])
def test_a_column_of_any_name_is_found_by_its_prose(name, heading, has_index):
    heading = str(heading) if name.endswith("parquet") else heading
    WRITERS[name](pd.DataFrame({heading: REVIEWS}), name, has_index)
    assert texts(name) == REVIEWS


def rows_of(reviews, key="text"):
    return [{"id": number, key: text} for number, text in enumerate(reviews)]


LINKS = [{"rel": "next", "href": "/page/2"}]
DOCUMENTS = {
    "after a count": {"count": 4, "next": None, "ratings": rows_of(REVIEWS, "comment")},
    "after a message": {"message": "All of them were fetched", "reviews": rows_of(REVIEWS)},
    "after links": {"links": LINKS, "items": rows_of(REVIEWS, "said")},
    "deep down": {"data": {"shop": {"edges": [{"node": row} for row in rows_of(REVIEWS)]}}},
    "within records": [{"sku": n, "reviews": rows_of(REVIEWS[n : n + 2])} for n in (0, 2)],
    "with replies": [
        row | {"comments": rows_of(["Thank you so much"])} for row in rows_of(REVIEWS)
    ],
    "a list for each column": {"text": REVIEWS, "label": [0, 1, 0, 1]},
    "only strings": {"page": 1, "reviews": REVIEWS},
    "not a number": [row | {"stars": float("nan")} for row in rows_of(REVIEWS)],
}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("case", DOCUMENTS)
def test_records_are_found_wherever_they_lie(case, indent, monkeypatch):
    content = json.dumps(DOCUMENTS[case], indent=indent)
    assert texts("t.json", content) == REVIEWS
    monkeypatch.setattr("sentitree.readers.decoding._BLOCK_BYTES", 23)
    assert texts("t.json") == REVIEWS


def test_two_lists_get_a_question_and_a_flag_answers_it(cli, refused):
    both = {"new": rows_of(REVIEWS[:3]), "old": {"all": rows_of(REVIEWS[3:])}}
    Path("t.json").write_text(json.dumps(both))
    assert "the lists 'new', 'old.all' with --records" in refused("predict", "t.json")
    assert cli("predict", "t.json", "--records=old.all").endswith(f"  {REVIEWS[3]}\n")
    assert "with --data.records" in refused("test", "--data.path=t.json")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            'review\nNice app\n"Good, but slow"\n"A\r\nB"\n',
            ["Nice app", "Good, but slow", "A\r\nB"],
        ),
        ("Q1\n" + "It is&nbsp;good &amp; cheap.\n" * 3, ["It is&nbsp;good &amp; cheap."] * 3),
        ("sep=,\ntext\nDull\n", ["Dull"]),
        ("product,text\nThe big red kettle,\nA small blue lamp,\n", ["", ""]),
        ('id, text\n1, "Good, but slow"\n', ["Good, but slow"]),
        ("text,num_comments,Reply text\nDull,4,Thank you very much\n", ["Dull"]),
        (
            "When,How would you rate us?,Please tell us more about your stay.\n"
            + "".join(f'2024/03/1{n} 9:00:00 AM,{n},"{text}"\n' for n, text in enumerate(REVIEWS)),
            REVIEWS,
        ),
        (
            "ID,Date,How was it?,Do you have any other comments?\n,,Response,Open-Ended Response\n"
            + "".join(f'{n},03/10/2024,Fine,"{t}"\n' for n, t in enumerate(REVIEWS + REVIEWS[:1])),
            REVIEWS + REVIEWS[:1],
        ),
    ],
    ids=["lone", "entities", "hint", "empty", "spaced", "others", "questions", "two headers"],
)
def test_a_csv_is_read_as_it_says(content, expected):
    assert texts("t.csv", content) == expected


def test_a_tsv_without_quoting_keeps_its_quotes():
    rows = ['"Brilliant"', 'a 5" screen', '"Opens only', "a, b; c"]
    assert texts("t.tsv", "label\ttext\n" + "".join(f"1\t{row}\n" for row in rows)) == rows


def test_quotes_around_whole_rows_get_a_question():
    content = 'label\ttext\n0\t"I hate it.\n0\tIt is bad."\n'
    with pytest.raises(SentitreeError, match=r"t\.tsv:2: quotes enclose .* --input csv .* tabs"):
        texts("t.tsv", content)
    assert texts("t.tsv", kind="tabs") == ['"I hate it.', 'It is bad."']
    assert texts("t.tsv", kind="csv") == ["I hate it.\n0\tIt is bad."]


@pytest.mark.parametrize("name", ["t.csv", "t.tsv"])
def test_a_cell_may_cross_the_blocks_in_which_a_file_arrives(name, monkeypatch):
    rows = ["plain"] * 9 + ["line\r\n" * 40, '"a"'] * 3
    WRITERS[name](pd.DataFrame({"text": rows}), name, True)
    monkeypatch.setattr("sentitree.readers.decoding._BLOCK_BYTES", 31)
    assert texts(name) == rows


def test_two_columns_that_could_be_the_text_get_a_question():
    frame = pd.DataFrame({"Customer verbatim": REVIEWS, "Reply text": REVIEWS[::-1]})
    with pytest.raises(SentitreeError, match="'Customer verbatim', 'Reply text' with --column"):
        texts("t.csv", frame.to_csv())


def test_a_first_row_that_could_be_a_text_gets_a_question():
    with pytest.raises(SentitreeError, match="whether 'Superb' is a header or a text; pass --h"):
        texts("t.csv", "\n".join(["Superb", "Dull", REVIEWS[0]]))
    assert texts("t.csv", header=False)[0] == "Superb"


def test_sheets_that_could_hold_the_texts_get_a_question():
    with pd.ExcelWriter("t.xlsx") as book:
        pd.DataFrame({"How was it?": REVIEWS}).to_excel(book, sheet_name="Survey")
        pd.DataFrame({"Comment": ["Exported on Monday"]}).to_excel(book, sheet_name="Notes")
    with pytest.raises(SentitreeError, match="the sheets 'Survey', 'Notes' with --sheet"):
        texts("t.xlsx")
    assert texts("t.xlsx", sheet="survey") == REVIEWS


def test_a_few_lines_of_notes_do_not_rival_a_named_column():
    with pd.ExcelWriter("t.xlsx") as book:
        pd.Series(REVIEWS[:3]).to_excel(book, sheet_name="Read me", index=False, header=False)
        pd.DataFrame({"text": REVIEWS}).to_excel(book, sheet_name="Data")
    assert texts("t.xlsx") == REVIEWS


def test_labels_are_not_scored_in_place_of_a_missing_text():
    with pytest.raises(SentitreeError, match="cannot tell which column holds the text"):
        texts("t.csv", "id,Answer,Verdict\n1,,positive\n2,,negative\n")


def test_spans_count_the_characters_as_they_were_written():
    def spans(start, end):
        content = f'text,start,end,label\r\n"Fine.\r\nThe soup was cold",{start},{end},negative\r\n'
        Path("s.csv").write_text(content, newline="")
        tables = {"train": [open_table("s.csv", Layout())]}
        texts = read_spans(tables, Layout())["train"]
        return [text[slice(*mark.thing)] for text, marks, _ in texts for mark in marks]

    assert spans(11, 15) == ["soup"]
    with pytest.raises(SentitreeError, match="1 of 1 spans cut through a word, such as 'oup '"):
        spans(12, 16)


def test_a_merged_cell_counts_in_each_of_its_rows():
    book = openpyxl.Workbook()
    for row in (["Spring"], ["Product", "Review"], *zip(["Lamp", None] * 2, REVIEWS, strict=True)):
        book.active.append(row)
    for cells in ("A1:B1", "A3:A4"):
        book.active.merge_cells(cells)
    book.save("t.xlsx")
    assert texts("t.xlsx", text_column="product") == ["Lamp", "Lamp", "Lamp", ""]


@pytest.mark.parametrize("text", ["sick", "(2 stars)", "(3 (2 a) (2 b))", "5"])
def test_whatever_a_report_saves_is_a_text(text):
    assert texts("c.jsonl", json.dumps({"text": text, "correction": "very positive"})) == [text]


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_limits_hold_under_a_cap_on_memory():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "text", " "
    book.save("far.xlsx")
    Path("list.json").write_text("[" * 100_000 + "]" * 100_000)
    Path("object.jsonl").write_text('{"text": "a"}\n' + '{"a":' * 101 + "1" + "}" * 101)
    script = """
import resource
from sentitree.errors import SentitreeError
from sentitree.readers.formats import Layout, open_table
resource.setrlimit(resource.RLIMIT_AS, (300 << 20, 300 << 20))
for name in ("far.xlsx", "list.json", "object.jsonl"):
    try:
        [*open_table(name, Layout()).rows]
    except SentitreeError as error:
        print(error)
"""
    assert call(sys.executable, "-c", script).stdout.splitlines() == [
        "far.xlsx: a sheet reaches to XFD1048576, which makes over 20,000,000 cells; "
        "delete what lies beyond the table",
        "list.json:1: JSON nested over 100 levels deep",
        "object.jsonl:2: JSON nested over 100 levels deep",
    ]
