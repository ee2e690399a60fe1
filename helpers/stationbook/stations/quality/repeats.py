"""Values that a person or a logger filled in: zeros, stuck sensors and copies."""

import numpy as np
import pandas as pd

from stationbook.stations.quality.climate import runs, seasonal_median, spread
from stationbook.stations.variables import AIR, STEPS_PER_YEAR, VARIABLES, Step

ZERO_FAHRENHEIT = -160 / 9
SHORTEST_STUCK = 7
SHORTEST_COPY: dict[Step, int] = {"day": 20, "week": 12, "month": 12}
COPIED = [*AIR, "dewpoint", "humidity", "cloud", "precipitation", "wind", "wind_max", "gust"]
COPIED += ["pressure", "sea_level_pressure", "radiation", "sunshine"]


def zeros(data: pd.DataFrame, step: Step) -> pd.DataFrame:
    """Mark zeros that stand for missing values, in °C or in °F."""
    bad = pd.DataFrame(False, data.index, data.columns)
    air = data.filter(AIR)
    for zero in (0, ZERO_FAHRENHEIT):
        for name in data.filter([*AIR, "dewpoint"]):
            bad[name] |= _false_zeros(data[name], zero)
        at = (air - zero).abs() < 0.03
        together = (at.sum(axis=1) >= 2) & (at | air.isna()).all(axis=1)
        if together.any():
            # In whole degrees, a thaw can hold a real day at zero.
            near = (air - zero).abs().max(axis=1).rolling(3, center=True).max() <= 3
            near &= _coarse(air.iloc[:, 0].mask(together))
            bad.loc[together & ~near, air.columns] = True
    if "humidity" in data:
        bad["humidity"] = data["humidity"] == 0
    if "radiation" in data and (dark := data["radiation"] == 0).any():
        bad["radiation"] = (
            dark
            & (seasonal_median(data["radiation"].mask(dark)) > 5)
            & (dark.groupby(data.index.month).transform("mean") < 0.5)
        )
    # Where the whole row was filled in, its rain and wind were not measured either.
    filled = bad[air.columns].any(axis=1) & (bad | data.isna() | (data == 0)).all(axis=1)
    bad.loc[filled] = True
    return bad


def _coarse(values: pd.Series) -> pd.Series:
    """Tell where a record is mostly in whole or half degrees, of either scale."""
    whole = pd.DataFrame({"C": values * 2 % 1 == 0, "F": (values * 1.8 + 0.1) % 1 < 0.2})
    shares = (
        whole.astype(float)
        .where(values.notna(), axis=0)
        .rolling(61, center=True, min_periods=1)
        .mean()
    )
    return np.fmax(shares["C"], shares["F"]) > 0.6


def _false_zeros(values: pd.Series, zero: float) -> pd.Series:
    at = (values - zero).abs() < 0.03
    others = values.mask(at) - zero
    if not at.any() or not others.count():
        return at & False
    rivals = others[others.abs() < 2.3].round(1).value_counts()
    if at.sum() >= 3 * max(rivals, default=0) + 5:  # Far commoner than the values beside it.
        return at
    length = at.groupby(runs(at)).transform("size")
    before, after = others.ffill(), others.bfill()
    jump = np.fmin(before.abs(), after.abs()).where(~(before * after < 0), 0)
    usual = spread(others.diff())
    normal = seasonal_median(others)
    jump = jump.where((length > 1) | (normal.abs() > 1.5 * spread(others - normal)), 0)
    # Few real days fall on zero to a tenth of a degree, so less is asked of such a record.
    abrupt = np.fmax(before.abs(), after.abs()) > 0.15
    fine = ((length >= 4) & abrupt) | (jump > np.maximum(3 * usual, 5) / length)
    coarse = jump > np.maximum(5 * usual, 10) / np.sqrt(length.clip(upper=4))
    return at & coarse.where(_coarse(others + zero) | (zero != 0), fine)


