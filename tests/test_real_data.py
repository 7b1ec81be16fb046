"""The real corpora. SENTITREE_DATA holds sst/, mr/, general/, samples/ and vectors/."""

import gzip
import re
from pathlib import Path

import adapting
import aspects
import general
import numpy as np
import problems
import pytest
from runs import latest_run

import sentitree
from sentitree.data import MR, SST, Custom
from sentitree.data.unlabelled import read_unlabelled
from sentitree.readers.columns import text_column
from sentitree.readers.formats import open_table
from sentitree.readers.table import Layout
from sentitree.text.vectors import read_vectors
from sentitree.text.vocabulary import unescape
from sentitree.trees import read_trees, write_tree

pytestmark = pytest.mark.real_data


@pytest.mark.parametrize(("name", "nodes"), [("train", 318_582), ("dev", 41_447), ("test", 82_600)])
def test_sst_round_trips_byte_for_byte(data, name, nodes):
    path = data / "sst" / f"{name}.txt"
    trees = read_trees(path, 5)
    assert sum(len(tree.nodes) for tree in trees) == nodes
    assert "".join(f"{write_tree(tree)}\n" for tree in trees).encode() == path.read_bytes()


def test_sizes(data):
    binary, hub = SST(path=data / "sst").source.binary(), MR("hub", path=data / "mr").source
    assert [len(part) for part in (binary.train, binary.dev, binary.test)] == [6920, 872, 1821]
    assert [len(part) for part in (hub.train, hub.dev, hub.test)] == [8530, 1066, 1066]
    yelp = Custom(path=data / "samples" / "yelp_labelled.txt").source
    assert (yelp.labels, len(yelp.train + yelp.dev + yelp.test)) == (("0", "1"), 1000)
    assert read_vectors(data / "vectors" / "glove.6B.50d.sst-mr.txt.gz").values.shape[1] == 50


@pytest.mark.parametrize(
    "name",
    [
        "gum-nasa.ptb",
        "sst-revised-dev-binary.txt",
        "sst-revised-multiline.txt",
        "sst-revised-nary.txt",
    ],
)
def test_other_peoples_trees(cli, data, name):
    path = data / "samples" / name
    trees = sum(line.startswith("(") for line in path.read_text("utf-8").splitlines())
    assert len(cli("predict", path).splitlines()) == len(read_trees(path)) == trees


def test_the_general_sets_read_back_cell_for_cell(data):
    paths = sorted((data / "general").glob("*.tsv.gz"))
    assert paths
    for path in paths:
        lines = gzip.decompress(path.read_bytes()).decode().removesuffix("\n").split("\n")
        table = open_table(path, Layout())
        assert table.columns[text_column(table, Layout())] == "text"
        found = [table.columns, *(row.cells for row in table.rows)]
        assert found == [line.split("\t") for line in lines], path


def test_mr_as_unlabelled_text_has_none_of_ssts_dev_or_test_sentences(data):
    def letters(tree):
        return "".join(filter(str.isalpha, unescape(" ".join(tree.words)).lower()))

    sst, files = SST(path=data / "sst").source, [*map(str, (data / "mr").glob("rt-polarity.*"))]
    kept = read_unlabelled(files, None, "penn", sst.dev + sst.test)
    text, whole = "\n".join(map(letters, kept)), {*map(letters, kept)}
    held = [*map(letters, sst.dev + sst.test)]
    assert len(kept) > 8000
    assert [s for s in held if s in whole or (len(s) > 20 and s in text)] == []


def test_rn3_gets_the_readmes_figures_on_sst(cli, data):
    """Another processor rounds differently, which over a whole fit acts like another seed."""

    def figures(text):
        lines = re.findall(r"(?:dev|test) +root (\S+) +all nodes (\S+) +binary root (\S+)", text)
        return np.array(lines, float)

    printed = cli("fit", "--config=sst_rn3", f"--data.path={data}/sst", "--threads=1")
    promised = figures((Path(__file__).parent.parent / "README.md").read_text("utf-8"))
    assert latest_run().data.params["engine.path"] == "compiled"
    assert figures(printed).shape == promised.shape == (2, 3)
    assert (abs(figures(printed) - promised) <= [2, 0.4, 2]).all(), printed


def test_the_autoencoder_learns_mr(cli, data):
    cli("fit", "--config=mr_best", f"--data.path={data}/mr", "--analyses=[]")
    assert latest_run().data.metrics["test/root_acc"] > 0.75


def test_the_bundled_model_on_parsed_sentences(cli, data):
    cli("test", f"--data.path={data}/sst", "--data.shape=parsed")
    metrics = latest_run().data.metrics
    assert metrics["test/root_acc"] >= 0.47
    assert metrics["test/binary_root_acc"] >= 0.85


def test_the_bundled_model_is_well_ahead_of_vader_on_domains_that_it_has_not_seen(data):
    sets, ours, theirs = general.read_sets(data), general.ours(None), general.vader(None)
    for name in ("skytrax", "yelp_labelled"):
        binary = [float(general.accuracies(s, *sets[name]).split()[0]) for s in (ours, theirs)]
        assert binary[0] > binary[1] + 5


def test_the_bundled_model_finds_the_complaints_about_an_app(data):
    found, flagged = general.complaints(general.ours(None), data, "uber")
    assert (found >= 0.89, flagged <= 0.035) == (True, True)


def test_the_bundled_aspects_on_a_domain_that_they_have_not_seen(data):
    figures = aspects.figures(sentitree.load(), data / "general/aspect_restaurants-dev.tsv.gz")
    assert figures["polarity"] >= 0.85
    assert figures["recall"] >= 0.8
    assert figures["precision"] > 0.5


def test_the_bundled_opinions_on_domains_that_they_have_not_seen(data):
    figures = aspects.opinion_figures(sentitree.load(), data / "general/opinions_unseen-dev.tsv.gz")
    floors = {"recall": 0.72, "precision": 0.65, "polarity": 0.9, "tie": 0.68}
    assert not {name: figures[name] for name in floors if figures[name] < floors[name]}


def test_twenty_problems_cover_most_complaints_about_earphones(data):
    findings = problems.findings_of(sentitree.load(), data / "general/earphones-dev.tsv.gz")
    assert problems.coverage(findings) >= 0.6
    assert "working" in findings.problems[0].term


def test_balancing_keeps_more_complaints_when_nine_rows_in_ten_are_praise(store, data):
    _, (complaints, praise) = adapting.skewed(data, "earphones")
    _, (unbalanced, _) = adapting.skewed(data, "earphones", flags=["--data.balance=0"])
    assert complaints > unbalanced + 10
    assert praise > 80


def test_custom_is_ahead_of_doing_nothing_on_an_apps_stars(store, data):
    start, probe, custom = adapting.by_rows(data, "uber", classes=5, size=400)
    assert custom[0] > max(start[0] + 10, probe[0] - 2)


def test_custom_learns_restaurant_reviews(cli, data):
    cli("fit", "--config=custom", f"--data.path={data}/samples/yelp_labelled.txt", "--analyses=[]")
    assert latest_run().data.metrics["test/root_acc"] > 0.83
