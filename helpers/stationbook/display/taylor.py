"""The Taylor diagram."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.projections.polar import PolarAxes

from stationbook.display.style import colour, colours
from stationbook.display.words import label

CORRELATIONS = np.array([0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])


def taylor_diagram(scores: pd.DataFrame, ax: PolarAxes) -> PolarAxes:
    """Place each model by its correlation (the angle) and its spread (the radius).

    Both are relative to the observations, which lie at 1 on the horizontal axis. A model's
    distance from them is its RMSE, less any bias, in observed standard deviations.

    Parameters
    ----------
    scores : pandas.DataFrame
        By model, the columns ``r`` and ``sd_ratio`` of ``hydrological_scores``.
    ax : PolarAxes
        As from ``plt.subplots(subplot_kw={"polar": True})``.

    References
    ----------
    Taylor (2001), doi:10.1029/2000JD900719.
    """
    ticks = np.union1d(CORRELATIONS, -CORRELATIONS) if (scores["r"] < 0).any() else CORRELATIONS
    widest, reach = np.pi if ticks[0] < 0 else np.pi / 2, 1.15 * max(1, scores["sd_ratio"].max())
    ax.set_thetagrids(np.degrees(np.arccos(ticks)), [f"{tick:zg}" for tick in ticks])
    ax.set(xlim=(0, widest), ylim=(0, reach))
    ax.set_xlabel("Standard deviation / observed", labelpad=18)
    ax.text(np.pi / 4, 1.2 * reach, "Correlation", rotation=-45, ha="center", va="center")

    angle, radius = np.meshgrid(np.linspace(0, widest, 90), np.linspace(0, reach, 60))
    _arcs(ax, angle, radius, np.abs(radius * np.exp(1j * angle) - 1), [0.25, 0.5, 0.75, 1])

    ax.plot(0, 1, "*", color=colour("observed"), markersize=12, clip_on=False, label="Observed")
    _mark(ax, np.arccos(scores["r"].clip(-1, 1)), scores["sd_ratio"])
    return ax


def taylor_detail(scores: pd.DataFrame, ax: Axes) -> Axes:
    """The patch of `taylor_diagram` that holds the models, magnified on straight axes."""
    _mark(ax, scores["sd_ratio"], scores["r"])
    ax.margins(0.12)
    ax.invert_yaxis()
    ax.set(xlabel="Standard deviation / observed", ylabel="Correlation")
    spread, r = np.meshgrid(np.linspace(*ax.get_xlim(), 60), np.linspace(*ax.get_ylim(), 60))
    _arcs(ax, spread, r, np.sqrt(np.maximum(1 + spread**2 - 2 * spread * r, 0)), 4)
    return ax


def _arcs(ax: Axes, x: np.ndarray, y: np.ndarray, distance: np.ndarray, levels: Any) -> None:
    arcs = ax.contour(x, y, distance, levels, colors="0.6", linewidths=0.7, linestyles="--")
    arcs.clabel(fontsize=7)


def _mark(ax: Axes, x: pd.Series, y: pd.Series) -> None:
    """A marker for each model. Hollow ones stay visible where models coincide."""
    for model, shade, marker in zip(x.index, colours(x.index), cycle("osD^vPX<>"), strict=False):
        ax.plot(
            x[model], y[model], marker, color=shade, fillstyle="none", mew=1.4, label=label(model)
        )
