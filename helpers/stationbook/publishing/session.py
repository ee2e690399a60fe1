"""Running reports side by side, and stopping them without loss."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

import joblib

from stationbook.errors import InputError, disk_trouble
from stationbook.publishing.report import WORK, Report
from stationbook.publishing.site import Renderer
from stationbook.running.cluster import Cluster
from stationbook.running.jobs import Job
from stationbook.running.kernels import Kernels, Outcome
from stationbook.running.progress import Progress, usual_seconds

# While chapters run, bringing a report up to date may take one part in this many of a core.
PATIENCE = 12


class Terminal(Protocol):
    def tell(self, message: str) -> None:
        """Print a line that stays."""

    def status(self, line: str) -> None:
        """Show what is going on just now."""


@dataclass
class Problems:
    """What went wrong, by station or chapter; ``ours`` if anything but the input was at fault."""

    messages: dict[str, str] = field(default_factory=dict)
    ours: bool = False

    def add(self, where: str, message: str, *, input_was_wrong: bool) -> None:
        self.messages[where] = f"{self.messages.get(where, '')} {message}".strip()
        self.ours |= not input_was_wrong


def claim_folder(report: Report, folders: set[str]) -> None:
    if (folder := str(report.path).casefold()) in folders:
        raise InputError(
            f"Two stations are named {report.name!r}, or would share its folder. "
            "Give each its own name in a list: --stations LIST.csv."
        )
    folders.add(folder)


@contextmanager
def engine(scheduler: str = "") -> Iterator[Kernels | Cluster]:
    """What executes the jobs: this machine's cores, or the cluster at an address."""
    with TemporaryDirectory() as scratch:
        local = Kernels(joblib.cpu_count(), Path(scratch))
        if scheduler:
            cluster = Cluster(scheduler, local)
            with cluster.client:
                yield cluster
        else:
            yield local


