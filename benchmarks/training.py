"""Times sentitree and its peers in turn, on SST: hand-batched DyNet, or else plain PyTorch.

Our training figure is `train/seconds` of the second epoch of `sentitree fit`, with its default
logger and settings. All sides start from the same weights, and must reach the same loss.
"""

import argparse
import contextlib
import io
import json
import logging
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import median

from sentitree.cli.main import main as sentitree
from sentitree.cli.main import prepare_process

PEER_ENVIRONMENT = dict(os.environ)
prepare_process()
logging.getLogger("sentitree").setLevel(logging.WARNING)

import numpy as np  # noqa: E402
import reference  # noqa: E402
import torch  # noqa: E402

from sentitree.data import SST  # noqa: E402
from sentitree.engine import set_threads  # noqa: E402
from sentitree.inference.saved import load_network  # noqa: E402
from sentitree.tasks import RowAdagrad, TreeClassifier  # noqa: E402
from sentitree.tracking.run import read_curve  # noqa: E402
from sentitree.tracking.store import open_client  # noqa: E402
from sentitree.trees import collate, write_tree  # noqa: E402

HERE = Path(__file__).resolve().parent
THREADS = torch.get_num_threads()
# The slow peers are timed on part of the training split.
DYNET_TREES = {"rntn": 4096, "treelstm": 2048}
PER_NODE_TREES = 256


def fit(model, options, *flags):
    """Runs the command, and returns its run's id."""
    out, err = io.StringIO(), io.StringIO()
    flags += (f"--data.path={options.data}", f"--trainer.accelerator={options.device}")
    flags += (f"--threads={options.threads}",) if options.threads else ()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = sentitree(
            ["fit", f"--config={HERE}/conf/{model}.yaml", "--then_test=false", *flags]
        )
    if status:
        sys.exit(err.getvalue())
    return Path(out.getvalue().split("checkpoint")[1].split(" (epoch")[0].strip()).parent.name


def starting_point(model, options, train, dev):
    """Saves untrained weights for the peers, and returns our network and the losses to match."""
    run = fit(model, options, "--trainer.max_steps=1", "--model.optimizer.lr=0")
    network = load_network(Path("mlruns", run, "best.ckpt"))
    trained = {
        name: w.detach().numpy() for name, w in network.named_parameters() if w.requires_grad
    }
    np.savez("weights.npz", **trained)
    words = sorted({word for tree in train + dev for word in tree.words})
    index = dict(zip(words, network.vocabulary.encode([words]).tolist(), strict=True))
    Path("words.json").write_text(json.dumps(index))

    task = TreeClassifier(network.cell)
    task.network = network.to(options.device)
    network.engine.begin()  # as in a fit on this data
    optimiser = RowAdagrad(network.parameters(), reference.RATE)
    losses = {"loss_before": task.loss(network.collate(dev[:100])).item()}
    for trees in reference.batches(train[:100], 25):
        optimiser.zero_grad()
        task.loss(network.collate(trees)).backward()
        optimiser.step()
    return network, losses | {"loss_after": task.loss(network.collate(dev[:100])).item()}


@torch.inference_mode()
def inference(network, dev, threads):
    """As on the peers' side, words are looked up beforehand and collation is timed."""
    encoded = [(tree, network.vocabulary.encode([tree.words])) for tree in dev]

    def predict(pairs):
        trees, words = zip(*pairs, strict=True)
        batch = collate(trees, np.concatenate(words)).to(network.device)
        network(batch).logits.cpu().numpy().argmax(1)

    set_threads(threads or THREADS, for_torch=False)
    predict(encoded[:25])  # the peers have been warmed up too
    return max(reference.trees_per_second(predict, encoded, n) for n in reference.INFERENCE_BATCHES)


def peer(python, script, model, options, losses, *flags):
    command = [
        python,
        HERE / script,
        model,
        ".",
        options.data,
        f"--device={options.device}",
        *flags,
    ]
    done = subprocess.run(
        command, env=PEER_ENVIRONMENT, capture_output=True, text=True, check=False
    )
    if done.returncode:
        sys.exit(done.stderr)
    result = json.loads(done.stdout.splitlines()[-1])
    for name, ours in losses.items():
        if abs(result[name] - ours) > 2e-3 * ours:
            sys.exit(f"{script} computes another {model}: {name} is {result[name]}, not {ours}")
    return result


def timed(model, options, peers, network, losses, splits):
    """For each task and side, the trees a second of every repeat."""
    rates = defaultdict(lambda: defaultdict(list))
    for repeat, size in product(range(options.repeats), options.batch_sizes):
        row, last = rates[f"training, batch {size}"], size == options.batch_sizes[-1]
        run = fit(model, options, f"--data.batch_size={size}", "--trainer.max_epochs=2")
        row["ours"].append(len(splits.train) / read_curve(open_client(), run, "train/seconds")[2])
        if last:
            rates["inference"]["ours"].append(inference(network, splits.dev, options.threads))
        for name, command in peers.items():
            if name == "DyNet":
                count = DYNET_TREES.get(model, len(splits.train))
            elif name == "by level":
                count = len(splits.train)
            elif repeat == 0:  # it is far behind
                count = PER_NODE_TREES
            else:
                continue
            flags = [f"--batch-size={size}", f"--trees={count}", *["--inference"] * last]
            result = peer(*command, model, options, losses, *flags)
            row[name].append(result["training"])
            if last:
                rates["inference"][name].append(result["inference"])
    return rates


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=lambda path: Path(path).resolve(), help="SST; else the hub's"
    )
    parser.add_argument("--peer-python", type=os.path.abspath, help="a Python that has DyNet")
    parser.add_argument("--models", nargs="+", default=["rnn", "rn3", "rntn", "treelstm"])
    parser.add_argument("--batch-sizes", nargs="+", type=int, default=[25, 256])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--threads", type=int, help="ours; by default, as many as help")
    parser.add_argument(
        "--per-node", action="store_true", help="also time PyTorch, a call per node"
    )
    parser.add_argument("--device", default="cpu", choices=("cpu", "cuda"))
    options = parser.parse_args()
    splits = SST(path=options.data).source
    train, dev = splits.train, splits.dev
    # The fastest peer runs straight after us, since a shared machine's speed drifts.
    peers = {"DyNet": (options.peer_python, "peer_dynet.py")} if options.peer_python else {}
    if not peers:
        peers["by level"] = (sys.executable, "peer_by_level.py")
    if options.per_node:
        peers["per-node"] = (sys.executable, "peer_per_node.py")

    print("| Trees a second | sentitree | " + " | ".join(peers) + " | Ratio to the fastest |")
    print("|---" * (3 + len(peers)) + "|")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        options.data = Path(scratch)  # in the plain notation that the peers read
        for name in ("train", "dev", "test"):
            lines = "".join(f"{write_tree(tree)}\n" for tree in splits[name])
            Path(f"{name}.txt").write_text(lines, "utf-8")
        for model in options.models:
            network, losses = starting_point(model, options, train, dev)
            rates = timed(model, options, peers, network, losses, splits)
            for task, sides in rates.items():
                ours, *others = (median(values) for values in sides.values())
                cells = " | ".join(f"{rate:,.0f}" for rate in (ours, *others))
                print(f"| {model}, {task} | {cells} | {ours / max(others):.2f} |", flush=True)


if __name__ == "__main__":
    main()
