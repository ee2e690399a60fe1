"""The forecaster: a seasonal ridge regression, corrected by boosted trees and small networks."""

from copy import deepcopy
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPRegressor
from sklearn.utils.validation import check_is_fitted, validate_data
from xgboost import XGBRegressor

from stationbook.models.anomalies import OnAnomalies

NONLINEAR_DAYS = 3  # further ahead, trees and networks gain under 1% on the ridge alone
STEPS, BATCH = 1000, 256  # of a network's training, whatever the length of the record
SNAPSHOTS = 8  # of each network, from the second half of its training


def forecaster(horizon: int, networks: int = 3) -> OnAnomalies:
    """The model for ``horizon`` days ahead, with settings chosen on the bundled stations.

    The further ahead, the less there is to learn, so the ridge's penalty grows with the square of
    the horizon. Day 1 has ``networks`` networks, days 2 and 3 a third as many, and later days
    none. A day without networks has no trees either: alone, they fit too much noise.
    """
    count = networks if horizon == 1 else networks // 3 if horizon <= NONLINEAR_DAYS else 0
    return OnAnomalies(Blend(50.0 * horizon**2, trees=200 if count else 0, networks=count))


class Blend(RegressorMixin, BaseEstimator):
    """A ridge regression, plus what trees and networks can learn of its errors.

    It expects what ``OnAnomalies`` passes on: standardised predictors, and then the sine and cosine
    of the day of the year. The ridge's coefficients vary with those last two columns, since a
    clear sky warms a summer day and chills a winter one.

    Parameters
    ----------
    alpha : float
        The ridge's penalty.
    trees : int
        Rounds of XGBoost on the ridge's errors; 0 for none.
    networks : int
        Networks on the same errors, averaged; 0 for none. Beside trees they count for 70%.
    random_state : int
        Seeds the trees and the networks.

    Attributes
    ----------
    ridge_ : sklearn.linear_model.Ridge
    trees_ : xgboost.XGBRegressor or None
    networks_ : list of sklearn.neural_network.MLPRegressor
        Several snapshots of each network.
    """

    def __init__(
        self, alpha: float = 50.0, trees: int = 200, networks: int = 3, random_state: int = 0
    ) -> None:
        self.alpha = alpha
        self.trees = trees
        self.networks = networks
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, target = validate_data(self, X, y, y_numeric=True, ensure_min_features=2)
        seasonal = _by_season(inputs)
        self.ridge_ = Ridge(self.alpha).fit(seasonal, target)
        errors = target - self.ridge_.predict(seasonal)
        self.spread_ = errors.std() or 1.0
        scaled = (errors / self.spread_).astype(np.float32)
        self.trees_ = self._boost(inputs, scaled) if self.trees else None
        random = np.random.RandomState(self.random_state)
        self.networks_ = []
        for _ in range(self.networks):
            self.networks_ += _snapshots(_soften(inputs), scaled, random)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        inputs = validate_data(self, X, reset=False)
        soft = _soften(inputs)
        parts = [(0.7 / len(self.networks_), network.predict(soft)) for network in self.networks_]
        if self.trees_ is not None:
            parts.append((0.3, self.trees_.predict(inputs)))
        predicted = self.ridge_.predict(_by_season(inputs))
        if not parts:
            return predicted
        weights, corrections = zip(*parts, strict=True)
        return predicted + self.spread_ * np.average(corrections, axis=0, weights=weights)

    def _boost(self, X: np.ndarray, y: np.ndarray) -> XGBRegressor:
        return XGBRegressor(
            n_estimators=self.trees,
            learning_rate=0.04,
            max_depth=6,
            min_child_weight=20,
            reg_lambda=30,
            subsample=0.7,
            colsample_bynode=0.2,
            max_bin=32,
            n_jobs=1,
            random_state=self.random_state,
        ).fit(X, y)


def _by_season(X: np.ndarray) -> np.ndarray:
    # Halved, so that the penalty holds a coefficient's seasonal swing tighter than its mean.
    return np.hstack([X, X * X[:, [-2]] / 2, X * X[:, [-1]] / 2])


def _soften(X: np.ndarray) -> np.ndarray:
    """A network's inputs: long tails drawn in, and the season made louder than the rest."""
    return np.hstack([1.2 * np.arcsinh(X[:, :-2]), 2.5 * X[:, -2:]], dtype=np.float32)


def _snapshots(X: np.ndarray, y: np.ndarray, random: np.random.RandomState) -> list[MLPRegressor]:
    """Copies of one network, taken through the second half of its training.

    Their mean prediction is steadier than where the last noisy step landed, and needs no rows held
    back to decide when to stop. The penalty counts for more on a short record, as a ridge's does.
    """
    network = MLPRegressor(
        hidden_layer_sizes=(96, 32),
        alpha=6000 / len(X),
        batch_size=min(BATCH, len(X)),
        learning_rate_init=0.005,
        random_state=random,
    )
    epochs = max(2, round(STEPS / np.ceil(len(X) / BATCH)))
    wanted = np.linspace(epochs // 2, epochs - 1, SNAPSHOTS).round()
    copies = []
    for epoch in range(epochs):
        network.partial_fit(X, y)
        if epoch in wanted:
            copies.append(deepcopy(network))
    return copies
