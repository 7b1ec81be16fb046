import os
from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck, settings

from sentitree.cli.main import main
from sentitree.models import arrays
from sentitree.tasks.threads import set_threads

settings.register_profile(
    "quick",
    max_examples=25,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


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


def pytest_configure():
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has a folder, and so an MLflow store, of its own."""
    monkeypatch.chdir(tmp_path)
    set_threads(1)
    torch.manual_seed(0)


@pytest.fixture(params=["numpy", "torch"])
def either_library(request, monkeypatch):
    """The level loops as a CPU runs them, and as a GPU does."""
    monkeypatch.setattr(arrays, "NUMPY_ON_CPU", request.param == "numpy")


@pytest.fixture
def data():
    return Path(os.environ["SENTITREE_DATA"])


@pytest.fixture
def cli(capsys):
    """The real command line, in this process. It returns standard output."""

    def call(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert status == 0, err
        return out

    return call


@pytest.fixture
def refused(capsys):
    """Expects a command to fail with one line, and returns that line."""

    def call(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        lines = capsys.readouterr().err.splitlines()
        assert status != 0
        assert lines[-1].startswith("sentitree: error: ")
        assert all(line.startswith(("epoch", "To continue")) for line in lines[:-1])
        return lines[-1]

    return call