@dataclass
class Session:
    """Each report has a thread, which alone writes in its folder, and each kernel has another."""

    engine: Kernels | Cluster
    renderer: Renderer
    terminal: Terminal
    problems: Problems

    def run(self, reports: Sequence[Report], meanwhile: Callable[[], None] = lambda: None) -> None:
        """Execute the chapters that need it, and publish each report as its chapters end.

        On an interruption the kernels are ended at once, and what has finished is published.
        """
        self._stopping = False
        self._progress = Progress(self.engine.slots)
        for report in reports:
            for entry in report.request.entries:
                name = f"{report.name} {entry.id}" if len(reports) > 1 else entry.id
                effort = report.request.parameters(entry)["effort"]
                self._progress.add((report, entry.id), name, entry.id, effort)
        self.engine.expect(len(self._progress))
        self._kernels = ThreadPoolExecutor(self.engine.slots)
        # A book has no pages to wait for, and its longest chapter may be on its last station.
        at_once = self.engine.slots + 1 if reports[0].with_pages else len(reports)
        threads = ThreadPoolExecutor(at_once)
        unread, folders = deque(reports), set[str]()
        waiting: set[Future[None]] = set()
        try:
            while unread or waiting:
                # Records are read here, where Ctrl-C can stop a download, while others run.
                if unread and self._load(report := unread.popleft(), folders):
                    waiting.add(threads.submit(self._run_report, report))
                ended, waiting = wait(waiting, 0 if unread else 0.25, FIRST_COMPLETED)
                for future in ended:
                    future.result()
                self.terminal.status(self._progress.describe())
                if waiting:
                    with suppress(Exception):  # As for a report that is still running.
                        meanwhile()
        except BaseException:
            self._stopping = True
            threads.shutdown(wait=False, cancel_futures=True)
            self.engine.stop()
            self.terminal.status("Stopping, and saving what has finished")
            threads.shutdown()
            raise
        finally:
            self._kernels.shutdown(wait=False)
            threads.shutdown(wait=False)
            self.terminal.status("")
            with suppress(OSError):
                (reports[0].out / WORK).rmdir()

    def _load(self, report: Report, folders: set[str]) -> bool:
        try:
            if not report.loaded:
                report.load()
            claim_folder(report, folders)
        except InputError as error:
            self.problems.add(report.name, str(error), input_was_wrong=True)
            for entry in report.request.entries:
                self._finish(report, entry.id)
            return False
        return True

    def _run_report(self, report: Report) -> None:
        """One station's failure does not stop the rest, unless it is the disk's."""
        name = report.name
        try:
            for note in report.open():
                self.terminal.tell(note)
            self._run_jobs(report, report.jobs())
            if not self._stopping and {o.status for o in report.outcomes.values()} == {"skipped"}:
                reasons = dict.fromkeys(outcome.reason for outcome in report.outcomes.values())
                raise InputError(f"No chosen chapter can run. {' '.join(reasons)}")
        except InputError as error:
            self.problems.add(name, str(error), input_was_wrong=True)
        except Exception as error:
            if disk_trouble(error) and not isinstance(error, PermissionError):
                raise
            said = disk_trouble(error) or f"{type(error).__name__}: {error}"
            self.problems.add(name, said, input_was_wrong=isinstance(error, PermissionError))
        finally:
            for entry in report.request.entries:
                self._finish(report, entry.id)

    def _run_jobs(self, report: Report, jobs: list[Job]) -> None:
        for key, outcome in report.outcomes.items():
            self._announce(report, key, outcome)
            self._finish(report, key)
        # The longest go first, so that the cores end together; but a report opens with a short one.
        jobs.sort(key=lambda job: -usual_seconds(job.chapter, job.parameters["effort"]))
        if report.with_pages:
            jobs = jobs[-1:] + jobs[:-1]
        running = {self._kernels.submit(self._run_job, report, job): job for job in jobs}
        due, news = 0.0, False
        try:
            while running:
                ended, _ = wait(running, 0.25, FIRST_COMPLETED)
                for future in ended:
                    job, outcome = running.pop(future), future.result()
                    report.record(job, outcome)
                    self._announce(report, job.chapter, outcome)
                    if (
                        outcome.status == "failed"
                        and (report.draft(job).folder / job.name).exists()
                    ):
                        where = report.draft(job).folder / job.name
                        self.terminal.tell(f"The traceback is in {where}")
                    news |= outcome.status == "done" and report.with_pages
                if running and news and not self._stopping and time.monotonic() >= due:
                    began = time.monotonic()
                    # The chapters go on whatever happens here, such as a spreadsheet holding a
                    # file open. If the last publishing fails too, that is reported.
                    with suppress(Exception):
                        report.publish(self.renderer, self.terminal.tell, running=True)
                    due, news = began + PATIENCE * (time.monotonic() - began), False
        finally:
            for future in running:
                future.cancel()

        if not self._stopping or any(o.status == "done" for o in report.outcomes.values()):
            report.publish(self.renderer, self.terminal.tell, running=False)

    def _run_job(self, report: Report, job: Job) -> Outcome:
        draft, outcome = report.draft(job), Outcome("stopped")
        try:
            if (draft.output / job.name).exists():  # An earlier run ended just before saving it.
                outcome = Outcome("done")
            elif not self._stopping:
                self._progress.start((report, job.chapter))
                outcome = self.engine.execute(job, draft)
        except Exception as error:
            if disk_trouble(error):
                raise
            outcome = Outcome("failed", f"{type(error).__name__}: {error}")
        finally:
            self._finish(report, job.chapter, outcome.seconds)
        return outcome

    def _finish(self, report: Report, chapter: str, seconds: float = 0) -> None:
        self._progress.finish((report, chapter), seconds)
        with suppress(OSError):
            self.engine.expect(len(self._progress))

    def _announce(self, report: Report, chapter: str, outcome: Outcome) -> None:
        status, reason, seconds = outcome
        where = f"{report.name}, {chapter}"
        if status in ("failed", "refused"):
            self.problems.add(where, reason, input_was_wrong=status == "refused")
        if status == "done":
            reason = f"{seconds:.0f} s" if seconds else "finished by an earlier run"
        if status != "stopped":
            self.terminal.tell(f"{where}: {status} ({reason or 'nothing has changed'})")
