"""How far predictors repeat one another."""

import warnings

import numpy as np
import pandas as pd

from stationbook.errors import InputError

EXACT = 1e12  # above this, a VIF measures only rounding


def variance_inflation(X: pd.DataFrame) -> pd.Series:
    """Each predictor's VIF, ``1 / (1 - R²)`` from a regression on all the others.

    It is 1 for a predictor that the others say nothing about, and infinite for one that they
    fix exactly. Only complete rows are used.
    """
    from statsmodels.stats.outliers_influence import variance_inflation_factor

    design = _standardised(X).assign(constant=1.0).to_numpy()
    # An exact dependence is an answer here, though statsmodels warns of it.
    with warnings.catch_warnings(action="ignore"):
        factors = [variance_inflation_factor(design, column) for column in range(X.shape[1])]
    vif = pd.Series(factors, X.columns, name="vif")
    return vif.where(vif < EXACT, np.inf)


def condition_number(X: pd.DataFrame) -> float:
    """The largest singular value of the standardised complete rows over the smallest."""
    return float(np.linalg.cond(_standardised(X)))


def _standardised(X: pd.DataFrame) -> pd.DataFrame:
    X = X.dropna()
    if len(X) <= X.shape[1]:
        raise InputError(f"{X.shape[1]} predictors need more than {len(X)} complete rows.")
    if constant := list(X.columns[X.nunique() == 1]):
        raise InputError(f"A constant predictor cannot be standardised: {constant}.")
    return (X - X.mean()) / X.std()
