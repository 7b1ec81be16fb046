"""What `custom` makes of the bundled model, beside doing nothing and a linear probe.

    python benchmarks/adapting.py DATA [--parts rows skewed corrections] [FLAGS FOR THE FITS]

Rows are drawn from the training splits of three domains that the model has not seen, and every
figure is on their dev splits. The probe learns from all the rows, of which `custom` holds some out.
"""

import argparse
import contextlib
import io
import json
import logging
import random
import re
import tempfile
import warnings
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from general import UNSEEN, ours, read_rows, read_sets
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import f1_score

import sentitree
from sentitree.analysis.scored import node_vectors
from sentitree.cli.main import main as command
from sentitree.cli.main import prepare_process
from sentitree.data.reshaping import reshaped
from sentitree.data.splits import placeholder_trees
from sentitree.labels import THREE_CLASSES
from sentitree.text.tokeniser import Tokeniser

SIDE_OF_STARS = np.array([0, 0, 1, 2, 2])
NAMES = {5: "12345", 3: THREE_CLASSES}


@cache
def starred(data, name, split):
    """The texts, and their stars from 0."""
    texts, labels = read_rows(data / f"general/{name}-{split}.tsv.gz")
    return np.array(texts, object), np.array(labels, int) - 1


def adapted(texts, labels, flags, column="label"):
    """The best checkpoint, and the summary."""
    rows = zip(texts, labels, strict=True)
    Path("rows.jsonl").write_text("\n".join(json.dumps({"text": t, column: c}) for t, c in rows))
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(out):
        status = command(
            ["fit", "--config=custom", "--data.path=rows.jsonl", "--analyses=[]", *flags]
        )
    if status:
        raise SystemExit(out.getvalue())
    best = Path(re.search(r"\S+best\.ckpt", out.getvalue())[0]).replace("best.ckpt")
    for large in Path("mlruns").glob("*/last.ckpt"):
        large.unlink()
    return best, out.getvalue()


@cache
def trees_of(texts):
    cut = Tokeniser("typed").words
    return reshaped(placeholder_trees([*map(cut, texts)], [0] * len(texts)), "parsed")


def root_vectors(network, texts):
    trees = trees_of(tuple(texts))
    return node_vectors(network, trees)[np.cumsum([len(tree.nodes) for tree in trees]) - 1]


def guesses(model, texts, classes):
    """As indices into `NAMES[classes]`, from the probabilities summed into those classes."""
    network = sentitree.load(model).network
    weight, bias = (p.detach().numpy() for p in network.classifier.parameters())
    shares = np.exp((root_vectors(network, texts) @ weight.T + bias) / network.temperature)
    if len(network.labels) > classes:
        return (shares @ np.eye(3)[SIDE_OF_STARS]).argmax(1)
    own = network.labels if model else NAMES[classes]  # a sample may lack a class
    return np.array([NAMES[classes].index(label) for label in own])[shares.argmax(1)]


def probed(texts, labels, others):
    """Logistic regression on the root vectors. The prior's square root trades some accuracy for
    the rare classes."""
    network = sentitree.load().network
    with warnings.catch_warnings(action="ignore"):
        probe = LogisticRegressionCV(
            Cs=np.logspace(-2, 2, 6), cv=3, scoring="neg_log_loss", max_iter=300
        ).fit(root_vectors(network, texts), labels)
    shares = probe.predict_proba(root_vectors(network, others))
    return probe.classes_[(shares / np.bincount(labels)[probe.classes_] ** 0.5).argmax(1)]


def by_rows(data, name, classes, size, seed=0, flags=()):
    """Accuracy and macro F1 of the start, the probe and `custom`: `[3, 2]`."""
    (texts, stars), (others, gold) = (starred(data, name, split) for split in ("train", "dev"))
    chosen = np.random.default_rng(seed).permutation(len(texts))[:size]
    texts, labels = texts[chosen], stars[chosen]
    if classes == 3:
        labels, gold = SIDE_OF_STARS[labels], SIDE_OF_STARS[gold]
    model, _ = adapted(texts, [NAMES[classes][label] for label in labels], flags)
    each = guesses(None, others, classes), probed(texts, labels, others)
    each += (guesses(model, others, classes),)
    return 100 * np.array([[(g == gold).mean(), f1_score(gold, g, average="macro")] for g in each])


def skewed(data, name, seed=0, flags=()):
    """After 400 rows, nine in ten of them praise. The shares of one- and two-star reviews that are
    negative, and of four- and five-star ones that are positive, before and after: `[2, 2]`."""
    (texts, stars), (others, gold) = (starred(data, name, split) for split in ("train", "dev"))
    order = np.random.default_rng(seed).permutation(len(texts))
    chosen = np.r_[order[stars[order] > 2][:360], order[stars[order] <= 2][:40]]
    model, _ = adapted(texts[chosen], [NAMES[5][star] for star in stars[chosen]], flags)
    sides = np.array([[side for side, _ in ours(m)(list(others))] for m in (None, model)])
    return 100 * np.c_[(sides[:, gold < 2] == -1).mean(1), (sides[:, gold > 2] == 1).mean(1)]


def corrected(sets, count, seed=0, flags=()):
    """After that many rows of DynaSent's second round that the model had wrong: the share that is
    learned, the summary's share of changed answers, and the true share for each other set."""
    before, (texts, gold) = ours(None), sets["dynasent_r2"]
    wrong = [
        (t, g) for t, g, (side, _) in zip(texts, gold, before(texts), strict=True) if side != g
    ]
    texts, gold = zip(*random.Random(seed).sample(wrong, count), strict=True)
    model, summary = adapted(texts, [THREE_CLASSES[g + 1] for g in gold], flags, "correction")
    after = ours(model)
    changed, of = re.search(r"answer to ([\d,]+) of ([\d,]+)", summary).groups()
    shares = {
        "learned": np.equal([side for side, _ in after(texts)], gold).mean(),
        "summary": int(changed.replace(",", "")) / int(of.replace(",", "")),
    }
    for name in (*UNSEEN, "tweets", "yelp_labelled"):
        old, new = (np.array(answer(sets[name][0]))[:, 0] for answer in (before, after))
        shares[name] = (old != new).mean()
    return {name: 100 * share for name, share in shares.items()}


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def pairs(table):
    return [f"{first:.1f} / {second:.1f}" for first, second in table]


def main():
    parts = ["rows", "skewed", "corrections"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda name: Path(name).resolve())
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 400, 1000])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2], help="draw the rows")
    options, flags = parser.parse_known_args()
    prepare_process()
    logging.disable(logging.WARNING)
    data, seeds = options.data, options.seeds
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        if "rows" in options.parts:
            row("Rows", "Set", "Classes", "Start", "Probe", "`custom`")
            for size, name, classes in product(options.sizes, UNSEEN, NAMES):
                tables = [by_rows(data, name, classes, size, seed, flags) for seed in seeds]
                row(size, name, classes, *pairs(np.mean(tables, 0)))
        if "skewed" in options.parts:
            row("Complaints / praise", "Before", "After")
            for name in UNSEEN:
                row(name, *pairs(np.mean([skewed(data, name, s, flags) for s in seeds], 0)))
        if "corrections" in options.parts:
            for count, seed in product((5, 12), seeds):
                shares = corrected(read_sets(data), count, seed, flags)
                row(f"{count} corrections", *(f"{k} {share:.1f}" for k, share in shares.items()))


if __name__ == "__main__":
    main()
