"""The workshop kits, generated from the chapters."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import nbformat

from stationbook.chapter.contents import READING_OPTIONS, Entry, chapters
from stationbook.chapter.copies import copy_of, relink
from stationbook.chapter.replay import replay
from stationbook.errors import CannotRun, InputError
from stationbook.paths import book_folder
from stationbook.publishing.kit.guides import guide_files
from stationbook.publishing.kit.lessons import Lesson
from stationbook.publishing.kit.notebooks import chapter_notebook, checks_file, setup_check
from stationbook.results.locking import locked
from stationbook.results.owned import OwnedFolder, safe_name
from stationbook.stations import saved
from stationbook.stations.bundled import catalogue
from stationbook.stations.loading import load
from stationbook.stations.sources import file_at
from stationbook.stations.station import Station

ROLES = ("student", "instructor")
# Any saved notebook may read what is in these, so they only ever gain files.
LASTING = ("station", "checks")


def write_kits(
    out: Path, source: str | None, options: Mapping[str, Any], tell: Callable[[str], None]
) -> None:
    """Write ``out/student`` and ``out/instructor``, and tell what the teacher should know.

    ``source`` and the reading ``options`` name the class's own station, if it has one. A file that
    someone has changed is left alone.
    """
    OwnedFolder(out)  # Refuses a path that cannot be a folder.
    entries = list(chapters().values())
    if not entries:
        raise InputError(f"{book_folder()} has no chapters to make a kit of.")
    for entry in entries:
        copy_of(entry, {})  # Refuses a notebook that is behind its script, before the long part.
    station = load(source, **options) if source else None
    with locked(out, tell), TemporaryDirectory() as scratch:
        kits = [Path(scratch, role) for role in ROLES]
        _start(kits, out, entries)
        if source and station:
            lessons = _tried(entries, station, _carried(source, options, kits, station), kits, tell)
        else:
            lessons = [_as_usual(entry, kits) for entry in entries]
        for kit in kits:
            for name, content in _files(kit.name, lessons, station).items():
                _write(kit / name, content)
        spared = OwnedFolder(out).publish(Path(scratch), around_theirs=True)

    for lesson in lessons:
        if lesson.stays:
            usual = lesson.parameters["station"]
            tell(f"The {lesson.entry.id} chapter stays on {usual}. {lesson.stays}")
        for warning in lesson.warnings:
            tell(f"{lesson.entry.id}: {warning}")
    for name in spared:
        tell(f"{name} has been changed, so it was left as it is.")
    if any(name.endswith(".ipynb") for name in spared):
        tell(
            "A notebook that was left reads the record that it had, which may not be this one. To "
            "switch, copy the first code cell of a fresh one, or move it away and run this again."
        )


def _start(kits: Sequence[Path], out: Path, entries: Sequence[Entry]) -> None:
    """Begin each kit with what earlier kits left for their notebooks, and the book's modules."""
    scripts = {script for entry in entries for script in entry.path.parent.glob("*.py")}
    for kit in kits:
        kit.mkdir()
        for name in LASTING:
            if (out / kit.name / name).is_dir():
                shutil.copytree(out / kit.name / name, kit / name)
        for script in scripts:
            if not script.with_suffix(".ipynb").exists():
                shutil.copy(script, kit)


def _carried(
    source: str, options: Mapping[str, Any], kits: Sequence[Path], station: Station | None = None
) -> dict[str, Any]:
    """The parameters that give this record wherever a kit is copied, with no network."""
    if source.lower() in catalogue().index and not file_at(source):
        return READING_OPTIONS | {**options, "station": source.lower(), "effort": "quick"}
    station = station or load(source, **options)
    files, name = saved.as_files(station), safe_name(station.name)
    for number in count(1):
        stem = f"station/{name}" if number == 1 else f"station/{name}-{number}"
        if all(_can_hold(kit, stem, files) for kit in kits):
            break
    for kit in kits:
        for ending, content in files.items():
            _write(kit / f"{stem}{ending}", content)
    return READING_OPTIONS | {"station": f"{stem}.csv", "effort": "quick"}


def _can_hold(kit: Path, stem: str, files: Mapping[str, bytes]) -> bool:
    """Whether the name is free, or has just this record. Some systems ignore a name's case."""
    there = {f"station/{file.name}".casefold(): file for file in kit.glob("station/*")}
    found = {ending: there.get(f"{stem}{ending}".casefold()) for ending in files}
    same = [file and file.read_bytes() == files[ending] for ending, file in found.items()]
    return not any(found.values()) or all(same)


def _as_usual(entry: Entry, kits: Sequence[Path], stays: str = "") -> Lesson:
    options = {name: entry.defaults[name] for name in READING_OPTIONS if name in entry.defaults}
    return Lesson(entry, _carried(entry.defaults["station"], options, kits), stays=stays)


def _tried(
    entries: Sequence[Entry],
    station: Station,
    parameters: Mapping[str, Any],
    kits: Sequence[Path],
    tell: Callable[[str], None],
) -> list[Lesson]:
    """Run each chapter on the class's station; one that cannot run there keeps its own."""

    def attempt(entry: Entry) -> Lesson:
        try:
            entry.require(station)
        except CannotRun as lack:
            return Lesson(entry, parameters, stays=str(lack))
        # What a chapter writes must not end up in the kit.
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            copy = Path(shutil.copytree(kits[0], Path(scratch, "kit")))
            trial = replay(entry.notebook["cells"], parameters, copy)
        tell(f"Tried {entry.id}.")
        return Lesson(entry, parameters, trial, stays=trial.failure)

    tell(f"Running each chapter on {station.name}, to see what is empty there.")
    with ThreadPoolExecutor(min(joblib.cpu_count(), 4)) as pool:
        lessons = list(pool.map(attempt, entries))
    if all(lesson.stays for lesson in lessons):
        raise InputError(f"No chapter can use this station. {lessons[0].stays}")
    return [_as_usual(each.entry, kits, each.stays) if each.stays else each for each in lessons]


def _files(role: str, lessons: Sequence[Lesson], station: Station | None) -> dict[str, bytes]:
    concepts = sorted((book_folder() / "book" / "concepts").glob("*.md"))

    def linker(to_concepts: str, to_chapters: str) -> Callable[[str], str | None]:
        places = {page.name: to_concepts for page in concepts}
        places |= {lesson.entry.path.name: to_chapters for lesson in lessons}
        return lambda page: places[name] + name if (name := Path(page).name) in places else None

    files = guide_files(role, lessons, station)
    for page in concepts:
        text = relink(page.read_text(encoding="utf-8"), linker("", "../"))
        files[f"concepts/{page.name}"] = text.encode()
    notebooks = {"00_setup_check.ipynb": setup_check(lessons)}
    for lesson in lessons:
        notebook = chapter_notebook(lesson, linker("concepts/", ""), solved=role == "instructor")
        notebooks[lesson.entry.path.name] = notebook
    files |= {name: f"{nbformat.writes(each)}\n".encode() for name, each in notebooks.items()}
    return files | dict(checks_file(each.entry) for each in lessons if each.all_exercises)


def _write(file: Path, content: bytes) -> None:
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(content)
