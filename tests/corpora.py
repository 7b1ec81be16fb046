"""Small corpora in each source's own layout, from the synthetic grammar."""

import csv
import gzip
import io
import re
from pathlib import Path

import pyarrow
import pyarrow.parquet

from sentitree.data import mr, sst
from sentitree.data.generated.lessons import with_things
from sentitree.data.generated.synthetic import synthetic_sentences
from sentitree.experiments.configs import SHIPPED
from sentitree.labels import THREE_CLASSES
from sentitree.trees import parse_trees

TEXTS = [
    "A wonderful, warm film.",
    "",
    "It’s a dreadful bore. The café scene (sadly) isn't fun :( 👎",
    "<script>document.title = 'x'</script> & https://a.example/b?c=1",
    "=1+1 \x1b[31mgood",
]


def treebank(folder="sst", sizes=(90, 21, 37)):
    lines = iter(synthetic_sentences(sum(sizes), seed=1))
    Path(folder).mkdir()
    for name, size in zip(("train", "dev", "test"), sizes, strict=True):
        Path(folder, f"{name}.txt").write_text("".join(f"{next(lines)}\n" for _ in range(size)))
    return folder


def labelled(count=160):
    """Sentences that are not neutral, each with whether it is positive."""
    trees = parse_trees(synthetic_sentences(count, seed=2))
    return [(" ".join(tree.words), tree.label > 2) for tree in trees if tree.label != 2]


def polarity_files(folder="mr"):
    Path(folder).mkdir()
    for side, suffix in enumerate(("neg", "pos")):
        lines = [text for text, positive in labelled() if positive == side][:38]
        text = "".join(f"{line} \n" for line in ["wow", "a café … isn’t it", *lines])
        Path(folder, f"rt-polarity.{suffix}").write_bytes(text.encode("cp1252"))
    return folder


def reviews(name="reviews.csv", labels=("negative", "positive")):
    rows = "".join(f"{text},{labels[positive]}\n" for text, positive in labelled())
    Path(name).write_text(f"text,label\n{rows}")
    return name


def spans(count=60, sign=1):
    """With `sign` -1, every polarity is turned round."""
    marks = [(text, mark) for text, each, _ in with_things(count, seed=1) for mark in each]
    rows = [(text, *mark.thing, THREE_CLASSES[1 + sign * mark.sign]) for text, mark in marks]
    with Path("spans.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([("text", "start", "end", "label"), *rows])
    return "spans.csv"


def bundles_sources():
    """A small file for each that the bundled model's recipe reads."""
    treebank()
    Path("general").mkdir()
    rows = "".join(f"{THREE_CLASSES[2 * positive]}\t{text}\n" for text, positive in labelled(40))
    for name in re.findall(r"general/[\w.-]+", (SHIPPED / "bundled.yaml").read_text()):
        Path(name).write_bytes(gzip.compress(f"label\ttext\n{rows}".encode()))
    return "."


def parquet(**columns):
    stream = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), stream)
    return stream.getvalue()


def hub_files():
    """The folders sst/ and mr/, as the hub has them."""
    files = {}
    for name, path in zip(("train", "dev", "test"), sst.FILES.values(), strict=True):
        lines = Path("sst", f"{name}.txt").read_text().splitlines()
        files[f"{sst.REPOSITORY}/resolve/{sst.REVISION}/{path}"] = parquet(ptb_tree=lines)
    # As on the hub: decoded as Latin-1, each class cut 80/10/10, positives first.
    positive, negative = (
        [
            line.decode("latin-1").strip()
            for line in Path(f"mr/rt-polarity.{side}").read_bytes().splitlines()
        ]
        for side in ("pos", "neg")
    )
    for part, path in zip(
        (slice(32), slice(32, 36), slice(36, 40)), mr.FILES.values(), strict=True
    ):
        labels = [1] * len(positive[part]) + [0] * len(negative[part])
        content = parquet(text=positive[part] + negative[part], label=labels)
        files[f"{mr.REPOSITORY}/resolve/{mr.REVISION}/{path}"] = content
    return files
