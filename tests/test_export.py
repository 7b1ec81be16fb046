"""Exported folders, and MLflow's server."""

import json
import os
import sys
import urllib.request
from pathlib import Path

from corpora import TEXTS
from runs import folder_of, latest_run, serving

import sentitree
from sentitree.inference.saved import BUNDLED


def test_an_export_does_not_overwrite(cli, refused):
    cli("export", BUNDLED, "out", "--no-mlflow")
    assert {path.suffix for path in Path("out").iterdir()} == {".json", ".safetensors"}
    assert "already exists" in refused("export", BUNDLED, "out")
    Path("out/parser.json").rename("parser.json")
    assert "parser.json" in refused("predict", "--model=out", os.devnull)
    Path("parser.json").rename("out/parser.json")
    Path("out/model.safetensors").write_bytes(b"cut")
    assert "not a whole exported model" in refused("predict", "--model=out", os.devnull)


def test_mlflow_serves_an_export_without_pickles(cli):
    uri = cli("export", "bundled", "out").split()[-1]
    logged = {path.suffix for path in folder_of(latest_run()).rglob("*")}
    assert not logged & {".pkl", ".pickle", ".ckpt", ".pt"}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"MLFLOW_TRACKING_URI": "sqlite:///mlruns/mlflow.db", "PATH": path}
    command = [sys.executable, "-m", "mlflow", "models", "serve", "-m", uri, "--env-manager=local"]
    with serving(*command, "--host=127.0.0.1", env=environment) as address:
        texts = [*TEXTS, None]
        rows = [{"id": index, "review": text, "stars": None} for index, text in enumerate(texts)]
        expected = [result["label"] for result in sentitree.load().predict([*TEXTS, ""])]
        columns = {"review": texts, "id": [*range(len(texts))]}
        for body in (
            {"inputs": texts},
            {"dataframe_records": rows},
            {"inputs": columns},
            {"instances": rows},
        ):
            request = urllib.request.Request(
                f"{address}/invocations",
                json.dumps(body).encode(),
                {"Content-Type": "application/json"},
            )
            with urllib.request.urlopen(request) as answer:
                assert [r["label"] for r in json.load(answer)["predictions"]] == expected
