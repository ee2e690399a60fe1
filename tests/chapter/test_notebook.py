"""``Chapter`` in a notebook that belongs to no book."""

import json
from types import SimpleNamespace

import pandas as pd
import pytest

import stationbook
from stationbook.chapter import Chapter, parameters
from stationbook.errors import CannotRun, InputError
from stationbook.results import files
from stationbook.results.drafts import DRAFT_VARIABLE, Draft, Inputs


def test_a_station_is_the_only_parameter_needed():
    chapter = Chapter("mine", {"station": "naha", "end": "2010"})
    assert chapter.read_station().data.index[-1] == pd.Timestamp("2010-12-31")
    assert chapter.by_effort(1, 2, 3) == 2
    with pytest.raises(InputError, match="Set the station"):
        Chapter("mine", {}).read_station()


def test_the_needs_are_those_given_whatever_the_id():
    short = {"station": "naha", "start": "2010", "end": "2010"}
    Chapter("zonguldak", short).read_station()
    with pytest.raises(CannotRun, match="needs 2 years of tmin"):
        Chapter("mine", short, needs={"variables": ["tmin"], "years": 2}).read_station()


@pytest.mark.parametrize(
    ("added", "message"), [("staton = 'x'", "no parameter 'staton'"), ("size = 'x'", "whole")]
)
def test_papermills_cell_is_checked_against_the_notebooks_own(added, message):
    cells = ["", "station = 'naha'\nsize = 3", f"# Parameters\n{added}", "Chapter(...)"]
    with pytest.raises(InputError, match=message):
        Chapter("mine", {"station": "naha", "In": cells})


def test_the_parameters_are_those_of_the_cell_that_sets_the_station():
    cells = ["station = 'naha'\nsize = 3", "station = (", "other = 1"]
    namespace = {"station": "naha", "size": 4, "other": 1, "In": cells}
    assert parameters.in_use(namespace, ["station", "keep"]) == {"station": "naha", "size": 4}


def test_values_are_written_into_a_cell_whatever_its_layout():
    cell = 'name = "é  # x"; size: int = 1  # how many\ndrop = [\n  "a",\n]  # gone\nkept = "a"'
    values = {"name": "°\\1", "size": 2, "drop": [], "kept": "a"}
    changed = parameters.with_values(cell, values)
    assert changed == "name = '°\\\\1'; size: int = 2  # how many\ndrop = []  # gone\nkept = \"a\""
    assert parameters.assignments(changed) == values


def test_keep_alone_saves_predictions_from_a_table_or_a_result(tmp_path, monkeypatch):
    monkeypatch.setenv(DRAFT_VARIABLE, str(tmp_path))
    draft = Draft(tmp_path)
    draft.write_inputs(Inputs("mine", stationbook.load("naha"), [], b""))
    table = pd.DataFrame({"date": pd.date_range("2020", periods=2), "observed": [1.0, 2.0]}).assign(
        predicted=[2.0, 5.0], target="tmin", model="m", horizon=1, fold=0, lower=None, upper=None
    )
    chapter = Chapter("copied", {"station": "naha"})
    chapter.keep(first=table)
    chapter.keep(second=SimpleNamespace(predictions=table.assign(predicted=1.0)))
    chapter.findings(verdict="none")
    scores = files.parse(files.SCORES, draft.to_unit({}).rows(files.SCORES))
    assert scores[["chapter", "experiment", "mae"]].to_numpy().tolist() == [
        ["mine", "first", 2.0],
        ["mine", "second", 0.5],
    ]
    assert json.loads((draft.output / "findings" / "mine.json").read_bytes()) == {"verdict": "none"}
