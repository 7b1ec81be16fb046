"""The bundled model on SST's test sentences as raw text, and the time that it takes."""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import torch

import sentitree
from sentitree.text.vocabulary import unescape
from sentitree.trees import read_trees

PREDICT = [sys.executable, "-m", "sentitree", "predict", "--format=jsonl"]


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


def first_answer():
    started = time.perf_counter()
    with subprocess.Popen(PREDICT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"Not a bad film at all.\n")
        process.stdin.flush()
        process.stdout.readline()
        return time.perf_counter() - started


def command_rate(texts):
    """From the start of the process to its end."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.txt").write_text("\n".join(texts), "utf-8")
        started = time.perf_counter()
        subprocess.run([*PREDICT, f"{folder}/in.txt"], stdout=subprocess.DEVNULL, check=True)
        return len(texts) / (time.perf_counter() - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", help="SST's test.txt")
    trees = read_trees(parser.parse_args().trees)
    texts = [detokenise(tree.words) for tree in trees]
    print(f"first answer: {median(first_answer() for _ in range(7)):.2f} s")
    rate = median(command_rate(texts * 10) for _ in range(3))
    model = sentitree.load()
    started = time.perf_counter()
    results = model.predict(texts)
    python_rate = len(texts) / (time.perf_counter() - started)
    print(f"sentitree: {rate:,.0f} a second by command, {python_rate:,.0f} in Python")
    print(f"  raw text: {accuracies(results, trees)}")
    print(f"  gold trees: {accuracies(model.predict_trees(trees), trees)}")


if __name__ == "__main__":
    main()
