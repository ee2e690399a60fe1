"""One station's folder of results: what to run again, and how new results join the old."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from stationbook.chapter.contents import chapters
from stationbook.chapter.parameters import EFFORTS
from stationbook.errors import CannotRun, InputError
from stationbook.publishing import report_pages
from stationbook.results import drafts
from stationbook.results import files as result_files
from stationbook.results.owned import OwnedFolder, files_in, safe_name
from stationbook.running.jobs import Job, data_hash, text_hash, versions
from stationbook.running.kernels import Outcome
from stationbook.running.requests import Request
from stationbook.stations.sources import identity
from stationbook.stations.station import Station

WORK = ".stationbook-work"
TABLES = (result_files.SCORES, result_files.PREDICTIONS)


@dataclass
class Report:
    """A request for one station, checked against what its folder in ``out`` already holds."""

    request: Request
    station: Station
    out: Path
    force: bool = False
    with_pages: bool = True

    def __post_init__(self) -> None:
        self.folder = OwnedFolder(self.out / safe_name(self.station.name))
        self.outcomes: dict[str, Outcome] = {}
        self._source_hash = text_hash(
            [identity(self.request.source), self.request.options["select"]]
        )
        self._entries = []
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
        self.folder.refuse_if_theirs(["index.html", result_files.RUN, *TABLES])
        self._before = result_files.read_run(self.folder.path) or {"chapters": {}}
        self._earlier = self._results_to_build_on()

    def _results_to_build_on(self) -> dict[str, dict[str, Any]]:
        earlier = self._before["chapters"]
        same_data = self._before.get("data_hash") == data_hash(self.station)
        if earlier and not same_data and self._before["source_hash"] != self._source_hash:
            if not self.force:
                raise InputError(
                    f"{self.folder.path} holds results from another source of the same name. "
                    "Choose another --out, or replace them with --force."
                )
            return {}
        for entry in self._entries:
            had = earlier.get(entry.id, {}).get("parameters", {}).get("effort", EFFORTS[0])
            asked = self.request.parameters(entry)["effort"]
            if EFFORTS.index(had) > EFFORTS.index(asked) and not self.force:
                raise InputError(
                    f"{self.folder.path} holds {entry.id} at {had} effort. "
                    f"Choose another --out, or replace it with a {asked} run with --force."
                )
        return earlier

    def jobs(self) -> list[Job]:
        """The chapters that have no finished result here; the others get their outcome now."""
        self._jobs = []
        for entry in self._entries:
            try:
                job = Job.prepare(entry, self.station, self.request.parameters(entry))
            except InputError as error:
                self.outcomes[entry.id] = Outcome("refused", str(error))
                continue
            earlier = self._earlier.get(entry.id, {})
            needed = [*earlier.get("files", []), *TABLES]
            whole = all((self.folder.path / name).exists() for name in needed)
            if whole and earlier.get("fingerprint") == job.fingerprint:
                self.outcomes[entry.id] = Outcome("reused")
                continue
            self.folder.refuse_if_theirs([job.name, *earlier.get("files", [])])
            self._jobs.append(job)
        return self._jobs

    def draft(self, job: Job) -> drafts.Draft:
        """Where the job works. It outlives an interruption, so that the next run resumes."""
        name = f"{job.chapter}-{job.fingerprint[:12]}"
        return drafts.Draft(self.out / WORK / self.folder.path.name / name)

    def publish(self) -> None:
        """Put the finished drafts beside the earlier results, which stay whole if this fails."""
        finished = [job for job in self._jobs if self.outcomes[job.chapter].status == "done"]
        records = self._records(finished)
        if not finished and not self._earlier:
            return
        if not finished and records == self._before["chapters"] and self.folder.is_whole():
            return
        homes = {key: self.folder.path for key, record in records.items() if "files" in record}
        homes |= {job.chapter: self.draft(job).output for job in finished}
        with TemporaryDirectory(prefix=WORK, dir=self.out) as scratch:
            staging = Path(scratch, "staging")
            for key, home in homes.items():
                for name in records[key]["files"]:
                    (staging / name).parent.mkdir(parents=True, exist_ok=True)
                    with suppress(FileNotFoundError):
                        shutil.copy(home / name, staging / name)
            result_files.merge_tables(homes, staging)
            run = {
                "station": self.station.name,
                "source": self.station.source,
                "source_hash": self._source_hash,
                "data_hash": data_hash(self.station),
                "versions": versions(),
                "chapters": records,
            }
            result_files.write_run(staging, run)
            if self.with_pages:
                report_pages.render(self.station, run, staging, Path(scratch, "source"))
            self.folder.publish(staging)
        for job in self._jobs:
            if self.outcomes[job.chapter].status != "failed":
                shutil.rmtree(self.draft(job).folder)
        with suppress(OSError):
            (self.out / WORK / self.folder.path.name).rmdir()

    def _records(self, finished: list[Job]) -> dict[str, dict[str, Any]]:
        """Each chapter's entry in ``run.json``. One that did not finish keeps its last result."""
        records = dict(self._earlier)
        for key, (status, reason, _) in self.outcomes.items():
            status = {"reused": "done", "refused": "failed"}.get(status, status)
            records[key] = records.get(key, {}) | {"outcome": status, "reason": reason}
        for job in finished:
            output = self.draft(job).output
            records[job.chapter] |= {
                "parameters": job.parameters,
                "data_hash": data_hash(self.station),
                "versions": versions(),
                "fingerprint": job.fingerprint,
                "seconds": self.outcomes[job.chapter].seconds,
                "files": [name for name in files_in(output) if name not in TABLES],
            }
        return {
            key: records[key] for key in dict.fromkeys([*chapters(), *records]) if key in records
        }
