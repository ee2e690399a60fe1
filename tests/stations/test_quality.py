import io
from functools import cache

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from stationbook import load
from stationbook.cli import main
from stationbook.stations.bundled import catalogue, read_bundled
from stationbook.stations.quality import check
from stationbook.stations.quality.repeats import stuck

CLIMATES = ["naha", "tunis", "seoul", "champion", "asahikawa"]
every_climate = pytest.mark.parametrize("name", CLIMATES)
short_and_long = pytest.mark.parametrize("years", [1, 6])


@cache
def sound(name, years=6):
    """A record that ends in June 2002, and in which nothing is masked."""
    data = read_bundled(name).data.filter(["tmean", "tmin", "tmax"])
    return data.loc[f"{2002 - years}-06" : "2002-05"]


def assert_only_the_damage_goes(original, damaged, reason, step="day"):
    clean, masked = check(damaged, step)
    wrong = damaged.ne(original) & original.notna()
    assert wrong.any().any()
    pd.testing.assert_frame_equal(clean, damaged.mask(wrong))
    assert set(masked["reason"]) == {reason}


def test_what_the_checks_mask_in_the_bundled_stations():
    masked = pd.concat({name: load(name).masked for name in catalogue().index}, names=["id", ""])
    assert masked.groupby(["id", "reason", "variable"]).size().to_dict() == {
        ("champion", "spike", "tmin"): 1,
        ("champion", "stuck sensor", "tmax"): 7,
        ("champion", "stuck sensor", "tmin"): 7,
        ("champion", "zero for missing", "tmin"): 2,
        ("gangneung", "zero for missing", "radiation"): 14,
        ("incheon", "spike", "dewpoint"): 1,
        ("incheon", "zero for missing", "radiation"): 5,
        ("jeju", "zero for missing", "dewpoint"): 2,
        ("seoul", "zero for missing", "radiation"): 2,
        ("tunis", "spike", "tmin"): 1,
    }


@pytest.mark.parametrize(
    ("name", "day", "variable", "value"),
    [
        ("seoul", "2018-08-01", "tmax", 39.6),
        ("gangneung", "2002-08-31", "precipitation", 870.5),
        ("gangneung", "2009-02-13", "tmax", 21.3),  # a föhn
        ("champion", "1995-01-04", "tmin", -29.56),
        ("champion", "1983-02-20", "tmax", 0),
    ],
)
@pytest.mark.parametrize("days", [5, 60, 1000])
def test_real_extremes_survive_in_a_record_of_any_length(name, day, variable, value, days):
    span = pd.Timedelta(days=days)
    data = read_bundled(name).data.loc[pd.Timestamp(day) - span : pd.Timestamp(day) + span]
    assert check(data, "day")[0].loc[day, variable] == value


def test_a_climate_of_hot_winds_keeps_a_day_that_a_steady_one_would_not():
    random, days = np.random.default_rng(0), pd.date_range("1990", "2019-12-31")
    steady = pd.DataFrame({"tmax": random.normal(25, 1.5, len(days)).round(1)}, days)
    gusty = steady + random.exponential(3, (len(days), 1)) * (random.random((len(days), 1)) < 0.3)
    for data, masked in [(steady, 1), (gusty, 0)]:
        data.loc["2013-01-18"] = 45.8
        assert check(data, "day")[0].loc["2013-01-18"].isna().sum() == masked


@every_climate
@short_and_long
@pytest.mark.parametrize(
    "days",
    [
        slice("2001-11-15", "2002-02-15"),
        slice("2001-07-01", "2001-07-20"),
        slice("2002-05-10", None),
    ],
)
def test_a_stretch_in_fahrenheit_is_masked_to_the_day(name, years, days):
    data = sound(name, years).copy()
    data.loc[days] = (data.loc[days] * 1.8 + 32).round(1)
    assert_only_the_damage_goes(sound(name, years), data, "another unit")


@every_climate
@pytest.mark.parametrize(
    "mistake", [lambda c: (c - 32) / 1.8, lambda c: c * 10], ids=["°C", "tenths"]
)
def test_other_mistakes_of_unit_in_one_column_are_masked(name, mistake):
    data = sound(name).copy()
    data.loc["2000-06":"2000-08", "tmax"] = mistake(data.loc["2000-06":"2000-08", "tmax"])
    assert_only_the_damage_goes(sound(name), data, "another unit")


@every_climate
@short_and_long
@pytest.mark.parametrize("zero", [0, -17.78])
def test_days_of_zeros_are_masked_in_any_season_and_at_the_end(name, years, zero):
    data = sound(name, years).copy()
    data.iloc[[-1, -120, -121, -122, -300]] = zero
    assert_only_the_damage_goes(sound(name, years), data, "zero for missing")


@every_climate
@pytest.mark.parametrize(("filler", "reason"), [(0, "zero for missing"), (15.05, "stuck sensor")])
def test_filled_gaps_do_not_become_the_records_habit(name, filler, reason):
    data = sound(name, 2)[["tmax"]].copy()
    data[np.arange(len(data)) % 73 < 14] = filler
    clean, masked = check(data, "day")
    assert filler not in clean.to_numpy() and set(masked["reason"]) == {reason}
    assert 140 <= len(masked) <= 143  # A real zero cannot be told from so many false ones.


def test_a_row_of_zeros_loses_its_rain_and_a_frosty_dry_day_does_not():
    data = read_bundled("seoul").data.loc["2001", ["tmin", "tmax", "precipitation", "humidity"]]
    data.loc["2001-07-15"] = 0
    data.loc["2001-03-05", ["tmin", "precipitation"]] = 0
    masked = check(data, "day")[1]
    assert len(masked) == 4 and set(masked["date"]) == {pd.Timestamp("2001-07-15")}


