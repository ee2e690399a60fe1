"""Days to weeks and months, under stated completeness rules."""

from typing import Any

import numpy as np
import pandas as pd

from stationbook.stations.variables import How, Step, variable

RULES: dict[Step, str] = {
    "week": "A week runs from Monday and needs five of its days; a total needs all seven.",
    "month": "A month is blank if 11 or more days are missing, or 5 or more in a row "
    "(WMO-No. 1203); a total needs every day.",
}


def aggregate(daily: pd.Series, step: Step, how: How) -> pd.Series:
    """Summarise days by week or by month, leaving incomplete periods blank.

    A week runs from Monday and needs five days. A month is blank when 11 or more days are
    missing, or 5 or more in a row (WMO-No. 1203). A sum needs every day. Days before the first
    row and after the last count as missing.

    Parameters
    ----------
    daily : pandas.Series
        Values on a date index.
    step : {"week", "month"}
    how : {"mean", "sum", "max", "min", "direction"}
        ``"direction"`` is the direction of the mean unit vector, in degrees.

    Returns
    -------
    pandas.Series
        One value a period, dated by its first day.
    """
    period, freq = {"week": ("W", "W-MON"), "month": ("M", "MS")}[step]
    first, last = daily.index.min().to_period(period), daily.index.max().to_period(period)
    daily = daily.reindex(pd.date_range(first.start_time, last.end_time.normalize(), name="date"))
    starts = daily.index.to_period(period).start_time.as_unit(daily.index.unit).rename("date")
    missing = daily.isna()
    absent = missing.groupby(starts).sum()
    if how == "sum":
        complete = absent == 0
    elif step == "week":
        complete = absent <= 2
    else:
        five_in_a_row = (missing.rolling(5).sum() == 5) & (daily.index.day >= 5)
        complete = (absent < 11) & ~five_in_a_row.groupby(starts).any()
    return summarise(daily, starts, how).where(complete).asfreq(freq)


def aggregate_days(daily: pd.DataFrame, step: Step, extremes: bool = False) -> pd.DataFrame:
    """Summarise every variable in its own way, by week or by month.

    With `extremes`, ``tmin`` and ``tmax`` are the period's extremes and not their means.
    """
    ways: dict[str, How] = {name: variable(name).how for name in daily}
    if extremes:
        ways |= {"tmin": "min", "tmax": "max"}
    table = pd.DataFrame({name: aggregate(daily[name], step, ways[name]) for name in daily})
    if {"gust", "gust_direction"} <= set(daily):
        highest = daily["gust"] == table["gust"].reindex(daily.index, method="ffill")
        direction = daily["gust_direction"][highest].dropna()
        period = table.index[table.index.searchsorted(direction.index, side="right") - 1]
        table["gust_direction"] = direction.groupby(period).first()
    return table


def summarise(values: pd.Series, groups: Any, how: How) -> pd.Series:
    """Summarise each group; a direction is that of the mean unit vector."""
    if how != "direction":
        return values.groupby(groups).agg(how)
    angle = np.deg2rad(values)
    east, north = np.sin(angle).groupby(groups).mean(), np.cos(angle).groupby(groups).mean()
    return (np.rad2deg(np.arctan2(east, north)).round(6) % 360).where(np.hypot(east, north) > 1e-9)
