"""One experiment against another, as ``evaluation.paired`` tests them: in words and figures."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.ticker import PercentFormatter
from scipy import stats

from stationbook.display import figures
from stationbook.display.style import colour, colours
from stationbook.display.verdicts import percent
from stationbook.display.words import LEVEL, label, name_of, p_text


def outcomes(table: pd.DataFrame) -> pd.Series:
    """For each row of ``across``: "better", "worse" or "unclear"."""
    lower = table["mae"] < table["against_mae"]
    return lower.map({True: "better", False: "worse"}).where(table["p_value"] < LEVEL, "unclear")


def changes(table: pd.DataFrame, opening: str = "") -> str:
    """Rows of ``across`` as sentences, the first after ``opening``; each gives its interval."""
    sentences = []
    for name, outcome in outcomes(table).items():
        row = table.loc[name]
        digits = 2 if abs(row["mae"] - row["against_mae"]) >= 0.02 else 3
        errors = f"MAE from {row['against_mae']:.{digits}f} to {row['mae']:.{digits}f} °C"
        bounded = row["lower"] > -float("inf")
        span = f"{percent(row['lower'])} to {percent(row['upper'])}" if bounded else "unbounded"
        claims = {
            "better": f"{name_of(name)} clearly gains",
            "worse": f"{name_of(name)} clearly loses",
            "unclear": f"the test cannot tell whether {name_of(name)} gains",
        }
        sentences.append(
            f"{claims[outcome]}: {errors}, a skill of {percent(row['skill'])} (95% interval "
            f"{span}, {p_text(row['p_value'])})."
        )
    sentences[0] = f"{opening} {sentences[0]}".lstrip()
    return " ".join(each[0].upper() + each[1:] for each in sentences)


def within_margin(differences: pd.Series, margin: float) -> str:
    """Whether yearly differences in MAE show one side "at least as good", to within ``margin``.

    Only an interval wholly below the margin shows that, and only a clear loss refutes it. The
    interval is Student's: resampling a handful of years would give far too narrow a one.
    """
    half = stats.t.ppf(0.975, differences.count() - 1) * differences.sem()
    lower, upper = differences.mean() - half, differences.mean() + half
    if upper < margin:
        finding = "supported"
    elif lower > 0:
        finding = "not supported"
    else:
        finding = "this record cannot tell"
    return (
        f"{finding}. The difference in MAE is {differences.mean():+z.3f} °C (95% interval "
        f"{lower:+z.3f} to {upper:+z.3f} °C)."
    )


def skill_intervals(questions: Mapping[str, pd.DataFrame]) -> None:
    """A titled panel for each table of ``skill``, ``lower`` and ``upper`` by model."""
    heights = [len(table) + 1 for table in questions.values()]
    size = (8, 0.6 + 0.35 * len(heights) + 0.24 * sum(heights))
    _, axes = plt.subplots(len(heights), figsize=size, squeeze=False, height_ratios=heights)
    for ax, (title, table) in zip(axes.flat, questions.items(), strict=True):
        rows, shades = range(len(table)), colours(table.index)
        # An interval with no lower end runs to the edge of the panel.
        lower = table["lower"].clip(lower=min(table["skill"].min(), 0) - 1)
        ax.axvline(0, color=colour("observed"), linewidth=1)
        ax.hlines(rows, lower, table["upper"], colors=shades, linewidth=2.5)
        ax.scatter(table["skill"], rows, c=shades, s=22, zorder=3)
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        ax.set_title(title)
        figures.name_rows(ax, table.index)
    ax.set_xlabel("Skill: the share of the MAE that is removed; right of 0 answers yes")


def fold_boxes(scores: pd.DataFrame) -> None:
    """For each metric, boxes of the models' scores. Columns are ``(metric, model)``, rows folds."""
    metrics, models = scores.columns.unique(0), scores.columns.unique(1)
    size = (8, 1.1 + 0.28 * len(models))
    _, axes = plt.subplots(1, len(metrics), figsize=size, sharey=True, squeeze=False)
    for ax, metric in zip(axes.flat, metrics, strict=True):
        drawn = ax.boxplot(
            scores[metric][models],
            positions=range(len(models)),
            orientation="horizontal",
            patch_artist=True,
            manage_ticks=False,
            widths=0.6,
            medianprops={"color": "white"},
            flierprops={"markersize": 2},
        )
        for box, shade in zip(drawn["boxes"], colours(models), strict=True):
            box.set(facecolor=shade, linewidth=0)
        ax.set_xlabel(label(metric))
        figures.name_rows(ax, models)
