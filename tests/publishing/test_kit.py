"""Kits of a small book of one's own, so that the chapters take a moment to run."""

import json
import random
import re
import shutil
from pathlib import Path

import jupytext
import nbformat
import pytest
from bs4 import BeautifulSoup
from nbclient import NotebookClient

import stationbook
from stationbook.chapter.contents import Entry
from stationbook.paths import SOURCES
from stationbook.publishing.kit import plans
from stationbook.publishing.kit.lessons import Lesson
from stationbook.publishing.workshop import write_kits
from stationbook.results.owned import files_in

CHAPTER = '''
# %% [markdown]
# # Is it damp?
#
# **Time:** about 30 minutes.

# %% tags=["parameters"]
station = "busan"

# %%
from shared import FACTOR
from stationbook.chapter import Chapter

chapter = Chapter(
    "damp", globals()
)
data = chapter.read_station().data

# %% [markdown]
# ## The dew point

# %%
if "dewpoint" not in data:
    chapter.empty("There is no dew point.")

# %% [markdown] tags=["exercise"]
# ### 1. Mean dew point

# %% tags=["solution"] answer="dew"
dew = data.reindex(columns=["dewpoint"])["dewpoint"].mean()

# %% [markdown] tags=["exercise"]
# ### 2. Twice the warmest

# %% tags=["solution"] answer="twice"
twice = FACTOR * data["tmax"].max()

# %% tags=["marking", "remove-cell"]
def wrong_once():
    """It was not doubled."""
    return data["tmax"].max()
'''
NAME = "<b>our_school *1* & {{ x }}"


def cells(path):
    return [cell.source for cell in nbformat.read(path, 4).cells]


def write(book, source=None, **options):
    told = []
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(book)
        write_kits(Path("kit"), source, options, told.append)
    return "\n".join(told)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    book = tmp_path_factory.mktemp("book")
    (book / "notebooks").mkdir()
    shutil.copy(SOURCES / "_config.yml", book)
    (book / "_toc.yml").write_text("chapters: [file: notebooks/damp]", encoding="utf-8")
    (book / "notebooks" / "shared.py").write_text("FACTOR = 2", encoding="utf-8")
    nbformat.write(
        jupytext.reads(CHAPTER.lstrip(), "py:percent"), book / "notebooks" / "damp.ipynb"
    )
    data = stationbook.load("busan", start=2015, end=2017).data[["tmin", "tmax"]].copy()
    data.loc["2016-03-05", "tmax"] = 65
    data.to_csv(book / "our school.csv")
    return book, write(book, "our school.csv", name=NAME)


@pytest.fixture
def book(written, tmp_path):
    return Path(shutil.copytree(written[0], tmp_path / "book"))


def test_the_teacher_is_told_what_is_empty_and_the_plans_leave_it_out(written):
    book, told = written
    page = BeautifulSoup((book / "kit/instructor/README.html").read_bytes(), "html.parser")
    for text in (told, page.text):
        assert "“The dew point” is empty. There is no dew point." in text
        assert "“1. Mean dew point” is empty" in text
    assert NAME in page.text and "Masked (" in page.text and "\\" not in page.text
    rows = [[cell.text for cell in row("td")] for row in page.table("tr")]
    assert rows[2:4] == [
        ["09:15", "20", "Is it damp? damp.ipynb"],
        ["09:35", "10", "Go through exercise 2 together"],
    ]
    mistakes = page.text.partition("Usual mistakes")[2]
    assert "It was not doubled." in mistakes and "Mean dew point" not in mistakes


def test_students_get_checks_but_neither_solutions_nor_mistakes(written):
    student, instructor = (
        "\n".join(cells(written[0] / "kit" / role / "damp.ipynb"))
        for role in ("student", "instructor")
    )
    assert "twice = FACTOR" in instructor and "twice = FACTOR" not in student
    assert 'chapter.check("twice")' in student and "wrong_once" not in student
    assert student.count("Skip this one") == 1


