"""The textbook prediction interval of a linear model."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import clone
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from stationbook.errors import InputError


class NormalInterval(RegressorMixin, BaseEstimator):
    """A linear model with the interval that assumes independent normal errors of one variance.

    The half-width is ``t * s * sqrt(1 + leverage)``, with ``s`` from the model's own training
    residuals. That is exact for least squares, and an approximation for ridge and lasso.

    Parameters
    ----------
    estimator : estimator
        A linear regressor with an intercept, or a pipeline that scales and then fits one.
    level : float
        The share of values to cover, between 0 and 1.

    Attributes
    ----------
    estimator_ : estimator
        The fitted copy.
    """

    def __init__(self, estimator: Any, level: float = 0.95) -> None:
        self.estimator = estimator
        self.level = level

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        if not 0 < self.level < 1:
            raise InputError(f"The level must lie between 0 and 1, not {self.level}.")
        values, target = validate_data(
            self, X, y, dtype=float, y_numeric=True, ensure_min_samples=2
        )
        self.estimator_ = clone(self.estimator).fit(X, y)
        self.n_samples_, self.mean_ = len(values), values.mean(axis=0)
        _, lengths, axes = np.linalg.svd(values - self.mean_, full_matrices=False)
        spanned = lengths > 1e-10 * lengths[0]
        self.whitening_ = axes[spanned].T / lengths[spanned]
        freedom = len(values) - spanned.sum() - 1
        if freedom < 1:
            raise InputError("An interval needs more training rows than coefficients.")
        spread = np.sqrt(np.sum((target - self.predict(X)) ** 2) / freedom)
        self.half_width_ = stats.t.ppf((1 + self.level) / 2, freedom) * spread
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        check_is_fitted(self)
        validate_data(self, X, reset=False)
        return np.ravel(self.estimator_.predict(X))

    def predict_interval(self, X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The lower and upper ends, which ``backtest`` puts in its table."""
        centre = self.predict(X)
        whitened = (np.asarray(X, dtype=float) - self.mean_) @ self.whitening_
        half = self.half_width_ * np.sqrt(1 + 1 / self.n_samples_ + (whitened**2).sum(axis=1))
        return centre - half, centre + half
