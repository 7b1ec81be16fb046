"""The bundled model on SST's test sentences as raw text, and on their own trees."""

import argparse
import re

import torch

import sentitree
from sentitree.text.vocabulary import unescape
from sentitree.trees import read_trees


def detokenise(words):
    text = " ".join(map(unescape, words))
    text = re.sub(r"([($]|`+) ", r"\1", text)
    text = re.sub(r" ([.,;:!?%)]|''|'(?:s|re|ve|ll|d|m)?(?= |$)|n't)", r"\1", text)
    return re.sub("``|''", '"', text).replace("`", "'")


def accuracies(results, trees):
    probabilities = torch.tensor([list(result["probabilities"].values()) for result in results])
    gold = torch.tensor([tree.label for tree in trees])
    positive = probabilities[:, 3:].sum(1) > probabilities[:, :2].sum(1)
    root, binary = probabilities.argmax(1) == gold, (positive == (gold > 2))[gold != 2]
    return f"root {100 * root.float().mean():.1f}, binary {100 * binary.float().mean():.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", help="SST's test.txt")
    trees = read_trees(parser.parse_args().trees)
    texts = [detokenise(tree.words) for tree in trees]
    model = sentitree.load()
    results = model.predict(texts)
    print(f"raw text: {accuracies(results, trees)}")
    print(f"gold trees: {accuracies(model.predict_trees(trees), trees)}")


if __name__ == "__main__":
    main()
