"""Edits that turn a chapter into a copy for a report or a kit."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import jupytext
import nbformat
from nbformat import NotebookNode

from stationbook.chapter.contents import Entry, source, tags
from stationbook.chapter.parameters import with_values
from stationbook.errors import InputError


def copy_of(entry: Entry, parameters: Mapping[str, Any]) -> NotebookNode:
    """The chapter's notebook, with these values written into its parameters cell."""
    notebook = nbformat.v4.to_notebook(entry.notebook)
    script = entry.path.with_suffix(".py")
    if script.exists() and _cells(script.read_text("utf-8")) != list(map(source, notebook.cells)):
        raise InputError(f'{script.name} and its .ipynb differ. Run: jupytext --sync "{script}"')
    notebook.metadata.pop("jupytext", None)
    (cell,) = (cell for cell in notebook.cells if "parameters" in tags(cell))
    cell.source = with_values(cell.source, parameters)
    for name, default in entry.settable.items():
        if name not in entry.defaults and parameters.get(name, default) != default:
            cell.source += f"\n{name} = {parameters[name]!r}"
    return notebook


@lru_cache
def _cells(script: str) -> list[str]:
    return list(map(source, jupytext.reads(script, "py").cells))


def relink(markdown: str, target_for: Callable[[str], str | None]) -> str:
    """Point each link to a page of the book at ``target_for(page)``; None leaves only its words."""

    def rewrite(link: re.Match[str]) -> str:
        target = target_for(link[2])
        return f"[{link[1]}]({target}{link[3] or ''})" if target else link[1]

    return re.sub(r"\[([^\]]+)\]\(([\w./-]+\.(?:md|ipynb))(#[\w-]+)?\)", rewrite, markdown)


def relink_cells(notebook: NotebookNode, target_for: Callable[[str], str | None]) -> None:
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = relink(cell.source, target_for)
