import contextlib
import os
import shutil
from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck, settings

os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")  # Numba reads it as it is imported

from sentitree.cli.main import main
from sentitree.engine import set_threads
from sentitree.tracking.store import open_client

settings.register_profile(
    "quick",
    max_examples=25,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--stand-in-gpu", action="store_true", help="where there is no real one")


def pytest_collection_modifyitems(items):
    absent = {
        "gpu": not torch.cuda.is_available() and "no CUDA device",
        "real_data": not os.environ.get("SENTITREE_DATA") and "SENTITREE_DATA is not set",
        "network": not os.environ.get("SENTITREE_NETWORK") and "SENTITREE_NETWORK is not set",
    }
    for item in items:
        for marker, reason in absent.items():
            if reason and item.get_closest_marker(marker):
                item.add_marker(pytest.mark.skip(reason=reason))


def pytest_configure(config):
    if config.getoption("--stand-in-gpu") and not torch.cuda.is_available():
        import stand_in_gpu

        stand_in_gpu.install()
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    os.environ["OMP_NUM_THREADS"] = "1"
    os.environ["MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR"] = "false"  # as the command sets it


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has a folder, and so an MLflow store, of its own."""
    monkeypatch.chdir(tmp_path)
    set_threads(1)
    torch.manual_seed(0)


@pytest.fixture
def data():
    return Path(os.environ["SENTITREE_DATA"])


@pytest.fixture
def cli(capsys, store):
    """The real command line, in this process. It returns standard output."""

    def call(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert status == 0, err
        return out

    return call


@pytest.fixture
def refused(capsys, store):
    """Expects a command to fail with one line, and returns that line."""

    def call(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        lines = capsys.readouterr().err.splitlines()
        assert status != 0
        assert lines[-1].startswith("sentitree: error: ")
        assert all(line.startswith(("epoch", "To continue")) for line in lines[:-1]), lines
        return lines[-1]

    return call


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("store")):
        open_client()
        return Path("mlruns/mlflow.db").resolve()


@pytest.fixture
def store(empty_store):
    """Spares a test the seconds that MLflow takes to create its tables."""
    Path("mlruns").mkdir()
    shutil.copy(empty_store, "mlruns")


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    path = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    if path is None:
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path).new_page()


@pytest.fixture
def encoder(tmp_path, monkeypatch):
    """A folder with a tiny, untrained BERT whose window is 14 pieces."""
    transformers = pytest.importorskip("transformers")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    letters = list("abcdefghijklmnopqrstuvwxyz")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "film", "good", "unseen", "."]
    pieces += letters + [f"##{letter}" for letter in letters]
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=8,
        max_position_embeddings=16,
    )
    transformers.logging.disable_progress_bar()
    transformers.BertModel(config).save_pretrained(tmp_path / "encoder")
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(tmp_path / "encoder")
    return str(tmp_path / "encoder")
