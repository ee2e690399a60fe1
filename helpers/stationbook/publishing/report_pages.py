"""A station's report as a small book: a front page, its chapters and the concept pages."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbformat
import yaml

from stationbook.chapter.contents import chapters
from stationbook.chapter.copies import relink, relink_cells
from stationbook.display.words import as_text
from stationbook.paths import book_folder
from stationbook.results.owned import safe_name
from stationbook.stations.station import Station
from stationbook.stations.variables import ADJECTIVES


def sources() -> list[Path]:
    """The pages of the book that go into every report."""
    return sorted((book_folder() / "book" / "concepts").glob("*.md"))


def write(station: Station, run: dict[str, Any], folder: Path, source: Path) -> dict[str, Any]:
    """Write in ``source`` the pages for a ``folder`` of results, and return the site's settings."""
    notebooks = [
        Path(shutil.copy(folder / name, _made(source / "notebooks")))
        for record in run["chapters"].values()
        if (name := _notebook(record))
    ]
    concepts = [Path(shutil.copy(page, _made(source / "book" / "concepts"))) for page in sources()]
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
    (source / "index.md").write_text(_front_page(station, run), encoding="utf-8")
    return {"title": "Station report", "repository": {"url": ""}, "bibtex_bibfiles": []}


def _notebook(record: dict[str, Any]) -> str:
    return next((name for name in record.get("files", []) if name.endswith(".ipynb")), "")


def _made(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _if_present(folder: Path) -> Callable[[str], str | None]:
    return lambda page: page if (folder / page).exists() else None


def _front_page(station: Station, run: dict[str, Any]) -> str:
    first, last = station.data.index[[0, -1]]
    # Titles reach the search box as HTML, so only the folder's harmless name goes into one.
    lines = [
        f"# Report on {as_text(safe_name(station.name))}",
        "",
        f"**{as_text(station.name)}** has {ADJECTIVES[station.step]} values from {first:%Y-%m-%d} "
        f"to {last:%Y-%m-%d}. Source: {as_text(station.source)}. "
        f"{as_text(station.credit, links=True)}",
        "",
        "| Chapter | Outcome |",
        "|---|---|",
    ]
    titles = {key: entry.title for key, entry in chapters().items()}
    for key, record in run["chapters"].items():
        title = titles.get(key, key)
        link = f"[{title}](notebooks/{_notebook(record)})" if _notebook(record) else title
        lines.append(f"| {link} | {as_text(describe(record, run))} |")
    if any(record["outcome"] == "running" for record in run["chapters"].values()):
        lines += ["", '<meta http-equiv="refresh" content="10">']
    lines += [
        "",
        "The numbers are in <a href='scores.csv'>scores.csv</a> and "
        "<a href='predictions.csv.gz'>predictions.csv.gz</a>, and the settings in "
        "<a href='run.json'>run.json</a>. Beside this page, `figures/` has every figure as PNG and "
        "PDF, and `tables/` has every table as CSV.",
    ]
    if station.notes:
        lines += ["", "## How the record was prepared", ""]
        lines += [f"- {as_text(note)}" for note in station.notes]
    return "\n".join(lines) + "\n"


def describe(record: dict[str, Any], run: dict[str, Any]) -> str:
    """A chapter's entry in ``run.json``, in words."""
    if record["outcome"] != "done":
        kept = " The result of an earlier run is kept." * ("files" in record)
        return f"{record['outcome'].capitalize()}. {record['reason']}{kept}"
    older = ", on an earlier version of the record" * (record["data_hash"] != run["data_hash"])
    if record.get("other_source"):
        older = ", on a record from another source"
    return f"Done at {record['parameters']['effort']} effort{older}."
