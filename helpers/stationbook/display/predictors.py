"""Figures of how predictors repeat one another, and of which ones a model leans on."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from stationbook.display import figures
from stationbook.display.style import colour
from stationbook.display.words import label

MOST_ANNOTATED = 14  # columns; in a wider heatmap the numbers would not fit


def heatmap(table: pd.DataFrame, ax: Axes, scale: str, signed: bool = True) -> None:
    """Values as shades from -1 (or, unless ``signed``, 0) to 1, with a colour bar."""
    reach = max(1, table.abs().max(axis=None))
    shades = ("RdBu_r", -reach) if signed else ("Greens", 0)
    image = ax.imshow(table, cmap=shades[0], vmin=shades[1], vmax=reach, aspect="auto")
    ax.figure.colorbar(image, ax=ax, label=scale)
    names = [label(name) for name in table.columns]
    ax.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(table)), [label(name) for name in table.index])
    ax.tick_params(labelsize=8)
    ax.grid(False)
    for (row, column), value in np.ndenumerate(table):
        if np.isfinite(value) and table.shape[1] <= MOST_ANNOTATED:
            ink = "white" if abs(value) > 0.6 * reach else "black"
            text = ax.text(column, row, f"{value:z.2f}", ha="center", va="center", size=8, c=ink)
            text.set_in_layout(False)


def correlations(correlation: pd.DataFrame) -> None:
    """The lower triangle of a correlation matrix."""
    below = correlation.where(np.tri(len(correlation), k=-1, dtype=bool)).iloc[1:, :-1]
    heatmap(below, plt.subplots(figsize=(8, 2.4 + 0.26 * len(below)))[1], "Pearson r")


def weights(experiments: Mapping[str, pd.DataFrame]) -> None:
    """Each experiment's ``mean_weights``: coefficients and importances, each on its own scale."""
    table = pd.concat({label(name): each.rename(index=label) for name, each in experiments.items()})
    table.index = [f"{name}: {predictor}" for name, predictor in table.index]
    kinds = list(table.columns.unique(0))
    _, axes = plt.subplots(
        1,
        len(kinds),
        figsize=(8, 2 + 0.24 * len(table)),
        sharey=True,
        squeeze=False,
        width_ratios=[table[kind].shape[1] for kind in kinds],
    )
    scales = {"coefficient": "Standardised coefficient", "importance": "Share of the importance"}
    for ax, kind in zip(axes.flat, kinds, strict=True):
        heatmap(table[kind], ax, scales[kind], signed=kind == "coefficient")
        for edge in np.cumsum([len(each) for each in experiments.values()])[:-1]:
            ax.axhline(edge - 0.5, color=colour("observed"), linewidth=1)


def relevance(
    experiments: Mapping[str, pd.DataFrame], xlabel: str, model: str, line: float
) -> None:
    """For each experiment, ``bootstrap_mean`` of an importance as bars, against a ``line``."""
    rows = max(map(len, experiments.values()))
    _, axes = plt.subplots(1, len(experiments), figsize=(8, 1.2 + 0.26 * rows), squeeze=False)
    for ax, (name, table) in zip(axes.flat, experiments.items(), strict=True):
        table = table.sort_values("mean", ascending=False)
        ax.barh(range(len(table)), table["mean"], color=colour(model))
        ax.hlines(range(len(table)), table["lower"], table["upper"], color=colour("observed"))
        ax.axvline(line, color=colour("observed"), linewidth=0.8)
        figures.name_rows(ax, table.index)
        ax.set(title=label(name), xlabel=xlabel, ylim=(rows - 0.4, -0.6))
