"""Learning the errors of a first guess, from as little as a few weeks of them."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge
from sklearn.utils.validation import check_is_fitted

from stationbook.models.anomalies import LARGEST


class Correction(RegressorMixin, BaseEstimator):
    """A first guess, plus a cautious ridge regression of its errors.

    It reads a frame indexed by date, whose first column is the guess and whose others are the
    predictors. Those are standardised, with 0 for a missing one, and each after the first counts
    only for what it adds to the first. The season joins them, and each coefficient may swing
    with it.

    Parameters
    ----------
    alpha : float or array-like
        The penalty on every predictor's coefficient, or one for each.
    season_alpha, swing_alpha : float
        The penalties on the season itself, and on a coefficient's swing.
    patience : float
        With this many rows to learn from, half of the correction is applied.
    half_life : float
        Days after which a row counts for half, since weather models and sites change.

    Attributes
    ----------
    ridge_ : sklearn.linear_model.Ridge
    trust_ : float
        The share of the correction that is applied.
    """

    def __init__(
        self,
        alpha: ArrayLike = 100.0,
        season_alpha: float = 300.0,
        swing_alpha: float = 1500.0,
        patience: float = 70.0,
        half_life: float = 1000.0,
    ) -> None:
        self.alpha = alpha
        self.season_alpha = season_alpha
        self.swing_alpha = swing_alpha
        self.patience = patience
        self.half_life = half_life

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        values = X.to_numpy(dtype=float)
        present = ~np.isnan(values[:, 1:])
        self.mean_ = np.where(present, values[:, 1:], 0).sum(axis=0) / present.sum(axis=0).clip(1)
        centred = np.where(present, values[:, 1:] - self.mean_, 0)
        self.shared_ = centred[:, 0] @ centred / max(centred[:, 0] @ centred[:, 0], 1e-12)
        self.shared_[0] = 0
        spread = self._departures(values).std(axis=0)
        self.scale_ = np.where(spread > 1e-6, spread, np.inf)
        age = (X.index.max().to_numpy() - X.index.to_numpy()) / np.timedelta64(1, "D")
        errors = np.asarray(y) - values[:, 0]
        self.ridge_ = Ridge(1.0).fit(self._terms(X), errors, 0.5 ** (age / self.half_life))
        self.trust_ = 1 / (1 + (self.patience / len(X)) ** 2)
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        check_is_fitted(self)
        return X.iloc[:, 0].to_numpy() + self.trust_ * self.ridge_.predict(self._terms(X))

    def _departures(self, values: np.ndarray) -> np.ndarray:
        centred = values[:, 1:] - self.mean_
        missing = np.isnan(centred)
        return np.where(missing, 0, centred - np.where(missing, 0, centred)[:, :1] * self.shared_)

    def _terms(self, X: pd.DataFrame) -> np.ndarray:
        """The ridge's columns. Dividing one by the root of its penalty gives it that penalty."""
        scores = (self._departures(X.to_numpy(dtype=float)) / self.scale_).clip(-LARGEST, LARGEST)
        angle = 2 * np.pi * X.index.day_of_year.to_numpy()[:, None] / 365.25
        parts = [scores / np.sqrt(self.alpha)]
        for wave in (np.sin(angle), np.cos(angle)):
            parts += [wave / self.season_alpha**0.5, wave * scores / self.swing_alpha**0.5]
        return np.hstack(parts)
