"""Results in format 1.

``format_1.zip`` holds ``here.csv`` and what commit 4e57fcf wrote for it from a book of two tiny
chapters, at standard effort. The concept pages, search and theme have been left out.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from stationbook.results import read_predictions, read_scores
from stationbook.results.owned import file_hash, files_in

OWN_FILES = ("{}.ipynb", "figures/{}_dot.png", "figures/{}_dot.pdf", "tables/{}_summary.csv")


@pytest.fixture
def old(project):
    """The tables and the chapters' own files as they were written, read with plain pandas."""
    shutil.unpack_archive(Path(__file__).with_name("format_1.zip"), project.path)
    scores = pd.read_csv(project.folder / "scores.csv")
    predictions = pd.read_csv(project.folder / "predictions.csv.gz", parse_dates=["date"])
    names = [name.format(key) for key in ("one", "two") for name in OWN_FILES]
    return scores, predictions, {name: file_hash(project.folder / name) for name in names}


def assert_tables_kept(project, old):
    views = [pd.read_csv(project.folder / "scores.csv")] if project.said else []
    for scores in [read_scores(project.out), *views]:
        pd.testing.assert_frame_equal(scores.query("chapter != 'three'"), old[0])
    predictions = read_predictions(project.out).query("chapter != 'three'")
    pd.testing.assert_frame_equal(predictions.drop(columns="station"), old[1], check_exact=True)


def test_the_numbers_are_the_same_before_and_after_a_new_run(project, old):
    before = files_in(project.out)
    assert_tables_kept(project, old)
    assert files_in(project.out) == before
    assert not project.run("three") and project.executed == ["three"]
    assert_tables_kept(project, old)
    assert old[2] == {name: file_hash(project.folder / name) for name in old[2]}
    assert not [name for name in files_in(project.out) if "set-aside" in name]
    assert "standard effort" in project.run("one")["here"]


@pytest.mark.parametrize("harm", ["deleted", "damaged"])
@pytest.mark.parametrize("name", ["scores.csv", "run.json", ".stationbook.json"])
def test_nothing_is_lost_with_one_of_the_old_records(project, old, name, harm):
    (project.folder / name).unlink()
    if harm == "damaged":
        (project.folder / name).write_bytes(b"a;b\r\n")
    assert not project.run("three")
    assert_tables_kept(project, old)
    assert old[2] == {name: file_hash(project.folder / name) for name in old[2]}
    assert "standard effort" in project.run("one")["here"]


def test_an_old_folder_knows_its_station_after_a_move_and_a_change(project, old):
    assert "another source" in project.run("three", source="busan")["here"]
    project.change_a_row()
    assert not project.run("three")
    assert not any(each.get("other_source") for each in project.record().values())


def test_an_edited_notebook_gives_way_to_the_pages_own_copy(project, old):
    (project.folder / "one.ipynb").write_bytes(b"my edit")
    project.run("three")
    assert b"Persistence" in (project.folder / "one.ipynb").read_bytes()
    assert (project.folder / "one.set-aside-1.ipynb").read_bytes() == b"my edit"


def test_changed_predictions_are_set_aside_and_their_loss_is_told(project, old):
    (project.folder / "predictions.csv.gz").write_bytes(b"cut")
    project.run("three")
    assert any("lacks 'predictions.csv.gz'" in line for line in project.said)
    assert project.record()["one"]["outcome"] == "incomplete"
    assert "again with" in (project.folder / "index.html").read_text(encoding="utf-8")
    assert (project.folder / "predictions.set-aside-1.csv.gz").read_bytes() == b"cut"
    assert list(read_scores(project.out)["chapter"]) == ["one", "two", "three"]
    assert not project.run("one", effort="standard")
    assert project.record()["one"]["outcome"] == "done"
