"""Quality checks: mask what cannot be true, keep what is only rare."""

import numpy as np
import pandas as pd

from stationbook.stations.variables import AIR, VARIABLES, Step

LONGEST: dict[Step, int] = {"day": 1, "week": 7, "month": 31}


def mask(data: pd.DataFrame, bad: pd.DataFrame, reason: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Blank the values where `bad` is true; return the data and a list of what went."""
    gone = bad.reindex(columns=data.columns, fill_value=False).to_numpy(dtype=bool)
    rows, columns = np.nonzero(gone & data.notna().to_numpy())
    masked = pd.DataFrame(
        {
            "date": data.index[rows],
            "variable": data.columns[columns].astype(str),
            "value": data.to_numpy(dtype=float)[rows, columns],
            "reason": reason,
        }
    )
    return data.mask(gone), masked


def impossible(values: pd.Series, variable: str, step: Step | None) -> pd.Series:
    """Mark the values outside the variable's physical range; no `step` means single readings."""
    known = VARIABLES[variable]
    high = known.high * (LONGEST[step] if step and known.how == "sum" else 1)
    if step is None:  # One reading can be far above any day's mean.
        high = {"tmean": 60, "tmin": 60, "wind": 105, "radiation": 130}.get(variable, high)
    return (values < known.low) | (values > high)


def stuck(values: pd.Series, variable: str) -> pd.Series:
    """Mark runs of one value that are too long to be weather.

    A run must last at least seven steps, and be so long that the record's own habit of repeating
    a value would produce it in fewer than one record in 10,000. So a tropical station that reports
    whole degrees keeps its steady weeks. Fog (100% humidity) and polar night are never stuck.
    """
    run = values.ne(values.shift()).cumsum()
    lengths = values.groupby(run).count()
    # The habit is also judged nearby, since many records began in whole degrees, and for the same
    # value elsewhere, since the commonest value repeats most.
    repeated = lengths[lengths > 0] > 1
    nearby = repeated.rolling(100, center=True, min_periods=1).mean()
    alike = repeated.groupby(values.groupby(run).first())
    elsewhere = (alike.transform("sum") - 1) / (alike.transform("size") + 10)
    habit = np.maximum(nearby, elsewhere).clip(max(repeated.mean(), 0.01)).clip(upper=0.8)
    shortest = (1 + np.log(1e-4 / len(values)) / np.log(habit)).clip(lower=7)
    resting = values == {"humidity": 100, "radiation": 0}.get(variable, np.nan)
    return (run.map(lengths) >= run.map(shortest)) & ~resting


def check(data: pd.DataFrame, step: Step) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Mask impossible values, a minimum above the maximum, and stuck sensors.

    Nothing is masked for being far from its neighbours or from the climate: that is what a real
    extreme looks like.

    Returns
    -------
    data : pandas.DataFrame
        The record with those values blank.
    masked : pandas.DataFrame
        ``date``, ``variable``, ``value`` and ``reason`` of each.
    """
    known = [name for name in data if name in VARIABLES]
    outside = pd.DataFrame({n: impossible(data[n], n, step) for n in known}, index=data.index)
    data, first = mask(data, outside, "impossible value")
    pair = data.reindex(columns=["tmin", "tmax"])
    crossed = pair["tmin"] > pair["tmax"]
    data, second = mask(
        data, pd.DataFrame({"tmin": crossed, "tmax": crossed}), "minimum above maximum"
    )
    runs = {name: stuck(data[name], name) for name in known if VARIABLES[name].can_stick}
    data, third = mask(data, pd.DataFrame(runs, index=data.index), "stuck sensor")
    return data, pd.concat([first, second, third], ignore_index=True)


def check_readings(readings: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Mask impossible values, dropouts and stuck thermometers among several readings a day."""
    outside = {name: impossible(readings[name], name, None) for name in readings.filter(VARIABLES)}
    readings, first = mask(readings, pd.DataFrame(outside, readings.index), "impossible value")
    spikes, frozen = (pd.DataFrame(False, readings.index, readings.columns) for _ in range(2))
    for name in readings.filter(AIR):
        present = readings[name].notna().to_numpy()
        values = readings[name].dropna()
        run = (values.diff() != 0).cumsum().to_numpy() - 1
        runs = values.rename_axis("time").reset_index(name="value").groupby(run)
        value, start, end = runs["value"].first(), runs["time"].min(), runs["time"].max()
        soon = start - end.shift() <= pd.Timedelta(hours=1.5)
        into = value.diff().where(soon)
        limit = np.where(value == 0, 6, 15)
        spike = (into.abs() > limit) & (into.shift(-1).abs() > limit) & (into * into.shift(-1) < 0)
        long = (end - start >= pd.Timedelta(hours=48)) & (runs.size() >= 16)
        spikes.loc[present, name], frozen.loc[present, name] = (
            spike.to_numpy()[run],
            long.to_numpy()[run],
        )
    readings, second = mask(readings, spikes, "spike")
    readings, third = mask(readings, frozen, "stuck sensor")
    return readings, pd.concat([first, second, third], ignore_index=True)


def is_midpoint(tmean: pd.Series, midpoint: pd.Series) -> bool:
    """Tell whether a mean is the midpoint of the extremes, but for rounding, on 95% of rows."""
    whole_fahrenheit = (tmean.dropna() * 1.8 + 0.1) % 1 < 0.2
    tolerance = 0.35 if whole_fahrenheit.all() else 0.11
    return bool(((tmean - midpoint).dropna().abs() <= tolerance).mean() >= 0.95)


def are_extremes(tmean: pd.Series, midpoint: pd.Series) -> bool:
    """Tell whether monthly ``tmin`` and ``tmax`` are extremes, from their `midpoint`.

    The midpoint of two monthly means follows the mean closely from year to year. That of a month's
    one coldest night and one warmest day does not.
    """
    gap = tmean - midpoint
    return bool(gap.groupby(gap.index.month).diff().abs().median() > 0.35)
