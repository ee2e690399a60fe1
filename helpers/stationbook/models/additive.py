"""Weka's AdditiveRegression: boosting with trees of one split."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from stationbook.errors import InputError

LEAST_GAIN = 1e-6  # boosting stops after a round that lowers the squared error by no more


class AdditiveRegression(RegressorMixin, BaseEstimator):
    """Start from the mean, then fit one stump after another to the errors that are left.

    This is ``GradientBoostingRegressor(max_depth=1)`` in double precision. scikit-learn's trees
    compare in single precision, which can send a value that lies on a threshold the other way.

    Parameters
    ----------
    n_estimators : int, default=10
        The most stumps.
    learning_rate : float, default=1.0
        The share of each stump that is added, which Weka calls shrinkage.

    Attributes
    ----------
    mean_ : float
    stumps_ : list of (int, float, float, float)
        Each stump's column and threshold, and what it adds at or below that and above it.
    """

    def __init__(self, n_estimators: int = 10, learning_rate: float = 1.0) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose each stump by least squares; of equals, the first column and lowest threshold."""
        if self.n_estimators < 1 or not self.learning_rate > 0:
            raise InputError("n_estimators must be 1 or more, and learning_rate above 0.")
        values, target = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        self.mean_ = float(target.mean())
        self.stumps_: list[tuple[int, float, float, float]] = []
        order = np.argsort(values.T, kind="stable")
        ranked = np.take_along_axis(values.T, order, axis=1)
        columns, places = np.nonzero(np.diff(ranked) > 0)
        below, above = places + 1, len(target) - places - 1
        errors = target - self.mean_
        for _ in range(self.n_estimators if len(places) else 0):
            low = errors[order].cumsum(axis=1)[columns, places]
            high = errors.sum() - low
            best = np.argmax(low**2 / below + high**2 / above)
            column, place = int(columns[best]), places[best]
            threshold = float(ranked[column, place : place + 2].mean())
            steps = self.learning_rate * np.array(
                [low[best] / below[best], high[best] / above[best]]
            )
            self.stumps_.append((column, threshold, float(steps[0]), float(steps[1])))
            before = errors @ errors
            errors = errors - np.where(values[:, column] <= threshold, *steps)
            if before - errors @ errors <= LEAST_GAIN:
                break
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The mean, and what every stump adds to it."""
        check_is_fitted(self)
        values = validate_data(self, X, dtype=np.float64, reset=False)
        predicted = np.full(len(values), self.mean_)
        for column, threshold, low, high in self.stumps_:
            predicted += np.where(values[:, column] <= threshold, low, high)
        return predicted
