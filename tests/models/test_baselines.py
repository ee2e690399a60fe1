import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from stationbook.features.lags import lags
from stationbook.models.baselines import (
    Calendar,
    Climatology,
    DampedPersistence,
    Midpoint,
    Persistence,
)

DATES = pd.date_range("1990-04-01", "2019-08-31")
CYCLE = pd.Series(10 + 12 * np.cos(2 * np.pi * DATES.day_of_year / 365.25), DATES, name="t")


def test_the_two_rules():
    X = pd.DataFrame({"last": [3.0], "tmin": [1.0], "tmax": [8.0]})
    assert Persistence("last").fit(X, [0]).predict(X) == [3]
    assert Persistence("tmax").fit(X, [0]).predict(X) == [8]
    assert Midpoint().fit(X, [0]).predict(X) == [4.5]


def test_monthly_climatology_is_the_calendar_months_mean():
    months = pd.date_range("2000-01-01", periods=100, freq="MS")
    y = pd.Series(np.random.default_rng(0).normal(size=100), months)
    predicted = Climatology().fit(y.to_frame(), y).predict(y.to_frame())
    np.testing.assert_allclose(predicted, y.groupby(months.month).transform("mean"))


def test_daily_climatology_is_the_mean_of_nearby_days_round_new_year():
    near = (DATES.day_of_year <= 13) | (DATES.day_of_year >= 359)
    model = Climatology().fit(CYCLE.to_frame(), CYCLE)
    assert model.predict(CYCLE["2000-01-03":].to_frame())[0] == pytest.approx(CYCLE[near].mean())


def test_a_trend_is_recovered_from_part_years():
    y = CYCLE + 0.03 * np.arange(len(DATES)) / 365.25
    assert Climatology(trend=True).fit(y.to_frame(), y).slope_ == pytest.approx(0.03, abs=0.001)


def test_calendar_recovers_a_pure_cycle():
    X = CYCLE.to_frame()
    np.testing.assert_allclose(Calendar().fit(X, CYCLE).predict(X), CYCLE, atol=1e-9)


@pytest.mark.parametrize("lag", [1, 3])
def test_damping_is_the_anomalys_autocorrelation(lag):
    y = CYCLE + lfilter([1], [1, -0.7], np.random.default_rng(1).normal(size=len(DATES)))
    X = lags(y, lag).dropna()
    assert DampedPersistence().fit(X, y[X.index]).damping_ == pytest.approx(0.7**lag, abs=0.03)
