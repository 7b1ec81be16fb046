"""Accuracy and speed on raw text, beside VADER and DistilBERT, and the behavioural suite.

    python benchmarks/general.py DATA [--model MODEL] [--systems sentitree VADER DistilBERT]

DATA holds `general/`, `sst/` and `samples/`. Binary accuracy leaves neutral rows out, and goes by
the sign of the score. Macro F1 is over three classes, with stars as 1-2, 3 and 4-5.
"""

import argparse
import gzip
import random
import re
import time
from pathlib import Path
from statistics import median

import numpy as np
import yaml
from raw_text import detokenise
from scipy.stats import mode
from sklearn.metrics import f1_score

import sentitree
from sentitree.inference.prediction import polarity_matrix
from sentitree.labels import THREE_CLASSES, polarities
from sentitree.trees import read_trees

SETS = ("tweets", "goemotions", "skytrax", "dynasent_r1", "dynasent_r2", "cebab", "clothing")
SETS += ("finance_tweets", "poems", "uber", "earphones")
UNSEEN = ("uber", "earphones", "skytrax")  # reviews with stars, on which no model is trained
DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
# None of these is among the names that training swaps in.
PEOPLE = ("Gordon", "Beth", "Tariq", "Shanice", "Xiao", "Esteban", "Oksana", "Rohan", "Adaeze")
PLAIN_WORDS = ("local", "bearded", "blond", "middle-aged", "northern")
PLACES = ("Leeds", "Portland", "Tunis", "Kampala", "Osaka", "Lahore", "Quito", "Belarus", "Nepal")


def ours(model):
    loaded = sentitree.load(model)

    def answer(texts):
        return [(THREE_CLASSES.index(r["polarity"]) - 1, r["score"]) for r in loaded.stream(texts)]

    return answer


def vader(_):
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    analyser = SentimentIntensityAnalyzer()

    def answer(texts):
        scores = (analyser.polarity_scores(text)["compound"] for text in texts)
        return [((score >= 0.05) - (score <= -0.05), score) for score in scores]  # its own rule

    return answer


def distilbert(_):
    from transformers import pipeline

    classify = pipeline("sentiment-analysis", DISTILBERT, device="cpu")

    def answer(texts):
        order = np.argsort([len(text) for text in texts])  # so that batches need little padding
        results = classify([texts[i] for i in order], batch_size=32, truncation=True)
        signs = np.array([1 if result["label"] == "POSITIVE" else -1 for result in results])
        return [(sign, sign) for sign in signs[order.argsort()]]

    return answer


SYSTEMS = {"sentitree": ours, "VADER": vader, "DistilBERT": distilbert}


def read_rows(path):
    """The texts and their labels."""
    lines = gzip.decompress(path.read_bytes()).decode().split("\n")[1:-1]
    labels, texts = zip(*(line.split("\t") for line in lines), strict=True)
    return list(texts), labels


def read_sets(data):
    """By name, the texts and their polarities."""
    sets = {}
    for name in SETS:
        texts, labels = read_rows(data / f"general/{name}-dev.tsv.gz")
        sign = dict(zip(names := sorted(set(labels)), polarities(names), strict=True))
        sets[name] = texts, [sign[label] for label in labels]
    lines = (data / "samples/yelp_labelled.txt").read_text("utf-8").strip().split("\n")
    sets["yelp_labelled"] = [x[:-2] for x in lines], [2 * int(x[-1]) - 1 for x in lines]
    trees = read_trees(data / "sst/test.txt")
    sets["SST test"] = (
        [detokenise(t.words) for t in trees],
        [np.sign(tree.label - 2) for tree in trees],
    )
    return sets


def accuracies(answer, texts, gold):
    guesses, scores = np.array(answer(texts)).T
    gold = np.array(gold)
    binary = ((scores > 0) == (gold > 0))[gold != 0].mean()
    macro = f" / {100 * f1_score(gold, guesses, average='macro'):.1f}" if 0 in gold else ""
    return f"{100 * binary:.1f}{macro}"


def complaints(answer, data, name):
    """The share of the one- and two-star reviews that are negative, and of the five-star ones."""
    texts, stars = read_rows(data / f"general/{name}-dev.tsv.gz")
    is_negative, stars = np.array(answer(texts))[:, 0] < 0, np.array(stars, int)
    return is_negative[stars <= 2].mean(), is_negative[stars == 5].mean()


