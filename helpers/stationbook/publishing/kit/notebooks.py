"""A kit's notebooks, and the file that their checks are marked against."""

import ast
import hashlib
import json
import re
from collections.abc import Callable, Sequence
from typing import Any

import jupytext
import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from stationbook.chapter.contents import Entry, source, tags
from stationbook.chapter.copies import copy_of, relink_cells
from stationbook.paths import SOURCES
from stationbook.publishing.kit.lessons import Lesson


def checks_file(entry: Entry) -> tuple[str, bytes]:
    """The unedited chapter. It is named by its contents, so a later edition never replaces it."""
    cells = [
        {"cell_type": cell["cell_type"], "metadata": cell["metadata"], "source": source(cell)}
        for cell in entry.notebook["cells"]
    ]
    text = json.dumps(cells, sort_keys=True).encode()
    return f"checks/{entry.path.stem}-{hashlib.sha256(text).hexdigest()[:8]}.json", text


def chapter_notebook(
    lesson: Lesson, link: Callable[[str], str | None], *, solved: bool
) -> NotebookNode:
    """The chapter with a check under each exercise, and with or without the solutions."""
    notebook = copy_of(lesson.entry, lesson.parameters)
    relink_cells(notebook, link)
    cells = []
    for cell in _exercises_last(notebook.cells):
        if "marking" in tags(cell):
            continue
        answer = cell.metadata.get("answer")
        if "remove-input" in tags(cell):
            cell.metadata["jupyter"] = {"source_hidden": True}
        if cell.cell_type == "code" and lesson.all_exercises:
            cell.source = _using_checks(cell.source, checks_file(lesson.entry)[0])
        if reason := lesson.empty_exercises.get(answer):
            cells.append(new_markdown_cell(f"**Skip this one on the class's station.** {reason}"))
        if solved or "solution" not in tags(cell):
            cells.append(cell)
        elif answer:
            blank = f"{answer} = None  # replace None with your working"
            cells.append(new_code_cell(blank, metadata={"tags": ["answer"]}))
        if answer:
            cells.append(new_code_cell(f'chapter.check("{answer}")', metadata={"tags": ["check"]}))
    return _numbered(notebook, cells)


def _exercises_last(cells: list[Any]) -> list[Any]:
    """Move a section of exercises to the end, so that no later cell meets a student's names."""
    ours = [
        n for n, cell in enumerate(cells) if {"exercise", "solution", "marking"} & {*tags(cell)}
    ]
    if not ours or len(ours) != ours[-1] - ours[0] + 1:
        return cells
    first, end = ours[0] - cells[ours[0] - 1].source.startswith("## Exercises"), ours[-1] + 1
    if all(cell.cell_type != "code" for cell in cells[end:]):
        return cells
    return cells[:first] + cells[end:] + cells[first:end]


def _using_checks(code: str, file: str) -> str:
    """The cell with ``use_checks`` after its ``chapter = Chapter(...)``, if it has one."""
    if "Chapter(" not in code:
        return code
    lines = code.splitlines()
    for statement in ast.parse(re.sub(r"^[%!].*", "", code, flags=re.MULTILINE)).body:
        match statement:
            case ast.Assign([ast.Name("chapter")], ast.Call(), end_lineno=int(end)):
                return "\n".join([*lines[:end], f"chapter.use_checks({file!r})", *lines[end:]])
    return code


def setup_check(lessons: Sequence[Lesson]) -> NotebookNode:
    """A one-minute test of the installation, which ends with a link to each chapter."""
    notebook = jupytext.read(SOURCES / "book" / "templates" / "setup_check.py")
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook.metadata = {"kernelspec": kernel}
    first = next((lesson for lesson in lessons if not lesson.stays), lessons[0])
    for cell in notebook.cells:
        cell.source = cell.source.replace('"busan"', repr(first.parameters["station"]))
    links = [f"- [{each.entry.title}](<{each.entry.path.name}>)" for each in lessons]
    notebook.cells[-1].source += "\n\n" + "\n".join(links)
    return _numbered(notebook, notebook.cells)


def _numbered(notebook: NotebookNode, cells: list[Any]) -> NotebookNode:
    """Fixed cell ids, so that writing the kit again changes nothing."""
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    notebook.cells = cells
    return nbformat.from_dict(notebook)
