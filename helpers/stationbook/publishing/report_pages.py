"""A station's report as a small book: a front page, its chapters and the concept pages."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbformat
import yaml

from stationbook.chapter.copies import relink, relink_cells
from stationbook.paths import book_folder
from stationbook.publishing.front_page import front_page, notebook_of, title
from stationbook.stations.station import Station


def sources() -> list[Path]:
    """The pages of the book that go into every report."""
    prose = book_folder() / "book"
    return [*sorted(prose.glob("concepts/*.md")), *prose.glob("glossary.md")]


def write(station: Station, run: dict[str, Any], folder: Path, source: Path) -> dict[str, Any]:
    """Write in ``source`` the pages for a ``folder`` of results, and return the site's settings."""
    notebooks = [
        Path(shutil.copy(folder / name, _made(source / "notebooks")))
        for record in run["chapters"].values()
        if (name := notebook_of(record))
    ]
    concepts = [
        Path(shutil.copy(page, _made(source / page.parent.relative_to(book_folder()))))
        for page in sources()
    ]
    for page in notebooks:
        notebook = nbformat.read(page, as_version=4)
        relink_cells(notebook, _if_present(page.parent))
        nbformat.write(notebook, page)
    for page in concepts:
        text = relink(page.read_text(encoding="utf-8"), _if_present(page.parent))
        page.write_text(text, encoding="utf-8")

    parts = [
        {
            "caption": caption,
            "chapters": [{"file": p.relative_to(source).as_posix()} for p in pages],
        }
        for caption, pages in {"Chapters": notebooks, "Concepts": concepts}.items()
        if pages
    ]
    toc = {"format": "jb-book", "root": "index", "parts": parts}
    (source / "_toc.yml").write_text(yaml.safe_dump(toc), encoding="utf-8")
    (source / "index.md").write_text(front_page(station, run, folder, source), encoding="utf-8")
    return {"title": title(station), "repository": {"url": ""}, "bibtex_bibfiles": []}


def _made(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _if_present(folder: Path) -> Callable[[str], str | None]:
    return lambda page: page if (folder / page).exists() else None
