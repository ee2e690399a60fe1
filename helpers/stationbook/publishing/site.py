"""Rendering executed notebooks and prose pages with Jupyter Book."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

from stationbook.paths import SOURCES

START = "from jupyter_book.cli.main import main; main()"
JUPYTER_BOOK = [sys.executable, "-c", START]


class RenderError(RuntimeError):
    """Jupyter Book reported an error or a warning."""


def render(source: Path, html: Path, **settings: Any) -> None:
    """Build the book in ``source`` into ``html``, executing nothing; a warning is a failure."""
    config = yaml.safe_load((SOURCES / "_config.yml").read_bytes()) | settings
    config["execute"]["execute_notebooks"] = "off"
    if (html / "figures").is_dir():  # A report: its pages show and link the files beside them.
        config["sphinx"]["config"]["stationbook_results"] = str(html.resolve())
    if not config["bibtex_bibfiles"]:
        config["sphinx"]["config"]["extensions"].remove("sphinxcontrib.bibtex")
    (source / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")
    done = subprocess.run(
        [*JUPYTER_BOOK, "build", str(source), "-q", "-W", "--keep-going"],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise RenderError(f"Jupyter Book could not render the pages:\n{done.stderr[-3000:]}")
    hidden = shutil.ignore_patterns(".*", "*.map", "locales")
    shutil.copytree(source / "_build" / "html", html, ignore=hidden, dirs_exist_ok=True)