def test_a_kit_works_far_from_its_book(written, tmp_path):
    kit = shutil.copytree(written[0] / "kit" / "student", tmp_path / "elsewhere")
    notebook = nbformat.read(kit / "damp.ipynb", 4)
    notebook.cells[-2].source = 'twice = 2 * data["tmax"].max(); data["tmax"] *= 0; FACTOR = 5'
    NotebookClient(notebook, resources={"metadata": {"path": kit}}).execute()
    assert notebook.cells[-1].outputs[-1].data["text/markdown"].startswith("**Right.")


def test_writing_again_changes_nothing_that_a_saved_notebook_may_read(book):
    kit = book / "kit" / "student"
    lasting = {name: (kit / name).read_bytes() for name in files_in(kit) if "/" in name}
    assert len(lasting) == 3
    shutil.copy(kit / "damp.ipynb", kit / "damp-Copy1.ipynb")
    source = book / "notebooks" / "damp.ipynb"
    source.write_bytes(source.read_bytes().replace(b"FACTOR *", b"1 + FACTOR *"))
    write(book, "our school.csv", name=NAME.upper(), start="2016")
    assert re.search(r"station = 'station/\w+-2.csv'", cells(kit / "damp.ipynb")[1])
    write(book)
    assert {name: (kit / name).read_bytes() for name in lasting} == lasting


def test_a_students_work_is_never_overwritten(book):
    work = book / "kit" / "student" / "damp.ipynb"
    work.write_bytes(b"my answers")
    assert "student/damp.ipynb has been changed" in write(book)
    assert work.read_bytes() == b"my answers"
    assert 'station = "busan"' in cells(book / "kit" / "instructor" / "damp.ipynb")[1]


def test_a_kit_of_the_stock_book_has_every_chapter_and_is_written_the_same_twice(tmp_path):
    write(tmp_path)
    before = (tmp_path / "kit" / "student" / "lisbon_split.ipynb").read_bytes()
    assert write(tmp_path) == ""
    for notebook in (SOURCES / "notebooks").glob("*.ipynb"):
        copy = tmp_path / "kit" / "student" / notebook.name
        text = "\n".join(cells(copy))
        for link in re.findall(r"\]\(([^:)#]+)[)#]", text):
            assert (copy.parent / link).exists(), link
        for file in re.findall(r"use_checks\('(.+)'\)", text):
            assert json.loads((copy.parent / file).read_bytes())
        assert "use_checks" in text and cells(copy)[-1].startswith("chapter.check(")
    assert (tmp_path / "kit" / "student" / "lisbon_split.ipynb").read_bytes() == before


def test_every_timetable_has_lunch_at_lunchtime_and_no_long_sitting():
    def lesson(minutes):
        cell = {"cell_type": "markdown", "metadata": {}, "source": f"**Time:** {minutes} minutes"}
        solution = {"cell_type": "code", "metadata": {"answer": "x"}, "source": ""}
        notebook = {"cells": [cell, solution], "metadata": {"stationbook": {"id": "x"}}}
        return Lesson(Entry(Path("x.ipynb"), notebook), {})

    chance = random.Random(0)
    for _ in range(200):
        lessons = [lesson(chance.randrange(20, 75, 5)) for _ in range(chance.randint(4, 12))]
        days = plans.two_days(lessons)
        assert sum(bool(slot.notebook) for day in days for slot in day) == len(lessons)
        for day in days:
            lunches = [slot.start for slot in day if slot.what == "Lunch"]
            assert all("11:45" <= start <= "13:15" for start in lunches)
            assert len(lunches) == 1 or day[-1].start <= "13:45"
            sitting = 0
            for slot in day[:-2]:
                sitting = 0 if slot.what in ("Break", "Lunch") else sitting + slot.minutes
                assert sitting <= 120
