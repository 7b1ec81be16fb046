"""What the peers share: the data, the starting weights and the timing loop. Needs only NumPy."""

import argparse
import json
import re
import time
from pathlib import Path

import numpy as np

TOKEN = re.compile(r"\((\d) ([^()]+)\)|\((\d)|\)")
RATE = 0.01
INFERENCE_BATCHES = (25, 256, 1024)


def read_trees(path, index):
    """Each tree as rows of word, left, right, label and height, children before parents."""
    trees = []
    for line in Path(path).read_text("utf-8").split("\n")[:-1]:
        rows, stack = [], []
        for leaf_label, word, label in TOKEN.findall(line):
            if label:
                stack.append(int(label))
                continue
            if word:
                rows.append((index.get(word, 0), -1, -1, int(leaf_label), 0))
            else:
                right, left, label = stack.pop(), stack.pop(), stack.pop()
                rows.append((-1, left, right, label, 1 + max(rows[left][4], rows[right][4])))
            stack.append(len(rows) - 1)
        trees.append(np.array(rows).T)
    return trees


def load():
    """The options, sentitree's starting weights by their own names, and the train and dev trees."""
    parser = argparse.ArgumentParser()
    parser.add_argument("model")
    parser.add_argument("start", type=Path, help="a folder with weights.npz and words.json")
    parser.add_argument("data", type=Path)
    parser.add_argument("--batch-size", type=int, default=25)
    parser.add_argument("--trees", type=int, help="how many to train on")
    parser.add_argument("--inference", action="store_true")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    index = json.loads((options.start / "words.json").read_text())
    train, dev = (read_trees(options.data / f"{name}.txt", index) for name in ("train", "dev"))
    return options, dict(np.load(options.start / "weights.npz")), train[: options.trees], dev


def batches(trees, size):
    return [trees[start : start + size] for start in range(0, len(trees), size)]


def trees_per_second(work, trees, size):
    started = time.perf_counter()
    for batch in batches(trees, size):
        work(batch)
    return len(trees) / (time.perf_counter() - started)


def measure(options, train, dev, loss, step, predict):
    """Each function takes a list of trees, so collation is timed. Prints one JSON object."""
    result = {"loss_before": loss(dev[:100])}
    for batch in batches(train[:100], 25):  # the check, which is also the warm-up
        step(batch)
    result["loss_after"] = loss(dev[:100])
    result["training"] = trees_per_second(step, train, options.batch_size)
    if options.inference:
        sample = dev[: len(train)]
        result["inference"] = max(trees_per_second(predict, sample, n) for n in INFERENCE_BATCHES)
    print(json.dumps(result))
