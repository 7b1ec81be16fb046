"""`sentitree sweep`."""

import sys

from sentitree.cli.main import Arguments, run
from sentitree.errors import SentitreeError
from sentitree.experiments.configs import SHIPPED, find_config
from sentitree.experiments.hardware import cores
from sentitree.experiments.sweep import sweep


def main(command: str, arguments: list[str]) -> None:
    parser = Arguments(
        prog="sentitree sweep",
        description="Run a sweep file. Further flags, such as --data.path, go to every fit.",
        allow_abbrev=False,
    )
    parser.add_argument("file", help="a sweep file, or the name of a shipped one")
    parser.add_argument("--jobs", type=int, default=min(4, cores()), help="fits at a time")
    parser.add_argument("--experiment", default="sentitree", help="the MLflow experiment")
    options, extra = parser.parse_known_args(arguments)
    if options.jobs < 1:
        raise SentitreeError("--jobs must be at least 1")
    sweep(
        find_config(options.file, SHIPPED / "sweeps"), extra, options.jobs, options.experiment, _fit
    )


def _fit(flags: list[str]) -> None:
    sys.argv[1:] = ["fit", *flags]  # Lightning starts a fit's other devices from these
    run()
