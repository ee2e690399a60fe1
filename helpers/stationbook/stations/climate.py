"""A record's climate: its normals, and its means and counts of days by year."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from stationbook.errors import InputError
from stationbook.features.calendar import QUARTERS, season
from stationbook.stations.aggregate import aggregate
from stationbook.stations.station import Station
from stationbook.stations.variables import AIR

ENOUGH = 0.8
MONTH_NAMES = pd.date_range("2001", periods=12, freq="MS", name="month").month_name()
MONTHS = MONTH_NAMES.str[:3]
YEAR = "Year"


class Base(NamedTuple):
    """The years that define what is usual, and whether they make a normal by the WMO's rule."""

    first: int
    last: int
    is_normal: bool

    @property
    def dates(self) -> slice:
        """For ``data.loc[base.dates]``."""
        return slice(str(self.first), str(self.last))

    def __str__(self) -> str:
        years = f"{self.first}–{self.last}" if self.last > self.first else str(self.first)
        return f"{years} {'normal' if self.is_normal else 'average'}"


def by_month(record: Station) -> pd.DataFrame:
    """Monthly temperatures and precipitation, from a record of any step.

    A mean is blank if 11 days are missing, or 5 in a row. Precipitation may lack three days, which
    are taken to be like the others. A week is shared among the months that it touches.
    """
    data = record.data.filter([*AIR, "precipitation"])
    if record.step == "month":
        return data
    length = {"day": 1, "week": 7}[record.step]
    days = pd.date_range(data.index[0], periods=length * len(data))
    daily = data.reindex(days, method="ffill")
    months = daily.apply(aggregate, step="month", how="mean")
    if "precipitation" in data:
        present, whole = daily["precipitation"].resample("MS").count(), months.index.days_in_month
        months["precipitation"] *= np.where(present >= whole - 3, whole / length, np.nan)
    return months


def base_period(monthly: pd.Series, years: list[int]) -> Base:
    """The first and last of ``years``, if four fifths of them have each calendar month.

    Otherwise it is the record's last 30 years, or all of it. Only 30 such years make a normal.
    """
    if len(years) != 2 or not all(isinstance(year, int) for year in years) or years[0] > years[1]:
        raise InputError(f"Give the normal's first and last year, as in [1991, 2020], not {years}.")
    held = monthly.dropna().index if monthly.count() else monthly.index
    months = held[(held.year >= years[0]) & (held.year <= years[1])].month
    length = years[1] - years[0] + 1
    if np.bincount(months - 1, minlength=12).min() >= ENOUGH * length:
        return Base(years[0], years[1], length >= 30)
    recent = held[held.year > held[-1].year - 30]
    return Base(recent[0].year, recent[-1].year, False)


def monthly_normals(months: pd.DataFrame, target: str) -> pd.DataFrame:
    """The mean of each calendar month, and of the year, whose precipitation is the total.

    A value is blank unless it has four fifths as many years as the ``target`` has there.
    """
    groups = months.groupby(months.index.month)
    enough = groups.count().ge(ENOUGH * groups.count()[target], axis=0)
    normals = groups.mean().where(enough).reindex(range(1, 13)).set_axis(MONTHS)
    totals = np.where(normals.columns == "precipitation", 12, 1)
    normals.loc[YEAR] = normals.mean(skipna=False) * totals
    return normals.loc[:, normals.notna().any() | (normals.columns == target)]


def envelope(anomaly: pd.Series, percentiles: list[int], window: int = 21) -> pd.DataFrame:
    """Percentiles of the anomalies within ``window`` days of the year, for each day that occurs.

    A day is blank unless five years have values in its window.
    """
    days, known = np.unique(anomaly.index.day_of_year), anomaly.dropna()
    values, years = known.to_numpy(), known.index.year.to_numpy()
    apart = np.abs(days[:, None] - known.index.day_of_year.to_numpy())
    table = np.full((len(days), len(percentiles)), np.nan)
    for row, near in enumerate(np.minimum(apart, 366 - apart) <= window // 2):
        if len(np.unique(years[near])) >= 5:
            table[row] = np.percentile(values[near], percentiles)
    return pd.DataFrame(table, days, percentiles)


def last_twelve_months(series: pd.Series) -> pd.Series:
    """The year that ends with the last value."""
    end = series.last_valid_index()
    return series[end - pd.Timedelta(days=364) : end]


def yearly_means(months: pd.DataFrame) -> pd.DataFrame:
    """The mean of each year and of its seasons, in the columns ``(variable, season)``.

    A season needs its three months, and December counts towards the next year's. A year needs ten
    months. Anomalies are averaged, so that a year which lost a winter month does not look warm.
    """
    dates = months.index
    usual = months.groupby(dates.month).mean().reindex(range(1, 13))
    anomalies = (months - usual.loc[dates.month].to_numpy()).groupby(dates.year)
    means = {YEAR: anomalies.mean().where(anomalies.count() >= 10) + usual.mean(skipna=False)}
    for name in QUARTERS:
        rows = months[season(dates) == name]
        groups = rows.groupby(rows.index.year + (rows.index.month == 12))
        means[name] = groups.mean().where(groups.count() == 3)
    table = pd.concat(means, axis=1, names=["season", "variable"]).swaplevel(axis=1)
    return table[list(months)].sort_index().rename_axis("year")


def days_a_year(daily: pd.Series, *, below: float = -np.inf, above: float = np.inf) -> pd.Series:
    """How many days of each calendar year were strictly ``below`` or ``above`` a threshold.

    A year is left out if it lacks more than 15 days, or more than 3 of any month, as for the
    ETCCDI's indices. So is every year of a weekly or monthly series.
    """
    first, last = daily.index[[0, -1]].year
    # Rounded, so that 77 °F is not above 25 °C.
    daily = daily.reindex(pd.date_range(f"{first}-01-01", f"{last}-12-31")).round(6)
    missing = daily.isna().resample("MS").sum()
    by_year = missing.groupby(missing.index.year)
    counts = ((daily < below) | (daily > above)).groupby(daily.index.year).sum()
    return counts[(by_year.sum() <= 15) & (by_year.max() <= 3)].rename_axis("year")
