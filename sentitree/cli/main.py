"""Dispatch, and the one place where errors and signals become a line and an exit status."""

import argparse
import importlib
import logging
import os
import sys
import warnings
from collections.abc import Sequence
from types import ModuleType
from typing import NoReturn

from sentitree import __version__
from sentitree.cli import process
from sentitree.errors import SentitreeError
from sentitree.system import interrupts
from sentitree.system.trusting import trust

COMMANDS = {
    "fit": ("training", "train a model, test its best checkpoint and log the analyses"),
    "validate": ("training", "score a model on dev data"),
    "test": ("training", "score a model on test data and log the analyses"),
    "predict": ("predict", "label every phrase of raw text or trees"),
    "report": ("report", "write a page of what people like and dislike in some texts"),
    "export": ("export", "turn a checkpoint into a folder of safetensors and JSON"),
    "sweep": ("sweep", "run configs over seeds or folds, and tabulate the results"),
    "tune": ("tune", "search for the settings that are best on dev data"),
    "compare": ("compare", "say whether runs really differ, and on which sentences"),
    "ratings": ("ratings", "score the rating sheets of a human study"),
    "ui": ("ui", "open the MLflow UI on the runs in this folder"),
}
TRUST_HELP = "a module of your own that the model may import; can be repeated"
# All else is shown. By their words, or by the library that it comes from.
_HARMLESS_WARNINGS = (
    ("", "lightning"),  # advice for data loaders and loggers that are not ours
    ("", "jsonargparse"),
    ("Glyph .* missing", ""),
    ("(overflow|invalid value) encountered", ""),  # a loss that is not finite gets its own error
    ("[Tt]ype hint|input example", "mlflow"),
)


class Arguments(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SentitreeError(f"{message} (see {self.prog} --help)")

    def add_trust(self) -> None:
        self.add_argument("--trust", action="append", default=[], type=trust, help=TRUST_HELP)


def _overview() -> Arguments:
    parser = Arguments(
        prog="sentitree",
        description="Recursive sentiment models: a label for every phrase of a sentence.",
        epilog="Start with: sentitree fit --config demo. Each command has its own --help.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (_, summary) in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def load(name: str) -> ModuleType:
    with process.uncollected():
        process.lock_bars_by_thread()
        return importlib.import_module(f"sentitree.cli.{name}")


def main(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    try:
        if not arguments or arguments[0] not in COMMANDS:
            _overview().parse_args(arguments)
        command, *rest = arguments
        load(COMMANDS[command][0]).main(command, rest)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has had enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + 13
    except (SentitreeError, OSError) as error:
        print("sentitree: error:", " ".join(str(error).split()), file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        print("sentitree: interrupted", file=sys.stderr)
        return 128 + interrupts.signal_of(interrupt)
    return 0


def prepare_process() -> None:
    process.tune()
    interrupts.install()
    sys.path.append(os.getcwd())  # noqa: PTH109 (so that `class_path` finds a user's own module)
    for message, library in _HARMLESS_WARNINGS:
        warnings.filterwarnings("ignore", f".*({message})", module=library, append=True)
    warnings.formatwarning = lambda message, *_, **__: (
        f"warning: {' '.join(str(message).split())}\n"
    )
    log = logging.getLogger("sentitree")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO if os.environ.get("LOCAL_RANK", "0") == "0" else logging.ERROR)


def run() -> NoReturn:
    prepare_process()
    sys.exit(main(sys.argv[1:]))
