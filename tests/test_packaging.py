"""The package outside its checkout, and the Docker files."""

import re
import shutil
import subprocess
import sys
import venv
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml
from corpora import reviews, treebank
from runs import answers, call, started

ROOT = Path(__file__).parent.parent


@pytest.mark.network
def test_a_plain_install_in_an_empty_environment(tmp_path):
    """The wheel is built from the sdist, and gets the newest packages that its ranges admit."""
    call(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT)
    venv.create("env", with_pip=True)
    pip, command = (tmp_path / "env" / "bin" / name for name in ("pip", "sentitree"))
    pinned = f"torch=={version('torch').partition('+')[0]}"  # the newest may take gigabytes
    call(pip, "install", "--no-compile", pinned, *Path("dist").glob("*.whl"))

    one_epoch = "--trainer.max_epochs=1"
    call(command, "fit", "--config=sst_rn3", f"--data.path={treebank()}", one_epoch)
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


def test_compose_accepts_the_file():
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if (
        not shutil.which(compose[0])
        or subprocess.run([*compose, "version"], capture_output=True).returncode
    ):
        pytest.skip("no docker compose")
    assert (
        "host_ip: 127.0.0.1" in call(*compose, "-f", ROOT / "docker/compose.yaml", "config").stdout
    )
