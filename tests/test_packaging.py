"""The package outside its checkout, and the Docker files."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from corpora import reviews, treebank
from runs import answers, call, started

ROOT = Path(__file__).parent.parent
PYTHON, LATEST_PYTHON = (ROOT / ".python-version").read_text().strip(), "python3.15"


def test_every_file_names_the_same_python():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    assert project["project"]["requires-python"] == f">={PYTHON}"
    assert project["tool"]["ruff"]["target-version"] == f"py{PYTHON.replace('.', '')}"
    assert project["tool"]["mypy"]["python_version"] == PYTHON
    assert f"FROM python:{PYTHON}-" in (ROOT / "docker" / "Dockerfile").read_text()
    assert f"Python {PYTHON} or later" in (ROOT / "README.md").read_text("utf-8")


@pytest.mark.network
@pytest.mark.parametrize(
    "system", ["x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "aarch64-apple-darwin", "windows"]
)
def test_every_tested_version_has_a_wheel(system):
    """uv reads the markers as that system would, which pip cannot."""
    command = [sys.executable, "-m", "uv", "pip", "compile", ROOT / "pyproject.toml"]
    command += ["--all-extras", "--only-binary=:all:", f"--constraints={ROOT / 'constraints.txt'}"]
    command += [f"--python-version={PYTHON}", f"--python-platform={system}"]
    resolved = call(*command, env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}).stdout
    assert {"torch", "clevercsv", "transformers"} <= {*re.findall(r"^(\S+)==", resolved, re.M)}


@pytest.mark.network
@pytest.mark.skipif(not shutil.which(LATEST_PYTHON), reason=f"no {LATEST_PYTHON} on PATH")
def test_a_plain_install_on_the_latest_python(tmp_path, request, monkeypatch):
    """The wheel is built from the sdist, and gets the newest packages that its ranges admit."""
    monkeypatch.delenv("NUMBA_BOUNDSCHECK")  # the kernels as users get them
    call(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT)
    call(LATEST_PYTHON, "-m", "venv", "env")
    request.addfinalizer(lambda: shutil.rmtree(tmp_path / "env"))  # it takes gigabytes
    pip, command = (tmp_path / "env" / "bin" / name for name in ("pip", "sentitree"))
    call(pip, "install", "--no-compile", *Path("dist").glob("*.whl"))

    one_epoch = "--trainer.max_epochs=1"
    flags = "--config=sst_rn3", f"--data.path={treebank()}", "--model.engine=fast", one_epoch
    fit = call(command, "fit", *flags)
    assert "CPU, compiled" in fit.stdout
    assert all(line.startswith(("Read", "Compiling", "epoch")) for line in fit.stderr.splitlines())
    fit = call(command, "fit", "--config=custom", f"--data.path={reviews()}", one_epoch)
    assert "warning" not in fit.stderr
    export = call(command, "export", re.search(r"\S+best\.ckpt", fit.stdout)[0], "out")
    assert not export.stderr
    for flags in ([], ["--model=out"]):
        assert (
            call(command, "predict", *flags, input="It's superb 👍").stdout.count("positive") == 1
        )
    with started(command, "ui", stdout=subprocess.PIPE, text=True) as ui:
        assert answers(re.search(r"http://\S+", ui.stdout.readline())[0])
    ids = re.findall(r"run +(\w{32})", fit.stdout) * 2
    assert "test/root_acc" in call(command, "compare", *ids).stdout
    Path("s.yaml").write_text("{config: demo, trials: 2, search: {model.cell.dim: [4, 8]}}")
    call(command, "tune", "s.yaml", "--output=best.yaml", one_epoch)
    assert "RN3Cell" in Path("best.yaml").read_text()


def test_compose_publishes_on_loopback_and_shares_a_volume():
    services = yaml.safe_load((ROOT / "docker" / "compose.yaml").read_text())["services"]
    assert [port.split(":")[0] for s in services.values() for port in s.get("ports", [])] == [
        "127.0.0.1"
    ]
    assert services["mlflow"]["volumes"] == services["trainer"]["volumes"]
    dockerfile = (ROOT / "docker" / "Dockerfile").read_text()
    assert re.findall(r"^USER (\w+)", dockerfile, re.M) == ["sentitree"]
    for line in re.findall(r"^COPY (.+) \S+$", dockerfile, re.M):
        assert all((ROOT / name).exists() for name in line.split())


@pytest.mark.parametrize("flavour", ["", "cpu", "cuda", "cu126"])
def test_compose_gives_a_gpu_to_the_flavours_that_can_use_one(flavour):
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if (
        not shutil.which(compose[0])
        or subprocess.run([*compose, "version"], capture_output=True).returncode
    ):
        pytest.skip("no docker compose")
    command = *compose, "-f", ROOT / "docker/compose.yaml", "config"
    config = yaml.safe_load(call(*command, env=os.environ | {"FLAVOUR": flavour}).stdout)
    server, trainer = (config["services"][name] for name in ("mlflow", "trainer"))
    assert server["ports"][0]["host_ip"] == "127.0.0.1"
    assert trainer["build"]["args"] == {"FLAVOUR": flavour or "cpu"}
    assert "deploy" not in server
    devices = (
        trainer["deploy"]["resources"]["reservations"]["devices"] if "deploy" in trainer else []
    )
    assert [device["capabilities"] for device in devices] == [["gpu"]] * flavour.startswith("cu")