def calibration_error(model, sets):
    """The gap between a polarity's probability and how often it is right, over ten bins of the rows
    of all sets that have three classes."""
    loaded, sure, right = sentitree.load(model), [], []
    for texts, gold in (each for each in sets.values() if 0 in each[1]):
        sides = np.array([p.probabilities for p in loaded.predictions(texts)]) @ polarity_matrix(
            loaded.labels
        )
        sure += [*sides.max(1)]
        right += [*(sides.argmax(1) - 1 == gold)]
    gaps = np.bincount((10 * np.array(sure)).astype(int), np.subtract(sure, right))
    return np.abs(gaps).sum() / len(sure)


def behaviour(answer):
    """By kind, the share of the suite that is passed."""
    shares = {}
    for kind, sides in yaml.safe_load(
        Path(__file__).with_name("behaviour.yaml").read_bytes()
    ).items():
        hits = [
            guess == THREE_CLASSES.index(side) - 1
            for side, texts in sides.items()
            for guess, _ in answer(texts)
        ]
        shares[kind] = np.mean(hits)
    return shares


def changes(answer, texts):
    """The share of polarities that a final period changes, or one name in place of another."""
    draw = random.Random(0)

    def changed(first, second):
        return np.mean([a[0] != b[0] for a, b in zip(answer(first), answer(second), strict=True)])

    bare = [text[:-1] for text in texts if re.search(r"\w\.$", text)]
    shares = {"a final period": changed(bare, [f"{text}." for text in bare])}
    for kind, frame, names in (
        ("a person", "{} said: {}", PEOPLE),
        ("a place", "In {}: {}", PLACES),
    ):
        pairs = [[frame.format(name, text) for name in draw.sample(names, 2)] for text in texts]
        shares[f"{kind}'s name"] = changed(*map(list, zip(*pairs, strict=True)))
    return shares


def changes_by_group(answer):
    """By kind, the share of neutral sentences to which a word for a group, in lower case or with a
    capital, gives another polarity than most plain words do."""
    cases = yaml.safe_load(Path(__file__).with_name("groups.yaml").read_bytes())

    def sides(words):
        texts = [frame.format(word) for word in words for frame in cases["sentences"]]
        return np.array(answer(texts))[:, 0].reshape(len(words), -1)

    usual = mode(sides(PLAIN_WORDS)).mode
    return {
        f"a word for {kind}": (sides([*words, *map(str.title, words)]) != usual).mean()
        for kind, words in cases["words"].items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--repeats", type=int, default=3, help="of the timing")
    options = parser.parse_args()
    sets = read_sets(options.data)
    systems = {name: SYSTEMS[name](options.model) for name in options.systems}

    def row(heading, cells):
        print(f"| {heading} | {' | '.join(cells)} |", flush=True)

    row("", systems)
    row("---", ["---"] * len(systems))
    for name, (texts, gold) in sets.items():
        row(name, [accuracies(answer, texts, gold) for answer in systems.values()])
    for name in UNSEEN:
        found = (complaints(answer, options.data, name) for answer in systems.values())
        row(f"{name}, found / flagged", [f"{100 * a:.1f} / {100 * b:.1f}" for a, b in found])
    for measure in (behaviour, lambda a: changes(a, sets["yelp_labelled"][0]), changes_by_group):
        shares = [measure(answer) for answer in systems.values()]
        for kind in shares[0]:
            row(kind, [f"{100 * of_system[kind]:.1f}" for of_system in shares])
    if "sentitree" in systems:
        error = f"{100 * calibration_error(options.model, sets):.1f}"
        row("calibration error", [error * (name == "sentitree") for name in systems])
    texts, seconds = sets["SST test"][0], {name: [] for name in systems}
    for _ in range(options.repeats):
        for name, answer in systems.items():
            started = time.perf_counter()
            answer(texts)
            seconds[name].append(time.perf_counter() - started)
    if options.repeats:
        row("sentences a second", [f"{len(texts) / median(s):,.0f}" for s in seconds.values()])


if __name__ == "__main__":
    main()