def stuck(values: pd.Series, variable: str) -> pd.Series:
    """Mark runs of one value that are too long to be weather.

    A run must last at least seven steps, and be so long that the record's own habit of repeating
    a value would produce it in fewer than one record in 10,000. So a tropical station that reports
    whole degrees keeps its steady weeks. Fog (100% humidity) and polar night are never stuck.
    """
    run = runs(values)
    lengths = values.groupby(run).count()
    if not lengths.max() >= SHORTEST_STUCK:
        return pd.Series(False, values.index)
    # The habit is also judged nearby, since many records began in whole degrees, and for the same
    # value elsewhere, since the commonest value repeats most. Abrupt long runs are no habit.
    repeated = lengths[lengths > 0] > 1
    nearby = repeated.rolling(100, center=True, min_periods=1).mean()
    level = values.groupby(run).first()
    steps = level.diff().abs()
    gentle = np.fmax(steps, steps.shift(-1)) < 1.5 * steps.min()
    alike = (repeated & ((lengths < SHORTEST_STUCK) | gentle)[repeated.index]).groupby(level)
    elsewhere = (alike.transform("sum") - 1) / (alike.transform("size") + 10)
    habit = np.maximum(nearby, elsewhere).clip(max(repeated.mean(), 0.01)).clip(upper=0.8)
    shortest = (1 + np.log(1e-4 / len(values)) / np.log(habit)).clip(lower=SHORTEST_STUCK)
    resting = values == {"humidity": 100, "radiation": 0}.get(variable, np.nan)
    return (run.map(lengths) >= run.map(shortest)) & ~resting


def stuck_sensors(data: pd.DataFrame, step: Step) -> pd.DataFrame:
    """Mark the runs of one value in every variable that can stick."""
    names = [name for name in data if VARIABLES[name].can_stick]
    bad = {name: stuck(data[name], name) for name in names}
    if "precipitation" in data and step == "day":  # No downpour comes three times alike.
        rain = data["precipitation"]
        bad["precipitation"] = (rain > 50) & (rain.groupby(runs(rain)).transform("size") >= 3)
    return pd.DataFrame(bad, data.index)


def copies(data: pd.DataFrame, step: Step) -> pd.DataFrame:
    """Mark stretches that repeat another exactly, and those that they repeat."""
    return pd.DataFrame(
        {name: _copied(data[name], step) for name in data.filter(COPIED)}, data.index
    )


def _copied(values: pd.Series, step: Step) -> pd.Series:
    size, none = SHORTEST_COPY[step], pd.Series(False, values.index)
    if len(values) < 2 * size:
        return none
    windows = np.lib.stride_tricks.sliding_window_view(pd.util.hash_array(values.to_numpy()), size)
    keys = pd.Series(windows @ (pd.util.hash_array(np.arange(size)) | 1))  # equal for equal windows
    repeats = keys.duplicated(keep=False)
    if not repeats.any():
        return none
    # A dry month, or a steady one in whole degrees, can repeat by chance.
    change = values.diff().round(1)
    chance = [each.map(each.value_counts(normalize=True)) for each in (values, change)]
    rarity = -np.log(np.maximum(*chance)).where(change != 0)
    surprise = rarity.fillna(0).rolling(size - 1).sum().to_numpy()[size - 1 :]
    # Weather turns often. A curve, or a pattern that comes again and again, is no copy of any.
    turns = (change * change.shift() < 0).rolling(size - 2).sum().to_numpy()[size - 1 :]
    repeats &= (
        (surprise > 2 * np.log(len(values)) + 7)
        & (turns >= 2)
        & (keys.map(keys.value_counts()) <= 3)
    )

    def rows(starts: pd.Series) -> pd.Series:
        return pd.Series(np.convolve(starts, np.ones(size)) > 0, values.index)

    bad = rows(repeats)
    bad &= bad.groupby(runs(bad)).transform("size") <= 2.01 * STEPS_PER_YEAR[step]
    return bad & rows(repeats & keys.duplicated()) if bad.sum() > values.count() / 2 else bad
