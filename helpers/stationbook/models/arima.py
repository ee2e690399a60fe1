"""statsmodels' ARIMA as a regressor that forecasts one step ahead without refitting."""

from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import least_squares
from scipy.signal import lfilter
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data
from statsmodels.tsa.statespace import kalman_filter
from statsmodels.tsa.statespace.sarimax import SARIMAX
from statsmodels.tsa.statespace.tools import constrain_stationary_univariate as stationary

from stationbook.errors import InputError
from stationbook.features.lags import step_of

SEARCH: dict[str, Any] = {"ftol": 1e-5, "max_nfev": 40, "x_scale": "jac"}
EDGE = 100  # an unconstrained coefficient this large is within 0.00005 of a unit root
LEAN = kalman_filter.MEMORY_CONSERVE & ~kalman_filter.MEMORY_NO_FORECAST


def _lay_out(past: np.ndarray, at: np.ndarray) -> list[pd.Series]:
    """Each column of lags, moved back to the steps at which it was observed."""
    return [pd.Series(lag, at - k) for k, lag in enumerate(past.T, start=1)]


def _merge(*parts: pd.Series) -> pd.Series:
    """One sorted series, with each step's value from the first part that has it."""
    return pd.concat(parts).groupby(level=0).first()


def _starting_point(series: np.ndarray, order: tuple[int, int, int]) -> np.ndarray:
    """Unconstrained coefficients from conditional least squares, which is rough but quick.

    The likelihood has many peaks. So the terms are added one at a time, and each order starts from
    the better of the two that it contains: it can then fit no worse than any smaller order.
    """
    p, d, q = order
    changes = np.diff(pd.Series(series).interpolate().to_numpy(), d)
    counted = np.isfinite(series[d:])

    def errors(free: np.ndarray, terms: int) -> np.ndarray:
        ar, ma = (stationary(part) if len(part) else part for part in np.split(free, [terms]))
        return lfilter(np.r_[1, -ar], np.r_[1, -ma], changes)[counted]

    reached = {(0, 0): np.zeros(0)}
    for i, j in list(product(range(p + 1), range(q + 1)))[1:]:
        starts = [np.insert(reached[i - 1, j], i - 1, 0)] if i else []
        starts += [np.append(reached[i, j - 1], 0)] if j else []
        start = min(starts, key=lambda free: np.linalg.norm(errors(free, i)))
        reached[i, j] = least_squares(errors, start, args=(i,), **SEARCH).x.clip(-EDGE, EDGE)
    return reached[p, q]


def _maximise_likelihood(model: SARIMAX) -> tuple[np.ndarray, bool]:
    """The coefficients that the search reached, and whether it converged.

    The likelihood is written as a sum of squares, since least squares follows the narrow ridge
    beside a unit root, on which statsmodels' own optimiser stalls.
    """
    series = model.endog[:, 0]
    counted = np.flatnonzero(np.isfinite(series))[model.k_diff :]
    hopeless = np.full(len(counted), np.ptp(series[counted]))  # on a unit root: no likelihood

    def errors(free: np.ndarray) -> np.ndarray:
        try:
            found = model.filter(free, transformed=False, return_ssm=True, conserve_memory=LEAN)
        except np.linalg.LinAlgError:
            return hopeless
        spread = np.sqrt(found.forecasts_error_cov[0, 0, counted])
        scaled = found.forecasts_error[0, counted] / spread * np.exp(np.log(spread).mean())
        return scaled if np.isfinite(scaled).all() else hopeless

    with np.errstate(all="ignore"):
        start = _starting_point(series, model.order)
        # Rough errors can be least where the likelihood is poor, so step back from the edge.
        starts = [start, start.clip(-10, 10), start.clip(-3, 3)]
        start = min(starts, key=lambda free: np.linalg.norm(errors(free)))
        search = least_squares(errors, start, **SEARCH)
    return model.transform_params(search.x), search.success


class ARIMA(RegressorMixin, BaseEstimator):
    """ARIMA(p, d, q), fitted once and then run forward through the rows to be predicted.

    The columns of ``X`` must be the target's lags 1, 2, ... in that order. `fit` estimates the
    coefficients from ``y`` alone, with every date that is not a training row left blank. `predict`
    lays the training rows and the lags in ``X`` on one calendar and runs a Kalman filter along
    it, so each forecast rests on all that is known before its date and on nothing later. Rows with
    no dates are taken as consecutive steps of a series of their own.

    Parameters
    ----------
    order : tuple of int, default=(1, 0, 0)
        The autoregressive terms, differences and moving-average terms.
    step : str or pandas.DateOffset, optional
        The step of the series; by default the shortest between two training rows.

    Attributes
    ----------
    mean_ : float
        The training mean, about which the series is modelled.
    params_ : ndarray of shape (p + q,)
        The autoregressive and then the moving-average coefficients, by maximum likelihood.
    converged_ : bool
        Whether the optimiser converged. An order with terms to spare may stop short on a flat
        likelihood or near a unit root; its forecasts can still be used and scored.
    """

    def __init__(
        self, order: tuple[int, int, int] = (1, 0, 0), step: str | pd.DateOffset | None = None
    ) -> None:
        self.order = order
        self.step = step

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Estimate the coefficients."""
        fewest = sum(self.order) + 2
        past, target = validate_data(self, X, y, y_numeric=True, ensure_min_samples=fewest)
        self.mean_, at = float(target.mean()), np.arange(len(target))
        self.origin_: pd.Timestamp | None = None
        if isinstance(dates := getattr(X, "index", None), pd.DatetimeIndex):
            self.origin_, self.step_ = dates.min(), self.step or step_of(dates.sort_values())
            at = self._positions(dates)
        targets = pd.Series(target, at)
        self.known_ = _merge(targets, *_lay_out(past, at))
        model = self._model(targets)
        self.params_, self.converged_ = np.zeros(model.k_params), True
        if model.k_params and np.ptp(target):
            self.params_, self.converged_ = _maximise_likelihood(model)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Forecast each row from the values before it."""
        check_is_fitted(self)
        past = validate_data(self, X, reset=False)
        at, known = np.arange(len(past)), []
        if self.origin_ and isinstance(dates := getattr(X, "index", None), pd.DatetimeIndex):
            at, known = self._positions(dates), [self.known_]
        series = _merge(*_lay_out(past, at), *known, pd.Series(np.nan, at))
        with np.errstate(invalid="ignore"):  # Near a unit root the unused error variance is 0/0.
            filtered = self._model(series).filter(self.params_, return_ssm=True)
        return filtered.forecasts[0, at - series.index[0]] + self.mean_

    def _positions(self, dates: pd.DatetimeIndex) -> np.ndarray:
        """How many steps each date lies after the first training date."""
        dates = dates.insert(0, self.origin_)
        calendar = pd.date_range(dates.min(), dates.max(), freq=self.step_)
        found = calendar.get_indexer(dates)
        if (found < 0).any():
            raise InputError(f"ARIMA needs dates that are whole steps of {calendar.freqstr} apart.")
        return found[1:] - found[0]

    def _model(self, series: pd.Series) -> SARIMAX:
        values = series.reindex(range(series.index.min(), series.index.max() + 1))
        return SARIMAX(
            values.to_numpy(float) - self.mean_, order=self.order, concentrate_scale=True
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # on predictors that are not the target's lags
        return tags
