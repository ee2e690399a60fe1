"""Figures of a record and its climate. Each makes a new figure."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from stationbook.display.figures import correlogram, legend_above, name_rows
from stationbook.display.style import PALETTE, colour
from stationbook.display.words import label, with_unit
from stationbook.stations.climate import MONTHS, YEAR, Base, last_twelve_months
from stationbook.stations.variables import STEPS_PER_YEAR, Step, variable

COOL, WARM, PALE, INK = PALETTE[0], PALETTE[1], "#DCE9F2", colour("observed")
SHADES = {"tmean": INK, "tmin": COOL, "tmax": WARM}
MARKERS = {"tmean": "o", "tmin": "v", "tmax": "^"}
MONTH_EDGES = np.cumsum([1, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
MIDDLES = (MONTH_EDGES[:-1] + MONTH_EDGES[1:]) / 2


def coverage(data: pd.DataFrame) -> None:
    """A band for each variable, with a mark at every missing value."""
    _, ax = plt.subplots(figsize=(8, 0.8 + 0.28 * data.shape[1]))
    dates, rows = np.nonzero(data.isna().to_numpy())
    ax.hlines(range(data.shape[1]), *data.index[[0, -1]], color=PALE, linewidth=14)
    ax.plot(data.index[dates], rows, "|", color=WARM, markersize=13, rasterized=True)
    name_rows(ax, data.columns)


def breaks(found: pd.DataFrame, data: pd.DataFrame) -> None:
    """The monthly anomalies of each variable that has a break, and their mean between breaks."""
    names = found["variable"].unique()
    _, axes = plt.subplots(
        len(names), sharex=True, squeeze=False, figsize=(8, 0.6 + 1.5 * len(names))
    )
    for ax, name in zip(axes[:, 0], names, strict=True):
        months, dates = data[name].resample("MS").mean(), found.query("variable == @name")["date"]
        anomaly = months - months.groupby(months.index.month).transform("mean")
        level = anomaly.groupby(dates.searchsorted(anomaly.index, side="right")).transform("mean")
        ax.plot(anomaly, color=COOL, linewidth=0.6)
        ax.plot(level.where(anomaly.notna()), color=INK, drawstyle="steps-post")
        for date in dates:
            ax.axvline(date, color=WARM, linestyle="--")
        ax.set(title=f"{label(name)}: monthly anomalies", ylabel=variable(name).unit)


def annual_cycle(
    y: pd.Series,
    normal: pd.Series,
    spread: pd.DataFrame,
    normals: pd.DataFrame,
    base: Base,
    step: Step,
) -> None:
    """The ``normal`` within its ``envelope``, under the record's last year; then precipitation."""
    rain = normals.drop(YEAR).get("precipitation")
    heights = [3] if rain is None else [3, 1.2]
    size = 8, 0.9 + sum(heights)
    _, axes = plt.subplots(
        len(heights), sharex=True, squeeze=False, figsize=size, height_ratios=heights
    )
    ax, bottom = axes[0, 0], axes[-1, 0]
    middle = 365.25 / STEPS_PER_YEAR[step] / 2
    usual = normal.groupby(normal.index.day_of_year).first()
    if spread.notna().any(axis=None):
        low, high = spread.columns[[0, -1]]
        edges = usual + spread[low], usual + spread[high]
        ax.fill_between(
            usual.index + middle, *edges, color="#BFD8EA", label=f"Percentiles {low}–{high}"
        )
    ax.plot(usual.index + middle, usual, color=INK, linewidth=2, label=str(base))
    last = last_twelve_months(y)
    for year, part in last.groupby(last.index.year):
        shade = WARM if year == last.index[-1].year else PALETTE[3]
        look = {"linewidth": 0.9, "marker": "" if step == "day" else "."}
        ax.plot(part.index.day_of_year + middle, part, color=shade, label=str(year), **look)
    ax.set(ylabel=with_unit(str(y.name)), xlim=(1, 367))
    legend_above(ax)
    if rain is not None:
        bars = bottom.bar(MIDDLES, rain, width=24, color=COOL)
        bottom.bar_label(bars, fmt="%.0f", fontsize=9)
        bottom.set(ylabel="Precipitation\n(mm)", ymargin=0.25)
    bottom.set_xticks(MIDDLES, MONTHS)


def yearly_anomalies(anomalies: pd.Series, base: Base, trend: pd.Series) -> None:
    """A bar for each year, and the line of ``trend`` if it has a slope."""
    _, ax = plt.subplots(figsize=(8, 3))
    anomalies = anomalies.dropna()
    ax.bar(anomalies.index, anomalies, color=np.where(anomalies > 0, WARM, COOL))
    _line(ax, anomalies, trend["slope"])
    ax.set(ylabel="Anomaly (°C)", title=f"Each year, against the {base}")


def _line(ax: plt.Axes, yearly: pd.Series, slope: float) -> None:
    years = yearly.index.to_numpy()
    ax.plot(years, yearly.mean() + slope / 10 * (years - years.mean()), color=INK)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def trends(table: pd.DataFrame) -> None:
    """Each variable's trend and its interval, for the year and for each season."""
    _, ax = plt.subplots(figsize=(8, 3))
    seasons, names = table.index.unique("season"), table.index.unique("variable")
    ax.axhline(0, color=INK, linewidth=1)
    for place, name in enumerate(names):
        rows = table.loc[name]
        x = seasons.get_indexer(rows.index) + 0.18 * (place - (len(names) - 1) / 2)
        half = rows["upper"] - rows["slope"]
        ax.errorbar(
            x, rows["slope"], half, fmt=MARKERS[name], color=SHADES[name], label=label(name)
        )
    ax.set_xticks(range(len(seasons)), seasons)
    ax.set_ylabel("Trend (°C a decade)")
    ax.grid(axis="x", visible=False)
    legend_above(ax)


def day_counts(counts: pd.DataFrame, trends: pd.DataFrame) -> None:
    """A panel for each kind of day, with a point for each complete year and any trend."""
    _, axes = plt.subplots(1, counts.shape[1], sharex=True, squeeze=False, figsize=(8, 2.8))
    for ax, (kind, yearly) in zip(axes[0], counts.items(), strict=True):
        ax.plot(yearly.dropna(), "o", color=COOL, markersize=4, clip_on=False)
        _line(ax, yearly.dropna(), trends["slope"].get(kind, np.nan))
        ax.set(title=kind, ylim=(0, 1.1 * max(yearly.max(), 5)))
        ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes[0, 0].set_ylabel("Days a year")


def correlograms(raw: pd.DataFrame, memory: pd.DataFrame, step: Step) -> None:
    """The ``autocorrelation`` of the temperatures, then that of the anomalies and their partial."""
    _, axes = plt.subplots(1, 3, sharey=True, figsize=(8, 3))
    correlogram(raw, "acf", step, ax=axes[0]).set_title("Temperature")
    correlogram(memory, "acf", step, ax=axes[1]).set_title("Anomaly")
    correlogram(memory, "pacf", step, ax=axes[2]).set_title("Anomaly, partial")
