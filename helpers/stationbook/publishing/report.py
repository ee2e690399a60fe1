"""One station's report: what to run again, and how new results join the old."""

import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from stationbook.chapter.contents import Entry, chapters
from stationbook.chapter.parameters import EFFORTS
from stationbook.errors import CannotRun, InputError, all_of
from stationbook.publishing import report_pages
from stationbook.publishing.site import Renderer
from stationbook.publishing.stamp import Stamp
from stationbook.results import drafts, files
from stationbook.results.folder import StationFolder
from stationbook.results.owned import OwnedFolder, safe_name
from stationbook.running import sameness
from stationbook.running.jobs import Job, data_hash, versions
from stationbook.running.kernels import Outcome
from stationbook.running.requests import Request
from stationbook.stations.station import Station

WORK = ".stationbook-work"
RUNNING = {"outcome": "running", "reason": "It will appear here when it has finished."}


class Report:
    """A request for one station, and the station's folder in ``out``.

    Its steps are ``load``, ``open``, ``jobs``, and then ``record`` and ``publish`` as jobs end.

    Attributes
    ----------
    outcomes : dict
        Each chapter's ``Outcome`` in this run, once it has one.
    shown : dict or None
        ``run.json`` as the pages last showed it, with the chapters that were still running.
    """

    def __init__(
        self, request: Request, out: Path, *, force: bool = False, with_pages: bool = True
    ) -> None:
        self.request, self.out, self.force, self.with_pages = request, out, force, with_pages
        self.name = request.name or Path(request.source).name
        self.outcomes: dict[str, Outcome] = {}
        self.shown: dict[str, Any] | None = None
        self.loaded = self.opened = False

    def load(self, station: Station | None = None) -> None:
        """Read the record, unless it is given, and skip the chapters that it cannot support."""
        self.station = station or self.request.load()
        self.name, self.path = self.station.name, self.out / safe_name(self.station.name)
        self._order = list(chapters())
        self._entries: list[Entry] = []
        for entry in self.request.entries:
            try:
                entry.require(self.station)
                self._entries.append(entry)
            except CannotRun as lack:
                self.outcomes[entry.id] = Outcome("skipped", str(lack))
        if not self._entries:
            easiest = min(self.request.entries, key=lambda entry: entry.about["needs"]["years"])
            reason = self.outcomes[easiest.id].reason
            raise InputError(f"No chosen chapter can run, not even {easiest.id}. {reason}")
        self.loaded = True

    @property
    def is_finished(self) -> bool:
        return len(self.outcomes) == len(self.request.entries)

    def open(self) -> list[str]:
        """Check the request against what the folder holds, and return notes on any repairs."""
        owned, self._folder = OwnedFolder(self.path), StationFolder(self.path)
        if not (self._folder.units or self._folder.home.exists()):
            owned.refuse_if_foreign(["index.html", files.RUN, *files.COLUMNS])
        self._about = {
            "station": self.station.name,
            "source": self.station.source,
            "data_hash": data_hash(self.station),
            "versions": versions(),
            "marks": sameness.marks(self.request, self.station, self._folder),
        }
        if not self.force:
            self._refuse_to_replace()
        self.opened = True
        return self._folder.secure()

    @property
    def _where(self) -> Path:
        """The units outlive the station's own folder."""
        return self.path if self.path.exists() else self._folder.home

    def _refuse_to_replace(self) -> None:
        held = {key: unit.record for key, unit in self._folder.units.items()}
        other = {key for key in held if set(held[key]["marks"]).isdisjoint(self._about["marks"])}
        if other and (other == set(held) or other & {entry.id for entry in self._entries}):
            theirs = all_of(sorted({held[key]["source"] or "unknown" for key in other}))
            raise InputError(
                f"{self._where} holds results from another source of the same name: {theirs}. "
                "Choose another --out, or replace the chosen chapters with --force."
            )
        for entry in self._entries:
            had = held[entry.id]["parameters"]["effort"] if entry.id in held else EFFORTS[0]
            asked = self.request.parameters(entry)["effort"]
            if EFFORTS.index(had) > EFFORTS.index(asked):
                raise InputError(
                    f"{self._where} holds {entry.id} at {had} effort. "
                    f"Choose another --out, or replace it with a {asked} run with --force."
                )

    def jobs(self) -> list[Job]:
        """The chapters that have no finished result here; the others get their outcome now."""
        jobs = []
        for entry in self._entries:
            try:
                job = Job.prepare(entry, self.station, self.request.parameters(entry))
            except InputError as error:
                self.outcomes[entry.id] = Outcome("refused", str(error))
                continue
            unit = self._folder.units.get(entry.id)
            if unit and unit.record.get("fingerprint") == job.fingerprint:
                self.outcomes[entry.id] = Outcome("reused")
            else:
                jobs.append(job)
        return jobs

    def notebook(self, chapter: str) -> Path:
        """Where a finished chapter's executed notebook is, once it has been published."""
        names = self._folder.run["chapters"][chapter]["files"]
        return self.path / next(name for name in names if name.endswith(".ipynb"))

    def draft(self, job: Job) -> drafts.Draft:
        """Where the job works. It outlives an interruption, so that the next run resumes."""
        name = f"{job.chapter}-{job.fingerprint[:12]}"
        return drafts.Draft(self.out / WORK / self.path.name / name)

    def record(self, job: Job, outcome: Outcome) -> None:
        """Take a job's outcome. If it is done, its draft becomes the chapter's unit."""
        if outcome.status == "stopped":
            return
        self.outcomes[job.chapter] = outcome
        if outcome.status == "done":
            earlier = self._folder.units.get(job.chapter)
            record = self._about | {
                "chapter": job.chapter,
                "parameters": job.parameters,
                "fingerprint": job.fingerprint,
                "finished": datetime.now(UTC).isoformat(),
                "replaces": earlier.history if earlier else [],
                "seconds": outcome.seconds,
            }
            self._folder.save(self.draft(job).to_unit(record))
            self._remember()
        if outcome.status != "failed":
            shutil.rmtree(self.draft(job).folder, ignore_errors=True)
            with suppress(OSError):
                self.draft(job).folder.parent.rmdir()

    def _remember(self) -> None:
        """Note each chapter's last outcome. One that did not finish keeps its last result."""
        known = {key: {"outcome": "done", "reason": ""} for key in self._folder.units}
        for key, record in self._folder.last["chapters"].items():
            known[key] = {"outcome": record["outcome"], "reason": record["reason"]}
        for key, (status, reason, _) in self.outcomes.items():
            status = {"reused": "done", "refused": "failed"}.get(status, status)
            known[key] = {"outcome": status, "reason": reason}
        self._folder.remember(self._about, self._in_order(known))

    def publish(self, renderer: Renderer, tell: Callable[[str], None], *, running: bool) -> None:
        """Make the views agree with the units. ``running`` marks the chapters still to come."""
        if not self._folder.units:
            return
        statuses = {outcome.status for outcome in self.outcomes.values()}
        if statuses & {"done", "reused"} or self.is_finished:
            self._remember()
        run = self._folder.run
        for entry in self._entries if running else ():
            if entry.id not in self.outcomes:
                run["chapters"][entry.id] = run["chapters"].get(entry.id, {}) | RUNNING
        run["chapters"] = self._in_order(run["chapters"])
        owned = OwnedFolder(self.path)
        stamp = Stamp([run, self.with_pages], report_pages.sources() if self.with_pages else [])
        if not stamp.is_on(owned):
            with TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as packer:
                staging, source = Path(scratch, "staging"), Path(scratch, "source")
                predictions = packer.submit(self._folder.packed_predictions, final=not running)
                self._folder.write_views(staging)
                whole = False
                try:
                    if self.with_pages:
                        settings = report_pages.write(self.station, run, staging, source)
                        renderer.render(source, staging, **settings)
                    stamp.write(staging)
                    whole = True
                finally:  # The numbers go out even if the pages cannot be made.
                    (staging / files.PREDICTIONS).write_bytes(predictions.result())
                    for note in owned.refresh(staging, prune=whole):
                        tell(note)
        self.shown = run

    def _in_order(self, records: dict[str, Any]) -> dict[str, Any]:
        """The book's chapters first, and then any that have left it."""
        return {key: records[key] for key in [*self._order, *records] if key in records}
