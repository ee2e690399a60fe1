"""The step that a table's dates keep, and the rows that do not belong to it."""

import numpy as np
import pandas as pd

from stationbook.errors import InputError, listed
from stationbook.stations.variables import Step

MAX_YEARS = 500


def several_a_day(stamps: pd.Series | pd.DatetimeIndex) -> bool:
    """Tell whether readings come less than a day apart, as a rule or for a stretch."""
    gaps = pd.Series(stamps).drop_duplicates().sort_values().diff()
    close = gaps < pd.Timedelta(hours=20)
    return bool(gaps.median() < pd.Timedelta(hours=20) or _in_runs(close, 12).any())


def plausible(stamps: pd.Series, notes: list[str]) -> pd.Series:
    """Mark the dates to keep: refuse a span past the limit, and leave out a mistyped year."""
    years = stamps.dt.year
    if years.max() - years.min() > MAX_YEARS:
        raise InputError(
            f"Its dates run from {stamps.min().date()} to {stamps.max().date()}, past the limit of "
            f"{MAX_YEARS} years. Is a year mistyped?"
        )
    known = stamps.dropna()
    era = (known.sort_values().diff().dt.days > 366).cumsum()
    stray = (era.groupby(era).transform("size") < min(3, len(known) / 2)).reindex(known.index)
    # In a file that keeps to order, a date can also be wrong among its neighbours.
    into, onward = known.diff().dt.days, known.shift(-1).sub(known).dt.days
    if (into.abs() <= 31).mean() > 0.9:
        stray |= (into.abs() > 300) & (onward.abs() > 300) & ((into + onward).abs() <= 62)
    if stray.any():
        dates = listed(known[stray].dt.date, 5)
        notes.append(f"Left out as mistyped, being far from the dates around them: {dates}.")
    return ~stray.reindex(stamps.index, fill_value=True)


def regular(stamps: pd.DatetimeIndex, notes: list[str]) -> tuple[pd.DatetimeIndex, Step, str]:
    """Return dates that are at most daily on their own step, with that step and its frequency."""
    days = stamps.normalize()
    gaps = pd.Series(days.unique().sort_values()).diff().dt.days.dropna()
    usual = gaps.quantile(0.5, interpolation="lower") if len(gaps) else 1
    if usual == 7 and (gaps >= 6).mean() > 0.9:
        weekday = pd.Series(days.day_of_week).mode()[0]
        shift = (weekday - days.day_of_week + 3) % 7 - 3
        days += pd.to_timedelta(shift, unit="D")
        name = days[0].day_name()
        if shift.to_numpy().any():
            notes.append(f"Weeks that are dated by another weekday moved to the nearest {name}.")
        return days, "week", f"W-{name[:3].upper()}"
    if 28 <= usual <= 31 and (len(gaps) > 1 or days[0].day == 1):
        return days - pd.to_timedelta(days.day - 1, unit="D"), "month", "MS"
    if usual > 1 and (gaps == usual).mean() > 0.5 and len(gaps) > 3 and gaps.min() > 1:
        raise InputError(f"Its rows are {usual:g} days apart, not a day, a week or a month.")
    return days, "day", "D"


def in_future(stamps: pd.Series) -> pd.Series:
    """Mark the dates that have not yet begun anywhere on Earth."""
    return stamps >= pd.Timestamp.now().normalize() + pd.Timedelta(days=2)


def observable(stamps: pd.Series, notes: list[str]) -> pd.Series:
    """Mark the rows to keep: not a forecast, or a blank year's end, that follows the record."""
    future = stamps[in_future(stamps)]
    if future.empty:
        return stamps.notna()
    span = f"{future.min().date()} to {future.max().date()}"
    if future.min().year > 2400:
        raise InputError(f"Its dates run from {span}. Write them in the Gregorian calendar.")
    if future.max().year > pd.Timestamp.now().year + 1 or len(future) == len(stamps):
        notes.append(f"The dates from {span} are still to come: this is no record of observations.")
        return stamps.notna()
    notes.append(f"Left out as still to come, and so not observed: the rows from {span}.")
    return ~in_future(stamps)


def on_one_step(stamps: pd.Series, notes: list[str]) -> pd.Series:
    """Mark the rows to keep: beside days, not a stretch of months or weeks."""
    days = pd.Series(stamps.dt.normalize().unique()).sort_values(ignore_index=True)
    since = days.diff().dt.days
    until = since.shift(-1)
    coarse = pd.Series(False, days.index)
    if not _in_runs(since == 1, 14).any():
        return stamps.notna()
    for rows, low, high, fewest in [("months", 28, 31, 3), ("weeks", 7, 7, 8)]:
        after = _in_runs(since.between(low, high), fewest)
        before = after.shift(-1, fill_value=False)
        # A row at the edge of the stretch belongs to the days if it adjoins one and has no period.
        opens = (days.dt.day == 1) | (rows == "weeks")
        inside = (after | before) & (since != 1) & (until != 1)
        found = inside | (before & opens) | (after & days.dt.is_month_end & (rows == "months"))
        if found.any():
            first, last = days[found].iloc[[0, -1]].dt.date
            notes.append(
                f"Left out {found.sum():,} rows from {first} to {last}, which are {rows} in a file "
                "of days. To read them, put them in a file of their own."
            )
        coarse |= found
    return ~stamps.dt.normalize().isin(days[coarse])


def _in_runs(marks: pd.Series, fewest: int) -> pd.Series:
    return marks & (marks.groupby(np.cumsum(~marks)).transform("sum") >= fewest)
