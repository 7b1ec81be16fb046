"""The aspect model on MAMS and on SemEval-2014's laptops and restaurants, which it has not seen.

    python benchmarks/aspects.py DATA [--aspect-model MODEL]

Polarity and recall are over the positive and negative gold spans. Precision is the share of found
aspects that overlap any gold span.

Opinions are scored on texts without a tokeniser's spaces. Their polarity, in three classes, and
their tie are over the gold opinions that a found one overlaps. A tie is right if its aspect
overlaps a gold thing of that opinion, or if it has none and the thing is implied.
"""

import argparse
import gzip
from pathlib import Path
from statistics import mean

import sentitree
from sentitree.data.files import open_splits
from sentitree.labels import THREE_CLASSES
from sentitree.readers.spans import read_spans
from sentitree.readers.table import Layout


def overlap(first, second):
    return first[0] < second[1] and second[0] < first[1]


def figures(model, path):
    lines = gzip.decompress(path.read_bytes()).decode().split("\n")[1:-1]
    rows = [(text, int(a), int(b), label) for label, a, b, text in (x.split("\t") for x in lines)]
    gold = {text: [] for text, *_ in rows}
    for text, start, end, _ in rows:
        gold[text].append((start, end))
    results = model.predict(gold, aspects=True)
    found = {r["text"]: [(a["start"], a["end"]) for a in r["aspects"]] for r in results}
    whole = {result["text"]: result["score"] for result in results}
    polar = [row for row in rows if row[3] != "neutral"]
    felt = model.predict_spans(row[:3] for row in polar)
    sides = [row[3] == "positive" for row in polar]
    return {
        "polarity": mean((f["score"] > 0) == side for f, side in zip(felt, sides, strict=True)),
        "the sentence's": mean((whole[r[0]] > 0) == s for r, s in zip(polar, sides, strict=True)),
        "recall": mean(any(overlap(row[1:3], span) for span in found[row[0]]) for row in polar),
        "precision": mean(
            any(overlap(span, other) for other in gold[text])
            for text, spans in found.items()
            for span in spans
        ),
    }


def span_of(found):
    return found["start"], found["end"]


def opinion_figures(model, path):
    texts = [m.detokenised() for m in read_spans(open_splits(path, Layout()), Layout())["train"]]
    hits = {name: [] for name in ("recall", "precision", "polarity", "tie")}
    for marked, result in zip(texts, model.predict([m.text for m in texts], True), strict=True):
        gold = {}
        for mark in (mark for mark in marked.marks if mark.opinion):
            gold.setdefault(mark.opinion, []).append(mark)
        opinions = result["opinions"]
        hits["precision"] += [any(overlap(span_of(o), span) for span in gold) for o in opinions]
        for span, marks in gold.items():
            found = next((o for o in opinions if overlap(span_of(o), span)), None)
            hits["recall"].append(found is not None)
            if found:
                hits["polarity"].append(found["polarity"] == THREE_CLASSES[marks[0].sign + 1])
                thing = None if found["aspect"] is None else result["aspects"][found["aspect"]]
                hits["tie"].append(
                    any(m.thing and overlap(m.thing, span_of(thing)) for m in marks)
                    if thing
                    else any(m.thing is None for m in marks)
                )
    return {name: mean(each) for name, each in hits.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds general/")
    parser.add_argument("--aspect-model")
    options = parser.parse_args()
    model = sentitree.load(aspects=options.aspect_model)
    sets = {f"aspect_{name}": figures for name in ("mams", "laptops", "restaurants")}
    sets |= {f"opinions_{name}": opinion_figures for name in ("dmaste", "unseen")}
    for name, measure in sets.items():
        shares = measure(model, options.data / f"general/{name}-dev.tsv.gz")
        print(
            f"{name:20}", *(f"{key} {100 * share:.1f}" for key, share in shares.items()), sep="   "
        )


if __name__ == "__main__":
    main()
