"""Building the whole book: every chapter on its own station, then the site."""

import shutil
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from stationbook.chapter.contents import Entry, chapters
from stationbook.errors import InputError
from stationbook.paths import SOURCES
from stationbook.publishing import site
from stationbook.publishing.report import WORK, Report
from stationbook.publishing.runs import Problems, Tell, run_reports
from stationbook.results.owned import OwnedFolder, file_hash, files_in
from stationbook.running.jobs import code_hash, text_hash, versions
from stationbook.running.requests import Request
from stationbook.stations.station import Station

STAMP = ".stationbook-sources"


def build(out: Path, effort: str, *, paper_sites: bool, tell: Tell) -> Problems:
    """Execute the chapters that have changed and render the book in ``out``.

    Each effort keeps its own results, in ``out/results/<effort>``, so none replaces another.
    """
    folder = OwnedFolder(out)
    folder.refuse_if_theirs(["index.html"])
    groups: dict[tuple[str, str], list[tuple[Request, Station]]] = defaultdict(list)
    for entry in chapters().values():
        request, station = station_for(entry, effort, paper_sites, tell)
        groups[station.name, station.source].append((request, station))

    reports: list[Report] = []
    for (name, _), group in groups.items():
        request, station = group[0]
        request = replace(request, entries=[each.entries[0] for each, _ in group])
        taken = any(report.station.name == name for report in reports)
        home = out / "results" / (effort + "-stand-in" * taken)
        reports.append(Report(request, station, home, force=True, with_pages=False))

    problems = Problems()
    run_reports(reports, problems, tell)
    for report in reports:
        for key, outcome in report.outcomes.items():
            if outcome.status == "skipped":
                problems.add(key, outcome.reason, input_was_wrong=True)
    if not problems.messages:
        _render(reports, folder)
    return problems


def station_for(
    entry: Entry, effort: str, paper_sites: bool, tell: Tell
) -> tuple[Request, Station]:
    """A chapter's bundled station; or its paper's site, if that is wanted and can be had."""
    bundled = Request(entry.defaults["station"], [entry], [("effort", effort)])
    if not (paper_sites and "paper_site" in entry.about):
        return bundled, bundled.load()
    where = entry.about["paper_site"]
    years = [(key, str(where[key])) for key in ("start", "end")]
    request = Request(where["station"], [entry], [*bundled.settings, *years], name=entry.id)
    try:
        return request, entry.require(request.load())
    except InputError as error:
        tell(f"{entry.id}: using {bundled.source} instead of the paper's site. {error}")
        station = bundled.load()
        why = "standing in for the paper's site, whose download failed"
        return bundled, replace(station, source=f"{station.source}, {why}")


def _render(reports: list[Report], folder: OwnedFolder) -> None:
    with TemporaryDirectory(prefix=WORK, dir=folder.path) as scratch:
        source, html = Path(scratch, "source"), Path(scratch, "html")
        shutil.copytree(SOURCES / "book", source / "book")
        (source / "notebooks").mkdir()
        for name in ("_config.yml", "_toc.yml"):
            shutil.copy(SOURCES / name, source)
        for report in reports:
            for entry in report.request.entries:
                shutil.copy(report.folder.path / entry.path.name, source / "notebooks")

        pages = {name: file_hash(source / name) for name in files_in(source)}
        stamp = text_hash([pages, code_hash(), versions()]).encode()
        last = (folder.path / STAMP).read_bytes() if folder.is_ours(STAMP) else None
        if stamp == last and folder.is_whole():
            return
        site.render(source, html)
        (html / STAMP).write_bytes(stamp)
        folder.publish(html)
