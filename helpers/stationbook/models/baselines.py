"""The simple answers that a model has to beat, as ordinary scikit-learn regressors.

Each takes a frame indexed by the target's date. The climatologies read that index alone.
"""

import re
from collections.abc import Hashable
from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from stationbook.errors import InputError, listed
from stationbook.features.calendar import calendar_terms

BASELINES = ("persistence", "climatology", "calendar", "damped_persistence", "midpoint", "magnus")
TREND_FROM_YEARS = 15  # over fewer, a fitted trend is mostly chance

Trend = bool | Literal["auto"]


def _last_column(X: pd.DataFrame, y: pd.Series, column: str | None) -> Hashable:
    """The column that holds the target's last known value: its shortest lag, found by name."""
    target = getattr(y, "name", None)
    lagged = {name: re.fullmatch(r"(.+)_lag(\d+)", str(name)) for name in X.columns}
    own = {name: int(lag[2]) for name, lag in lagged.items() if lag and lag[1] == str(target or 0)}
    if column is None and own:
        return min(own, key=own.__getitem__)
    name = X.columns[0] if column is None and X.shape[1] == 1 else column
    if name not in lagged or (target and lagged[name] and name not in own):
        raise InputError(
            f"Persistence needs an earlier value of the target, such as {target or 'tmean'}_lag1, "
            f"but was given {listed([column] if column else X.columns)}."
        )
    return name


class Persistence(RegressorMixin, BaseEstimator):
    """No change: predicts the target's last known value.

    ``backtest`` takes that value from the target itself, at its horizon. Fitted by hand, this
    reads ``column``, or else the target's shortest lag among the columns.
    """

    def __init__(self, column: str | None = None) -> None:
        self.column = column

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        self.column_ = _last_column(X, y, self.column)
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        check_is_fitted(self)
        return X[self.column_].to_numpy(dtype=float)


class _Formula(RegressorMixin, BaseEstimator):
    """A mean temperature from other readings of the same day, with nothing to learn."""

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        if getattr(y, "name", None) in self.get_params().values():
            raise InputError(f"{type(self).__name__} reads {y.name}, so it cannot estimate it.")
        self.n_features_in_ = X.shape[1]
        return self


class Midpoint(_Formula):
    """Half-way between the columns ``low`` and ``high``."""

    def __init__(self, low: str = "tmin", high: str = "tmax") -> None:
        self.low = low
        self.high = high

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return ((X[self.low] + X[self.high]) / 2).to_numpy(dtype=float)


class Magnus(_Formula):
    """The temperature in °C at which air with this ``dewpoint`` has this relative ``humidity``.

    References
    ----------
    Alduchov and Eskridge (1996). Journal of Applied Meteorology 35, 601-609.
    """

    def __init__(self, dewpoint: str = "dewpoint", humidity: str = "humidity") -> None:
        self.dewpoint = dewpoint
        self.humidity = humidity

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        dewpoint, share = X[self.dewpoint], X[self.humidity].clip(lower=1) / 100
        g = 17.625 * dewpoint / (243.04 + dewpoint) - np.log(share)
        return (243.04 * g / (17.625 - g)).to_numpy(dtype=float)


class Climatology(RegressorMixin, BaseEstimator):
    """The training years' mean for the time of year.

    Parameters
    ----------
    window : int
        Days of the year averaged together, centred on the date. On monthly rows the default
        gives each calendar month's own mean. A time of year never seen is interpolated.
    trend : bool or "auto"
        Add a straight line through the years; "auto" does if 15 years or more have values.

    Attributes
    ----------
    normals_ : ndarray of shape (366,)
        The mean for each day of the year.
    slope_ : float
        The trend for a year, in the target's unit.
    """

    def __init__(self, window: int = 21, trend: Trend = False) -> None:
        self.window = window
        self.trend = trend

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        day, values = X.index.day_of_year.to_numpy() - 1, np.asarray(y, dtype=float)
        self.origin_ = X.index.mean()
        self.normals_, self.slope_ = self._normals(day, values), 0.0
        if X.index.year.nunique() >= TREND_FROM_YEARS if self.trend == "auto" else self.trend:
            # Take the time of year out of both sides, so that a part year cannot tilt the line.
            years = self._years(X)
            drift = self._normals(day, years)
            self.slope_ = _slope(years - drift[day], values - self.normals_[day])
            self.normals_ -= self.slope_ * drift
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        check_is_fitted(self)
        return self.normals_[X.index.day_of_year - 1] + self.slope_ * self._years(X)

    def _years(self, X: pd.DataFrame) -> np.ndarray:
        return (X.index.to_numpy() - self.origin_.to_numpy()) / np.timedelta64(1, "D") / 365.25

    def _normals(self, day: np.ndarray, values: np.ndarray) -> np.ndarray:
        total, count = (
            uniform_filter1d(np.bincount(day, weights, 366), self.window, mode="wrap")
            for weights in (values, np.ones(len(day)))
        )
        seen = np.flatnonzero(count > 0.5 / self.window)
        return np.interp(np.arange(366), seen, total[seen] / count[seen], period=366)


class Calendar(RegressorMixin, BaseEstimator):
    """Least squares on the first ``harmonics`` annual waves, and nothing else."""

    def __init__(self, harmonics: int = 3) -> None:
        self.harmonics = harmonics

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        terms = self._terms(X)
        self.coef_ = np.linalg.lstsq(terms.T @ terms, terms.T @ np.asarray(y, dtype=float))[0]
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        check_is_fitted(self)
        return self._terms(X) @ self.coef_

    def _terms(self, X: pd.DataFrame) -> np.ndarray:
        return np.column_stack([calendar_terms(X.index, self.harmonics), np.ones(len(X))])


class DampedPersistence(RegressorMixin, BaseEstimator):
    """Climatology, plus the share of the last known anomaly that usually lasts.

    Parameters
    ----------
    column : str, optional
        As for ``Persistence``.
    trend : bool or "auto"
        As for ``Climatology``.

    Attributes
    ----------
    damping_ : float
        The share that lasts, by least squares: 1 is persistence, 0 is climatology.
    """

    def __init__(self, column: str | None = None, trend: Trend = False) -> None:
        self.column = column
        self.trend = trend

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        self.column_ = _last_column(X, y, self.column)
        self.climatology_ = Climatology(trend=self.trend).fit(X, y)
        # The earlier day has a normal of its own; learning it here works for any lag and step.
        self.earlier_ = Climatology(trend=self.trend).fit(X, X[self.column_])
        self.damping_ = _slope(self._anomaly(X), np.asarray(y) - self.climatology_.predict(X))
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        check_is_fitted(self)
        return self.climatology_.predict(X) + self.damping_ * self._anomaly(X)

    def _anomaly(self, X: pd.DataFrame) -> np.ndarray:
        return X[self.column_].to_numpy() - self.earlier_.predict(X)


def _slope(x: np.ndarray, y: np.ndarray) -> float:
    """Least squares through the origin; 0 where ``x`` does not vary."""
    return float(x @ y / (x @ x)) if x @ x > 1e-12 else 0.0
