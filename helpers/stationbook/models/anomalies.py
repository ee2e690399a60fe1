"""Learning from departures from the normal, rather than from the values themselves."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils.validation import check_is_fitted

from stationbook.features.calendar import calendar_terms

HARMONICS = 3
TREND_YEARS = 12  # a record of this length keeps half of its fitted trend; a long one, all of it
FEWEST_DAYS = 330  # of a predictor, for its annual cycle to be learned
LARGEST = 5  # standard deviations; beyond that a predictor is more likely broken than informative


class OnAnomalies(RegressorMixin, BaseEstimator):
    """Fit a regressor to anomalies, and add the target's normal back to what it predicts.

    The normal of each column, and of the target, is three annual harmonics and a trend, learned
    in ``fit`` from the dates in the index. The regressor sees each predictor's anomaly in
    standard deviations, with 0 for a missing one, and then the sine and cosine of the day of the
    year. A predictor that is constant, or has under a year of values, is left out.

    Parameters
    ----------
    regressor : estimator
        Any scikit-learn regressor.

    Attributes
    ----------
    regressor_ : estimator
        The fitted copy.
    columns_ : pandas.Index
        The predictors that were used.
    """

    def __init__(self, regressor: Any) -> None:
        self.regressor = regressor

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        self.origin_ = X.index.mean()
        self.columns_ = X.columns[learnable(X)]
        terms, values = self._terms(X), X[self.columns_].to_numpy(dtype=float)
        target = np.asarray(y, dtype=float)
        self.normals_ = _fit_normals(terms, values)
        self.target_normal_ = _fit_normals(terms, target[:, None])[:, 0]
        self.scale_ = np.nanstd(values - terms @ self.normals_, axis=0).clip(1e-6)
        anomaly = target - terms @ self.target_normal_
        self.regressor_ = clone(self.regressor).fit(self._inputs(X, terms), anomaly)
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        check_is_fitted(self)
        terms = self._terms(X)
        return terms @ self.target_normal_ + self.regressor_.predict(self._inputs(X, terms))

    def _terms(self, X: pd.DataFrame) -> np.ndarray:
        years = (X.index - self.origin_) / pd.Timedelta(days=365.25)
        return np.column_stack([calendar_terms(X.index, HARMONICS), np.ones(len(X)), years])

    def _inputs(self, X: pd.DataFrame, terms: np.ndarray) -> np.ndarray:
        scores = (X[self.columns_].to_numpy(dtype=float) - terms @ self.normals_) / self.scale_
        scores[np.isnan(scores)] = 0
        return np.column_stack([scores.clip(-LARGEST, LARGEST), terms[:, :2]])


def learnable(X: pd.DataFrame) -> pd.Series:
    """For each column: does it vary, and has it enough values for an annual cycle?"""
    return (X.count() >= FEWEST_DAYS) & (X.max() - X.min() > 1e-6)


def _fit_normals(terms: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Least squares for every column at once, each on the rows where it has a value."""
    present, k = ~np.isnan(values), terms.shape[1]
    products = (terms[:, :, None] * terms[:, None, :]).reshape(len(terms), k * k)
    gram = (present.T.astype(float) @ products).reshape(-1, k, k)
    # A slight penalty steadies the waves in a season without values. The trend's is the sum of
    # squared times in a record of TREND_YEARS.
    penalty = np.diag([*[0.1] * (k - 2), 0, 365.25 * TREND_YEARS**3 / 12])
    moments = np.where(present, values, 0).T @ terms
    return np.linalg.solve(gram + penalty, moments[:, :, None])[:, :, 0].T
