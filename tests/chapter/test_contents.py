"""The conventions that every chapter's notebook must keep."""

import re

import jupytext
import nbformat
import papermill
import pytest

from stationbook.chapter.contents import READING_OPTIONS, chapter, chapters, source
from stationbook.chapter.exercises import exercises_in
from stationbook.errors import InputError
from stationbook.paths import SOURCES

each_chapter = pytest.mark.parametrize("entry", chapters().values(), ids=chapters())


def test_every_notebook_is_a_chapter():
    scripts = {path.stem for path in (SOURCES / "notebooks").glob("*.py")}
    assert scripts == {entry.path.stem for entry in chapters().values()}


@each_chapter
def test_script_and_notebook_agree_and_hold_no_output(entry):
    script, notebook = jupytext.read(entry.path.with_suffix(".py")), nbformat.read(entry.path, 4)
    for ours, theirs in zip(script.cells, notebook.cells, strict=True):
        assert (ours.cell_type, ours.source) == (theirs.cell_type, theirs.source)
        for key in ("tags", "answer", "tolerance"):
            assert ours.metadata.get(key) == theirs.metadata.get(key)
        assert not theirs.get("outputs")
    assert script.metadata.stationbook == notebook.metadata.stationbook
    assert notebook.metadata.kernelspec.name == "python3"


@each_chapter
def test_papermill_sees_every_parameter(entry):
    assert list(papermill.inspect_notebook(str(entry.path))) == list(entry.defaults)
    assert {"station", "effort", *READING_OPTIONS} <= set(entry.defaults)
    assert {type(value) for value in entry.defaults.values()} <= {str, int, float, bool, list}


@each_chapter
def test_a_chapter_has_the_parts_of_a_lesson(entry):
    prose = "\n".join(source(c) for c in entry.notebook["cells"] if c["cell_type"] == "markdown")
    assert entry.title.endswith("?")
    assert re.search(r"\*\*Time:\*\* about \d+ minutes", prose)
    assert not re.search(r"```\{|:::|\{\w+\}`", prose), "MyST does not render in JupyterLab"
    assert 2 <= len(entry.cells("exercise")) == len(exercises_in(entry.notebook["cells"])) <= 4
    assert all("hide-cell" in cell["metadata"]["tags"] for cell in entry.cells("solution"))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"staton": "x"}, "It has: station"),
        ({"station": 3772}, "leading zeros"),
        ({"effort": "fast"}, "quick, standard, paper"),
        ({"drop": 3}, "a list"),
    ],
)
def test_wrong_parameters_are_refused(parameters, message):
    with pytest.raises(InputError, match=message):
        chapter("lisbon").check(parameters)
