"""Figures of a series' time scales, of a model's residuals and of its intervals."""

from collections.abc import Mapping, Sequence
from math import ceil

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from scipy import stats

from stationbook.display import figures
from stationbook.display.style import PALETTE, colour, colours
from stationbook.display.words import label, with_unit
from stationbook.features.kz import Components
from stationbook.features.lags import step_of

WHOLE_WINDOW = 0.95  # the share of a filter's reach that must have values


def components(
    series: pd.Series, parts: Components, dates: slice | None = None, reach: int = 0
) -> None:
    """A temperature series and its three time scales, each on its own vertical scale.

    Only ``dates`` are drawn. Where the long-term part lies within ``reach`` steps of an end of
    the series or of a long hole, it is dotted: the filter's window was cut short there.
    """
    panels = {"observed": series} | {k: part[series.name] for k, part in parts._asdict().items()}
    present = series.notna().rolling(2 * reach + 1, center=True).mean()
    whole, shown = present.fillna(0) >= WHOLE_WINDOW, dates or slice(None)
    _, axes = plt.subplots(2, 2, figsize=(8, 4.6), sharex=True)
    for ax, (name, values) in zip(axes.flat, panels.items(), strict=True):
        width = 0.4 if name in ("observed", "short_term") else 1.3
        if name == "long_term" and reach and not whole.loc[shown].all():
            ax.plot(values.loc[shown], ":", color=colour("climatology"), label="Window cut short")
            ax.legend()
            values = values.where(whole)
        ax.plot(values.loc[shown], color=PALETTE[0], linewidth=width)
        ax.set(title=label(name), ylabel="°C")


def tested_days(experiments: Mapping[str, pd.DataFrame], models: Sequence[str]) -> None:
    """A panel for each table of predictions, with the dates that were tested set end to end."""
    size = (8, 0.8 + 1.5 * len(experiments))
    _, axes = plt.subplots(len(experiments), figsize=size, squeeze=False)
    for ax, (name, predictions) in zip(axes.flat, experiments.items(), strict=True):
        rows = figures.one_test(predictions, models)
        lines = rows.pivot(index="date", columns="model", values="predicted")[list(models)]
        lines["observed"] = rows.groupby("date")["observed"].first()
        _draw_lines(_end_to_end(lines, ax), ax)
        ax.set(title=label(name), ylabel="°C")
    figures.legend_above(ax, 6)


def residual_panels(predictions: pd.DataFrame, model: str) -> None:
    """Residuals against predictions, as a histogram, against normal quantiles and over time."""
    rows = figures.one_test(predictions, [model]).set_index("date")
    residual = rows["observed"] - rows["predicted"]
    _, ((fitted, spread), (normal, time)) = plt.subplots(2, 2, figsize=(8, 5.2))
    dots = {"s": 5, "alpha": 0.5, "linewidths": 0, "color": colour(model), "rasterized": True}
    line = {"color": colour("observed"), "linewidth": 0.8}

    fitted.scatter(rows["predicted"], residual, **dots)
    fitted.set(title="(a) Against the prediction", xlabel="Predicted (°C)")
    figures.residual_histogram(predictions, model, ax=spread).set_title("(b) Distribution")
    (expected, ordered), (slope, intercept, _) = stats.probplot(residual)
    normal.scatter(expected, ordered, **dots)
    normal.axline((0, intercept), slope=slope, **line)
    normal.set(title="(c) Q–Q plot", xlabel="Normal quantile (standard deviations)")
    time.scatter(residual.index, residual, **dots)
    time.set(title="(d) Over time")
    few = AutoDateLocator(minticks=2, maxticks=6)
    time.xaxis.set(major_locator=few, major_formatter=ConciseDateFormatter(few))
    for ax in (fitted, time):
        ax.axhline(0, **line)
    for ax in (fitted, normal, time):
        ax.set_ylabel("Residual (°C)")


def interval_band(predictions: pd.DataFrame, model: str, ax: Axes | None = None) -> Axes:
    """A model's predictions in their intervals, with the observations that fall outside marked."""
    ax = ax or plt.subplots()[1]
    rows = figures.one_test(predictions, [model]).set_index("date").sort_index()
    ax.set_ylabel(with_unit(rows["target"].iloc[0]))
    rows = _end_to_end(rows, ax)
    _draw_lines(rows[["predicted", "observed"]].rename(columns={"predicted": model}), ax)
    band = ax.fill_between(rows.index, rows["lower"], rows["upper"], label="Interval")
    band.set(color=colour(model), alpha=0.2, linewidth=0)
    missed = rows.query("observed < lower or observed > upper")["observed"]
    ax.scatter(missed.index, missed, marker="x", color=colour("observed"), label="Missed")
    return ax


def _end_to_end(rows: pd.DataFrame, ax: Axes) -> pd.DataFrame:
    """Dated rows by their place along an axis, on which any gap is one blank row wide."""
    dates = rows.index
    after_gap = ~(dates - step_of(dates)).isin(dates)
    places = np.arange(len(dates)) + after_gap.cumsum()
    ticks = slice(None, None, ceil(len(dates) / 6))
    ax.set_xticks(places[ticks], dates[ticks].strftime("%d %b %Y"))
    return rows.set_axis(places).reindex(range(places[-1] + 1))


def _draw_lines(lines: pd.DataFrame, ax: Axes) -> None:
    for (name, line), shade in zip(lines.items(), colours(lines.columns), strict=True):
        ax.plot(line, color=shade, linewidth=0.5 if len(lines) > 400 else 1.1, label=label(name))
