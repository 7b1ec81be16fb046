"""`sentitree export`."""

from pathlib import Path

import sentitree
from sentitree.cli.main import Arguments
from sentitree.errors import SentitreeError
from sentitree.inference.saved import export, read_manifest
from sentitree.locate import locate
from sentitree.models import Network


def main(command: str, arguments: list[str]) -> None:
    parser = Arguments(
        prog="sentitree export", description="Write a model as safetensors and JSON."
    )
    add = parser.add_argument
    add("model", help="a checkpoint, a run id or `bundled`")
    add("folder", type=Path, help="a new folder to write to")
    add("--parser", help="a parser's checkpoint or run id; the bundled parser by default")
    add("--aspect-model", help="an aspect model to export with it")
    size = parser.add_mutually_exclusive_group().add_argument
    size("--half", action="store_true", help="store 16-bit weights, at half the size")
    size("--quarter", action="store_true", help="likewise, but large tables at 8 bits")
    add("--no-mlflow", action="store_true", help="do not also log an MLflow model")
    add("--column", help="the text column of the rows that the MLflow model is to be sent")
    parser.add_trust()
    options = parser.parse_args(arguments)

    if options.column and options.no_mlflow:
        raise SentitreeError("--column is for the MLflow model, so it does not go with --no-mlflow")

    path = locate(options.model)
    predictor = sentitree.load(path, options.parser, aspects=options.aspect_model)
    parts: dict[str, Network] = {"model": predictor.network}
    if predictor.parser is not None:
        parts["parser"] = predictor.parser
    if predictor.aspect_path is not None:
        parts["aspects"] = predictor.aspect_network
    export(options.folder, parts, 8 if options.quarter else 16 if options.half else 32)
    print(f"exported to {options.folder}")
    if not options.no_mlflow:
        from sentitree.tracking.model import log_model

        run_id = read_manifest(path).get("run_id")
        print(f"MLflow model {log_model(options.folder, run_id, options.trust, options.column)}")
