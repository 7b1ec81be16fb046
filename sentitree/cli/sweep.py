"""`sentitree sweep`."""

from sentitree.cli.main import Arguments
from sentitree.cli.worker import parse_with_jobs, work
from sentitree.experiments.configs import SHIPPED, find_config
from sentitree.experiments.sweep.run import sweep
from sentitree.render.tables import FORMATS


def main(command: str, arguments: list[str]) -> None:
    parser = Arguments(
        prog="sentitree sweep",
        description="Run a sweep file. Further flags, such as --data.path, go to every fit.",
        allow_abbrev=False,
    )
    parser.add_argument("file", help="a sweep file, or the name of a shipped one")
    parser.add_argument("--format", choices=FORMATS, default="text", help="of the printed tables")
    options, extra = parse_with_jobs(parser, arguments)
    path = find_config(options.file, SHIPPED / "sweeps")
    sweep(path, extra, options.jobs, options.experiment, FORMATS[options.format], work)
