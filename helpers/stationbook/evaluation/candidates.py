"""Predictions under many settings of one estimator, with no work done twice.

Candidates that differ only in a nested setting, such as the number of trees, form a family, and
one fit serves them all, through scikit-learn's or XGBoost's own documented interface.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xgboost
from sklearn import clone
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge

Settings = dict[str, Any]


@dataclass
class _Rows:
    X: Any
    y: Any
    X_test: Any

    @cached_property
    def matrix(self) -> xgboost.DMatrix:
        return xgboost.DMatrix(self.X, self.y, nthread=1)


def predict_candidates(
    estimator: Any, candidates: Sequence[Settings], X: Any, y: Any, X_test: Any
) -> np.ndarray:
    """What ``estimator``, fitted on ``X`` and ``y`` with each candidate's settings, predicts.

    Returns
    -------
    ndarray of shape (n_candidates, n_test_rows)
    """
    rows = _Rows(X, y, X_test)
    if type(estimator) not in _SHORTCUTS:
        return np.stack(_one_by_one(estimator, candidates, rows))
    shortcut, nested = _SHORTCUTS[type(estimator)]
    defaults = {name: getattr(estimator, name) for name in nested}
    families = defaultdict(list)
    for number, settings in enumerate(candidates):
        families[repr([item for item in settings.items() if item[0] not in nested])].append(number)
    predicted: dict[int, np.ndarray] = {}
    for numbers in families.values():
        model = with_settings(estimator, candidates[numbers[0]])
        family = [{key: candidates[n].get(key, defaults[key]) for key in nested} for n in numbers]
        predicted.update(zip(numbers, shortcut(model, family, rows), strict=True))
    return np.stack([predicted[number] for number in range(len(candidates))])


def _one_by_one(model: Any, family: Sequence[Settings], rows: _Rows) -> list[np.ndarray]:
    predicted = []
    for settings in family:
        candidate = with_settings(model, settings)
        # Copies, as a model may be set to overwrite its rows.
        candidate.fit(rows.X.copy(), rows.y.copy())
        predicted.append(np.ravel(candidate.predict(rows.X_test.copy())))
    return predicted


def with_settings(estimator: Any, settings: Settings) -> Any:
    """An unfitted copy with these settings."""
    model = clone(estimator, safe=False)
    return model.set_params(**clone(settings, safe=False)) if settings else model


def _ridge(model: Ridge, family: list[Settings], rows: _Rows) -> list[np.ndarray]:
    """Ridge takes a penalty for each target, so the target is repeated for each penalty."""
    if model.solver not in ("auto", "cholesky", "svd") or model.positive or not model.copy_X:
        return _one_by_one(model, family, rows)
    model.set_params(alpha=np.array([settings["alpha"] for settings in family], dtype=float))
    model.fit(rows.X, np.column_stack([rows.y] * len(family)))
    return list(model.predict(rows.X_test).reshape(-1, len(family)).T)


def _forest(model: RandomForestRegressor, family: list[Settings], rows: _Rows) -> list[np.ndarray]:
    """A warm start adds trees to a smaller forest, and they are those of a fresh fit."""
    sizes, predicted = [settings["n_estimators"] for settings in family], {}
    for size in sorted(set(sizes)):
        model.set_params(n_estimators=size, warm_start=True).fit(rows.X, rows.y)
        predicted[size] = model.predict(rows.X_test)
    return [predicted[size] for size in sizes]


def _boosting(
    model: GradientBoostingRegressor, family: list[Settings], rows: _Rows
) -> list[np.ndarray]:
    """A shorter run is the start of a longer one."""
    sizes = [settings["n_estimators"] for settings in family]
    model.set_params(n_estimators=max(sizes)).fit(rows.X, rows.y)
    stages = list(model.staged_predict(rows.X_test))
    return [stages[min(size, len(stages)) - 1] for size in sizes]


def _xgboost(model: xgboost.XGBRegressor, family: list[Settings], rows: _Rows) -> list[np.ndarray]:
    """As ``_boosting``, on one matrix for all families, and with no callback between rounds."""
    extras = (model.callbacks, model.early_stopping_rounds, model.feature_weights)
    plain = all(extra is None for extra in extras) and not callable(model.objective)
    numeric = np.isnan(model.missing) and not (model.enable_categorical or model.feature_types)
    if not (plain and numeric and model.booster in (None, "gbtree")):
        return _one_by_one(model, family, rows)
    sizes = [model.set_params(**settings).get_num_boosting_rounds() for settings in family]
    booster = xgboost.Booster(model.get_xgb_params(), [rows.matrix])
    for step in range(max(sizes)):
        booster.update(rows.matrix, step)
    return [booster.inplace_predict(rows.X_test, iteration_range=(0, size)) for size in sizes]


_SHORTCUTS: dict[type, tuple[Callable[..., list[np.ndarray]], tuple[str, ...]]] = {
    Ridge: (_ridge, ("alpha",)),
    RandomForestRegressor: (_forest, ("n_estimators",)),
    GradientBoostingRegressor: (_boosting, ("n_estimators",)),
    xgboost.XGBRegressor: (_xgboost, ("n_estimators",)),
}
