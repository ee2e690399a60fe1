"""The bundled stations, the options of `load`, and aggregation."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from stationbook import load
from stationbook.errors import CannotRun, InputError
from stationbook.paths import DATA
from stationbook.stations.aggregate import aggregate
from stationbook.stations.bundled import catalogue
from stationbook.stations.sources import identity


def test_the_catalogue_describes_the_bundled_stations():
    assert len(catalogue()) == 12
    assert sum(path.stat().st_size for path in DATA.glob("*.*")) < 6e6
    for name, entry in catalogue().iterrows():
        station = load(name)
        assert set(station.data) == {"tmean", *entry["variables"].split()}
        assert str(station.data.index[-1].date()) == entry["last"]
        assert station.tmean_is_midpoint == (name in ("tunis", "champion"))


def test_a_clean_table_and_a_pickle_give_the_record_back(read):
    station = load("tunis", start="1990", end="1995-06")
    assert [str(day.date()) for day in station.data.index[[0, -1]]] == ["1990-01-01", "1995-06-30"]
    again = pickle.loads(pickle.dumps(read(station.data.to_csv())))
    pd.testing.assert_frame_equal(again.data, station.data)
    assert again.tmean_is_midpoint and again.source == "file.csv"


def test_loading_imports_nothing_heavy():
    code = "import sys, stationbook; stationbook.load('naha'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "pandas" in modules.split()
    assert not {"sklearn", "scipy", "httpx"} & set(modules.split())


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("bussan", {}, "not a file, .* a bundled station .busan"),
        ("busan+", {}, "'' is not a file"),
        ("busan", {"start": "03/04/2020"}, "should be a year or a date"),
        ("busan", {"end": "2020-02-30"}, "should be a year or a date"),
        ("busan", {"start": 2001, "end": 2000}, "after the end"),
        ("busan", {"end": 1950}, "run from 1989-01-01"),
        ("busan", {"drop": ["rain"]}, "Cannot drop 'rain'"),
        ("busan", {"column": ["T=heat"]}, "should look like"),
        ("busan", {"column": ["T=tmean[mm]"]}, "can be °C, °F, K"),
        ("busan", {"column": ["T=tmean"]}, "not in the source"),
        ("busan", {"select": "x"}, "not in the source"),
    ],
)
def test_a_wrong_call_is_refused(source, options, message):
    with pytest.raises(InputError, match=message):
        load(source, **options)


def test_joined_variables_come_whole_from_the_first_source(tmp_path, seoul, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seoul.loc["2002":, ["tmin"]].to_csv("a+b.csv")
    (seoul[["tmin", "tmax"]] + 1).to_csv("c.csv")
    station = load("a+b.csv+c.csv")
    assert station.data.loc["2001", ["tmin", "tmean"]].count().sum() == 0
    day = seoul.loc["2002-07-01"]
    midpoint = (day["tmin"] + day["tmax"] + 1) / 2
    assert station.data.loc["2002-07-01", "tmean"] == pytest.approx(midpoint)
    assert identity("./a+b.csv + naha") == identity(f"{tmp_path / 'a+b.csv'}+naha")
    assert identity("power:+1.50,2") == identity("POWER:1.5, 2.0") != identity("power:1.5,3")
    seoul.resample("MS").mean().to_csv("monthly.csv")
    with pytest.raises(InputError, match="same step"):
        load("c.csv+monthly.csv")


def test_two_definitions_of_the_mean_are_never_spliced(read, seoul):
    midpoint = (seoul["tmin"] + seoul["tmax"]) / 2
    sparse = read(seoul.assign(tmean=seoul["tmean"]["2003":]).to_csv())
    np.testing.assert_allclose(sparse.data["tmean"], midpoint, atol=1e-6)
    assert sparse.tmean_is_midpoint
    mostly = read(seoul.assign(tmean=seoul["tmean"]["2002":]).to_csv())
    assert mostly.data["tmean"]["2001"].count() == 0 and not mostly.tmean_is_midpoint
    assert read(seoul.assign(tmean=midpoint.round(1)).to_csv()).tmean_is_midpoint
    dropped = read(seoul.to_csv(), drop=["tmean", "pressure"], start="", column=[], select="")
    assert dropped.tmean_is_midpoint and "pressure" not in dropped.data


@pytest.mark.parametrize("seed", range(5))
def test_months_follow_the_wmo_rule(seoul, seed):
    daily = seoul["tmean"].sample(frac=0.72, random_state=seed).sort_index()
    means, totals = aggregate(daily, "month", "mean"), aggregate(daily, "month", "sum")
    for month, mean in means.items():
        days = daily.reindex(pd.date_range(month, periods=month.days_in_month))
        pattern = "".join("x" if missing else "." for missing in days.isna())
        void = pattern.count("x") >= 11 or "xxxxx" in pattern
        assert np.isnan(mean) if void else mean == pytest.approx(days.mean())
        assert np.isnan(totals[month]) == ("x" in pattern)
    assert 0 < means.count() < 36


def test_weeks_start_on_monday_and_absent_rows_count_as_missing():
    daily = pd.Series(range(16), pd.date_range("2024-01-03", periods=16), dtype=float)  # Wednesday
    assert aggregate(daily, "week", "mean").dropna().to_dict() == {
        pd.Timestamp("2024-01-01"): 2,
        pd.Timestamp("2024-01-08"): 8,
    }
    assert aggregate(daily, "week", "sum").dropna().tolist() == [56]


def test_monthly_tables(read, seoul):
    wind = {"gust": seoul["tmax"].rank(method="first") / 50, "gust_direction": seoul.index.day}
    daily = read(seoul.assign(**wind).to_csv())
    july, extremes = seoul.loc["2002-07"], daily.monthly(extremes=True)
    assert daily.monthly().data.loc["2002-07-01", "tmax"] == pytest.approx(july["tmax"].mean())
    row = extremes.data.loc["2002-07-01"]
    assert (row["tmin"], row["gust_direction"]) == (july["tmin"].min(), july["tmax"].idxmax().day)
    assert row["precipitation"] == pytest.approx(july["precipitation"].sum())
    assert read(extremes.data.to_csv()).monthly_extremes
    assert not read(daily.monthly().data.to_csv()).monthly_extremes


def test_require_and_coverage(read, seoul):
    station = read(seoul.assign(pressure=seoul["pressure"]["2003":]).to_csv())
    assert station.require("tmean", years=3, step="month") is station
    assert station.coverage().loc["pressure", "percent"] == pytest.approx(100 / 3)
    with pytest.raises(CannotRun, match="2 years of tmean and pressure"):
        station.require("tmean", "pressure", years=2)
    with pytest.raises(CannotRun, match="needs wind"):
        station.require("wind")
    with pytest.raises(CannotRun, match="daily or monthly values, but file has weekly"):
        station.weekly().monthly()
