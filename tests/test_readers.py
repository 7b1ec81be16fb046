"""A user's labelled sentences, in the forms that people save them in."""

import csv
import gzip
import io
import json
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from corpora import treebank

from sentitree.data import SST, Custom
from sentitree.errors import SentitreeError

TEXTS = [
    "A warm, clever film",
    '"Dull" is too kind',
    "The café scene; a joy",
    'It runs 90" too long, sadly',
]
ROWS = [
    (f"{text} {n} times", ("positive", "negative")[i % 2])
    for n in range(5)
    for i, text in enumerate(TEXTS)
]


def written(rows, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n", **options).writerows(rows)
    return text.getvalue()


def read(content, name="data.csv", **options):
    if content is not None:
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    splits = Custom(path=name, test_fraction=0, dev_fraction=0, **options).source
    return [(tree.words, splits.labels[tree.label]) for tree in splits.train]


CLEAN = written([("text", "label"), *ROWS])
RAW_TSV = "".join(f"{text}\t{label}\n" for text, label in ROWS)
FORMS = {
    "no header": written(ROWS),
    "unusual header": written([("What they wrote", "Verdict"), *ROWS]),
    "label first": written([("Sentiment ", " Review"), *(row[::-1] for row in ROWS)]),
    "with an index": written([("", "text", "label"), *((i, *row) for i, row in enumerate(ROWS))]),
    "index and no header": written([(i, *row) for i, row in enumerate(ROWS)]),
    "semicolons": written([("text", "label"), *ROWS], ";"),
    "semicolons and no header": written(ROWS, ";"),
    "quoted tabs": written(ROWS, "\t", quoting=csv.QUOTE_ALL),
    "stray quotes in tabs": RAW_TSV,
    "title": f"Reviews, spring\n\nExported today,\n{CLEAN}",
    "separator hint": "sep=;\n" + written([("text", "label"), *ROWS], ";"),
    "empty rows": CLEAN.replace("positive\n", "positive\n,\n\n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "label case": CLEAN.replace("positive", "Positive ", 3).replace("negative", " NEGATIVE", 2),
    "line break in a cell": CLEAN.replace("warm, ", "warm,\n"),
    "export details": f"Exported by,The shop\nRows,20\n\n{CLEAN}",
    "group names": f"Customer,Our rating\n{CLEAN}",
    "spaces after separators": written(
        [("text", " label"), *((text, f" {label}") for text, label in ROWS)]
    ),
    "gold label": CLEAN.replace("text,label", "reviewText,gold_label"),
    "two spellings of a label": CLEAN.replace("positive", "POS", 4),
    "gzip": gzip.compress(CLEAN.encode()),
    "one byte of Windows": CLEAN.encode().replace("é".encode(), b"\xe9", 1),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.encode("cp1252"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_like_the_clean_one(form):
    expected = read(CLEAN)
    assert len(expected) == len(ROWS)
    assert expected[1] == (["``", "Dull", "''", "is", "too", "kind", "0", "times"], "negative")
    assert read(FORMS[form]) == expected


def test_an_unclosed_quote_in_a_tsv_swallows_no_rows():
    content = RAW_TSV.replace('"Dull"', '"Dull')
    assert [label for _, label in read(content, "data.tsv")] == [label for _, label in ROWS]


def test_a_first_stray_quote_far_down_a_tsv_is_text():
    rows = ["good\tfine film"] * 300 + ['bad\t"Cut short', "bad\tdull", 'good\ta "gem" indeed']
    read_back = read("\n".join(["label\ttext", *rows]), "data.tsv")
    assert [" ".join(words) for words, _ in read_back[300:302]] == ["`` Cut short", "dull"]


def test_jsonl_and_parquet():
    records = [{"id": i, "text": text, "label": label} for i, (text, label) in enumerate(ROWS)]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), "data.parquet")
    assert read("\n\n".join(map(json.dumps, records)), "data.jsonl") == read(CLEAN)
    assert read(None, "data.parquet") == read(CLEAN)


RECORDS = [{"id": i, "text": text, "label": label} for i, (text, label) in enumerate(ROWS)]
OTHER_FORMATS = {
    "array.json": json.dumps(RECORDS),
    "indented.json": json.dumps(RECORDS, indent=1).encode("utf-16"),
    "wrapped.json": json.dumps({"reviews": RECORDS}, indent=2),
    "nested.jsonl": "\n".join(json.dumps({"review": record}) for record in RECORDS),
    "packed.jsonl.gz": gzip.compress("\n".join(map(json.dumps, RECORDS)).encode()),
    "fasttext.train": "".join(f"__label__{label} {text}\n" for text, label in ROWS),
    "label first.txt": "".join(f"{label} {text}\r\n\r\n" for text, label in ROWS),
    "tabs.txt": RAW_TSV,
    "commas.txt": CLEAN,
}


@pytest.mark.parametrize("name", OTHER_FORMATS)
def test_each_format_reads_like_the_clean_csv(name):
    assert read(OTHER_FORMATS[name], name) == read(CLEAN)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("data.xlsx")


def test_a_workbook(caplog):
    table = [["Spring survey"], [], [None, "Review", "Stars"]]
    table += [[None, text, 5 if label == "positive" else 1] for text, label in ROWS]
    expected = read(CLEAN.replace("positive", "5").replace("negative", "1"))
    workbook(Notes=[["Sent by the shop"]], Spring=table)
    assert read(None, "data.xlsx") == expected
    assert "left out 1 row above the header, left out the sheet 'Notes'" in caplog.text
    workbook(Spring=table, Summer=table[:9])
    with pytest.raises(SentitreeError, match=r"sheets 'Spring', 'Summer' with --data\.sheet"):
        read(None, "data.xlsx")
    assert read(None, "data.xlsx", sheet="summer") == expected[:6]


def test_a_folder_for_each_class():
    for number, (text, label) in enumerate(ROWS):
        for folder in (Path("all", label), Path("imdb", ("train", "test")[number < 6], label)):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{number}.txt").write_text(text, "utf-8")
    assert sorted(read(None, "all")) == sorted(read(CLEAN))
    assert len(Custom(path="imdb").source.test) == 6


def test_several_files():
    for part in (0, 1):
        Path(f"part{part}.csv").write_text(written(ROWS[10 * part :][:10]), "utf-8")
    assert read(None, "part*.csv") == read(None, ["part0.csv", "part1.csv"]) == read(CLEAN)


@pytest.mark.parametrize("encoding", ["cp1251", "gbk", "mac-roman"])
def test_another_encoding_is_refused_until_it_is_named(encoding):
    word = {"cp1251": "Отличный фильм", "gbk": "这部电影很好看", "mac-roman": "isn’t “café”"}[
        encoding
    ]
    content = CLEAN.replace("café", word)
    with pytest.raises(SentitreeError, match=r"data\.csv:4: this looks like .* --data\.encoding"):
        read(content.encode(encoding))
    assert read(content.encode(encoding), encoding=encoding) == read(content)


def test_a_known_name_over_numbers_gets_a_question_and_so_do_two_unknown_ones():
    numbers = [(text, int(label == "positive")) for text, label in ROWS]
    with pytest.raises(SentitreeError, match="one of 'feedback', 'customer_says' with"):
        read(written([("customer_says", "feedback"), *numbers]))
    rows = [(text, "ab"[i % 2], n) for i, (text, n) in enumerate(numbers)]
    with pytest.raises(
        SentitreeError, match=r"one of 'category', 'overall' with --data\.label_col"
    ):
        read(written([("review", "category", "overall"), *rows]))


def test_a_dash_is_a_label_only_beside_a_plus():
    signs = [(text, "-0+"[i % 3]) for i, (text, _) in enumerate(ROWS)]
    assert len(read(written(signs))) == len(ROWS)
    assert Custom(path="data.csv").source.labels == ("-", "0", "+")
    assert read(CLEAN + "not rated,-\n") == read(CLEAN)


@pytest.mark.parametrize(
    ("test", "is_used"),
    [
        ({"text": ["so very good"] * 2, "label": [-1, -1]}, False),
        ({"text": ["so very good", "so very bad"], "idx": [0, 1]}, False),
        ({"text": ["so very good", "so very bad"], "label": [1, 0], "note": [None, None]}, True),
    ],
)
@pytest.mark.parametrize("option", ["path", "dataset"])
def test_a_test_split_is_used_unless_its_labels_are_hidden(test, is_used, option, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", Path("cache").resolve())
    train = {"text": [text for text, _ in ROWS], "label": [0, 1] * 10}
    if option == "dataset":  # there, all splits have the same columns
        train, test = (
            {k: s.get(k, [None] * len(s["text"])) for k in train | test} for s in (train, test)
        )
    Path("set").mkdir()
    schema = pyarrow.schema((k, "string" if k in ("text", "note") else "int64") for k in test)
    pyarrow.parquet.write_table(pyarrow.table(test, schema), "set/test.parquet")
    pyarrow.parquet.write_table(
        pyarrow.table(train, schema if option == "dataset" else None), "set/train.parquet"
    )
    splits = Custom(**{option: "set"}).source
    assert (splits.labels, len(splits.test)) == (("0", "1"), 2 if is_used else 4)


def test_sst_in_the_hubs_own_layout():
    treebank()
    for name, split in (("train", "train"), ("dev", "validation"), ("test", "test")):
        Path("hub/ptb", split).mkdir(parents=True)
        table = pyarrow.table({"ptb_tree": Path("sst", f"{name}.txt").read_text().splitlines()})
        pyarrow.parquet.write_table(table, f"hub/ptb/{split}/0000.parquet")
    assert SST(path="hub").fingerprint == SST(path="sst").fingerprint


def test_copies_of_a_text_stay_in_one_split():
    forms = ("text number {} is fine.", "TEXT number {} is fine .", "text  number {} is Fine.")
    read(written((form.format(i), "ab"[i % 2]) for form in forms for i in range(100)))
    splits = Custom(path="data.csv").source
    numbers = [[tree.words[2] for tree in part] for part in (splits.train, splits.dev, splits.test)]
    assert sum(len(set(part)) for part in numbers) == 100
    assert sum(map(len, numbers)) == 300
    assert 30 < len(numbers[2]) < 90


def test_numeric_labels_sort_as_numbers():
    read(written([("text", "stars"), ("a b", "10"), ("c d", "2.0"), ("e f", "2")]))
    assert Custom(path="data.csv").source.labels == ("2", "10")


def test_ambiguous_columns_are_listed():
    content = written([("text", "label", "rating"), *((*row, 3) for row in ROWS)])
    with pytest.raises(SentitreeError, match="one of 'label', 'rating' with --data"):
        read(content)
    assert read(content, label_column="LABEL") == read(content, label_column=2) == read(CLEAN)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (CLEAN + "good, really,positive\n", "data.csv", "data.csv:22: 3 fields, not 2"),
        (CLEAN + '"never closed,positive\nmore,negative\n', "data.csv", "data.csv:22: unbalanced"),
        ('{"text": "a", "label": 1}\n{"text"\n', "data.jsonl", "data.jsonl:2: not JSON"),
        (
            CLEAN + "a fine film,postive\n",
            "data.csv",
            "data.csv:22: the label 'postive' occurs only",
        ),
        (written((t, i / 7) for i, (t, _) in enumerate(ROWS)), "data.csv", "continuous scores"),
        (
            written((f"A text {i}.", f"c{i % 201}") for i in range(603)),
            "data.csv",
            ":201: over 200",
        ),
        (CLEAN + "so good,1\nso fine,1\n", "data.csv", "data.csv:22: the labels mix names and"),
        ("a" * 10_000_001 + "\n", "data.csv", "data.csv:1: a line of over"),
        ('[{"text": "a", "label": 1}, {"text"', "data.json", "data.json:1: not JSON"),
        (gzip.compress(CLEAN.encode())[:-20], "data.csv.gz", "damaged gzip"),
        ("not a workbook", "data.xlsx", "cannot be read as a spreadsheet"),
        ("\n\n", "data.csv", "holds no rows"),
        ("not parquet", "data.parquet", "cannot be read as Parquet"),
    ],
    ids=[
        "comma",
        "quote",
        "json",
        "typo",
        "scores",
        "labels",
        "mixed",
        "long",
        "array",
        "gzip",
        "xlsx",
        "empty",
        "parquet",
    ],
)
def test_bad_rows_are_located(content, name, message):
    with pytest.raises(SentitreeError, match=message):
        read(content, name)


def test_rows_that_are_left_out_are_reported(caplog):
    assert read(CLEAN + "no label here,N/A\n,positive\n") == read(CLEAN)
    assert "left out 1 row with no label (line 22)" in caplog.text
    assert "left out 1 row with no text (line 23)" in caplog.text


def test_missing_splits_are_seeded_and_stratified():
    Path("data.csv").write_text(written((f"text number {i}", "ab"[i < 20]) for i in range(100)))
    first, again, other = (Custom(path="data.csv", split_seed=seed).source for seed in (0, 0, 1))
    assert first.fingerprint() == again.fingerprint() != other.fingerprint()
    assert [sum(tree.label for tree in part) for part in (first.test, first.dev)] == [4, 2]
    assert len({tree.words[-1] for tree in first.train + first.dev + first.test}) == 100
