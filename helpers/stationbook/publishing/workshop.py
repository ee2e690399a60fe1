"""The workshop kits, generated from the chapters."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jinja2
import jupytext
import nbformat
from nbformat.v4 import new_code_cell

from stationbook.chapter.contents import Entry, chapters, source, tags
from stationbook.chapter.copies import copy_of, relink, relink_cells
from stationbook.chapter.exercises import exercises_in
from stationbook.display.words import as_text
from stationbook.errors import CannotRun, InputError
from stationbook.paths import SOURCES
from stationbook.results import files as result_files
from stationbook.results.owned import OwnedFolder, safe_name
from stationbook.stations.bundled import catalogue
from stationbook.stations.station import Station

TEMPLATES = SOURCES / "book" / "templates"
CONCEPTS = sorted((SOURCES / "book" / "concepts").glob("*.md"))
HALF_DAY = ("explore", "lisbon", "forecast")


def write_kits(out: Path, station: Station | None, source_name: str = "") -> list[str]:
    """Write ``out/student`` and ``out/instructor``, and return what the instructor should know.

    A station that is not bundled, or was cut, goes into each kit as a clean CSV, so that the kit
    works offline wherever it is copied. A file that someone has changed is left alone.
    """
    folder = OwnedFolder(out)
    own_file = station is not None and source_name not in catalogue().index
    address = f"station/{safe_name(station.name)}.csv" if station and own_file else source_name
    stations, notes = _stations(station, address)
    with TemporaryDirectory() as scratch:
        for role in ("student", "instructor"):
            kit = Path(scratch, role)
            (kit / "concepts").mkdir(parents=True)
            for page in CONCEPTS:
                _write(kit / "concepts" / page.name, relink(_read(page), _linker("", "../")))
            if station and own_file:
                _write(kit / address, result_files.to_csv(station.data, index=True))
            for entry in chapters().values():
                keep = station.kept if station and stations[entry.id] == address else []
                notebook = _notebook(entry, stations[entry.id], keep, solved=role == "instructor")
                nbformat.write(notebook, kit / entry.path.name)
            nbformat.write(_setup_check(stations[HALF_DAY[0]]), kit / "00_setup_check.ipynb")
            guide = jinja2.Template(_read(TEMPLATES / f"{role}.md"), trim_blocks=True)
            _write(kit / "README.md", guide.render(_facts(station, notes)))
        spared = folder.publish(Path(scratch), around_theirs=True)
    return notes + [f"{name} has been changed, so it was left as it is." for name in spared]


def _stations(station: Station | None, address: str) -> tuple[dict[str, str], list[str]]:
    """Each chapter's station: the class's own where that will do, else its usual one."""
    stations = {key: entry.defaults["station"] for key, entry in chapters().items()}
    notes = []
    for key, entry in chapters().items() if station else ():
        try:
            entry.require(station)  # type: ignore[arg-type]
            stations[key] = address
        except CannotRun as lack:
            notes.append(f"The {key} chapter stays on {stations[key]}. {lack}")
    if len(notes) == len(stations):
        raise InputError(f"No chapter can use this station. {notes[0].partition('. ')[2]}")
    return stations, notes


def _notebook(entry: Entry, station: str, keep: list[str], solved: bool) -> Any:
    notebook = copy_of(entry, {"station": station, "keep": keep, "effort": "quick"})
    relink_cells(notebook, _linker("concepts/", ""))
    cells = []
    for cell in notebook.cells:
        answer = cell.metadata.get("answer")
        cell.metadata.pop("mistake", None)
        if "remove-input" in tags(cell):
            cell.metadata["jupyter"] = {"source_hidden": True}
        if "marking" in tags(cell):
            continue
        if solved or "solution" not in tags(cell):
            cells.append(cell)
        elif answer:
            blank = f"{answer} = None  # replace None with your working"
            cells.append(new_code_cell(blank, metadata={"tags": ["answer"]}))
        if answer:
            cells.append(new_code_cell(f'chapter.check("{answer}")', metadata={"tags": ["check"]}))
    return _numbered(notebook, cells)


def _setup_check(station: str) -> Any:
    notebook = jupytext.read(TEMPLATES / "setup_check.py")
    notebook.metadata = {"kernelspec": chapters()[HALF_DAY[0]].notebook["metadata"]["kernelspec"]}
    for cell in notebook.cells:
        cell.source = cell.source.replace('"busan"', repr(station))
    return _numbered(notebook, notebook.cells)


def _numbered(notebook: Any, cells: list[Any]) -> Any:
    """Fixed cell ids, so that writing the kit again changes nothing."""
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    notebook.cells = cells
    return nbformat.from_dict(notebook)


def _linker(to_concepts: str, to_chapters: str) -> Callable[[str], str | None]:
    places = {page.name: to_concepts for page in CONCEPTS}
    places |= {entry.path.name: to_chapters for entry in chapters().values()}
    return lambda page: places[name] + name if (name := Path(page).name) in places else None


def _facts(station: Station | None, notes: list[str]) -> dict[str, Any]:
    entries = list(chapters().values())
    middle = len(entries) // 2
    return {
        "chapters": [
            {"entry": entry, "minutes": _minutes(entry), "exercises": _exercises(entry)}
            for entry in entries
        ],
        "station": station and as_text(f"{station.name}: {station.source}. {station.credit}"),
        "notes": list(map(as_text, notes)),
        "half_day": _timetable([chapters()[key] for key in HALF_DAY], "Set-up check", lunch=False),
        "first_day": _timetable(entries[:middle], "Set-up check"),
        "second_day": _timetable(entries[middle:], "Questions on the first day"),
    }


def _minutes(entry: Entry) -> int:
    """The time that the chapter's opening promises."""
    return int(re.findall(r"\*\*Time:\*\*\D*(\d+)", source(entry.notebook["cells"][0]))[0])


def _exercises(entry: Entry) -> list[tuple[str, str]]:
    """Each exercise's title and its usual mistake."""
    found = exercises_in(entry.notebook["cells"]).values()
    return [(exercise.title, " ".join(exercise.mistakes)) for exercise in found]


def _timetable(entries: Sequence[Entry], opening: str, lunch: bool = True) -> str:
    slots = [(15, opening)]
    for number, entry in enumerate(entries, 1):
        slots += [(_minutes(entry), f"[{entry.title}]({entry.path.name})")]
        slots += [(10, "Go through the exercises together")]
        if number < len(entries):
            slots += [(60, "Lunch") if lunch and number == len(entries) // 2 else (15, "Break")]
    slots += [(15, "Closing discussion: what would you now ask of a published score?")]
    clock, lines = datetime(2000, 1, 1, 9), ["| Start | Minutes | What |", "|---|---|---|"]
    for minutes, what in slots:
        lines.append(f"| {clock:%H:%M} | {minutes} | {what} |")
        clock += timedelta(minutes=minutes)
    return "\n".join([*lines, f"| {clock:%H:%M} | | End |"])


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8")


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(text.encode())
