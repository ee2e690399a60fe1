"""Quality checks: mask what cannot be true, keep what is only rare."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from stationbook.stations.quality import hourly, outliers, repeats, scales
from stationbook.stations.variables import VARIABLES, Step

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


def _impossible_values(data: pd.DataFrame, step: Step | None) -> pd.DataFrame:
    return pd.DataFrame({name: impossible(data[name], name, step) for name in data}, data.index)


# In order: each check sees only what the earlier ones left.
CHECKS: dict[str, Callable[[pd.DataFrame, Step], pd.DataFrame]] = {
    "zero for missing": repeats.zeros,
    "another unit": scales.other_units,
    "impossible value": _impossible_values,
    "stuck sensor": repeats.stuck_sensors,
    "copied stretch": repeats.copies,
    "minimum equal to maximum": outliers.equal_extremes,
    "spike": outliers.spikes,
    "minimum above maximum": outliers.crossed_extremes,
    "far outside the climate": outliers.far_from_climate,
    "mean or dew point outside the extremes": outliers.outside_extremes,
}


def check(data: pd.DataFrame, step: Step) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Mask what cannot be weather. Columns that are no standard variable are left as they are.

    Returns
    -------
    data : pandas.DataFrame
        The record with those values blank.
    masked : pandas.DataFrame
        ``date``, ``variable``, ``value`` and ``reason`` of each.
    """
    masked = [mask(data, pd.DataFrame(index=data.index), "")[1]]
    known = data.filter(VARIABLES).dropna(axis="columns", how="all")
    for reason, find in CHECKS.items():
        if (bad := find(known, step)).to_numpy(dtype=bool).any():
            data, gone = mask(data, bad, reason)
            known = data.filter(VARIABLES).dropna(axis="columns", how="all")
            masked.append(gone)
    return data, pd.concat(masked, ignore_index=True)


def check_readings(readings: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Mask impossible values, dropouts and stuck thermometers among several readings a day."""
    outside = _impossible_values(readings.filter(VARIABLES), None)
    readings, first = mask(readings, outside, "impossible value")
    readings, second = mask(readings, hourly.dropouts(readings), "spike")
    readings, third = mask(readings, hourly.frozen(readings), "stuck sensor")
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
