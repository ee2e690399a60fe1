"""Fitting one model on some folds: the piece of a backtest that a worker process does."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import clone

from stationbook.errors import InputError
from stationbook.evaluation.splits import Gapped
from stationbook.evaluation.tasks import in_worker


@dataclass(frozen=True)
class Fit:
    """What ``inspect`` sees: one model, by ``name``, fitted on one ``fold`` at one ``horizon``."""

    name: str
    fold: int
    model: Any
    X_train: pd.DataFrame
    y_train: pd.Series
    X_test: pd.DataFrame
    y_test: pd.Series
    horizon: int


class Fold(NamedTuple):
    number: int
    train: np.ndarray
    test: np.ndarray


class Result(NamedTuple):
    """``found`` is what ``inspect`` returned, and ``chosen`` the settings that a search picked."""

    predicted: np.ndarray
    interval: tuple[np.ndarray, np.ndarray] | None
    found: Any
    chosen: dict[str, Any] | None


class Work(NamedTuple):
    """An unfitted model, with all that its result in a fold depends on."""

    name: str
    model: Any
    X: pd.DataFrame
    y: pd.Series
    horizon: int
    inspect: Callable[[Fit], Any] | None


def unfitted(name: str, model: Any, horizon: int, step: pd.DateOffset) -> Any:
    """A fresh copy, in which every inner split leaves the gap that the horizon needs."""
    if isinstance(model, type):
        raise InputError(f"The model {name!r} is a class. Write {model.__name__}() to make one.")
    if not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise InputError(f"The model {name!r} needs the methods fit(X, y) and predict(X).")
    model = clone(model, safe=False)
    gapped = {
        key: Gapped(cv, horizon, step)
        for key, cv in _settings(model, "cv").items()
        if horizon > 1 and (hasattr(cv, "get_n_splits") or isinstance(cv, list))
    }
    return model.set_params(**gapped) if gapped else model


def _settings(model: Any, name: str) -> dict[str, Any]:
    """Every setting of this name, at any depth."""
    settings = model.get_params() if hasattr(model, "set_params") else {}
    return {key: value for key, value in settings.items() if key.rpartition("__")[2] == name}


def fit_folds(work: Work, folds: dict[str, Fold], one_core: bool) -> dict[str, Result]:
    """Each fold's result, under the same key."""
    name, template, X, y, horizon, inspect = work
    if (one_core or in_worker()) and (cores := _settings(template, "n_jobs")):
        template = clone(template, safe=False).set_params(**dict.fromkeys(cores, 1))
    shared: dict[str, Any] = {"seen": {}} if getattr(template, "folds_share_work", False) else {}
    results = {}
    for key, (number, train, test) in folds.items():
        model, X_test = clone(template, safe=False), X.iloc[test]
        try:
            model.fit(X.iloc[train], y.iloc[train], **shared)
            predicted = np.ravel(model.predict(X_test)).astype(float)
        except Exception as error:
            error.add_note(f"This was the model {name!r}, at horizon {horizon}, in fold {number}.")
            if text := list(X.select_dtypes(exclude=["number", "bool"])):
                error.add_note(f"These features are not numbers: {text}.")
            raise
        if len(predicted) != len(test) or not np.isfinite(predicted).all():
            raise InputError(
                f"The model {name!r} gave {np.isfinite(predicted).sum():,} finite predictions for "
                f"the {len(test):,} test rows of fold {number}."
            )
        interval = model.predict_interval(X_test) if hasattr(model, "predict_interval") else None
        found = inspect and inspect(
            Fit(name, number, model, X.iloc[train], y.iloc[train], X_test, y.iloc[test], horizon)
        )
        results[key] = Result(predicted, interval, found, getattr(model, "best_params_", None))
    return results
