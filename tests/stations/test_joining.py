"""Several files as one record."""

import zipfile

import pandas as pd
import pytest

from stationbook import load
from stationbook.errors import InputError
from stationbook.stations.sources import identity


@pytest.fixture
def years(tmp_path, seoul, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "roof").mkdir()
    for year, rows in seoul.groupby(seoul.index.year):
        rows.to_csv(f"roof/{year}.csv")
    return tmp_path / "roof"


def same(station, truth):
    pd.testing.assert_frame_equal(station.data[truth.columns], truth, atol=1e-4, check_freq=False)


@pytest.mark.parametrize(
    "source", ["roof", "roof/", "roof/200?.csv", "roof/2003.csv+roof/2001.csv+roof/2002.csv"]
)
def test_yearly_files_join_end_to_end(years, seoul, source):
    (years / "README.txt").write_text("Read on the roof.\n", encoding="utf-8")
    station = load(source)
    same(station, seoul)
    assert "Joined end to end" in station.notes[0]


def test_files_may_differ_in_units_and_the_order_of_columns(years, seoul):
    year = seoul.loc["2002"].iloc[:, ::-1]
    year.assign(tmax=year["tmax"] * 1.8 + 32).rename(columns={"tmax": "High (F)"}).to_csv(
        "roof/2002.csv", sep=";"
    )
    same(load("roof/2001.csv+roof/2002.csv+roof/2003.csv"), seoul)


def test_all_the_files_together_settle_the_unit_and_the_order_of_dates(tmp_path, seoul):
    truth = seoul.loc["2001", ["tmin", "tmax"]]
    for n, (_, rows) in enumerate(truth.groupby(pd.Grouper(freq="60D"))):
        rows.to_csv(tmp_path / f"{n}.csv", header=["Low", "High"], date_format="%d/%m/%Y")
    same(load(tmp_path), truth)


def test_sheets_or_members_that_continue_one_another_are_one_table(years, seoul):
    with zipfile.ZipFile("all.zip", "w") as archive:
        for file in years.iterdir():
            archive.write(file, file.name)
    same(load("all.zip"), seoul)


def test_a_folder_can_hold_a_file_for_each_variable_and_year(tmp_path, seoul):
    for name in ("tmin", "tmax"):
        seoul.loc[:"2002-06", name].to_csv(tmp_path / f"{name}_a.csv")
        seoul.loc["2002-05":, name].to_csv(tmp_path / f"{name}_b.csv")
    same(load(tmp_path), seoul[["tmin", "tmax"]])


def test_files_that_disagree_are_refused_in_a_folder_and_ranked_by_plus(years, seoul):
    (seoul["2001-12":] + 1).to_csv("roof/other.csv")
    with pytest.raises(InputError, match="different values.*2001-12-01"):
        load("roof")
    station = load("roof/2001.csv+roof/other.csv")
    same(station, seoul.loc["2001"])
    assert "lacks 730 of its dates" in " ".join(station.notes)


def test_two_stations_are_not_spliced(years, seoul):
    for year, name in [("2001", "Roof"), ("2002", "Lawn")]:
        seoul.loc[year].assign(station=name).to_csv(f"{year}.csv")
    with pytest.raises(InputError, match="2 stations"):
        load("2001.csv+2002.csv")


def test_a_folder_does_not_hide_the_bundled_station_of_its_name(years):
    years.rename("busan")
    assert "bundled" in load("busan", start=2020).source
    assert identity("./busan") == str(years.with_name("busan").resolve())
