"""``stationbook run``: a report for each station, and the index over them."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from stationbook.errors import InputError
from stationbook.publishing import index
from stationbook.publishing.report import Report
from stationbook.publishing.session import (
    PATIENCE,
    Problems,
    Session,
    Terminal,
    claim_folder,
    engine,
)
from stationbook.publishing.site import Renderer
from stationbook.results.locking import locked
from stationbook.results.owned import OwnedFolder, safe_name
from stationbook.results.reading import station_runs
from stationbook.running.requests import Request


def run_stations(
    requests: Sequence[Request], out: Path, *, force: bool, scheduler: str, terminal: Terminal
) -> Problems:
    """Make each station's report and the index. One station's failure does not stop the rest."""
    for request in requests:
        request.check()
    folder = OwnedFolder(out)
    folder.refuse_if_other_kind(set(index.FILES).issuperset)
    if not folder.has_manifest and not station_runs(out):
        folder.refuse_if_foreign(index.FILES)
    problems = Problems()
    reports = [Report(request, out, force=force) for request in requests]
    _refuse_namesakes(reports)
    with engine(scheduler) as jobs, locked(out, terminal.tell), closing(Renderer()) as renderer:
        front = _Index(out, reports, problems, terminal)
        try:
            Session(jobs, renderer, terminal, problems).run(reports, front.fill_in)
        except KeyboardInterrupt:
            if any(report.shown for report in reports):
                with suppress(OSError):
                    front.finish()
            terminal.tell(f"What had finished is kept in {out}. The same command does the rest.")
            raise
        if any(report.opened for report in reports):
            front.finish()
            terminal.tell(f"Open {out / index.FILES[0]}")
    return problems


def _refuse_namesakes(reports: Sequence[Report]) -> None:
    """Read first the records that are likely to share a name, so as to stop before any work."""
    likely = [safe_name(r.request.name or Path(r.name).stem).casefold() for r in reports]
    counts, folders = Counter(likely), set[str]()
    for report, name in zip(reports, likely, strict=True):
        if counts[name] > 1:
            with suppress(InputError):  # It is told when its turn comes.
                report.load()
            if report.loaded:
                claim_folder(report, folders)


class _Index:
    """The front page of the run, which appears with the first report and fills in."""

    def __init__(
        self, out: Path, reports: Sequence[Report], problems: Problems, terminal: Terminal
    ) -> None:
        self._out, self._reports, self._problems, self._tell = out, reports, problems, terminal.tell
        self._runs = station_runs(out)
        self._due = 0.0

    def fill_in(self) -> None:
        shown = {report.path: report.shown for report in self._reports if report.shown}
        runs = dict(sorted((self._runs | shown).items()))
        if runs != self._runs and (began := time.monotonic()) >= self._due:
            self._runs = runs
            self._write(running=True)
            if not self._due and not all(report.is_finished for report in self._reports):
                self._tell(f"You can open {self._out / index.FILES[0]} now. It fills in.")
            self._due = began + 3 * PATIENCE * (time.monotonic() - began)

    def finish(self) -> None:
        self._runs = station_runs(self._out)
        self._write(running=False)

    def _write(self, *, running: bool) -> None:
        failures = dict(self._problems.messages)
        for note in index.write(self._out, self._runs, failures, running=running):
            self._tell(note)
