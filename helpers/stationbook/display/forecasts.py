"""Figures of forecasts for several days ahead."""

import textwrap
from collections.abc import Mapping
from itertools import cycle

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, DateFormatter
from matplotlib.figure import SubFigure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stationbook.display.figures import legend_above
from stationbook.display.style import PALETTE, colour
from stationbook.display.words import label, name_of, with_unit

FAN_INCHES, ROW_INCHES = 2.3, 0.25


def skill_by_horizon(skills: pd.DataFrame, reference: str, ax: Axes, metric: str = "RMSE") -> Axes:
    """A line in its band for each experiment: ``skill``, ``low`` and ``high`` by horizon."""
    experiments = skills.groupby("experiment", sort=False)
    for (name, rows), shade in zip(experiments, [colour("blend"), *PALETTE], strict=False):
        days = rows.index.get_level_values("horizon")
        ax.fill_between(days, rows["low"], rows["high"], color=shade, alpha=0.25, linewidth=0)
        ax.plot(days, rows["skill"], "o-", color=shade, markersize=3, label=label(name))
    ax.axhline(0, color=colour("observed"), linewidth=1)
    ax.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set(title=f"Against {name_of(reference)}", xlabel="Days ahead", ylabel=f"Skill in {metric}")
    return ax


def coverage_by_season(covered: pd.DataFrame, level: float) -> None:
    """The ``coverage`` and ``width`` of intervals by horizon, with a line for each season."""
    _, (left, right) = plt.subplots(1, 2)
    for (name, rows), marker in zip(covered.groupby("season"), "osD^", strict=False):
        for ax, key in ((left, "coverage"), (right, "width")):
            days = rows.index.get_level_values("horizon")
            ax.plot(days, rows[key], marker=marker, markersize=3, label=name)
    left.axhline(level, color=colour("observed"), linewidth=1)
    left.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    left.set(xlabel="Days ahead", ylabel="Days inside the interval")
    left.set_ylim(min(0.75, covered["coverage"].min() - 0.02), 1.005)
    right.set(xlabel="Days ahead", ylabel="Mean width (°C)", ylim=(0, None))
    legend_above(left)


def reliability(groups: pd.DataFrame) -> None:
    """How often an event ``happened`` against its ``stated`` chance, and on how many ``days``."""
    _, ax = plt.subplots(figsize=(4.8, 4.2))
    ax.axline((0, 0), slope=1, color=colour("observed"), linewidth=1)
    ax.plot(groups["stated"], groups["happened"], "o-", color=colour("blend"))
    for row in groups.itertuples():
        place = row.stated, row.happened
        ax.annotate(f"{row.days:,} days", place, (7, -10), textcoords="offset points", size=8)
    ax.set(xlabel="Stated chance", ylabel="Days on which it happened")
    ax.set(xlim=(-0.03, 1.17), ylim=(-0.07, 1.03), xticks=[0, 0.2, 0.4, 0.6, 0.8, 1])
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1))


def fan(observed: pd.Series, forecast: pd.DataFrame, level: float, ax: Axes | None = None) -> Axes:
    """Recent observations, and then a forecast in its interval beside the normal."""
    alone, ax = ax is None, ax or plt.subplots()[1]
    last = observed.dropna().tail(1)
    # Every line sets out from the last observation, where nothing is uncertain.
    start = pd.DataFrame(dict.fromkeys(["predicted", "lower", "upper"], last))
    rows = pd.concat([start, forecast.set_index("date")]).asfreq("D")
    ax.plot(observed, ".-", color=colour("observed"), label="Observed")
    ax.plot(rows["predicted"], ".-", color=colour("blend"), label="Forecast", zorder=1.9)
    band = ax.fill_between(rows.index, rows["lower"], rows["upper"], label=f"{level:.0%} interval")
    band.set(color=colour("blend"), alpha=0.2, linewidth=0)
    if rows["climatology"].notna().any():
        ax.plot(rows["climatology"], "--", color=colour("persistence"), label="Normal")
    if rows.filter(["guidance"]).count().any():
        ax.plot(rows["guidance"], "x", color=PALETTE[2], markersize=4, label="Weather model")
    ax.margins(x=0.01)
    ax.set_ylabel(with_unit(str(observed.name)))
    if alone:
        legend_above(ax)
    return ax


def percent(chance: float) -> str:
    """A chance as people read it. Weather is never certain, so neither 0% nor 100% is shown."""
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else f"{chance:.0%}"


def poster(
    panel: SubFigure,
    title: str,
    footnote: str,
    observed: pd.Series,
    forecast: pd.DataFrame,
    level: float,
    thresholds: Mapping[str, float],
) -> None:
    """One forecast, narrow enough for a phone: its fan, and under it a row of figures a day.

    ``thresholds`` gives the °C of each column of chances in ``forecast``.
    """
    ax, below = panel.subplots(2, height_ratios=[FAN_INCHES, ROW_INCHES * (len(forecast) + 1)])
    fan(observed, forecast, level, ax)
    ax.xaxis.set(major_locator=AutoDateLocator(minticks=2, maxticks=5))
    ax.xaxis.set(major_formatter=DateFormatter("%d %b"))
    ax.set_ylabel("°C")
    panel.suptitle(title, x=0.02, ha="left", size=10.5, weight="bold", parse_math=False)
    panel.supxlabel(textwrap.fill(footnote, 72), x=0.02, ha="left", size=8, parse_math=False)
    columns = {
        "": [f"{date:%a %d %b}" for date in forecast["date"]],
        "°C": [f"{value:z.1f}" for value in forecast["predicted"]],
        f"{level:.0%} interval": [
            f"{r.lower:z.0f} to {r.upper:z.0f}" for r in forecast.itertuples()
        ],
    }
    low, high = ax.get_ylim()
    for (name, value), dashes in zip(thresholds.items(), cycle([":", "-.", "-"])):
        shade = PALETTE[0] if name.startswith("below") else PALETTE[1]
        if low - 5 < value < high + 5:  # A distant line would flatten the forecast.
            ax.axhline(value, color=shade, linewidth=1, linestyle=dashes, label=f"{value:g} °C")
        heading = f"{'<' if name.startswith('below') else '>'} {value:g} °C"
        columns[heading] = [percent(chance) for chance in forecast[name]]
    ax.legend(loc="lower left", bbox_to_anchor=(-0.1, 1), ncols=3, columnspacing=1, fontsize=9)
    cells = [list(columns), *zip(*columns.values(), strict=True)]
    table = below.table(cells, cellLoc="right", edges="horizontal", bbox=(-0.1, 0, 1.1, 1))
    table.auto_set_font_size(False)
    table.set_fontsize(min(10, 52 / len(columns)))
    table.auto_set_column_width(range(len(columns)))
    for cell in table.get_celld().values():
        cell.set_edgecolor("#DDDDDD")
    below.set_axis_off()


def poster_inches(days: int) -> float:
    """The height of a ``poster``."""
    return FAN_INCHES + ROW_INCHES * (days + 1) + 1.8
