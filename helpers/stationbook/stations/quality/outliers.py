"""Temperatures that the days around them, the day's other elements or the climate rule out."""

import numpy as np
import pandas as pd

from stationbook.stations.quality.climate import excess, runs, seasonal_median, spread
from stationbook.stations.variables import AIR, Step

# In °C: no smaller error is looked for, and no real day stands this far from both beside it.
SMALLEST, CERTAIN = 8, 25
# In the units of `excess`, just beyond the real days in a million from many climates. Of those, the
# ones that surprise by 20 °C are in changeable climates, and so lie less far out in their tails.
OUTLIER = 5.5
SPIKE = {14: 5.0, 26: 3.0}  # by the size of the surprise, in °C


def spikes(data: pd.DataFrame, step: Step) -> pd.DataFrame:
    """Mark single values that neither the days beside them nor the other elements lead to."""
    air = data.filter([*AIR, "dewpoint"])
    anomalies = air - air.apply(seasonal_median)
    others = anomalies.filter(AIR)
    bad = {name: _spikes(anomalies[name], others.loc[:, others.columns != name]) for name in air}
    return pd.DataFrame(bad, data.index)


def _spikes(own: pd.Series, others: pd.DataFrame) -> pd.Series:
    rise, fall = own - own.shift(), own - own.shift(-1)
    height = np.fmin(rise.abs(), fall.abs()).where(~(rise * fall < 0), 0)
    side = np.sign(rise.fillna(fall))
    apart = np.minimum(height, own * side)  # from the rows beside it, and from the normal
    bad, scale = apart >= CERTAIN, spread(own)
    # A row beside a gap, or at an end of the record, is judged from one side.
    both = (rise + fall).notna()
    for shifts, rows in [([1, -1], both), ([1], fall.isna()), ([-1], rise.isna())]:
        if not (judged := rows & (apart >= SMALLEST / 2)).any():
            continue
        around = [own.shift(by) for by in shifts]
        elements = [others[other].shift(by) for other in others for by in (0, *shifts)]
        trials = [(around, SMALLEST)]
        if elements:
            trials.append((around + elements, SMALLEST + 1))
        for clues, least in trials:
            error = _unexplained(own, np.column_stack(clues), height < SMALLEST)
            limit = np.interp(error.abs().where(both, 0), list(SPIKE), list(SPIKE.values()))
            bad |= judged & (error * side >= least) & (excess(error / scale) > limit + _doubt(own))
    return bad


def _doubt(values: pd.Series) -> float:
    """Return the allowance for a tail that few values describe, or a dew point's long dry one."""
    return 45 / np.sqrt(values.count()) + 1.5 * (values.name == "dewpoint")


def _unexplained(values: pd.Series, clues: np.ndarray, calm: pd.Series) -> pd.Series:
    """Return the errors of a regression on `clues` that is fitted to the `calm` rows."""
    rows = (calm & values.notna()).to_numpy() & ~np.isnan(clues).any(axis=1)
    if rows.sum() < 10 * clues.shape[1]:
        return values * np.nan
    known = clues[rows]
    return values - clues @ np.linalg.lstsq(known.T @ known, known.T @ values.to_numpy()[rows])[0]


def far_from_climate(data: pd.DataFrame, step: Step) -> pd.DataFrame:
    """Mark values far beyond the record's own tail for the time of year."""
    bad = {}
    for name in data.filter([*AIR, "dewpoint"]):
        anomalies = (data[name] - seasonal_median(data[name])).rename(name)
        if not anomalies.abs().max() >= 1.5 * SMALLEST:
            continue
        tail = excess(anomalies / spread(anomalies))
        far = (anomalies.abs() >= 1.5 * SMALLEST) & (tail > OUTLIER + _doubt(anomalies))
        # The days next to such a value need be only half as far out to go with it.
        doubtful = tail > OUTLIER / 2
        bad[name] = doubtful & far.groupby(runs(doubtful)).transform("any")
    for name in data.filter(["pressure", "sea_level_pressure"]):
        bad[name] = (data[name] - data[name].median()).abs() > 100  # hPa
    return pd.DataFrame(bad, data.index)


def crossed_extremes(data: pd.DataFrame, step: Step) -> pd.DataFrame:
    """Mark both extremes where the minimum is above the maximum."""
    pair = data.reindex(columns=["tmin", "tmax"])
    return pd.DataFrame(dict.fromkeys(pair, pair["tmin"] > pair["tmax"]))


def equal_extremes(data: pd.DataFrame, step: Step) -> pd.DataFrame:
    """Mark both extremes where one was copied into the other for five rows or more."""
    pair = data.reindex(columns=["tmin", "tmax"])
    same = pair["tmin"] == pair["tmax"]
    lasting = same & (same.groupby((~same).cumsum()).transform("sum") >= 5)
    return pd.DataFrame(dict.fromkeys(pair, lasting & (same.sum() < pair.count().min() / 2)))


def outside_extremes(data: pd.DataFrame, step: Step) -> pd.DataFrame:
    """Mark a mean or a dew point that the extremes rule out, or the extreme if that is to blame.

    Some networks end the mean's day at another hour than the extremes'. A record that often
    disagrees with the same day's extremes is held only to those of the three days around.
    """
    bad = pd.DataFrame(False, data.index, data.columns)
    for inner, outer, sign in [
        ("tmean", "tmax", 1),
        ("tmean", "tmin", -1),
        ("dewpoint", "tmax", 1),
    ]:
        if inner not in data or outer not in data:
            continue
        values, limit = sign * data[inner], sign * data[outer]
        wrong = values > limit + 2
        if not wrong.any():
            continue
        slight = (values - limit).between(0.15, 2).sum()
        if slight > values.count() / 1000 or inner == "dewpoint":
            wrong = limit.notna() & (
                values > limit.rolling(3, center=True, min_periods=1).max() + 3
            )
        pair = data[[inner, outer]]
        away = (pair - pair.rolling(5, center=True, min_periods=1).median()).abs()
        bad[inner] |= wrong & ~(away[outer] > 2 * away[inner] + 2)
        bad[outer] |= wrong & ~(away[inner] > 2 * away[outer] + 2)
    return bad
