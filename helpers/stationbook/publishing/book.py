"""Building the whole book: every chapter on its own station, then the site."""

import shutil
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from stationbook.chapter.contents import Entry, chapters, pages
from stationbook.errors import InputError
from stationbook.paths import SOURCES, book_folder
from stationbook.publishing.report import Report
from stationbook.publishing.session import Problems, Session, Terminal, engine
from stationbook.publishing.site import Renderer, RenderError
from stationbook.publishing.stamp import Stamp
from stationbook.results.locking import locked
from stationbook.results.owned import OwnedFolder, files_in
from stationbook.running.requests import Request
from stationbook.stations.station import Station

Tell = Callable[[str], None]
PAGES, PICTURES = (".md", ".ipynb", ".rst"), (".png", ".jpg", ".jpeg", ".svg", ".gif")


def build(out: Path, effort: str, *, paper_sites: bool, terminal: Terminal) -> Problems:
    """Execute the chapters that have changed and render the book in ``out``.

    Each effort keeps its own results, in ``out/results/<effort>``, so none replaces another.
    """
    OwnedFolder(out).refuse_if_foreign(["index.html"])
    OwnedFolder(out).refuse_if_other_kind(lambda names: any(n.startswith("_static") for n in names))
    reports, problems = _reports(out, effort, paper_sites, terminal.tell), Problems()
    with engine() as kernels, locked(out, terminal.tell), closing(Renderer()) as renderer:
        if reports:
            Session(kernels, renderer, terminal, problems).run(reports)
        for report in reports:
            for key, outcome in report.outcomes.items():
                if outcome.status == "skipped":
                    problems.add(key, outcome.reason, input_was_wrong=True)
        if not problems.messages:
            terminal.status("Rendering the pages")
            try:
                for note in _render(reports, OwnedFolder(out), renderer):
                    terminal.tell(note)
            except RenderError as error:
                problems.add("pages", str(error), input_was_wrong=False)
            terminal.status("")
    return problems


def _reports(out: Path, effort: str, paper_sites: bool, tell: Tell) -> list[Report]:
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
        reports.append(Report(request, home, force=True, with_pages=False))
        reports[-1].load(station)
    return reports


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


def _render(reports: list[Report], folder: OwnedFolder, renderer: Renderer) -> list[str]:
    book = book_folder()
    with TemporaryDirectory() as scratch:
        source, html = Path(scratch, "source"), Path(scratch, "html")
        copies = {file.relative_to(book): file for file in _sources(book)}
        for report in reports:
            for entry in report.request.entries:
                copies[entry.path.relative_to(book)] = report.notebook(entry.id)
        for name, file in copies.items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, source / name)

        stamp = Stamp(files_in(source), [source / name for name in files_in(source)])
        if stamp.is_on(folder):
            return []
        warnings = renderer.render(source, html)
        # The stock book must have none. In one's own, a link to a dropped page stops nothing.
        if warnings and book == SOURCES:
            raise RenderError("\n".join(["Jupyter Book warned:", *warnings]))
        stamp.write(html)
        return warnings + folder.refresh(html)


def _sources(book: Path) -> list[Path]:
    """The book's own two folders and any other page that it lists, with the pictures beside it."""
    files = [book / top / name for top in ("book", "notebooks") for name in files_in(book / top)]
    for page in pages(book):
        files += [each for ending in ("", *PAGES) if (each := book / f"{page}{ending}").is_file()]
        files += [file for file in (book / page).parent.glob("*.*") if file.suffix in PICTURES]
    shown = [file for file in files if "/." not in f"/{file.relative_to(book).as_posix()}"]
    return [book / "_toc.yml", *(file for file in shown if file.suffix not in (".py", ".pyc"))]
