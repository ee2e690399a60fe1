"""A temperature whose unit changes part of the way through its record."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from stationbook.stations.files.habits import Habit

# The unit with the lower numbers, that with the higher, and the factor and offset between them.
SCALES = [("°C", "°F", 1.8, 32), ("°C", "0.1 °C", 10, 0), ("°C", "K", 1, 273.15)]
Edge = tuple[pd.Timestamp, bool]  # a date, and whether the higher unit begins on it


class Switch(NamedTuple):
    """The first date in a new unit."""

    date: pd.Timestamp
    before: str
    after: str


def lasting_switches(habit: Habit) -> list[Switch]:
    """Find where the unit changes for a third of the record, or for its first or last year.

    A shorter stretch in another unit is a fault for the quality checks to mask.
    """
    days = habit.days[habit.days != 0]  # Zeros may stand for missing.
    if len(days) < 24:
        return []
    months = days.groupby(days.index.to_period("M")).median()
    found = []
    for low, high, factor, offset in SCALES:
        if len(months) >= 24:
            switches, error = _across_years(days, months, factor, offset)
        else:
            switches, error = _one_jump(days, factor, offset)
        if switches:
            named = [Switch(day, *((low, high) if up else (high, low))) for day, up in switches]
            found.append((error, named))
    return min(found)[1] if found else []


def _months_in_high(months: pd.Series, factor: float, offset: float) -> pd.Series | None:
    """Mark the months that stand as far above the same month of another year as the units do."""
    lowest = months.groupby(months.index.month).transform("min")
    gap = lowest * factor + offset - lowest
    # A hard winter can be that far below a mild one, but not for seven months on end.
    high = (months - lowest > gap / 2).astype(float).where(gap > 20)
    if not high.any():
        return None
    high = high.rolling(7, center=True, min_periods=1).mean().ffill().bfill() > 0.5
    spells = high.groupby(high.ne(high.shift()).cumsum()).size()
    if len(spells) < 2:
        return None
    minority = high.mean() < 0.5
    ends = [spells.iloc[at] for at in (0, -1) if high.iloc[at] == minority]
    return high if (high == minority).mean() >= 1 / 3 or max(ends, default=0) >= 11 else None


def _across_years(
    days: pd.Series, months: pd.Series, factor: float, offset: float
) -> tuple[list[Edge], float]:
    """Find the edges by comparing years; and how unlike the years still are once converted."""
    if (high := _months_in_high(months, factor, offset)) is None:
        return [], 0
    lowered = months.where(~high, (months - offset) / factor)
    normal = lowered.groupby(months.index.month).median()
    error = np.median(np.abs(lowered.to_numpy() - normal[months.index.month].to_numpy()))
    edges = []
    for month in high.index[1:][np.diff(high.to_numpy())]:
        near = days[(month - 5).start_time : (month + 5).end_time]
        usual = normal[near.index.month].to_numpy()
        # Each day's evidence for the higher unit; the edge is where its running sum turns.
        higher = (near - usual).abs() - ((near - offset) / factor - usual).abs()
        before = higher.clip(-5, 5).cumsum().shift(fill_value=0)
        edges.append((before.idxmin() if high[month] else before.idxmax(), bool(high[month])))
    return edges if error < 2 else [], error


def _steps(values: pd.Series) -> pd.Series:
    """Return how far the values from each date on stand above those just before it."""
    wide = values[::-1].rolling(3, min_periods=1).mean() - values.rolling(3, 1).mean().shift()
    return ((wide + values.diff()) / 2).reindex(values.index)


def _one_jump(days: pd.Series, factor: float, offset: float) -> tuple[list[Edge], float]:
    """With no other year to compare: a jump that the conversion closes, between unlike parts."""
    steps = _steps(days)
    day = steps.abs().idxmax()
    up, before, after = bool(steps[day] > 0), days[days.index < day], days[days.index >= day]
    low, high = (before, after) if up else (after, before)
    if min(len(low), len(high)) < max(12, len(days) / 6) or abs(steps[day]) < 18:
        return [], 0
    mended = pd.concat([low, (high - offset) / factor]).sort_index()
    left = abs(_steps(mended)[day])
    # Cold spells are as sudden, but they are the restless part, and high numbers are not.
    restless = high.diff().abs().mean() > 0.55 * factor * low.diff().abs().mean()
    apart = high.quantile(0.1) > low.quantile(0.9)
    return ([(day, up)] if left < abs(steps[day]) / 4 and restless and apart else []), left
