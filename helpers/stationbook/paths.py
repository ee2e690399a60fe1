"""Where things are: what came with Stationbook, and the book that a command is run in."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# The stock book, its templates and its data: inside the package in a wheel, around it in a clone.
SOURCES = PACKAGE / "_sources" if (PACKAGE / "_sources").is_dir() else PACKAGE.parents[1]
DATA = SOURCES / "data"

EXTENSION = b"stationbook.publishing.extension"


def own_book() -> Path | None:
    """The clone, or the folder made by ``stationbook init``, that holds the working directory."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        config = folder / "_config.yml"
        # Any Jupyter Book has these two files, but only ours loads the extension.
        if (folder / "_toc.yml").is_file() and config.is_file():
            return folder if EXTENSION in config.read_bytes() else None
    return None


def book_folder() -> Path:
    """The book whose chapters and pages are used: the user's own, else the stock one."""
    return own_book() or SOURCES


def paper_figures() -> Path:
    """The table of figures that the papers print, to which a book may add its own."""
    own = book_folder() / "data" / "paper_figures.csv"
    return own if own.exists() else DATA / own.name
