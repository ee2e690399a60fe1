from itertools import count

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator
from statsmodels.tsa.arima.model import ARIMA as Reference
from statsmodels.tsa.arima_process import arma_generate_sample
from statsmodels.tsa.statespace.sarimax import SARIMAX

import stationbook
from stationbook.errors import InputError
from stationbook.features.lags import lags
from stationbook.models.arima import ARIMA


def series(freq="D", n=400):
    noise = np.random.default_rng(0).standard_normal
    values = 12 + arma_generate_sample([1, -0.7], [1, 0.4], n, distrvs=noise)
    return pd.Series(values, pd.date_range("2001-01-01", periods=n, freq=freq), name="tmean")


def rows(y):
    table = lags(y, range(1, 4)).join(y).dropna()
    return table.drop(columns="tmean"), table["tmean"]


@pytest.mark.parametrize("freq", ["D", "W-MON", "MS"])
@pytest.mark.parametrize("order", [(2, 0, 0), (1, 0, 1), (1, 1, 1)])
def test_matches_statsmodels_extended_without_refitting(freq, order):
    X, y = rows(series(freq))
    mean = y[:300].mean()
    fitted = Reference(y[:300] - mean, order=order, trend="n", freq=freq).fit()
    expected = fitted.extend(y[300:] - mean).fittedvalues + mean
    predicted = ARIMA(order).fit(X[:300], y[:300]).predict(X[300:])
    np.testing.assert_allclose(predicted, expected, atol=0.01)


def test_a_random_walk_is_persistence_across_a_gap():
    X, y = rows(series().mask(lambda y: y.index.month == 12))
    predicted = ARIMA((0, 1, 0)).fit(X[:300], y[:300]).predict(X[300:])
    np.testing.assert_allclose(predicted, X["tmean_lag1"][300:])


def test_a_random_split_is_fitted_with_the_test_days_blank():
    X, y = rows(series())
    test = np.random.default_rng(0).permutation(len(y))[:120]
    train = np.random.default_rng(1).permutation(np.delete(np.arange(len(y)), test))
    model = ARIMA((1, 0, 1), step="D").fit(X.iloc[train], y.iloc[train])

    mean = y.iloc[train].mean()
    blanked = y.mask(np.isin(np.arange(len(y)), test)) - mean
    fitted = Reference(blanked, order=(1, 0, 1), trend="n").fit()
    np.testing.assert_allclose(model.params_, fitted.params[:2], atol=0.005)
    expected = fitted.apply(series() - mean).fittedvalues[y.index[test]] + mean
    np.testing.assert_allclose(model.predict(X.iloc[test]), expected, atol=0.02)


def test_a_forecast_ignores_its_own_day_and_all_later_ones():
    changed = series()
    changed.iloc[350:] += 30
    (X, y), (X_changed, _) = rows(series()), rows(changed)
    model = ARIMA((1, 0, 1)).fit(X[:300], y[:300])
    moved = model.predict(X[300:]) != model.predict(X_changed[300:])
    assert X.index[300:][moved][0] == changed.index[351]


def test_dates_off_the_calendar_are_refused():
    X, y = rows(series("W-MON"))
    with pytest.raises(InputError, match="whole steps"):
        ARIMA().fit(X, y).predict(X.shift(1, freq="D"))


def test_follows_scikit_learns_conventions():
    check_estimator(ARIMA(), on_skip=None)


@pytest.mark.parametrize("station", ["champion", "naha"])
def test_an_order_fits_no_worse_than_one_that_it_contains(station):
    X, y = rows(stationbook.load(station, end=2007).weekly().data["tmean"])
    orders = [(2, 0, 2), (3, 0, 2), (4, 0, 2), (4, 0, 3)]
    errors = [(ARIMA(order).fit(X, y).predict(X) - y).std() for order in orders]
    assert (np.diff(errors) < 0.01).all(), errors


def test_a_search_that_meets_a_unit_root_keeps_its_best_step(monkeypatch):
    X, y = rows(series())
    whole = ARIMA((1, 0, 1)).fit(X, y)
    run, calls = SARIMAX.filter, count()

    def fragile(*args, **options):
        if next(calls) >= 7:
            raise np.linalg.LinAlgError("Schur decomposition solver error.")
        return run(*args, **options)

    monkeypatch.setattr(SARIMAX, "filter", fragile)
    np.testing.assert_allclose(ARIMA((1, 0, 1)).fit(X, y).params_, whole.params_, atol=0.01)
