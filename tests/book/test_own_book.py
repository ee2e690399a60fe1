"""From a wheel, outside the checkout: a book of one's own, through every command and tool."""

import pytest

from stationbook.paths import SOURCES
from stationbook.results import read_scores

pytestmark = pytest.mark.slow

EDIT = "Edited for our class"
TOC = """format: jb-book
root: book/welcome
chapters:
  - file: notebooks/explore_a_station
  - file: notebooks/mine
"""


def test_every_command_uses_the_edited_book(command, said, tmp_path, monkeypatch):
    install = ["install", "--quiet", "--no-deps", "--target", "site", SOURCES]
    command(tmp_path, "-m", "pip", *install, program="python")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    where = "from stationbook.paths import SOURCES; print(SOURCES)"
    assert str(tmp_path) in command(tmp_path, "-c", where, program="python").stdout

    command(tmp_path, "init", "ours")
    book, notebooks = tmp_path / "ours", tmp_path / "ours" / "notebooks"
    copied = (notebooks / "your_study.py").read_text("utf-8").replace("your_study", "mine")
    (notebooks / "mine.py").write_text(copied, "utf-8")
    with (notebooks / "explore_a_station.py").open("a", encoding="utf-8") as script:
        script.write(f"\n# %% [markdown]\n# {EDIT}\n")
    (book / "_toc.yml").write_text(TOC, "utf-8")
    assert "jupytext --sync" in command(book, "run", "naha", status=2).stderr
    scripts = ["notebooks/mine.py", "notebooks/explore_a_station.py"]
    command(book, "--sync", *scripts, program="jupytext")

    short = ["--start", "2016", "--effort", "quick", "--chapter", "mine", "--chapter", "explore"]
    assert "Using the book in" in command(book, "run", "naha", *short).stderr
    assert set(read_scores(book / "results")["chapter"]) == {"explore", "mine"}
    command(book, "build", "--effort", "quick")
    for pages in (book / "results" / "naha", book / "_build" / "html"):
        assert EDIT in (pages / "notebooks" / "explore_a_station.html").read_text("utf-8")
        assert "This page ran on" in (pages / "notebooks" / "mine.html").read_text("utf-8")

    command(book, "workshop", "kit")
    assert EDIT in (book / "kit" / "student" / "explore_a_station.ipynb").read_text("utf-8")
    assert (book / "kit" / "student" / "mine.ipynb").exists()

    command(book, "notebooks/mine.ipynb", "out.ipynb", "-p", "start", 2016, program="papermill")
    assert "from 2016-01-01" in said(book / "out.ipynb")
