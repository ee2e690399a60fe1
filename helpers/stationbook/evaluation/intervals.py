"""Prediction intervals for any model, from the errors that it has already made."""

from bisect import bisect_left, insort
from collections.abc import Sequence
from math import ceil, isnan, nan

import numpy as np
import pandas as pd

from stationbook.errors import InputError
from stationbook.evaluation.scores import grouped
from stationbook.features.lags import step_of

FEWEST_ERRORS = 10  # before their typical size is trusted
FEW_ERRORS = 55  # at which all seasons together count as much as an error's own
SEASON_DAYS = 14  # standard deviation of the weights round a time of year
HALF_LIFE = pd.Timedelta(days=3 * 365)  # of an error's weight in that size
KNOTS = 72  # times of year at which the size and the level are tracked
MEMORY = 1000  # scaled errors that the quantile is taken from
LEARNING_RATE = 0.005  # of the level all year round, one step ahead
SEASONAL_RATE = 0.005  # of the level at the error's own time of year


def conformal(
    predictions: pd.DataFrame, level: float = 0.95, *, seasonal: bool = True
) -> pd.DataFrame:
    """Fill ``lower`` and ``upper`` by adaptive conformal prediction.

    Each model, target and horizon is calibrated apart, and a row uses only errors known at its
    origin, ``max(horizon, 1)`` steps before its date. Errors are divided by their typical size
    at that time of year, recent years counting most. The half-width is that size times a
    quantile of the scaled errors, whose level rises after a miss and sinks after a hit, most of
    all at that time of year. So coverage recovers when the errors drift, and in a season whose
    errors have longer tails than the rest.

    Parameters
    ----------
    predictions : pandas.DataFrame
        A backtest's table. Rows with no ``observed`` value, such as days still to come, get
        intervals too. Intervals already in it are replaced.
    level : float
        The share of values to cover, between 0 and 1.
    seasonal : bool
        False treats all times of year alike, for a test with too few days to learn each from.

    Returns
    -------
    pandas.DataFrame
        A copy. The first rows have no interval (about ``10 + level / (1 - level)`` and twice the
        horizon), and the seasons are learned in the first year: start the backtest a year early.

    References
    ----------
    Gibbs and Candès (2021), Adaptive conformal inference under distribution shift,
    arXiv:2106.00170.
    """
    if not 0 < level < 1:
        raise InputError(f"The level must lie between 0 and 1, such as 0.95, not {level}.")
    rows = predictions.reset_index(drop=True).sort_values("date")
    step = step_of(pd.DatetimeIndex(rows["date"].unique()))
    half = np.full(len(rows), nan)
    for _, series in grouped(rows):
        dates = pd.DatetimeIndex(series["date"])
        if not dates.is_unique:
            raise InputError(
                "A date is predicted more than once, as in repeated folds. Conformal intervals "
                "need a split that moves forward in time."
            )
        ahead = max(int(series["horizon"].iloc[0]), 1)
        known = dates.searchsorted(dates - ahead * step, side="right")
        error = (series["observed"] - series["predicted"]).abs().to_numpy()
        knots = np.rint(dates.day_of_year.to_numpy() / 365.25 * KNOTS).astype(int) % KNOTS
        knots = knots if seasonal else np.zeros_like(knots)
        size = _typical_size(error, dates, knots, known)
        rates = LEARNING_RATE / ahead + SEASONAL_RATE * _nearness()
        half[series.index] = size * _quantiles(error / size, knots, known, level, rates)
    centre = predictions["predicted"]
    return predictions.assign(lower=centre - half, upper=centre + half)


def _nearness() -> np.ndarray:
    """How much each time of year counts towards each other, from 0 to 1."""
    turn = np.arange(KNOTS) / KNOTS
    days_apart = ((turn[:, None] - turn + 0.5) % 1 - 0.5) * 365.25
    return np.exp(-0.5 * (days_apart / SEASON_DAYS) ** 2)


def _typical_size(
    error: np.ndarray, dates: pd.DatetimeIndex, knots: np.ndarray, known: np.ndarray
) -> np.ndarray:
    """For each row, the root mean square of the first ``known`` errors, chiefly of its season."""
    seen = ~np.isnan(error)
    recency = (seen * 2.0 ** np.asarray((dates - dates[0]) / HALF_LIFE))[:, None]
    # The last column weighs all seasons alike. It serves while a season has few errors of its own.
    weights = recency * np.column_stack([_nearness()[knots], np.ones(len(knots))])
    count = np.where(known > 0, seen.cumsum()[known - 1], 0)
    share = 0.001 + (FEW_ERRORS / np.maximum(count, 1)) ** 2
    total, weight = (
        sums[known - 1, knots] + share * sums[known - 1, -1]
        for sums in (np.nancumsum(weights * error[:, None] ** 2, axis=0), weights.cumsum(axis=0))
    )
    return np.maximum(np.sqrt(total / np.where(count >= FEWEST_ERRORS, weight, nan)), 1e-9)


def _quantiles(
    scaled: np.ndarray, knots: np.ndarray, known: np.ndarray, level: float, rates: np.ndarray
) -> list[float]:
    """For each row, the conformal quantile of the first ``known`` errors, at an adapted level."""
    errors, quantiles = scaled.tolist(), list[float]()
    arrived: list[float] = []
    ranked: list[float] = []
    aims, taken = np.full(KNOTS, level), 0
    after_miss, after_hit = rates * level, rates * (level - 1)
    for knot, count in zip(knots.tolist(), known.tolist(), strict=True):
        for row in range(taken, count):
            if isnan(error := errors[row]):
                continue
            arrived.append(error)
            insort(ranked, error)
            if len(ranked) > MEMORY:
                del ranked[bisect_left(ranked, arrived[-MEMORY - 1])]
            if not isnan(quantiles[row]):
                aims += (after_hit if error <= quantiles[row] else after_miss)[knots[row]]
        taken, n = count, len(ranked)
        rank = min(max(ceil(aims[knot] * (n + 1)), 1), n)
        quantiles.append(ranked[rank - 1] if level * (n + 1) <= n else nan)
    return quantiles


def coverage(predictions: pd.DataFrame, by: str | Sequence[str] = ()) -> pd.DataFrame:
    """``n``, ``coverage`` (a share), mean ``width`` and ``half_width`` of the intervals.

    Rows are grouped as in ``score``. Those with no interval or no observation are left out.
    """
    rows = predictions.dropna(subset=["observed", "lower", "upper"])
    width = rows["upper"] - rows["lower"]
    inside = rows["observed"].between(rows["lower"], rows["upper"])
    groups = grouped(rows.assign(coverage=inside, width=width, half_width=width / 2), by)
    return groups.size().to_frame("n").join(groups[["coverage", "width", "half_width"]].mean())
