"""`sentitree tune`."""

import os
import warnings
from pathlib import Path

import optuna
from lightning.pytorch.utilities import rank_zero_only

from sentitree.cli.main import Arguments
from sentitree.cli.worker import parse_with_jobs, work
from sentitree.experiments.configs import SHIPPED, find_config
from sentitree.experiments.search.run import tune

# By these, Lightning would take the tasks of a cluster's job for the devices of one fit.
_LAUNCHER_VARIABLES = ("RANK", "LOCAL_RANK", "WORLD_SIZE", "SLURM_PROCID", "SLURM_NTASKS")


def main(command: str, arguments: list[str]) -> None:
    parser = Arguments(
        prog="sentitree tune",
        description="Search for the settings that are best on dev data. Run it again to resume. "
        "Further flags, such as --data.path, go to every fit.",
        allow_abbrev=False,
    )
    parser.add_argument("spec", help="a search file, or the name of a shipped one")
    parser.add_argument(
        "--output", type=Path, help="for the best config; in the search's own folder by default"
    )
    parser.add_argument(
        "--storage", metavar="URL", help="a database through which several machines share a search"
    )
    options, extra = parse_with_jobs(parser, arguments)
    for name in _LAUNCHER_VARIABLES:
        os.environ.pop(name, None)
    rank_zero_only.rank = 0  # type: ignore[attr-defined]
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
    path = find_config(options.spec, SHIPPED / "searches")
    tune(path, extra, options.jobs, options.experiment, options.storage, options.output, work)
