"""Exported folders, and MLflow's server."""

import json
import os
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from corpora import TEXTS
from runs import QUICK, call, folder_of, latest_run, serving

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

        def ask(**body):
            headers = {"Content-Type": "application/json"}
            request = Request(f"{address}/invocations", json.dumps(body).encode(), headers)
            try:
                with urlopen(request) as answer:
                    return json.load(answer)["predictions"]
            except HTTPError as error:
                assert error.code == 400
                return json.load(error)["message"]

        texts = [*TEXTS, "👎", "Terrible", "10", None]
        rows = [{"product": "Best Buy Speaker", "review": text, "stars": None} for text in texts]
        expected = [(r["text"], r["label"]) for r in sentitree.load().predict([*texts[:-1], ""])]
        for answer in (
            ask(inputs=texts),
            ask(dataframe_records=rows),
            ask(inputs={"Text": texts, "id": [*range(len(texts))]}),
            ask(inputs=rows),
            ask(instances=rows),
            [ask(dataframe_records=[row])[0] for row in rows],
            [ask(inputs=[text])[0] for text in texts],
        ):
            assert [(result["text"], result["label"]) for result in answer] == expected

        (full,), text = ask(inputs={"text": ["Fine."]}), "The battery is terrible."
        assert (len(full["sentences"][0]["phrases"]), "aspects" in full) == (3, False)
        (brief,) = ask(inputs=[text], params={"aspects": True, "phrases": False})
        assert [text[a["start"] : a["end"]] for a in brief["aspects"]] == ["battery"]
        assert "phrases" not in brief["sentences"][0]

        assert "no text column; send one, named text," in ask(dataframe_records=[{"said": text}])
        assert "several text columns" in ask(dataframe_records=[{"text": "a", "review": "b"}])
        assert "aspects" in ask(inputs=[text], params={"aspects": "yes"})


def test_a_trained_models_signature_names_a_column_of_ones_own(cli):
    cli("fit", *QUICK)
    run = latest_run()
    cli("export", run.info.run_id, "out", "--column=What they said")
    script = f"""
import mlflow, pandas, sentitree
model = mlflow.pyfunc.load_model({str(folder_of(run) / "artifacts" / "model")!r})
rows = pandas.DataFrame({{"text": "Hello", "What they said": ["The soup was cold."]}})
(result,) = model.predict(rows, params={{"aspects": True}})
signature = model.metadata.signature
assert signature.outputs.input_names() == [*result] and result["aspects"]
assert model.predict({{"What they said": ["a", "b"]}})[1]["text"] == "b"
print(signature.inputs.input_names(), result["text"])
"""
    assert call(sys.executable, "-c", script).stdout == "[0, 'What they said'] The soup was cold.\n"
    assert (folder_of(run) / "artifacts/model/code/sentitree/bundled/aspects.json").exists()
