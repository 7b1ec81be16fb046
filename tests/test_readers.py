"""A user's labelled sentences, in the forms that people save them in."""

import csv
import io
import json
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

from sentitree.data import Custom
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


def test_jsonl_and_parquet():
    records = [{"id": i, "text": text, "label": label} for i, (text, label) in enumerate(ROWS)]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), "data.parquet")
    assert read("\n\n".join(map(json.dumps, records)), "data.jsonl") == read(CLEAN)
    assert read(None, "data.parquet") == read(CLEAN)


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
        ("\n\n", "data.csv", "holds no rows"),
        ("not parquet", "data.parquet", "cannot be read as Parquet"),
    ],
    ids=["comma", "quote", "json", "typo", "empty", "parquet"],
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
