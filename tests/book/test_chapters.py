"""Every chapter on records unlike its own, and through the plain tools."""

import json
import re

import pandas as pd
import pytest

import stationbook
from stationbook.chapter.contents import chapters
from stationbook.paths import SOURCES

pytestmark = pytest.mark.slow

ALL = [word for key in chapters() for word in ("--chapter", key)]


@pytest.mark.parametrize(
    ("kind", "least"), [("holed", 8), ("eight_years_of_extremes", 8), ("monthly", 2)]
)
def test_each_chapter_is_done_or_skipped_for_a_reason(
    command, said, awkward, tmp_path, kind, least
):
    data = {
        "holed": awkward,
        "eight_years_of_extremes": stationbook.load("naha", start=2018).data[["tmin", "tmax"]],
        "monthly": stationbook.load("pohang", start=2005).monthly().data,
    }[kind]
    data.to_csv(tmp_path / "mine.csv")
    command(tmp_path, "run", "mine.csv", "--effort", "quick", *ALL)

    folder = tmp_path / "results" / "mine"
    outcomes = json.loads((folder / "run.json").read_bytes())["chapters"]
    done = [key for key, record in outcomes.items() if record["outcome"] == "done"]
    assert len(done) >= least
    assert all("needs" in outcomes[key]["reason"] for key in outcomes if key not in done)
    for key in done:
        words = said(folder / chapters()[key].path.name)
        assert "This page ran on mine" in words and "The analysis used" in words
        assert not re.search(r"\b(nan|inf|None)\b", words), key
        assert key == "network" or chapters()[key].defaults["station"] not in words.lower()
    assert pd.read_csv(folder / "scores.csv")["mae"].notna().all()


def test_plain_papermill_runs_and_stops_on_a_wrong_parameter(command, said, awkward, tmp_path):
    awkward.to_csv(tmp_path / "03772")
    start = [SOURCES / "notebooks" / "explore_a_station.ipynb", "out.ipynb"]
    command(tmp_path, *start, "-r", "station", "03772", "-p", "start", 2003, program="papermill")
    assert "03772**: daily values from 2003-01-01" in said(tmp_path / "out.ipynb")
    for name, message in [("station", "leading zeros"), ("staton", "no parameter 'staton'")]:
        failed = command(tmp_path, *start, "-p", name, "03772", program="papermill", status=1)
        assert message in failed.stderr
