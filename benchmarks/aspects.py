"""The aspect model on MAMS and on SemEval-2014's laptops and restaurants, which it has not seen.

    python benchmarks/aspects.py DATA [--aspect-model MODEL]

Polarity and recall are over the positive and negative gold spans. Precision is the share of found
aspects that overlap any gold span.
"""

import argparse
import gzip
from pathlib import Path
from statistics import mean

import sentitree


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds general/")
    parser.add_argument("--aspect-model")
    options = parser.parse_args()
    model = sentitree.load(aspects=options.aspect_model)
    for name in ("mams", "laptops", "restaurants"):
        shares = figures(model, options.data / f"general/aspect_{name}-dev.tsv.gz")
        print(
            f"{name:12}", *(f"{key} {100 * share:.1f}" for key, share in shares.items()), sep="   "
        )


if __name__ == "__main__":
    main()
