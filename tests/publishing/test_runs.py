"""Reuse, replacement and failure, on a chapter of two cells so that a run takes a second."""

import json

import jupytext
import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from stationbook.chapter.contents import Entry, chapter
from stationbook.errors import InputError
from stationbook.publishing.report import Report
from stationbook.publishing.runs import Problems, run_reports
from stationbook.results.owned import file_hash, files_in
from stationbook.running.jobs import Job
from stationbook.running.requests import Request

PARAMETERS = "station = ''\nstart = ''\nend = ''\ndrop = []\ncolumn = []\nselect = ''\n"


@pytest.fixture
def run(tmp_path):
    cells = [
        new_code_cell(
            PARAMETERS + "effort = 'quick'\nsize = 1\nneighbours = []",
            metadata={"tags": ["parameters"]},
        ),
        new_code_cell("1 / size"),
    ]
    metadata = {
        "kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"},
        "stationbook": {"needs": {"variables": ["tmean"], "years": 1, "step": "day"}},
    }

    def entry(key):
        notebook = new_notebook(cells=cells, metadata=metadata)
        notebook.metadata.stationbook["id"] = key
        jupytext.write(notebook, tmp_path / f"{key}.py", fmt="py:percent")
        return Entry(tmp_path / f"{key}.ipynb", json.loads(nbformat.writes(notebook)))

    def run(source="naha", key="one", force=False, **settings):
        request = Request(source, [entry(key)], list(settings.items()), name="here")
        report = Report(request, request.load(), tmp_path / "out", force, with_pages=False)
        run.problems = Problems()
        run_reports([report], run.problems, tell=print)
        return report.outcomes[key].status

    run.folder = tmp_path / "out" / "here"
    return run


def record(folder):
    return json.loads((folder / "run.json").read_bytes())["chapters"]


def test_a_result_is_reused_only_while_nothing_has_changed(run):
    assert [run(), run()] == ["done", "reused"]
    assert [run(size="2"), run(size="2", end="2020")] == ["done", "done"]
    (run.folder / "one.ipynb").unlink()
    assert run(size="2", end="2020") == "done"
    assert "size = 2" in (run.folder / "one.ipynb").read_text(encoding="utf-8")


def test_a_failure_is_reported_and_leaves_earlier_results_whole(run):
    run()
    run(key="two")
    kept = {
        name: file_hash(run.folder / name) for name in files_in(run.folder) if "json" not in name
    }
    assert run(size="0") == "failed"
    assert run.problems.ours and "ZeroDivisionError" in run.problems.messages["here, one"]
    assert {"one.ipynb", "two.ipynb"} <= set(kept)
    assert kept == {name: file_hash(run.folder / name) for name in kept}
    assert record(run.folder)["one"]["outcome"] == "failed"
    assert (run(), record(run.folder)["one"]["outcome"]) == ("reused", "done")


def test_higher_effort_and_another_source_need_force(run):
    run(effort="standard")
    with pytest.raises(InputError, match="standard effort"):
        run(effort="quick")
    with pytest.raises(InputError, match="another source"):
        run("busan", key="two")
    assert run("busan", key="two", force=True) == "done"
    assert list(record(run.folder)) == ["two"]


def test_another_station_of_the_same_file_is_another_source(run, tmp_path):
    days = pd.date_range("2020", "2021-12-31", name="date")
    both = pd.concat(
        {key: pd.DataFrame({"tmean": days.day / n}, days) for n, key in [(1, "a"), (2, "b")]},
        names=["station"],
    )
    both.to_csv(file := tmp_path / "both.csv")
    run(str(file), select="a")
    with pytest.raises(InputError, match="another source"):
        run(str(file), select="b")


def test_a_named_column_draws_no_warning_from_papermill(run, tmp_path, caplog):
    days = pd.date_range("2020", "2021-12-31", name="date")
    pd.DataFrame({"probe": days.day}, days).to_csv(file := tmp_path / "probe.csv")
    assert run(str(file), column="probe=tmean[°C]") == "done"
    assert "column" not in caplog.text


def test_a_missing_neighbour_stops_only_its_own_chapter(run):
    run(key="two")
    assert run(neighbours="gone.csv") == "refused"
    assert not run.problems.ours and "gone.csv" in run.problems.messages["here, one"]
    assert run.problems.messages["here, one"].startswith("A neighbour cannot be used.")
    assert record(run.folder)["two"]["outcome"] == "done"


def test_a_script_out_of_step_is_not_blamed_on_a_neighbour(run, monkeypatch):
    monkeypatch.setattr(jupytext, "read", lambda _: new_notebook())
    assert run() == "refused"
    assert run.problems.messages["here, one"].startswith("one.py and its .ipynb differ")


def test_neighbours_are_read_with_the_stations_options():
    entry = chapter("forecast")
    request = Request("busan", [entry], [("neighbours", "jeju"), ("end", "2010"), ("drop", "wind")])
    (jeju,) = Job.prepare(entry, request.load(), request.parameters(entry)).inputs.neighbours
    assert jeju.data.index[-1].year == 2010 and "wind" not in jeju.data


def test_a_reports_notebook_asks_for_nearby_stations_and_not_for_those_that_were_found():
    entry = chapter("forecast")
    request = Request("busan", [entry])
    job = Job.prepare(entry, request.load(), request.parameters(entry))
    assert job.inputs.neighbours
    assert Entry(entry.path, job.notebook).defaults["neighbours"] == ["nearby"]
