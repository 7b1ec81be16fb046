"""Times every command, and its Python counterpart, as whole processes. Prints medians."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

EPOCH = "--trainer.max_epochs 1"
RN3 = f"fit --config sst_rn3 {EPOCH} --data.path"
RAE = f"fit --config mr_rae {EPOCH} --model.optimizer.max_iter 2 --data.path"
CUSTOM, ASPECTS = (f"fit --config {name} {EPOCH} --data.path" for name in ("custom", "aspects"))
EVERY_ANALYSIS = "[Accuracy,Phrases,Probes,TreeShapes,Cuts,Structure,RatingStudy]"

FIT = """
from sentitree import data, experiments, models, tasks
task = tasks.TreeClassifier(models.RN3Cell(112, 96), models.WordTable(dropout=0.7))
experiments.fit(task, data.SST(path="{}"), max_epochs=1)
"""
PREDICT = "import sentitree; sentitree.load().predict(open('{}', encoding='utf-8'))"
FRAME = "import pandas, sentitree; sentitree.load().predict_frame(pandas.read_csv('{}'){})"

# Each as its name, the command, and any Python. A group's cases share a store, in this order.
GROUPS = {
    "start": [
        ("`--help`", "--help"),
        ("`fit demo`, on a new store", "fit --config demo"),
        ("`export`", "export best.ckpt mlruns/exported"),
        ("`sweep` of four demos", "sweep sweep.yaml"),
        ("`tune`, eight trials of the demo", "tune search.yaml --output mlruns/best.yaml"),
        ("`ratings`", "ratings first.csv second.csv"),
    ],
    "treebanks": [
        ("`sst_rn3`, all 24 epochs", "fit --config sst_rn3 --data.path sst --name whole"),
        ("one epoch", f"{RN3} sst --name one"),
        ("one epoch, no analyses", f"{RN3} sst --analyses []", FIT.format("sst")),
        ("one epoch, every analysis", f"{RN3} sst --analyses {EVERY_ANALYSIS}"),
        ("10 × SST, no analyses", f"{RN3} sst10 --analyses [] --name ten", FIT.format("sst10")),
        ("400,000 pretrained vectors", f"{RN3} sst --model.leaves.vectors vectors.txt"),
        ("200,000 two-word trees of 400,000 words", f"{RN3} flat --model.cell.dim 40"),
        ("`sst_rnn`, 30 chains of 5,000 levels", f"fit --config sst_rnn {EPOCH} --data.path deep"),
        ("`test` of the bundled model on SST", "test --data.path sst"),
        ("`test` on 10 × SST", "test --data.path sst10 --name bundled"),
        ("`compare` two runs on SST", "compare whole one"),
        ("`compare` on 10 × SST", "compare ten ten"),
    ],
    "autoencoder": [
        ("`mr_rae` with `Cuts`, two iterations", f"{RAE} mr"),
        ("the same on 10 × MR", f"{RAE} mr10"),
    ],
    "own": [
        ("`custom`, one epoch, 1,000 reviews", f"{CUSTOM} reviews1000.csv"),
        ("10,000 reviews", f"{CUSTOM} reviews10000.csv"),
        ("2,000 texts of 500 words", f"{CUSTOM} documents.csv"),
        ("`aspects`, one epoch, 1,000 spans", f"{ASPECTS} spans1000.csv"),
        ("10,000 spans", f"{ASPECTS} spans10000.csv"),
    ],
    "text": [
        *(
            (name, f"predict --format jsonl {file}", PREDICT.format(file))
            for name, file in {
                "`predict` to jsonl, one sentence": "1.txt",
                "5,000 sentences": "5000.txt",
                "50,000 sentences": "50000.txt",
                "a line of 5,000 words": "sentence.txt",
            }.items()
        ),
        *(
            (name, f"predict --format csv {file} {flag}", FRAME.format(file, argument))
            for name, file, flag, argument in [
                ("`predict` to csv, 1,000 reviews", "reviews1000.csv", "", ""),
                ("with aspects", "reviews1000.csv", "--aspects", ", aspects=True"),
                ("500 texts of 500 words", "documents500.csv", "", ""),
            ]
        ),
        ("`report`, 1,000 reviews", "report reviews1000.csv"),
        ("10,000 reviews", "report reviews10000.csv"),
        ("500 texts of 500 words", "report documents500.csv"),
    ],
}


def measured(arguments):
    """Seconds, and the peak megabytes of the largest process."""
    with Path("log").open("w") as log:
        started = time.perf_counter()
        child = subprocess.Popen([sys.executable, *arguments], stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(Path("log").read_text()[-3000:])
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def medians(measures):
    if not measures:
        return " | "
    seconds, megabytes = map(median, zip(*measures, strict=True))
    return f"{seconds:.1f} | {megabytes:,.0f}"


def time_group(cases, repeats):
    """The cases take turns, so that a slow minute of the machine does not fall on one of them."""
    measures = defaultdict(list)
    for _ in range(repeats):
        shutil.rmtree("mlruns", ignore_errors=True)
        for index, (_, command, *python) in enumerate(cases):
            measures[index, "command"].append(measured(["-m", "sentitree", *shlex.split(command)]))
            measures[index, "python"] += [measured(["-c", script]) for script in python]
    for index, (name, *_) in enumerate(cases):
        cells = (medians(measures[index, way]) for way in ("command", "python"))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds sst/, mr/ and general/")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    inputs, data = Path(__file__).resolve().with_name("width_inputs.py"), options.data.resolve()
    print("| Case | Seconds | Peak MB | In Python | Peak MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        # In a process of its own, or its memory would count towards every child's peak.
        subprocess.run([sys.executable, inputs, data], check=True)
        for group in options.only:
            time_group(GROUPS[group], options.repeats)


if __name__ == "__main__":
    main()
