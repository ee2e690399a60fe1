"""What every chapter's notebook does around its study: check, read, show and keep."""

import io
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from stationbook.chapter import contents, exercises, parameters
from stationbook.display import style, tables
from stationbook.display.png import compact_png
from stationbook.display.words import as_text, say
from stationbook.errors import InputError
from stationbook.results import drafts
from stationbook.stations.bundled import catalogue
from stationbook.stations.loading import load
from stationbook.stations.neighbours import load_neighbour, neighbour_sources
from stationbook.stations.station import Station
from stationbook.stations.variables import ADJECTIVES

T = TypeVar("T")


class Notebook:
    """A chapter's inputs, and what it shows and keeps. Notebooks use its subclass ``Chapter``."""

    def __init__(
        self,
        chapter_id: str,
        namespace: Mapping[str, Any],
        *,
        needs: Mapping[str, Any] | None = None,
        paper_site: Mapping[str, Any] | None = None,
    ) -> None:
        self._draft = drafts.Draft.of_this_kernel()
        self._given = self._draft.read_inputs() if self._draft else None
        self.id = self._given.chapter if self._given else chapter_id
        self._needs, self._site = needs or {}, paper_site or {}
        # A notebook saved before a parameter was added lacks it, and gets the default.
        names = ("station", "neighbours", "guidance", *contents.COMMON)
        self._parameters = parameters.in_use(namespace, names)
        parameters.check_injected(self.id, namespace.get("In", []))
        parameters.check(self.id, self._parameters, self._parameters)
        self._options = {k: v for k, v in self._parameters.items() if k in contents.READING_OPTIONS}
        self.effort: str = self._parameters.get("effort", contents.COMMON["effort"])
        self.store = None
        if self._draft and self.effort == "paper":
            self.store = drafts.FoldStore(self._draft.folds)
        self._record: Station | None = None
        self._kept: dict[str, pd.DataFrame] = {}
        self._findings: dict[str, Any] = {}
        self._marker = exercises.Marker(self.id, self._parameters, namespace)
        style.use()

    @property
    def record(self) -> Station:
        """The ``station`` parameter as a record that meets the chapter's needs."""
        if self._record is None:
            if "station" not in self._parameters:
                raise InputError('Set the station before making the Chapter: station = "busan"')
            source = self._parameters["station"]
            record = self._given.station if self._given else load(source, **self._options)
            self._record = contents.require(record, self._needs)
        return self._record

    def read_station(self) -> Station:
        """Load the ``station`` parameter, check the chapter's needs, and say what record it is."""
        record, source = self.record, str(self._parameters["station"])
        first, last = record.data.index[[0, -1]]
        kind = {"observations": "observations", "reanalysis": "reanalysis values"}
        if not self._site:
            relation = ""
        elif source == self._site["station"]:
            relation = "This is a reanalysis of the paper's site, not the paper's own file."
        elif source in catalogue().index:
            relation = "This is another place, not the paper's data, so the scores will differ."
        else:
            relation = "This record was supplied for this run; it is not taken to be the paper's."
        say(
            f"**This page ran on {as_text(record.name)}**: {ADJECTIVES[record.step]} "
            f"{kind.get(record.kind, 'values')} from {first:%Y-%m-%d} to {last:%Y-%m-%d}, at "
            f"`{self.effort}` effort. {relation}\n\n"
            f"Source: {as_text(record.source)}. {as_text(record.credit, links=True)}"
        )
        return record

    def read_neighbours(self) -> list[Station]:
        """Load the stations in the ``neighbours`` parameter."""
        if self._given:
            return self._given.neighbours
        own, wanted = str(self._parameters["station"]), self._parameters.get("neighbours", [])
        return [load_neighbour(source, self._options) for source in neighbour_sources(own, wanted)]

    def guidance_source(self) -> pd.DataFrame | str | None:
        """The ``guidance`` parameter for ``read_guidance``, or None if it is empty."""
        source = self._given.guidance if self._given else self._parameters.get("guidance", "")
        return source if len(source) else None

    def by_effort(self, quick: T, standard: T, paper: T) -> T:
        """The setting for this run's ``effort``."""
        return {"quick": quick, "standard": standard, "paper": paper}[self.effort]

    def figure(self, name: str, alt: str) -> None:
        """Show and save the current figure; ``alt`` describes it for those who cannot see it."""
        figure, pdf = plt.gcf(), io.BytesIO()
        with _laid_out(figure):
            png = compact_png(figure)
            if self._draft:
                figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
                self._draft.save_figure(self._file_name(name), png, pdf.getvalue())
        plt.close(figure)
        display({"image/png": png, "text/plain": alt}, raw=True)

    def table(
        self, table: pd.DataFrame | pd.Series, name: str, digits: int = 2, **metadata: Any
    ) -> None:
        """Show a table with readable labels and ``digits`` decimals, and save it in full."""
        table = pd.DataFrame(table)
        if self._draft:
            self._draft.save_table(self._file_name(name), table)
        html = tables.to_html(table, digits, file=self._file_name(name))
        shown = {"text/html": html, "text/plain": table.to_string()}
        display(shown, raw=True, metadata=metadata)

    def _file_name(self, name: str) -> str:
        return re.sub(r"[^\w.-]", "_", f"{self.id}_{name}")

    def keep(self, **experiments: Any) -> None:
        """Put predictions in the result files, each table under its experiment's id.

        An experiment is a backtest's table, or anything that has one as ``predictions``.
        """
        for name, result in experiments.items():
            self._kept[name] = result if isinstance(result, pd.DataFrame) else result.predictions
            if self._draft:
                table = self._kept[name].assign(chapter=self.id, experiment=name)
                number = list(self._kept).index(name)
                self._draft.save_predictions(number, table, self.record.name, self.effort)

    def findings(self, **facts: Any) -> None:
        """Add facts, as JSON values, to the small file from which front pages are written."""
        self._findings |= facts
        if self._draft:
            text = json.dumps(self._findings, indent=1, ensure_ascii=False)
            self._draft.save(f"findings/{self.id}.json", text.encode())

    def check(self, name: str) -> None:
        """Say whether the variable ``name`` holds the right answer to its exercise."""
        say(self._marker.mark(name))

    def use_checks(self, file: str) -> None:
        """Mark answers against the unedited chapter in this file, which a kit carries."""
        self._marker.use(file)

    def empty(self, reason: str) -> None:
        """Say why this section or exercise has nothing on this record; a kit tells the teacher."""
        exercises.show_empty(reason)


@contextmanager
def _laid_out(figure: Figure) -> Iterator[None]:
    """Lay a figure out once. While it has a layout engine, every saving draws it twice."""
    if plt.rcParams["savefig.dpi"] != "figure":
        figure.set_dpi(plt.rcParams["savefig.dpi"])
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    with plt.rc_context({"figure.constrained_layout.use": False, "figure.autolayout": False}):
        figure.set_layout_engine(None)
        yield
