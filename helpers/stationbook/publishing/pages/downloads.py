"""The notebook that a page's download button gives, made to work away from the book."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_markdown_cell

from stationbook.chapter.contents import tags
from stationbook.chapter.copies import relink, relink_cells
from stationbook.chapter.parameters import with_values

TO_RUN = """\
**To run this notebook** you need Python 3.11 or later and Stationbook, which brings JupyterLab and
the bundled stations. {install} Then start `jupyter lab` and choose **Run → Run All Cells**.
The next cell names the station; if that is a file, put it beside this notebook."""
FROM_A_COPY = (
    "In a copy of Stationbook's repository, run "
    "`python -m pip install --constraint constraints.txt .`"
)


def standalone(file: Path, defaults: Mapping[str, Any], repository: str, *, outputs: bool) -> str:
    """The notebook with these parameters, a word on installing, and the concept pages it links."""
    notebook = nbformat.read(file, as_version=4)
    notebook.metadata.pop("papermill", None)
    notebook.metadata.pop("jupytext", None)
    notebook.cells = [cell for cell in notebook.cells if "marking" not in tags(cell)]
    install = f"Run `python -m pip install git+{repository}`." if repository else FROM_A_COPY
    for cell in notebook.cells:
        cell.metadata.pop("papermill", None)
        cell.metadata.pop("execution", None)
        if "remove-input" in tags(cell) or "solution" in tags(cell):
            cell.metadata["jupyter"] = {"source_hidden": True}
        if "parameters" in tags(cell):
            cell.source = with_values(cell.source, defaults)
        if cell.cell_type == "code" and not outputs:
            cell.outputs, cell.execution_count = [], None
    code = [n for n, cell in enumerate(notebook.cells) if cell.cell_type == "code"]
    advice = new_markdown_cell(TO_RUN.format(install=install), id="to-run")
    notebook.cells.insert(code[0] if code else 0, advice)
    _append_concepts(notebook, file.parent)
    notebook.nbformat_minor = max(notebook.nbformat_minor, 5)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    return nbformat.writes(notebook)


def _append_concepts(notebook: nbformat.NotebookNode, folder: Path) -> None:
    """Links to concept pages lead to copies at the notebook's end; others leave their words."""
    linked: list[Path] = []

    def heading_of(start: Path, link: str) -> str | None:
        page = (start / link).resolve()
        if page.parent.name != "concepts" or page.suffix != ".md" or not page.is_file():
            return None
        if page not in linked:
            linked.append(page)
        title = page.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
        return f"#{title.replace(' ', '-')}"

    for cell in notebook.cells:
        cell.source = _whole_pages(cell.source) if cell.cell_type == "markdown" else cell.source
    relink_cells(notebook, lambda link: heading_of(folder, link))
    for page in linked:  # Grows as these pages link to others.
        text = _whole_pages(page.read_text(encoding="utf-8"))
        text = relink(text, lambda link: heading_of(linked[0].parent, link))
        notebook.cells.append(new_markdown_cell(re.sub(r"^#+ ", r"#\g<0>", text, flags=re.M)))


def _whole_pages(markdown: str) -> str:
    """Jupyter names headings in its own way, so a link to a section goes to its page."""
    return re.sub(r"(\]\([\w./-]+\.md)#[\w-]+\)", r"\1)", markdown)
