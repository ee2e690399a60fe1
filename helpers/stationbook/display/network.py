"""Figures of one experiment at many stations."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stationbook.display.figures import name_rows
from stationbook.display.style import colour, colours
from stationbook.display.words import label, name_of


def station_skills(by_station: pd.DataFrame, model: str, reference: str, own: str) -> None:
    """One model's skill at each station, and the station's place; the row of ``own`` is shaded."""
    rows = by_station.loc[model].sort_values("skill", ascending=False)
    left, right = _skill_and_rank(rows, "place", [colour(model)] * len(rows), reference)
    left.set_title(label(model))
    right.set_xlabel("Place among the stations")
    if own in rows.index:
        row = rows.index.get_loc(own)
        for ax in (left, right):
            ax.axhspan(row - 0.5, row + 0.5, color="#FFF2B3", zorder=0)
        left.get_yticklabels()[row].set_fontweight("bold")


def model_ranks(overall: pd.DataFrame, reference: str) -> None:
    """Each model's mean skill and mean rank over the stations."""
    _, right = _skill_and_rank(overall, "rank", colours(overall.index), reference)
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