@every_climate
@short_and_long
@pytest.mark.parametrize(
    ("row", "variable", "size"), [(-300, "tmin", -22.5), (-290, "tmax", -28), (-1, "tmin", -25)]
)
def test_a_spike_is_masked_and_its_neighbours_are_not(name, years, row, variable, size):
    data = sound(name, years).copy()
    data.loc[data.index[row], variable] += size
    assert_only_the_damage_goes(sound(name, years), data, "spike")


def test_a_week_far_outside_the_climate_is_masked():
    data = sound("naha").copy()
    data.loc["2000-01-10":"2000-01-16"] += 19
    assert check(data, "day")[0].loc["2000-01-09":"2000-01-17"].count().tolist() == [2, 2, 2]


@every_climate
@pytest.mark.parametrize("source", ["2000-04", "2001-06", "1997-11"])
def test_a_copied_month_goes_with_its_twin(name, source):
    data = sound(name).copy()
    data.loc["2001-04"] = data.loc[source].to_numpy()
    masked = check(data, "day")[1]
    months = masked["date"].dt.strftime("%Y-%m").value_counts()
    assert months[["2001-04", source]].tolist() == [30 * data.shape[1]] * 2
    assert len(masked) <= 60 * data.shape[1] + 1


def test_chance_and_formulas_make_no_copies():
    random, days = np.random.default_rng(0), pd.date_range("1980", "2019-12-31")
    data = {
        "tmax": random.normal(31, 0.5, len(days)).round(),
        "tmin": (10 + 10 * np.sin(days.day_of_year / 58.1)).to_numpy().round(1),
        "precipitation": random.choice([0, 0.25, 0.5], len(days), p=[0.9, 0.05, 0.05]),
    }
    assert check(pd.DataFrame(data, days), "day")[1].empty


def test_a_mean_outside_the_extremes_goes_unless_the_observing_days_differ():
    data = sound("seoul").copy()
    data.loc["2000-05-10", "tmean"] = data.loc["2000-05-10", "tmax"] + 3
    assert_only_the_damage_goes(sound("seoul"), data, "mean or dew point outside the extremes")
    offset = sound("seoul").assign(tmean=sound("seoul")["tmean"].shift(-1))
    assert (offset["tmean"] > offset["tmax"]).sum() > 50 and check(offset, "day")[1].empty


def test_a_column_copied_into_the_other_is_masked():
    data = sound("naha").copy()
    data.loc["2000-05", "tmin"] = data.loc["2000-05", "tmax"]
    assert check(data, "day")[0].loc["2000-05"].count().tolist() == [31, 0, 0]


def test_monthly_records_are_checked_too():
    months = load("seoul").monthly().data[["tmean", "tmin", "tmax"]].round(1)
    assert check(months, "month")[1].empty
    for rows, value, reason in [
        (slice("2001-01", "2001-12"), months * 1.8 + 32, "another unit"),
        (slice("2001-05", "2001-05"), months * 0, "zero for missing"),
    ]:
        data = months.copy()
        data.loc[rows] = value.loc[rows]
        assert_only_the_damage_goes(months, data, reason, "month")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(15))
def test_any_scrap_of_a_record_is_checked_and_every_blank_is_listed(seed):
    random = np.random.default_rng(seed)
    data = read_bundled("jeju").data.iloc[: random.choice([1, 2, 3, 16, 50, 400])]
    data = data.sample(random.integers(1, 8), axis="columns", random_state=seed).assign(snow=-5.0)
    data = data.mask(random.random(data.shape) < 0.1, 0).mask(random.random(data.shape) < seed / 15)
    clean, masked = check(data, "day")
    assert clean["snow"].equals(data["snow"])
    for row in masked.itertuples():
        assert np.isnan(clean.loc[row.date, row.variable])
        clean.loc[row.date, row.variable] = row.value
    pd.testing.assert_frame_equal(clean, data)


def test_check_lists_every_masked_value():
    listed = pd.read_csv(
        io.StringIO(CliRunner().invoke(main, ["check", "champion", "--masked"]).stdout)
    )
    assert len(listed) == 17
    assert listed.iloc[0].tolist()[1:] == ["tmax", -16.11, "stuck sensor"]


def test_faults_are_masked_and_reported(read, seoul):
    faulty = seoul.copy()
    faulty.loc["2001-06-01", "tmax"] = 78
    faulty.loc["2001-07-01", ["tmin", "tmax"]] = [30, 20]
    faulty.loc["2002-03-01":"2002-03-10", "tmean"] = 3.21
    faulty.loc["2003-01":"2003-09", "precipitation"] = 0
    station = read(faulty.to_csv())
    assert station.masked.groupby(["reason", "variable"]).size().to_dict() == {
        ("impossible value", "tmax"): 1,
        ("minimum above maximum", "tmax"): 1,
        ("minimum above maximum", "tmin"): 1,
        ("stuck sensor", "tmean"): 10,
    }
    assert station.data.isna().sum().sum() == 13
    assert "Masked (stuck sensor): 10 of tmean." in station.notes


def test_steady_weather_is_not_a_stuck_sensor():
    random = np.random.default_rng(0)
    tropical = pd.Series(random.normal(31, 0.5, 15_000)).round()
    assert tropical.groupby(tropical.diff().ne(0).cumsum()).size().max() > 14
    assert not stuck(tropical, "tmax").any()
    tropical[5000:5120] = 27
    assert stuck(tropical, "tmax").sum() == 120
    polar = pd.Series(random.uniform(1, 20, 1000)).mask(lambda values: values.index < 90, 0)
    assert not stuck(polar, "radiation").any()
