"""The figures that several chapters draw. Each makes a new figure unless it is given ``ax``."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy.stats import gaussian_kde

from stationbook.display.style import PALETTE, colour, colours
from stationbook.display.words import label, name_of, title_of, with_unit
from stationbook.errors import InputError
from stationbook.evaluation.scores import varying
from stationbook.features.lags import step_of


def _axes(ax: Axes | None, rows: int | None = None) -> Axes:
    return ax or plt.subplots(figsize=_size(rows) if rows else None)[1]


def _size(rows: int) -> tuple[float, float]:
    return 8, 1.1 + 0.28 * max(rows, 3)


def name_rows(ax: Axes, keys: Sequence[str] | pd.Index) -> None:
    """Label the rows of a horizontal figure, the first at the top."""
    ax.set_yticks(
        range(len(keys)),
        _labels(keys if isinstance(keys, pd.Index) else pd.Index(keys)),
        parse_math=False,
    )
    ax.set_ylim(len(keys) - 0.4, -0.6)
    ax.grid(axis="y", visible=False)


def _labels(keys: pd.Index) -> list[str]:
    """Ids in words. A station keeps its name, and the levels of an index are joined."""
    wording: dict[Any, Any] = {"station": str, "model": title_of, "horizon": "horizon {}".format}
    levels = [
        [str(wording.get(name, label)(key)) for key in keys.get_level_values(level)]
        for level, name in enumerate(keys.names)
    ]
    return [", ".join(parts) for parts in zip(*levels, strict=True)]


def _colours(index: pd.Index) -> list[str]:
    return colours(index.get_level_values("model" if "model" in index.names else -1))


def one_test(predictions: pd.DataFrame, models: Sequence[str]) -> pd.DataFrame:
    """These models' rows, which must not mix horizons, targets or experiments."""
    rows = predictions[predictions["model"].isin(models)]
    if mixed := varying(rows):
        raise InputError(f"Draw one {mixed[0]} at a time: this table holds several.")
    return rows


def legend_above(ax: Axes, columns: int = 4) -> None:
    """Put the legend over the whole figure, where it hides no data."""
    handles, names = ax.get_legend_handles_labels()
    ax.figure.legend(handles, names, loc="outside upper center", ncols=columns)


def score_bars(scores: pd.DataFrame, metrics: Sequence[str] = ("mae", "rmse", "r2")) -> None:
    """A panel of bars for each metric, with the models in the order of ``scores``."""
    _, axes = plt.subplots(1, len(metrics), figsize=_size(len(scores)), sharey=True, squeeze=False)
    for ax, metric in zip(axes[0], metrics, strict=True):
        bars = ax.barh(range(len(scores)), scores[metric], color=_colours(scores.index))
        ax.bar_label(bars, fmt="%.3f" if metric == "r2" else "%.2f", padding=3, fontsize=8)
        ax.margins(x=0.25)
        ax.set_xlabel(label(metric))
        name_rows(ax, scores.index)


def experiment_dots(scores: pd.DataFrame, xlabel: str, ax: Axes | None = None) -> Axes:
    """One score for models (rows) in several experiments (columns), told apart by marker."""
    ax = _axes(ax, round(1.3 * len(scores)) + 1)
    shades = _colours(scores.index)
    rows = np.arange(len(scores))
    lowest = scores.min(axis=1)
    ax.barh(rows, scores.max(axis=1) - lowest, 0.75, lowest, color="#EEEEEE", zorder=0)
    ax.use_sticky_edges = False
    # Each experiment has its own height within the row, so that equal scores hide nothing.
    heights = np.linspace(-0.5, 0.5, scores.shape[1] + 2)[1:-1]
    for experiment, marker, height in zip(scores, "osD^vPX", heights, strict=False):
        ax.scatter(scores[experiment], rows + height, c=shades, marker=marker, s=26, linewidths=0)
        ax.scatter([], [], color="#333333", marker=marker, label=label(experiment))
    ax.set_xlabel(xlabel)
    name_rows(ax, scores.index)
    legend_above(ax)
    return ax


def differences(
    comparison: pd.DataFrame, reference: str, metric: str = "MAE", ax: Axes | None = None
) -> Axes:
    """The rows of ``compare`` as points with their intervals, against a line at zero."""
    ax = _axes(ax, len(comparison))
    rows, shades = range(len(comparison)), _colours(comparison.index)
    ax.axvline(0, color=colour("observed"), linewidth=1)
    ax.hlines(rows, comparison["lower"], comparison["upper"], colors=shades, linewidth=2.5)
    ax.scatter(comparison["difference"], rows, c=shades, s=22, zorder=3)
    ax.set_xlabel(f"{metric} less that of {name_of(reference)} (°C); left of 0 is better")
    name_rows(ax, comparison.index)
    return ax


