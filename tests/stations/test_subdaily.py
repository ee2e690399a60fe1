import numpy as np
import pandas as pd
import pytest

from stationbook.errors import InputError
from stationbook.stations.subdaily import clock_change, to_days


def logged(index):
    """A day that runs from 5 °C at 03:00 to 15 °C at 15:00, with a mean of 10 °C."""
    hours = index.hour + index.minute / 60
    return pd.DataFrame({"tmean": 10 - 5 * np.cos((hours - 3) * np.pi / 12)}, index=index)


def hours(first, last, freq="h"):
    return pd.date_range(first, pd.Timestamp(last) + pd.Timedelta("23:59:00"), freq=freq)


def showers(index, seed=0):
    random = np.random.default_rng(seed)
    wet = pd.Series(random.normal(size=len(index)), index).rolling(4, min_periods=1).mean() > 0.7
    return (wet * random.integers(1, 30, len(index)) / 10).rename("precipitation")


@pytest.mark.parametrize(("lost", "kept"), [(4, True), (5, False)])
@pytest.mark.parametrize("freq", ["h", "10min"])
def test_a_day_needs_four_fifths_of_its_hours(freq, lost, kept):
    index = hours("2020-05-01", "2020-05-09", freq)
    days, notes, _ = to_days(
        logged(index[(index.day != 5) | (index.hour < 24 - lost - (freq != "h") * (1 - kept))])
    )
    assert days["tmean"].count() == 8 + kept
    assert ("Left out for too few readings: tmean on 2020-05-05." in notes) != kept


def test_a_faster_logger_cannot_pass_four_hours_off_as_a_day():
    fast = hours("2020-05-20", "2020-05-31", "10min")
    fast = fast[(fast.day != 26) | fast.hour.isin(range(12, 16))]
    days, _, _ = to_days(logged(hours("2020-05-01", "2020-05-19").append(fast)))
    assert days.index[days["tmin"].isna()].day.tolist() == [26]
    assert days.dropna().to_numpy() == pytest.approx(
        np.tile([10, 5, 15], (30, 1))[:, [["tmean", "tmin", "tmax"].index(n) for n in days]]
    )


def test_extra_reports_do_not_pull_the_mean():
    index = hours("2020-05-01", "2020-05-03").union(
        pd.date_range("2020-05-02 15:00", periods=50, freq="min")
    )
    assert to_days(logged(index))[0]["tmean"].tolist() == pytest.approx([10] * 3, abs=0.01)


def test_half_a_year_without_nights_is_left_out_and_named():
    index = hours("2019-01-01", "2019-12-31")
    days, notes, _ = to_days(logged(index[(index.month < 7) | index.hour.isin(range(7, 20))]))
    assert days["tmean"].count() == 181
    assert "tmean on 184 days from 2019-07-01 to 2019-12-31." in " ".join(notes)
    with pytest.raises(InputError, match="no complete day"):
        to_days(logged(index[index.hour.isin(range(7, 20))]))


@pytest.mark.parametrize("times", [(7, 13, 19), (7, 14, 21), (0, 12, 18)])
def test_three_fixed_hours_give_a_mean_but_no_extremes(times):
    index = hours("2020-05-01", "2020-05-09")
    readings = logged(index[index.hour.isin(times)])
    days, notes, _ = to_days(readings.drop(readings.index[13]))
    assert list(days) == ["tmean"] and "fixed hours, which" in " ".join(notes)
    assert days["tmean"].dropna().tolist() == pytest.approx([readings["tmean"].mean()] * 8)


def test_a_six_hourly_station_needs_all_four_readings():
    index = hours("2020-05-01", "2020-06-30", "6h")
    days, _, _ = to_days(logged(index[(index.hour > 0) | (index.day_of_year > 135)]))
    assert days["tmean"].count() == 47


def test_daily_rows_beside_hourly_ones_are_kept():
    daily = pd.DataFrame({"tmean": np.arange(30) / 3}, pd.date_range("2023-11-01", periods=30))
    days, notes, _ = to_days(pd.concat([daily, logged(hours("2023-12-01", "2023-12-05"))]))
    assert days["tmean"].tolist() == pytest.approx([*daily["tmean"], *[10] * 5])
    assert "kept as days: 30 days from 2023-11-01" in " ".join(notes)


