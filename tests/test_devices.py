"""Several devices give the single-device answer. CPU processes over gloo stand in for GPUs."""

import sys
from contextlib import ExitStack

import pytest
import torch
from corpora import polarity_files, treebank
from runs import SENTITREE, all_runs, artifacts, call, curve, free_port, started, weights

# 91, 21 and 37 trees: the last batch of each split leaves some device without a tree.
SIZES = (91, 21, 37)
EXACT = ["--trainer.accelerator=cpu", "--trainer.precision=64", "--trainer.max_epochs=2"]
EXACT += ["--data.batch_size=10", "--data.eval_batch_size=4"]
SST = ["--data.path=sst", "--model.leaves.dropout=0", "--model.leaves.word_dropout=0"]
SETUPS = {
    "rn3": (3, ["--config=sst_rn3", "--config=cuts", "--config=multi_gpu", *SST]),
    "treelstm": (
        2,
        [
            "--config=sst_treelstm",
            *SST,
            "--model.leaves.name=encoder",
            "--model.cell.dim=6",
            "--model.dropout=0",
            "--analyses=[Probes, TreeShapes]",
        ],
    ),
    "drnn": (
        2,
        [
            "--config=sst_drnn",
            *SST,
            "--model.leaves.name=encoder",
            "--model.cell.dim=6",
            "--model.dropout=0",
            "--model.cell.dropout=0",
            "--analyses=[]",
        ],
    ),
    "rae": (
        3,
        ["--config=mr_rae", "--data.path=mr", "--model.optimizer.max_iter=4", "--analyses=[Cuts]"],
    ),
}


def assert_alike(one, several):
    assert several.info.status == "FINISHED"
    torch.testing.assert_close(weights(several), weights(one), atol=1e-5, rtol=1e-4)
    assert several.data.metrics.keys() == one.data.metrics.keys()
    for name in one.data.metrics.keys() - {"train/seconds"}:
        assert curve(several, name) == pytest.approx(curve(one, name), rel=1e-4), name
    tables = [
        {n: p.read_text() for n, p in artifacts(r).items() if n.endswith(".csv")}
        for r in (one, several)
    ]
    assert tables[0] == tables[1]


def test_compiled_processes_equal_one(cli):
    flags = ["fit", "--config=demo", "--data.size=145", "--trainer.max_epochs=2", "--analyses=[]"]
    flags += ["--model.engine=fast", "--model.optimizer.initial_accumulator_value=0.1"]
    cli(*flags, "--trainer.accelerator=cpu")
    call(*SENTITREE, *flags, "--trainer.accelerator=cpu", "--trainer.devices=2")
    assert all_runs()[1].data.params["engine.path"] == "compiled"
    assert_alike(*all_runs())


@pytest.mark.parametrize("setup", SETUPS)
def test_processes_equal_one(cli, request, setup):
    if "--model.leaves.name=encoder" in SETUPS[setup][1]:
        request.getfixturevalue("encoder")
    treebank(sizes=SIZES)
    polarity_files()
    devices, flags = SETUPS[setup]
    cli("fit", *flags, *EXACT, "--trainer.devices=1", "--trainer.strategy=auto")
    done = call(*SENTITREE, "fit", *flags, *EXACT, f"--trainer.devices={devices}")
    assert done.stdout.count("done in") == 1
    assert_alike(*all_runs())


def test_an_encoder_trains_on_two_processes(cli, encoder):
    flags = [
        "--config=sst_roberta",
        f"--data.path={treebank(sizes=SIZES)}",
        "--analyses=[]",
        *EXACT,
    ]
    flags += [f"--model.leaves.name={encoder}", "--model.leaves.words=null", "--model.dropout=0"]
    flags += ["--model.leaves.dropout=0", "--model.leaves.frozen_layers=0", "--model.cell.dim=6"]
    flags += ["--model.leaves.encoder_dropout=false"]
    cli("fit", *flags)
    call(*SENTITREE, "fit", *flags, "--trainer.devices=2")
    assert_alike(*all_runs())


def test_two_nodes_under_torchrun(cli):
    flags = ["fit", "--config=sst_parser", *SST, *EXACT, "--model.dropout=0", "--model.hidden=6"]
    treebank(sizes=SIZES)
    cli(*flags)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", "--nproc-per-node=1"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={free_port()}"]
    with ExitStack() as stack:
        nodes = [
            stack.enter_context(
                started(
                    *torchrun,
                    f"--node-rank={rank}",
                    "-m",
                    "sentitree",
                    *flags,
                    "--trainer.num_nodes=2",
                )
            )
            for rank in range(2)
        ]
        assert [node.wait(300) for node in nodes] == [0, 0]
    assert_alike(*all_runs())