def importance_bars(
    importances: pd.Series, xlabel: str, model: str = "linear", ax: Axes | None = None
) -> Axes:
    """Bars by predictor, the largest in size first, in the colour of ``model``."""
    ordered = importances.sort_values(key=abs, ascending=False)
    ax = _axes(ax, len(ordered))
    bars = ax.barh(range(len(ordered)), ordered, color=colour(model))
    ax.bar_label(bars, fmt="%.3f", padding=3, fontsize=8)
    ax.margins(x=0.15)
    ax.set_xlabel(xlabel)
    name_rows(ax, ordered.index)
    return ax


def series(predictions: pd.DataFrame, models: Sequence[str], ax: Axes | None = None) -> Axes:
    """Observed and predicted values against time. A gap in the dates is a gap in the lines."""
    ax = _axes(ax)
    predictions = one_test(predictions, models)
    lines = predictions.groupby(["date", "model"])["predicted"].mean().unstack()[list(models)]
    lines.insert(0, "observed", predictions.groupby("date")["observed"].first())
    lines = lines.asfreq(step_of(lines.index))
    for (name, line), shade in zip(lines.items(), colours(lines.columns), strict=True):
        width = 0.6 if len(lines) > 400 else 1.3
        ax.plot(line.index, line, color=shade, linewidth=width, label=title_of(name))
    ax.set_ylabel(with_unit(predictions["target"].iloc[0]))
    return ax


def scatter(predictions: pd.DataFrame, model: str, ax: Axes | None = None) -> Axes:
    """Predicted against observed, with the line on which they would agree."""
    ax = _axes(ax)
    rows = one_test(predictions, [model])
    points: dict[str, Any] = {"s": 5, "alpha": 0.35, "linewidths": 0, "rasterized": True}
    ax.scatter(rows["observed"], rows["predicted"], color=colour(model), **points)
    middle = rows["observed"].mean()
    ax.axline((middle, middle), slope=1, color=colour("observed"), linewidth=0.8)
    ax.set(xlabel="Observed (°C)", ylabel="Predicted (°C)", title=label(model))
    return ax


def residual_histogram(predictions: pd.DataFrame, model: str, ax: Axes | None = None) -> Axes:
    """The distribution of observed less predicted, with a smooth density over it."""
    ax = _axes(ax)
    rows = one_test(predictions, [model])
    residuals = rows["observed"] - rows["predicted"]
    if residuals.std() > 1e-6:
        ax.hist(residuals, bins=50, density=True, color=colour(model), alpha=0.8)
        grid = np.linspace(residuals.min(), residuals.max(), 150)
        ax.plot(grid, gaussian_kde(residuals)(grid), color=colour("observed"), linewidth=1)
    else:
        ax.text(0.5, 0.5, "Every residual is zero", ha="center", transform=ax.transAxes)
    ax.set(xlabel="Observed less predicted (°C)", ylabel="Density (per °C)", title=label(model))
    return ax


def grouped_bars(scores: pd.DataFrame, ylabel: str, ax: Axes | None = None) -> Axes:
    """Bars for models (columns) side by side within groups (rows), such as seasons."""
    ax = _axes(ax)
    shades = _colours(scores.columns)
    scores.rename(columns=label).plot.bar(ax=ax, color=shades, rot=0, width=0.8, legend=False)
    ax.set(xlabel="", ylabel=ylabel)
    ax.grid(axis="x", visible=False)
    legend_above(ax)
    return ax


def correlogram(
    table: pd.DataFrame, which: str = "acf", step: str = "day", ax: Axes | None = None
) -> Axes:
    """The ``acf`` or ``pacf`` column of ``autocorrelation``, with its 5% limits shaded."""
    ax = _axes(ax)
    limit = table["limit"].iloc[0]
    ax.axhspan(-limit, limit, color="#CCCCCC", linewidth=0)
    ax.bar(table.index, table[which], width=0.6, color=PALETTE[0])
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    name = {"acf": "Autocorrelation", "pacf": "Partial autocorrelation"}[which]
    ax.set(xlabel=f"Lag ({step}s)", ylabel=name)
    return ax