@pytest.mark.parametrize(
    "zone", ["Europe/Berlin", "America/Chicago", "Australia/Sydney", "Europe/London"]
)
@pytest.mark.parametrize("freq", ["h", "15min"])
def test_days_of_23_and_25_hours_keep_their_totals(zone, freq):
    index = pd.date_range("2021-03-01", "2021-12-01", freq=freq, tz=zone, inclusive="left")
    rain = showers(index).tz_localize(None)
    assert clock_change(rain.index).sum() == (2 if freq == "h" else 8)
    assert to_days(rain.to_frame())[0]["precipitation"].tolist() == pytest.approx(
        rain.resample("D").sum().tolist()
    )


def test_other_repeats_are_no_clock_change():
    index = hours("2021-10-30", "2021-10-31")
    assert not clock_change(index.append(index)).any()
    assert not clock_change(index.append(index[[2, 36]])).any()


@pytest.mark.parametrize("reset", ["day", "09:00", "month", "never"])
@pytest.mark.parametrize("seed", range(3))
def test_a_running_total_gives_the_same_days_as_its_amounts(reset, seed):
    rain = showers(hours("2020-01-01", "2020-03-31"), seed)
    rain.iloc[0] = 0
    periods = {
        "day": rain.index.date,
        "09:00": (rain.index - pd.Timedelta(hours=9)).date,
        "month": rain.index.month,
        "never": rain.index.year,
    }
    truth = pytest.approx(rain.resample("D").sum().tolist())
    assert to_days(rain.to_frame())[0]["precipitation"].tolist() == truth
    days, notes, _ = to_days(rain.groupby(periods[reset]).cumsum().to_frame())
    assert days["precipitation"].tolist() == truth and "running total" in " ".join(notes)


def test_totals_of_the_last_24_hours_are_left_out():
    index = hours("2020-01-01", "2020-03-31")
    rain = showers(index).where(index.day % 4 == 0, 0).rolling(24, min_periods=1).sum().round(1)
    days, notes, _ = to_days(logged(index).join(rain))
    assert "precipitation" not in days and "last 24 hours" in " ".join(notes)


def test_hours_of_sunshine_are_not_taken_for_a_running_total():
    index = hours("2020-06-01", "2020-06-20")
    sun = pd.Series(index.hour.isin(range(6, 19)) * np.where(index.hour == 6, 0.5, 1), index)
    assert set(to_days(sun.to_frame("sunshine"))[0]["sunshine"]) == {12.5}


def test_an_airports_special_reports_are_not_counted_twice():
    rain = showers(hours("2020-01-01", "2020-01-31").shift(51, "min"))
    special = (rain[rain > 1] / 2).shift(-20, "min")
    days = to_days(pd.concat([rain, special]).to_frame())[0]
    assert days["precipitation"].tolist() == pytest.approx(rain.resample("D").sum().tolist())


def test_a_dropout_does_not_become_the_days_minimum():
    readings = logged(hours("2020-05-01", "2020-05-09")).assign(snow=3.0) + 10
    readings.loc["2020-05-02 14:00":"2020-05-02 15:00", "tmean"] = 0
    readings.loc["2020-05-03 03:00", "tmean"] = 44
    readings.loc["2020-05-06":"2020-05-08", "tmean"] = 17.77
    days, _, masked = to_days(readings)
    assert masked["reason"].value_counts().to_dict() == {"stuck sensor": 72, "spike": 3}
    assert (days["tmin"].min(), days["tmax"].max(), days["snow"].count()) == (15, 25, 9)


def test_a_few_readings_at_chance_hours_make_no_day():
    readings = logged(hours("2020-01-01", "2020-12-31")).sample(frac=0.13, random_state=0)
    with pytest.raises(InputError, match="no complete day"):
        to_days(readings)


def test_gusts_that_are_reported_only_when_they_blow_are_kept():
    index = hours("2020-05-01", "2020-05-09")
    readings = pd.DataFrame({"wind": 4.0, "gust": np.nan}, index)
    readings.loc[["2020-05-02 14:00", "2020-05-02 15:00", "2020-05-07 03:00"], "gust"] = [
        12,
        15,
        11,
    ]
    assert to_days(readings)[0]["gust"].dropna().tolist() == [15, 11]
