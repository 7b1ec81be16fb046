"""The hub's layout, served by a stand-in on loopback."""

import hashlib
import os
import subprocess
import sys
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from corpora import hub_files, polarity_files, reviews, treebank
from runs import SENTITREE, call, free_port, latest_run

from sentitree.data import MR, SST, Custom
from sentitree.errors import SentitreeError


@pytest.fixture
def hub(tmp_path):
    treebank()
    polarity_files()
    files, downloads, busy = hub_files(), Counter(), [429]

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name = self.path.removeprefix("/datasets/")
            content = files.get(name, b"")
            self.send_response(busy.pop() if busy and content else 200 if content else 404)
            self.send_header("X-Repo-Commit", name.partition("resolve/")[2][:40])
            self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            if content := self.do_HEAD():
                downloads[self.path] += 1
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield environment(tmp_path, server.server_port), downloads
        server.shutdown()


def environment(folder, port):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    return kept | {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HOME": str(folder / "hf")}


def test_both_corpora_equal_their_files_and_work_offline_once_cached(hub, store, tmp_path):
    online, downloads = hub
    flags = ["--config=sst_rnn", "--trainer.max_epochs=1", "--analyses=[]", "--trainer.devices=2"]
    call(*SENTITREE, "fit", *flags, "--trainer.accelerator=cpu", env=online)
    assert latest_run().data.params["data.fingerprint"] == SST(path="sst").fingerprint

    script = (
        "from sentitree.data import *; print(*(c.fingerprint for c in (SST(), MR(), MR('hub'))))"
    )
    expected = [c.fingerprint for c in (SST(path="sst"), MR(path="mr"), MR("hub", path="mr"))]
    for env in (online, environment(tmp_path, free_port())):
        assert call(sys.executable, "-c", script, env=env).stdout.split() == expected
    assert list(downloads.values()) == [1] * 6


def test_an_unreachable_hub_points_to_data_path(tmp_path):
    env = environment(tmp_path, free_port())
    done = subprocess.run(
        [*SENTITREE, "fit", "--config=sst_rn3"], env=env, capture_output=True, text=True
    )
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert "cannot get stanfordnlp/sst" in line
    assert "--data.path" in line


def test_a_data_set_in_the_hubs_layout_keeps_its_class_names(tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    features = datasets.Features(
        text=datasets.Value("string"), label=datasets.ClassLabel(names=["neg", "pos"])
    )
    for split, labels in (("train", [0, 1] * 10), ("test", [-1] * 4)):
        rows = {"text": [f"text number {i}" for i in range(len(labels))], "label": labels}
        datasets.Dataset.from_dict(rows, features).to_parquet(f"reviews/{split}.parquet")
    splits = Custom(dataset="reviews").source
    assert (splits.labels, len(splits.test)) == (("neg", "pos"), 4)
    assert sorted(tree.label for tree in splits.test) == [0, 0, 1, 1]


def test_a_data_set_with_several_configs_names_them(tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    Path("set").mkdir()
    configs = [{"config_name": name, "data_files": f"{name}.csv"} for name in ("films", "toys")]
    Path("set/README.md").write_text(f"---\nconfigs: {configs}\n---\n")
    for name in ("films", "toys"):
        reviews(f"set/{name}.csv")
    with pytest.raises(SentitreeError, match=r"one of films, toys with --data\.subset"):
        Custom(dataset="set").read()
    assert Custom(dataset="set", subset="toys").source.train


def test_mr_folds_partition_the_corpus():
    folds = [MR(path=polarity_files() if k == 0 else "mr", fold=k).source for k in range(10)]

    def examples(trees):
        return Counter((*tree.words, tree.label) for tree in trees)

    everything = examples(folds[0].train + folds[0].dev + folds[0].test)
    assert examples(tree for fold in folds for tree in fold.test) == everything
    assert set(everything.values()) == {1}
    assert ("a", "café", "…", "isn’t", "it", 0) in everything
    assert all(sum(tree.label for tree in fold.test) == 4 for fold in folds)
