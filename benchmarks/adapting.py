"""What `custom` does to the bundled model, on skewed classes and on a few corrections.

    python benchmarks/adapting.py DATA [--seed N] [FLAGS FOR THE FITS]

The skewed file is 1,000 of the clothing reviews for training, and is judged on their dev split. The
corrections are twelve rows of DynaSent's second dev split that the model gets wrong.
"""

import argparse
import contextlib
import gzip
import io
import json
import random
import re
import tempfile
from pathlib import Path

import numpy as np
from general import ours, read_sets

from sentitree.cli.main import main as command
from sentitree.cli.main import prepare_process
from sentitree.labels import THREE_CLASSES

ELSEWHERE = ("tweets", "goemotions", "skytrax", "yelp_labelled", "SST test")


def adapted(rows, flags):
    """`rows` are texts with their labels."""
    lines = (json.dumps({"text": text, "label": label}) for text, label in rows)
    Path("rows.jsonl").write_text("\n".join(lines))
    with contextlib.redirect_stdout(io.StringIO()) as summary:
        status = command(
            ["fit", "--config=custom", "--data.path=rows.jsonl", "--analyses=[]", *flags]
        )
    if status:
        raise SystemExit(status)
    return ours(re.search(r"\S+best\.ckpt", summary.getvalue())[0])


def hits(answer, texts, gold):
    return np.array([polarity for polarity, _ in answer(texts)]) == gold


def skewed(data, sets, seed=0, flags=()):
    """The share of the complaints, and of the praise, whose score is on their side."""
    lines = gzip.decompress((data / "general/clothing-train.tsv.gz").read_bytes()).decode()
    rows = random.Random(seed).sample(
        [line.split("\t")[::-1] for line in lines.split("\n")[1:-1]], 1000
    )
    texts, gold = sets["clothing"]
    figures = {}
    for name, answer in (("before", ours(None)), ("after", adapted(rows, flags))):
        polarities, scores = np.array(answer(texts)).T
        for kind, side in (("complaints", -1), ("praise", 1)):
            figures[f"{kind} {name}"] = (np.sign(scores) == side)[np.equal(gold, side)].mean()
            figures[f"{kind} {name}, by polarity"] = (polarities == side)[
                np.equal(gold, side)
            ].mean()
    return figures


def corrected(sets, seed=0, flags=()):
    """The share that is learned, and how the accuracy of `polarity` changes on other sets."""
    before, (texts, gold) = ours(None), sets["dynasent_r2"]
    wrong = random.Random(seed).sample([*np.flatnonzero(~hits(before, texts, gold))], 12)
    texts, gold = [texts[i] for i in wrong], [gold[i] for i in wrong]
    after = adapted([(t, THREE_CLASSES[g + 1]) for t, g in zip(texts, gold, strict=True)], flags)
    change = {n: hits(after, *sets[n]).mean() - hits(before, *sets[n]).mean() for n in ELSEWHERE}
    return {"learned": hits(after, texts, gold).mean()} | change


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda name: Path(name).resolve())
    parser.add_argument("--seed", type=int, default=0, help="draws the rows")
    options, flags = parser.parse_known_args()
    prepare_process()
    sets = read_sets(options.data)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        figures = skewed(options.data, sets, options.seed, flags) | corrected(
            sets, options.seed, flags
        )
    for name, share in figures.items():
        print(f"{name:32}{100 * share:6.1f}")


if __name__ == "__main__":
    main()
