"""Which predictors a fitted model leans on."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.pipeline import Pipeline

from stationbook.errors import InputError
from stationbook.evaluation.fitting import Fit
from stationbook.models.normal_interval import NormalInterval


def weights(fit: Fit) -> pd.Series | None:
    """For ``inspect``: a model's weight for each predictor, or None if it has none.

    The series is named ``"coefficient"`` or ``"importance"``. Coefficients are those of the model
    inside any scalers, so they are standardised where its predictors and target are.
    """
    model = fit.model.estimator_ if isinstance(fit.model, NormalInterval) else fit.model
    model = model.regressor_ if isinstance(model, TransformedTargetRegressor) else model
    model = model[-1] if isinstance(model, Pipeline) else model
    for kind, attribute in {"importance": "feature_importances_", "coefficient": "coef_"}.items():
        values = np.ravel(getattr(model, attribute, []))
        if len(values) == fit.X_train.shape[1]:
            return pd.Series(values, fit.X_train.columns, name=kind, dtype=float)
    return None


def mean_weights(found: Mapping[str, Sequence[pd.Series]]) -> pd.DataFrame:
    """What ``weights`` found, averaged over the folds: a column for each kind and model."""
    means = {
        (folds[0].name, model): pd.DataFrame(folds).mean()
        for model, folds in found.items()
        if folds
    }
    return pd.DataFrame(means)


def permutation_importance(
    model: Any,
    X: pd.DataFrame,
    y: pd.Series,
    groups: Mapping[str, Sequence[str]] | None = None,
    *,
    repeats: int = 30,
    seed: int = 0,
) -> pd.Series:
    """The mean fall in R² when a predictor, or a group of them, is shuffled among the rows.

    Unlike scikit-learn's function of this name, it takes groups, and it predicts all the
    shuffles of a group in one call, so the model must predict each row from that row alone.

    Parameters
    ----------
    model : fitted regressor
    X, y : pandas.DataFrame, pandas.Series
        Rows that the model was not fitted on.
    groups : dict of str to list of str, optional
        Columns that move together, so that what links them is kept. By default each moves alone.
        Columns that ``X`` lacks are passed over, and so is a group left with none.
    repeats : int
        Shuffles to average. Every group gets the same ones.
    seed : int
    """
    observed = np.asarray(y, dtype=float)
    if repeats < 1 or not observed.var() > 0:
        raise InputError(
            "Permutation importance needs a repeat, and a complete target that varies."
        )
    rng = np.random.default_rng(seed)
    shuffled = X.iloc[np.concatenate([rng.permutation(len(X)) for _ in range(repeats)])]
    stacked = pd.concat([X] * repeats)

    def unexplained(rows: pd.DataFrame) -> float:
        predicted = np.reshape(model.predict(rows), (-1, len(observed)))
        return np.mean((predicted - observed) ** 2) / observed.var()

    falls, unshuffled = {}, unexplained(X)
    for group, names in ({name: [name] for name in X} if groups is None else groups).items():
        if moved := {name: shuffled[name].array for name in names if name in X}:
            falls[group] = unexplained(stacked.assign(**moved)) - unshuffled
    return pd.Series(falls, name="importance", dtype=float)


def vip(model: PLSRegression) -> np.ndarray:
    """Variable importance in projection, for each predictor of a fitted PLS model.

    A predictor's squared weights are averaged over the components, each counting by the share
    of the target that it explains. The squared scores average 1.

    References
    ----------
    Wold, Sjöström and Eriksson (2001), doi:10.1016/S0169-7439(01)00155-1.
    """
    explained = (model.x_scores_**2).sum(axis=0) * (model.y_loadings_**2).sum(axis=0)
    weighted = model.x_weights_**2 @ explained
    return np.sqrt(weighted / weighted.mean())
