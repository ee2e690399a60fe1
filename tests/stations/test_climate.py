"""Normals, yearly means and counts of days, and the words for them."""

import numpy as np
import pandas as pd
import pytest

import stationbook
from stationbook.display import climate_words as words
from stationbook.errors import InputError
from stationbook.evaluation.trends import trends
from stationbook.stations import climate
from stationbook.stations.breaks import find_breaks
from stationbook.stations.station import Station


@pytest.fixture(scope="module")
def busan():
    return stationbook.load("busan")


def days(first, last, **columns):
    return Station("made up", pd.DataFrame(columns, pd.date_range(first, last), dtype=float))


def test_the_normals_are_those_of_plain_pandas_though_some_decembers_lack_a_day(busan):
    months = climate.by_month(busan)
    base = climate.base_period(months["tmean"], [1991, 2020])
    normals = climate.monthly_normals(months.loc[base.dates], "tmean")
    data = busan.data.loc["1991":"2020"]
    assert str(base) == "1991–2020 normal"
    plain = data["tmean"].groupby(data.index.month).mean()
    np.testing.assert_allclose(normals["tmean"], [*plain, plain.mean()], atol=0.02)
    rain = data["precipitation"].sum() / 30
    assert normals.at["Year", "precipitation"] == pytest.approx(rain, abs=1)


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        (1997, 2024, "1991–2020 normal"),
        (1998, 2024, "1998–2024 average"),
        (1900, 1980, "1951–1980 average"),
        (2021, 2021, "2021 average"),
    ],
)
def test_a_normal_needs_24_of_its_years(first, last, expected):
    monthly = pd.Series(1.0, pd.date_range(str(first), f"{last}-12", freq="MS"))
    assert str(climate.base_period(monthly, [1991, 2020])) == expected


def test_one_short_calendar_month_spoils_a_normal_and_bad_years_are_refused():
    monthly = pd.Series(1.0, pd.date_range("1991", "2020-12", freq="MS"))
    monthly[(monthly.index.month == 2) & (monthly.index.year < 1998)] = np.nan
    assert not climate.base_period(monthly, [1991, 2020]).is_normal
    for years in ([2020, 1991], [1991], ["1991", "2020"]):
        with pytest.raises(InputError, match="first and last year"):
            climate.base_period(monthly, years)


def test_days_weeks_and_months_give_the_same_precipitation():
    record = days("2001-01-01", "2003-12-31", tmean=5, precipitation=2)
    for each in (record, record.weekly(), record.monthly()):
        normals = climate.monthly_normals(climate.by_month(each), "tmean")
        assert normals.loc[["Feb", "Year"], "precipitation"].tolist() == pytest.approx([56, 730])


def test_a_patchy_variable_gets_no_normal():
    record = days("2001-01-01", "2010-12-31", tmean=5, precipitation=2)
    record.data.loc[:"2005", "precipitation"] = np.nan
    assert list(climate.monthly_normals(climate.by_month(record), "tmean")) == ["tmean"]


def test_a_tenth_of_the_base_years_lie_beyond_each_edge_of_the_envelope():
    dates = pd.date_range("1991", "2020-12-31")
    spread = 2 + np.cos(2 * np.pi * dates.day_of_year / 365)
    anomaly = pd.Series(np.random.default_rng(0).normal(0, spread), dates)
    envelope = climate.envelope(anomaly, [10, 90])
    assert envelope.loc[[1, 183], 90].tolist() == pytest.approx([3 * 1.28, 1.28], rel=0.15)
    above = anomaly > envelope.loc[dates.day_of_year, 90].to_numpy()
    assert above.mean() == pytest.approx(0.1, abs=0.005)
    assert climate.envelope(anomaly["2017":], [10, 90]).isna().all(axis=None)


def test_december_joins_the_next_winter_and_a_lost_winter_month_warms_no_year():
    dates = pd.date_range("2000", "2003-12", freq="MS")
    months = pd.DataFrame({"tmean": 1.0 * dates.month}, dates)
    months.loc["2002-01-01"] = np.nan
    months.loc["2003-04-01":"2003-06-01"] = np.nan
    yearly = climate.yearly_means(months)["tmean"]
    assert yearly["Year"].dropna().to_dict() == {2000: 6.5, 2001: 6.5, 2002: 6.5}
    assert yearly["Dec–Feb"].dropna().to_dict() == {2001: 5, 2003: 5}


@pytest.mark.parametrize(("lost", "counted"), [(3, True), (4, False)])
def test_days_are_counted_strictly_and_only_in_complete_years(lost, counted):
    low = days("2001-01-01", "2002-06-30", tmin=0).data["tmin"]
    low["2001-02-01":"2001-02-10"] = -0.1
    low.iloc[:lost] = np.nan
    assert climate.days_a_year(low, below=0).to_dict() == ({2001: 10} if counted else {})
    assert climate.days_a_year(low * 0 + 25 + 1e-12, above=25).sum() == 0
    assert climate.days_a_year(low.resample("MS").mean(), below=0).empty


def test_a_date_that_keeps_going_missing_is_blamed_on_the_file(busan):
    assert "31 December alone is missing in 9 years" in words.gaps(busan, "tmean")
    holed = days("2001-01-01", "2005-12-31", tmean=1)
    holed.data.loc["2002-03-01":"2002-03-10"] = np.nan
    assert words.gaps(holed, "tmean").endswith("the longest gap is 10 days, from 2002-03-01.")


def test_counts_say_which_years_were_left_out_and_why_there_is_no_trend():
    counts = pd.DataFrame({"Frost days": [30, 50, 40]}, range(2018, 2021))
    dates = pd.date_range("2017-06-01", "2022-08-01")
    assert words.day_counts(counts, trends(counts), dates) == (
        "Frost days: 40 a year over 3 complete years; a trend needs ten. Left out for gaps: 2021."
    )


def test_a_trend_across_a_break_is_not_called_the_climates():
    tunis = stationbook.load("tunis")
    slopes, breaks = trends(climate.yearly_means(climate.by_month(tunis))), find_breaks(tunis)
    assert "break in the minimum temperature" in words.yearly_trend(slopes, "tmean", breaks)
    assert "break" not in words.yearly_trend(slopes, "tmean", breaks[:0])
    cooling = -slopes.rename(columns={"lower": "upper", "upper": "lower"})
    assert "shows cooling" in words.yearly_trend(cooling, "tmean", breaks)
