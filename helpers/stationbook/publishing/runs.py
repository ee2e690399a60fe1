"""Running reports side by side, on this machine's cores or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import joblib
import psutil

from stationbook.errors import InputError
from stationbook.publishing import index
from stationbook.publishing.report import WORK, Report
from stationbook.results.owned import OwnedFolder, safe_name
from stationbook.running import kernels
from stationbook.running.cluster import Cluster
from stationbook.running.jobs import Job
from stationbook.running.kernels import Outcome
from stationbook.running.requests import Request

Tell = Callable[[str], None]


@dataclass
class Problems:
    """What went wrong, by station or chapter; ``ours`` if anything but the input was at fault."""

    messages: dict[str, str] = field(default_factory=dict)
    ours: bool = False

    def add(self, where: str, message: str, *, input_was_wrong: bool) -> None:
        self.messages[where] = f"{self.messages.get(where, '')} {message}".strip()
        self.ours |= not input_was_wrong


def run_stations(
    requests: Sequence[Request], out: Path, *, force: bool, scheduler: str, tell: Tell
) -> Problems:
    """Make each station's report and the index. One station's failure does not stop the rest."""
    for request in requests:
        request.check()
    OwnedFolder(out).refuse_if_theirs(index.FILES)
    problems, reports, seen = Problems(), [], set()
    for request in requests:
        try:
            station = request.load()
        except InputError as error:
            problems.add(
                request.name or Path(request.source).name, str(error), input_was_wrong=True
            )
            continue
        if (folder := safe_name(station.name).casefold()) in seen:
            raise InputError(
                f"Two stations are named {station.name!r}, or would share its folder. "
                "Give each its own name in a list: --stations LIST.csv."
            )
        seen.add(folder)
        try:
            reports.append(Report(request, station, out, force))
        except InputError as error:
            problems.add(station.name, str(error), input_was_wrong=True)
    if reports:
        run_reports(reports, problems, tell, Cluster(scheduler) if scheduler else None)
        if out.exists():
            index.write(out, problems.messages)
            tell(f"Open {out / index.FILES[0]}")
    return problems


def run_reports(
    reports: Sequence[Report], problems: Problems, tell: Tell, cluster: Cluster | None = None
) -> None:
    """Execute the chapters that need it, and publish each report as its last one ends."""
    cores = joblib.cpu_count()
    slots = cluster.slots if cluster else cores
    chapters = sum(len(report.request.entries) for report in reports)
    # With plenty of stations every core has a chapter. Otherwise the last ones need the spare.
    plenty = len(reports) >= 2 * cores and chapters >= 6 * cores
    workers = 1 if plenty else min(cores, max(2, cores // chapters))
    execute = cluster.execute if cluster else kernels.execute

    def run_job(report: Report, job: Job) -> Outcome:
        draft = report.draft(job)
        where = f"{report.station.name}, {job.chapter}"
        if (draft.output / job.name).exists():
            outcome = Outcome("done", "finished by an earlier run")
        else:
            outcome = execute(job, draft, workers)
        tell(f"{where}: {outcome.status} ({outcome.reason or f'{outcome.seconds:.0f} s'})")
        if outcome.status == "failed" and (draft.folder / job.name).exists():
            tell(f"The traceback is in {draft.folder / job.name}")
        return outcome._replace(reason="") if outcome.status == "done" else outcome

    def run_report(report: Report) -> None:
        name = report.station.name
        try:
            jobs = report.jobs()
            for key, (status, reason, _) in report.outcomes.items():
                tell(f"{name}, {key}: {status} ({reason or 'nothing has changed'})")
            outcomes = kernel_pool.map(lambda job: run_job(report, job), jobs)
            report.outcomes |= {job.chapter: done for job, done in zip(jobs, outcomes, strict=True)}
            for key, (status, reason, _) in report.outcomes.items():
                if status in ("failed", "refused"):
                    problems.add(f"{name}, {key}", reason, input_was_wrong=status == "refused")
            report.publish()
            if {outcome.status for outcome in report.outcomes.values()} == {"skipped"}:
                raise InputError(f"No chosen chapter can run. {_reasons(report)}")
        except InputError as error:
            problems.add(name, str(error), input_was_wrong=True)
        except Exception as error:  # The other stations must still get their reports.
            problems.add(name, f"{type(error).__name__}: {error}", input_was_wrong=False)

    kernel_pool, report_pool = ThreadPoolExecutor(slots), ThreadPoolExecutor(slots + 1)
    with _stopping(report_pool, kernel_pool):
        list(report_pool.map(run_report, reports))
    with suppress(OSError):
        (reports[0].out / WORK).rmdir()


def _reasons(report: Report) -> str:
    return " ".join(dict.fromkeys(outcome.reason for outcome in report.outcomes.values()))


@contextmanager
def _stopping(*pools: ThreadPoolExecutor) -> Iterator[None]:
    """On Ctrl-C, end the kernels that were started here: it does not reach them by itself."""
    others = set(psutil.Process().children(recursive=True))
    try:
        yield
    except KeyboardInterrupt:
        for pool in pools:
            pool.shutdown(wait=False, cancel_futures=True)
        for child in set(psutil.Process().children(recursive=True)) - others:
            with suppress(psutil.NoSuchProcess):
                child.terminate()
        raise
    for pool in pools:
        pool.shutdown()
