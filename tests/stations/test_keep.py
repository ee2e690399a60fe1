"""Frames as sources, and columns that are no standard variable."""

import numpy as np
import pandas as pd
import pytest

from stationbook import load
from stationbook.errors import InputError


@pytest.fixture(scope="module")
def weather():
    return load("busan", start=2019, end=2020).data[["tmean", "tmin", "tmax"]]


@pytest.mark.parametrize(
    "form",
    [
        lambda data: data,
        lambda data: data.reset_index(),
        lambda data: data.rename_axis(None),
        lambda data: data.tz_localize("Pacific/Auckland"),
        lambda data: data.to_period("D"),
        lambda data: data.set_axis(data.index.date),
        lambda data: data.set_axis(data.index.strftime("%d/%m/%Y")),
        lambda data: data.astype("float32").sample(frac=1, random_state=0),
        lambda data: data.convert_dtypes(),
    ],
)
def test_a_frame_in_any_form_gives_the_same_record(weather, form):
    pd.testing.assert_frame_equal(load(form(weather)).data, weather)


def test_a_frame_is_converted_and_checked_and_left_unchanged(weather):
    frame = (weather * 1.8 + 32).add_suffix(" (F)")
    frame.loc["2019-05-01", "tmax (F)"] = 400
    before = frame.copy()
    station = load(frame)
    assert station.masked["date"].tolist() == [pd.Timestamp("2019-05-01")]
    np.testing.assert_allclose(station.data["tmin"], weather["tmin"])
    pd.testing.assert_frame_equal(frame, before)


def test_a_kept_column_is_unconverted_and_survives_summaries(weather):
    frame = weather.assign(**{"Snow (in)": 3.0})
    frame.loc["2019-01-05", "Snow (in)"] = -999
    station = load(frame, keep="Snow (in)=snow")
    assert station.kept == ["snow"]
    assert station.data["snow"].isna().sum() == 1
    for record in (station, station.weekly(), station.monthly()):
        assert set(record.data["snow"].dropna()) == {3}


def test_a_monthly_index_is_known_only_once_its_month_has_ended(tmp_path):
    months = pd.period_range("1950-01", "2020-06", freq="M")
    index = pd.DataFrame({"year": months.year, "month": months.month, "ONI": months.month / 10})
    index.to_csv(tmp_path / "oni.csv", index=False)
    data = load(f"busan+{tmp_path / 'oni.csv'}", keep="ONI", start=2019, end=2020).data
    assert data.index[0] == pd.Timestamp("2019-01-01")
    days = ["2019-01-01", "2019-03-31", "2019-04-01", "2020-07-31"]
    assert data.loc[days, "ONI"].tolist() == [1.2, 0.2, 0.3, 0.6]
    assert data.loc["2020-08-01":, "ONI"].isna().all()


def test_a_longer_kept_series_does_not_lengthen_the_record(weather, tmp_path):
    weather.to_csv(tmp_path / "a.csv")
    days = pd.date_range("2000", "2022", name="date")
    pd.DataFrame({"nao": days.day}, index=days).to_csv(tmp_path / "b.csv")
    data = load(f"{tmp_path / 'a.csv'}+{tmp_path / 'b.csv'}", keep="nao").data
    assert data.index.equals(weather.index)
    assert (data["nao"] == data.index.day).all()


@pytest.mark.parametrize(
    ("keep", "message"),
    [("depth", "not in the source"), ("snow=tmin", "standard name"), ("note", "no numbers")],
)
def test_a_column_that_cannot_be_kept_is_refused(weather, keep, message):
    with pytest.raises(InputError, match=message):
        load(weather.assign(snow=1, note="fine"), keep=keep)


@pytest.mark.parametrize("form", ["%Y-%m", "%Y%m", "%b %Y"])
def test_a_column_named_month_may_hold_the_year_too(seoul, tmp_path, form):
    months = pd.date_range("2001", periods=36, freq="MS", name="month")
    pd.DataFrame({"NAO": np.arange(36) / 10}, months).to_csv(tmp_path / "nao.csv", date_format=form)
    seoul.to_csv(tmp_path / "days.csv")
    station = load(f"{tmp_path / 'days.csv'}+{tmp_path / 'nao.csv'}", keep=["NAO"])
    assert station.data.loc["2001-04-15", "NAO"] == 0.2
