"""The Taylor diagram."""

from itertools import cycle

import numpy as np
import pandas as pd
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
    distance = np.abs(radius * np.exp(1j * angle) - 1)
    levels = [0.25, 0.5, 0.75, 1]
    arcs = ax.contour(
        angle, radius, distance, levels, colors="0.6", linewidths=0.7, linestyles="--"
    )
    arcs.clabel(fontsize=7)

    ax.plot(0, 1, "*", color=colour("observed"), markersize=12, clip_on=False, label="Observed")
    looks = zip(colours(scores.index), cycle("osD^vPX<>"), strict=False)
    for (model, row), (shade, marker) in zip(scores.iterrows(), looks, strict=True):
        # Hollow markers stay visible where models coincide.
        point = np.arccos(np.clip(row["r"], -1, 1)), row["sd_ratio"]
        ax.plot(*point, marker, color=shade, fillstyle="none", mew=1.4, label=label(model))
    return ax
