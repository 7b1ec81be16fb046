"""The package outside its checkout, the Docker files, and the commands that the docs show."""

import re
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest
import yaml
from runs import call, serving

from sentitree.cli.configs import SHIPPED, find_config
from sentitree.cli.main import COMMANDS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.network
def test_the_wheel_works_in_a_new_environment(store, tmp_path):
    """The wheel is built from the sdist. Its dependencies are borrowed from this environment."""
    call(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT)
    venv.create("env")
    python = tmp_path / "env" / "bin" / "python"
    call(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        *Path("dist").glob("*.whl"),
    )
    (packages,) = Path("env").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    assert str(tmp_path) in call(python, "-c", "import sentitree; print(sentitree.__file__)").stdout

    command = python.with_name("sentitree")
    assert "checkpoint" in call(command, "fit", "--config", "demo").stdout
    assert (
        "<svg" in call(command, "predict", "--format=html", input="Not a bad film at all.").stdout
    )
    with serving(command, "ui") as address:
        assert address.startswith("http://127.0.0.1:")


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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_name_only_what_exists(page):
    text = page.read_text("utf-8")
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    for name in re.findall(r"--config ([a-z]\w+)\b(?!\.yaml|/)", text):
        assert find_config(name).parent == SHIPPED
    for name in re.findall(r"sentitree sweep ([a-z]\w+)\b(?![./])", text):
        assert find_config(name, SHIPPED / "sweeps").exists()
    assert (
        set(re.findall(r"(?:^|`|\| )sentitree ([a-z]+)(?= -|`|$)", text, re.M)) <= COMMANDS.keys()
    )
