"""A cache is never needed and never trusted."""

import os
import shutil
from pathlib import Path

import numpy as np
import torch
from corpora import reviews
from forests import LABELS, random_forest
from platformdirs import user_cache_path
from runs import QUICK, SENTITREE, call

from sentitree.data.teacher import Teacher
from sentitree.engine.cpu.loading import cache_name, kernels
from sentitree.system import caching
from sentitree.text.encoders import encoder_vectors


def with_cache_at(path):
    return os.environ | {"XDG_CACHE_HOME": str(Path(path).resolve())}


def truncate_all(folder):
    entries = list(Path(folder).rglob("*.zip"))
    assert entries
    for path in entries:
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def test_an_entry_with_any_byte_changed_or_missing_reads_whole_or_not_at_all(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    files = {"a/first": b"some bytes", "second": b"more of them"}
    caching.write("entry", files)
    assert caching.read("entry") == files
    path = Path("cache/sentitree/entry.zip")
    whole = path.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            assert caching.read("entry") in (files, {})


def test_a_compiled_fit_with_a_teacher_needs_no_cache(store):
    Path("blocked").touch()  # no folder can be made here, even by root
    flags = ["--model=TreeClassifier", "--model.cell=RNNCell", "--model.cell.dim=4"]
    flags += ["--model.engine=fast", "--model.teacher=bundled", "--trainer.max_epochs=1"]
    flags += ["--data=Custom", f"--data.path={reviews()}", "--analyses=[]"]
    done = call(
        *SENTITREE, "fit", *flags, "--trainer.accelerator=cpu", env=with_cache_at("blocked")
    )
    assert ", compiled\n" in done.stdout


def test_damaged_kernels_are_compiled_again(store, monkeypatch):
    kernels()
    Path("cache/sentitree").mkdir(parents=True)
    shutil.copy(user_cache_path("sentitree") / f"{cache_name()}.zip", "cache/sentitree")
    truncate_all("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    assert not caching.read(cache_name())
    done = call(*SENTITREE, "fit", *QUICK, "--model.engine=fast", "--trainer.accelerator=cpu")
    assert "Compiling the CPU kernels" in done.stderr
    assert ", compiled\n" in done.stdout
    assert caching.read(cache_name())


def test_a_teachers_damaged_answers_are_asked_for_again(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    trees, teacher = random_forest([3, 5]), Teacher("bundled", torch.device("cpu"))
    first = np.concatenate(teacher.soft_targets(trees, LABELS))
    truncate_all("cache")
    assert (np.concatenate(teacher.soft_targets(trees, LABELS)) == first).all()
    monkeypatch.setattr("sentitree.data.teacher.soft_targets_of", None)  # they are stored again
    assert (np.concatenate(teacher.soft_targets(trees, LABELS)) == first).all()


def test_word_vectors_come_out_the_same_with_a_damaged_cache_or_none(encoder, monkeypatch):
    first = encoder_vectors(encoder, ["zebra"], 4).values
    truncate_all("cache")
    assert encoder_vectors(encoder, ["zebra"], 4).values.equal(first)
    Path("blocked").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("blocked").resolve()))
    assert encoder_vectors(encoder, ["zebra"], 4).values.equal(first)
