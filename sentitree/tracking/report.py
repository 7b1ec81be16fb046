"""A run's tables, figures and pages, and the overview that shows them all."""

import io
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from lightning.pytorch.utilities import rank_zero_only

from sentitree.render import overview
from sentitree.render.page import Section, page
from sentitree.render.sheets import csv_text
from sentitree.render.tables import Table, as_cells, as_latex, as_markdown, markdown_text
from sentitree.system.places import run_folder, uses_local_store
from sentitree.tracking.store import OutageError, find_run
from sentitree.tracking.view import OVERVIEW, description_tag, overview_address, overview_link

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from sentitree.tracking.run import RunLogger

_HEADLINE = "table"  # so that a sweep's table, which is also its headline, shows once


class RunReport:
    """What an analysis logs to. Each table and figure becomes an artifact of the run, and a part
    of its overview page.

    Attributes:
        logger: The run's.
    """

    def __init__(self, logger: RunLogger, key: str) -> None:
        self.logger, self._key = logger, key

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        self.logger.log_metrics(metrics, step)

    def log_text(self, name: str, text: str) -> None:
        """`name` is the whole name of the file. The other methods add their own suffix."""
        self.logger.log_artifact(name, text.encode(errors="replace"))

    def log_table(self, name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        listed = list(rows)
        self.log_text(f"{name}.csv", csv_text([header, *listed]))
        title = name.rpartition("/")[2].replace("_", " ").capitalize()
        table = Table(title, list(map(str, header)), as_cells(listed))
        self._keep(overview.table_block(name, table))

    def log_results(self, name: str, table: Table) -> None:
        """A table that may go into a paper: as CSV, Markdown and LaTeX."""
        self.log_text(f"{name}.csv", csv_text([table.header, *table.rows]))
        self.log_text(f"{name}.md", as_markdown(table))
        self.log_text(f"{name}.tex", as_latex(table))
        self._keep(overview.table_block(name, table))

    def log_figure(self, name: str, figure: Figure) -> None:
        figure.savefig(image := io.BytesIO(), format="png")
        self.logger.log_artifact(f"{name}.png", image.getvalue())
        self._keep(overview.figure_block(name, image.getvalue()))

    def log_trees(
        self,
        name: str,
        title: str,
        labels: Sequence[str],
        sections: Sequence[Section],
        preface: Sequence[str] = (),
    ) -> None:
        self.log_text(f"{name}.html", "".join(page(title, labels, sections, preface)))
        self._keep(overview.trees_block(name, title, labels, sections))

    @rank_zero_only
    def describe(self, headline: Table | str) -> None:
        """For the run's description and, if it is a table, the top of its overview."""
        run = self.logger.as_opened
        with suppress(OutageError):  # the user may have written in it since
            run = find_run(self.logger.client, self.logger.run_id) or run
        if isinstance(headline, Table):
            self._keep(overview.table_block(_HEADLINE, headline))
            # The UI shows about four lines of it without a click, and leaves no gap between cells.
            markdown = f"{markdown_text(headline.title)}. {overview_link(run)}\n\n"
            markdown += as_markdown(headline._replace(title="")).replace(" |", "&emsp; |")
        else:
            markdown = markdown_text(headline)
        self.logger.log_tags(description_tag(run, markdown))

    def overview_place(self) -> str:
        """A path or an address, to tell the user."""
        if uses_local_store():
            return str(run_folder(self.logger.run_id) / "artifacts" / OVERVIEW)
        return overview_address(self.logger.as_opened)

    def finish(self) -> None:
        """Write the overview."""
        if self._blocks.exists():
            lines = self._blocks.read_text("ascii").splitlines()
            self._blocks.unlink()
            blocks = [overview.Block(*json.loads(line)) for line in lines]
            blocks.sort(key=lambda block: block.name != _HEADLINE)
            title = self.logger.run_name or self.logger.as_opened.info.run_name
            self.log_text(OVERVIEW, overview.overview(title, blocks))

    @property
    def _blocks(self) -> Path:
        """On disk, since a copy of this report in a spawned process may add to them."""
        return run_folder(self.logger.run_id) / f".{self._key}.blocks"

    @rank_zero_only
    def _keep(self, block: overview.Block) -> None:
        self._blocks.parent.mkdir(parents=True, exist_ok=True)
        with self._blocks.open("a", encoding="ascii") as stream:
            stream.write(json.dumps(block) + "\n")
