"""The files that width.py times the commands on: usual, large and oddly shaped."""

import csv
import random
import sys
from itertools import count
from pathlib import Path

import pandas as pd

from sentitree.text.vocabulary import as_written
from sentitree.trees import read_trees


def write_treebanks(data):
    words = (f"(2 w{i})" for i in count())
    for name in ("train", "dev", "test"):
        pairs, chains = (200_000, 30) if name == "train" else (2000, 5)
        lines = (data / "sst" / f"{name}.txt").read_text("utf-8").splitlines()
        for folder, text in {
            "sst": "".join(f"{line}\n" for line in lines),
            # With a word of its own, since a test leaves out the copies of training texts.
            "sst10": "".join(f"({x[1]} {x} (2 {name}{n}))\n" for n in range(10) for x in lines),
            "flat": "".join(f"(3 {next(words)} {next(words)})\n" for _ in range(pairs)),
            "deep": (f"(2 (1 {name}) " * 4999 + "(3 b)" + ")" * 4999 + "\n") * chains,
        }.items():
            Path(folder).mkdir(exist_ok=True)
            Path(folder, f"{name}.txt").write_text(text, "utf-8")
    for folder, copies in (("mr", 1), ("mr10", 10)):
        Path(folder).mkdir()
        for path in (data / "mr").glob("rt-polarity.*"):
            lines = path.read_bytes().splitlines()
            numbered = (b"%s %d\n" % (line, n) for n in range(copies) for line in lines)
            Path(folder, path.name).write_bytes(b"".join(numbered))


def write_texts(data):
    trees = read_trees(data / "sst" / "train.txt")
    texts = [" ".join(map(as_written, tree.words)) + "\n" for tree in trees]
    for size in (1, 5000, 50_000):
        Path(f"{size}.txt").write_text("".join((texts * 6)[:size]), "utf-8")
    Path("sentence.txt").write_text("very good " * 2500)
    numbers = [" ".join(f"{random.gauss(0, 0.3):.4f}" for _ in range(50)) for _ in range(1000)]
    words = [*{word for tree in trees for word in tree.words}, *(f"w{i}" for i in range(382_000))]
    vectors = (f"{word} {numbers[i % 1000]}\n" for i, word in enumerate(words))
    Path("vectors.txt").write_text("".join(vectors), "utf-8")


def write_tables(data):
    def read(name):
        return pd.read_csv(data / f"general/{name}-train.tsv.gz", sep="\t", quoting=csv.QUOTE_NONE)

    reviews, spans = read("clothing").dropna(), read("aspect_mams")
    for size in (1000, 10_000):
        reviews[:size].to_csv(f"reviews{size}.csv", index=False)
        spans[:size].to_csv(f"spans{size}.csv", index=False)
    # Eight reviews with the same stars make some 500 words.
    groups = reviews.groupby(["label", reviews.groupby("label").cumcount() // 8]).text
    documents = groups.agg(" ".join).reset_index(0).sample(2000, random_state=0)
    documents.to_csv("documents.csv", index=False)
    documents[:500].to_csv("documents500.csv", index=False)
    for rater in ("first", "second"):
        rows = [(i, "negation", "Not bad.", random.choice(["yes", "no"])) for i in range(30)]
        sheet = pd.DataFrame(rows, columns=["item", "phenomenon", "sentence", "correct"])
        sheet.to_csv(f"{rater}.csv", index=False)


if __name__ == "__main__":
    random.seed(0)
    for write in (write_treebanks, write_texts, write_tables):
        write(Path(sys.argv[1]))
    Path("sweep.yaml").write_text("{seeds: [0, 1, 2, 3], rows: [{name: demo, config: demo}]}")
    Path("search.yaml").write_text("{config: demo, trials: 8, search: {model.cell.dim: [8, 16]}}")
