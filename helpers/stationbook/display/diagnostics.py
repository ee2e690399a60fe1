"""Figures of a series' time scales, of a model's residuals and of its intervals."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from scipy import stats

from stationbook.display import figures
from stationbook.display.style import PALETTE, colour
from stationbook.display.words import label
from stationbook.features.kz import Components
from stationbook.features.lags import step_of


def components(series: pd.Series, parts: Components) -> None:
    """A temperature series and its three time scales, each on its own vertical scale."""
    panels = {"observed": series} | {k: part[series.name] for k, part in parts._asdict().items()}
    _, axes = plt.subplots(2, 2, figsize=(8, 4.6), sharex=True)
    for ax, (name, values) in zip(axes.flat, panels.items(), strict=True):
        width = 0.4 if name in ("observed", "short_term") else 1.3
        ax.plot(values.index, values, color=PALETTE[0], linewidth=width)
        ax.set(title=label(name), ylabel="°C")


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
    for ax in (fitted, time):
        ax.axhline(0, **line)
    for ax in (fitted, normal, time):
        ax.set_ylabel("Residual (°C)")


def interval_band(predictions: pd.DataFrame, model: str, ax: Axes | None = None) -> Axes:
    """A model's predictions in their intervals, with the observations that fall outside marked."""
    ax = figures.series(predictions, [model], ax=ax)
    rows = figures.one_test(predictions, [model]).set_index("date")
    rows = rows.asfreq(step_of(rows.index))
    band = ax.fill_between(rows.index, rows["lower"], rows["upper"], label="Interval")
    band.set(color=colour(model), alpha=0.2, linewidth=0)
    missed = rows.query("observed < lower or observed > upper")["observed"]
    ax.scatter(missed.index, missed, marker="x", color=colour("observed"), label="Missed")
    return ax
