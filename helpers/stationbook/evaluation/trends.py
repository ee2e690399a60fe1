"""The trend of yearly values, with an interval that allows for warm years coming in runs."""

import numpy as np
import pandas as pd
from scipy import optimize, special

FEWEST_YEARS = 10
CORRELATIONS = np.linspace(-0.5, 0.9, 29)[:, None]


def trend(yearly: pd.Series) -> pd.Series:
    """The least-squares ``slope`` a decade, its 95% interval (``lower``, ``upper``) and ``years``.

    The noise is taken to have a lag-1 correlation between -0.5 and 0.9. Decades cannot say
    which, and putting in one estimate makes the interval too narrow. So the slope's Student's t
    distribution is averaged over all of them, each weighted by its restricted likelihood.

    Parameters
    ----------
    yearly : pandas.Series
        Indexed by year. Years may be missing. With fewer than ten, the slope is missing too.

    References
    ----------
    Harville (1974). Bayesian inference for variance components using only error contrasts.
    Biometrika 61, 383-385.
    """
    yearly = yearly.dropna().sort_index()
    slope = half = np.nan
    if len(yearly) >= FEWEST_YEARS:
        years, values = yearly.index.to_numpy(float), yearly.to_numpy(float)
        weights = (years - years.mean()) / np.sum((years - years.mean()) ** 2)
        slope = weights @ values
        residuals = values - values.mean() - slope * (years - years.mean())
        half = _half_width(years, residuals, weights) if residuals.std() > 1e-9 else 0
    found = {"slope": slope, "lower": slope - half, "upper": slope + half}
    return pd.Series({key: 10 * value for key, value in found.items()} | {"years": len(yearly)})


def trends(yearly: pd.DataFrame) -> pd.DataFrame:
    """``trend`` of each column that has enough years, one a row."""
    table = pd.DataFrame([trend(values) for _, values in yearly.items()], yearly.columns)
    table = table.reindex(columns=["slope", "lower", "upper", "years"])
    return table.dropna().astype({"years": int})


def _half_width(years: np.ndarray, residuals: np.ndarray, weights: np.ndarray) -> float:
    # Take from each year what the one before it predicts, at every correlation at once.
    kept = CORRELATIONS ** np.diff(years, prepend=-np.inf)
    fresh = np.sqrt(1 - kept**2)
    columns = np.stack([np.ones_like(years), years - years.mean(), residuals])[:, None]
    whitened = (columns - kept * np.roll(columns, 1, axis=2)) / fresh
    diagonal = np.linalg.qr(whitened.transpose(1, 2, 0)).R.diagonal(axis1=1, axis2=2)
    design, left, freedom = np.abs(diagonal[:, :2]), np.abs(diagonal[:, 2]), len(years) - 2
    likelihood = -np.log(fresh).sum(axis=1) - np.log(design).sum(axis=1) - freedom * np.log(left)

    apart = np.abs(years - years[:, None]).astype(int)
    by_lag = np.bincount(apart.ravel(), np.outer(weights, weights).ravel())
    errors = left * np.sqrt(CORRELATIONS ** np.arange(len(by_lag)) @ by_lag / freedom)
    shares = special.softmax(likelihood)
    return optimize.brentq(
        lambda half: shares @ special.stdtr(freedom, half / errors) - 0.975, 0, 10 * errors.max()
    )
