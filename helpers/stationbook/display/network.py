"""Figures of one experiment at many stations."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stationbook.display.figures import name_rows
from stationbook.display.style import colour, colours
from stationbook.display.words import label, name_of
from stationbook.evaluation.network import Years
from stationbook.models.baselines import BASELINES


def records(days: pd.DataFrame, years: Years) -> None:
    """The ``days_by_year`` of each station as shades, with the test years boxed."""
    _, ax = plt.subplots(figsize=(8, 1.2 + 0.25 * days.shape[1]))
    edges = [*days.index, days.index[-1] + 1], np.arange(days.shape[1] + 1) - 0.5
    shades = ax.pcolormesh(*edges, days.T, cmap="Blues", vmin=0, vmax=500)
    ax.axvspan(years.first, years.last + 1, facecolor="none", edgecolor="black", linewidth=2)
    name_rows(ax, days.columns)
    ax.grid(False)
    ax.set_xlabel("Year")
    plt.colorbar(shades, label="Days with a temperature").ax.set_ylim(0, 366)


def correlations(alike: pd.DataFrame) -> None:
    """A heatmap of the correlations between stations, the most typical first."""
    order, every = alike.mean().sort_values(ascending=False).index, 1 + len(alike) // 30
    _, ax = plt.subplots(figsize=(6.5, 5.2))
    shades = ax.imshow(alike.loc[order, order], cmap="RdBu_r", vmin=-1, vmax=1)
    ticks = range(0, len(order), every), list(order[::every])
    ax.set_xticks(*ticks, rotation=90, parse_math=False)
    ax.set_yticks(*ticks, parse_math=False)
    ax.grid(False)
    plt.colorbar(shades, label="Correlation of the gains")


def station_skills(by_station: pd.DataFrame, model: str, reference: str, own: str) -> None:
    """One model's skill at each station, and the station's place; the row of ``own`` is shaded."""
    rows = by_station.loc[model].sort_values("skill", ascending=False)
    left, right = _skill_and_rank(rows, "place", [colour(model)] * len(rows), reference)
    left.set_title(label(model), parse_math=False)
    right.set_xlabel("Place among the stations")
    if own in rows.index:
        row = rows.index.get_loc(own)
        for ax in (left, right):
            ax.axhspan(row - 0.5, row + 0.5, color="#FFF2B3", zorder=0)
        left.get_yticklabels()[row].set_fontweight("bold")


def model_ranks(overall: pd.DataFrame, reference: str) -> None:
    """Each model's mean skill and mean rank over the stations.

    A baseline that lies far from the models would crush them together, so its skill is written out.
    """
    left, right = _skill_and_rank(overall, "rank", colours(overall.index), reference)
    near = overall[~overall.index.isin(BASELINES) | (overall.index == reference)]
    low, high = near["skill_lower"].min(), near["skill_upper"].max()
    reach = max(high - low, 0.01)
    near = overall[overall["skill"].between(low - reach, high + reach)]
    low, high = near["skill_lower"].min(), near["skill_upper"].max()
    left.set_xlim(low - 0.1 * reach, high + 0.1 * reach)
    for row, skill in enumerate(overall["skill"]):
        if not low <= skill <= high:
            x, side, text = (0.01, "left", "← {}") if skill < low else (0.99, "right", "{} →")
            words = text.format(f"{skill:+.0%}".replace("-", "−"))
            left.text(x, row, words, transform=left.get_yaxis_transform(), ha=side, va="center")
    right.set_xlabel("Mean rank (1 is best)")


def _skill_and_rank(
    table: pd.DataFrame, rank: str, shades: list[str], reference: str
) -> tuple[Axes, Axes]:
    size = 8, 1.3 + 0.25 * max(len(table), 3)
    _, (left, right) = plt.subplots(1, 2, figsize=size, sharey=True, width_ratios=[3, 2])
    rows = range(len(table))
    for ax, key in ((left, "skill"), (right, rank)):
        ax.hlines(rows, table[f"{key}_lower"], table[f"{key}_upper"], colors=shades, linewidth=2.5)
        ax.scatter(table[key], rows, c=shades, s=26, zorder=3)
        name_rows(ax, table.index)
    left.axvline(0, color=colour("observed"), linewidth=1)
    left.set_xlabel(f"Skill in MAE against {name_of(reference)}")
    left.xaxis.set_major_locator(MaxNLocator(5))
    left.xaxis.set_major_formatter(PercentFormatter(1))
    right.set_xlim(0.6, len(table) + 0.4)
    right.xaxis.set_major_locator(MaxNLocator(integer=True))
    return left, right
