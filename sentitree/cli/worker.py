"""A worker of `sweep` or `tune`. Nothing heavy is imported before its process is prepared."""

import argparse
import os
from contextlib import suppress
from multiprocessing.connection import Connection

from sentitree.cli.main import Arguments, load, prepare_process
from sentitree.errors import SentitreeError


def work(pipe: Connection) -> None:
    if hasattr(os, "setpgrp"):
        os.setpgrp()  # Ctrl-C reaches the parent only, which then stops each worker once
    with suppress(KeyboardInterrupt):
        prepare_process()
        training = load("training")
        from sentitree.experiments.workers import serve

        serve(pipe, training.fit_job)


def parse_with_jobs(
    parser: Arguments, arguments: list[str]
) -> tuple[argparse.Namespace, list[str]]:
    """The command's own options, and the flags that go to every fit."""
    parser.add_argument(
        "--jobs", type=int, help="fits at a time; by default one for each GPU, or up to four"
    )
    parser.add_argument("--experiment", default="sentitree", help="the MLflow experiment")
    options, extra = parser.parse_known_args(arguments)
    if options.jobs is not None and options.jobs < 1:
        raise SentitreeError("--jobs must be at least 1")
    return options, extra
