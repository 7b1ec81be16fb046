"""Times every command, and its Python counterpart, on usual, large and oddly shaped inputs."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ONE_EPOCH = "--trainer.max_epochs=1"
FORMATS = ("text", "tree", "jsonl", "csv", "brackets", "html")


def write_inputs(data):
    from sentitree.text.vocabulary import as_written
    from sentitree.trees import read_trees

    for name in ("train", "dev", "test"):
        trees = (data / "sst" / f"{name}.txt").read_text("utf-8")
        words = (f"(2 w{i})" for i in range(10**9))
        flat = "".join(
            f"(3 {next(words)} {next(words)})\n"
            for _ in range(200_000 if name == "train" else 2000)
        )
        deep = ("(2 (1 a) " * 4999 + "(3 b)" + ")" * 4999 + "\n") * (30 if name == "train" else 5)
        for folder, text in (("sst10", trees * 10), ("flat", flat), ("deep", deep)):
            Path(folder).mkdir(exist_ok=True)
            Path(folder, f"{name}.txt").write_text(text, "utf-8")
    Path("mr10").mkdir()
    for path in (data / "mr").glob("rt-polarity.*"):
        lines = path.read_bytes().splitlines()  # copies would be left out of the test
        Path("mr10", path.name).write_bytes(
            b"".join(b"%s %d\n" % (x, n) for n in range(10) for x in lines)
        )
    trees = read_trees(data / "sst" / "train.txt")
    texts = [" ".join(map(as_written, tree.words)) + "\n" for tree in trees]
    Path("one.txt").write_text(texts[0], "utf-8")
    Path("many.txt").write_text("".join(texts), "utf-8")
    Path("long.txt").write_text("very good " * 2500)
    Path("million.txt").write_text("A fine film.\nIt drags.\n" * 500_000)
    numbers = [" ".join(f"{random.gauss(0, 0.3):.4f}" for _ in range(50)) for _ in range(1000)]
    words = [*{word for tree in trees for word in tree.words}, *(f"w{i}" for i in range(382_000))]
    Path("vectors.txt").write_text(
        "".join(f"{w} {numbers[i % 1000]}\n" for i, w in enumerate(words)), "utf-8"
    )
    Path("sweep.yaml").write_text("seeds: [0, 1, 2, 3]\nrows: [{name: demo, config: demo}]")


def cases(data):
    """Each as its name, and the arguments of `python`."""

    def command(*arguments):
        return ["-m", "sentitree", *arguments]

    def fit(config, path, *flags):
        return command("fit", f"--config={config}", f"--data.path={path}", *flags)

    yield "`--help`", command("--help")
    yield "`fit demo`, on a new store", command("fit", "--config=demo")
    yield "`export`", command("export", "best.ckpt", "exported")
    yield "`sweep` of four demos", command("sweep", "sweep.yaml")
    yield "`fit sst_rn3`", fit("sst_rn3", data / "sst")
    yield "`fit sst_rn3`, one epoch", fit("sst_rn3", data / "sst", ONE_EPOCH)
    yield "the same without analyses", fit("sst_rn3", data / "sst", ONE_EPOCH, "--analyses=[]")
    every = "--analyses=[Accuracy,Phrases,Probes,TreeShapes,Cuts,Structure,RatingStudy]"
    yield "the same with every analysis", fit("sst_rn3", data / "sst", ONE_EPOCH, every)
    yield "one epoch, 10 × SST", fit("sst_rn3", "sst10", ONE_EPOCH)
    yield (
        "one epoch, 400,000 vectors",
        fit("sst_rn3", data / "sst", ONE_EPOCH, "--model.leaves.vectors=vectors.txt"),
    )
    yield "one epoch, 200,000 two-word trees of 400,000 words", fit("sst_rn3", "flat", ONE_EPOCH)
    yield "one epoch, 30 chains of 5,000 levels", fit("sst_rnn", "deep", ONE_EPOCH)
    yield "`fit mr_rae`", fit("mr_rae", data / "mr")
    two = "--model.optimizer.max_iter=2"
    yield "`fit mr_rae`, two iterations", fit("mr_rae", data / "mr", ONE_EPOCH, two)
    yield "two iterations, 10 × MR", fit("mr_rae", "mr10", ONE_EPOCH, two)
    yield "`predict`, one line", command("predict", "one.txt")
    for name in FORMATS:
        yield (
            f"`predict`, 8,544 lines to {name}",
            command("predict", f"--format={name}", "many.txt"),
        )
    script = "import sentitree; sentitree.load().predict(open('many.txt'))"
    yield "`load().predict`, 8,544 lines", ["-c", script]
    yield "`predict`, a line of 5,000 words", command("predict", "long.txt")
    yield (
        "`predict`, a million short lines to jsonl",
        command("predict", "--format=jsonl", "million.txt"),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda path: Path(path).resolve(), help="holds sst/ and mr/")
    parser.add_argument("--only", nargs="+", default=[""], help="parts of the cases' names")
    options = parser.parse_args()
    print("| Case | Seconds | Peak MB |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        # In a process of its own, or its memory would count towards every child's peak.
        if not os.fork():
            write_inputs(options.data)
            os._exit(0)
        os.wait()
        for name, arguments in cases(options.data):
            if not any(part in name for part in options.only):
                continue
            with Path("log").open("w") as log:
                started = time.perf_counter()
                process = subprocess.Popen(
                    [sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=log
                )
                _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit(Path("log").read_text())
            print(
                f"| {name} | {time.perf_counter() - started:.1f} | {usage.ru_maxrss / 1024:,.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
