"""An evaluation's figures."""

from collections.abc import Callable
from itertools import cycle
from typing import TYPE_CHECKING

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stationbook.display import figures, style
from stationbook.display.words import label, name_of, title_of
from stationbook.errors import InputError
from stationbook.study.wording import ahead, with_unit

if TYPE_CHECKING:
    from stationbook.study.outcome import Evaluation

STEPS_SHOWN = 90
FLOOR = -1.0  # a skill below this would crush the rest, and is written out instead


def _rows(result: "Evaluation", figure: Figure) -> list[tuple[int, mpl.axes.Axes]]:
    """A panel for each horizon, with a row for each model."""
    heights = [len(result.scores(horizon)) for horizon in result.horizons]
    figure.set_size_inches(8, 0.6 + 0.45 * len(heights) + 0.26 * sum(heights))
    axes = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)
    return list(zip(result.horizons, axes[:, 0], strict=True))


def _colours(result: "Evaluation") -> dict[str, str]:
    names = result.predictions["model"].unique()
    return dict(zip(names, style.colours(names), strict=True))


def _skill(result: "Evaluation", figure: Figure) -> None:
    """Each model's skill against the strongest baseline, with its 95% interval."""
    for horizon, ax in _rows(result, figure):
        scores, colours = result.scores(horizon), _colours(result)
        ax.axvline(0, color=style.colour("observed"), linewidth=1)
        for row, (name, skill, low, high) in enumerate(
            scores[["skill", "lower", "upper"]].itertuples()
        ):
            if skill >= FLOOR:
                ax.hlines(row, max(low, 1.1 * FLOOR), high, color=colours[name], linewidth=2.5)
                ax.plot(skill, row, "o", color=colours[name], markersize=5)
            elif skill < FLOOR:
                edge = ax.get_yaxis_transform()
                ax.text(0.01, row, f"← {skill:,.0%}", transform=edge, va="center", fontsize=8)
        figures.name_rows(ax, scores.index)
        ax.set_title(f"{ahead(result, horizon)}, against {name_of(scores['baseline'].iloc[0])}")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set_xlabel("Skill: the share of that baseline's MAE removed; right of 0 is better")


def _errors(result: "Evaluation", figure: Figure) -> None:
    """The mean absolute error of each model and baseline."""
    colours, name = _colours(result), with_unit(result, "MAE")
    if len(result.horizons) == 1:
        ((horizon, ax),) = _rows(result, figure)
        mae = result.scores()["mae"]
        bars = ax.barh(range(len(mae)), mae, color=[colours[model] for model in mae.index])
        ax.bar_label(bars, fmt="%.2f", padding=3, fontsize=8)
        figures.name_rows(ax, mae.index)
        ax.set(title=ahead(result, horizon), xlabel=name)
        return
    ax = figure.subplots()
    markers = cycle("sD^vP")  # The baselines' greys are too alike to tell them apart.
    for model, mae in result.summary["mae"].unstack(sort=False).items():
        line = "o-" if model in result.models else f"{next(markers)}--"
        ax.plot(mae.dropna(), line, color=colours[model], markersize=5, label=title_of(model))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel=f"Horizon ({result.station.step}s)", ylabel=name)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def _series(result: "Evaluation", figure: Figure) -> None:
    """The end of the test: the observations, the best model and the strongest baseline."""
    horizon = result.horizons[0]
    rows = result.predictions.query("horizon == @horizon")
    rows = rows[rows["date"].isin(rows["date"].drop_duplicates().nlargest(STEPS_SHOWN))]
    shown = list(dict.fromkeys([result.best(), result.scores()["baseline"].iloc[0]]))
    ax = figures.series(rows, shown, figure.subplots())
    for line, model in zip(ax.lines[1:], shown, strict=True):
        line.set_color(_colours(result)[model])
    ax.lines[-1].set_linestyle("--")
    ax.set(title=ahead(result, horizon), ylabel=with_unit(result, label(result.target)))
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3)


def _scatter(result: "Evaluation", figure: Figure) -> None:
    """The best model's predictions against the observations."""
    figure.set_size_inches(4.6, 4.2)
    horizon, best = result.horizons[0], result.best()
    ax = figures.scatter(result.predictions.query("horizon == @horizon"), best, figure.subplots())
    ax.collections[0].set_color(_colours(result)[best])
    ax.set(xlabel=with_unit(result, "Observed"), ylabel=with_unit(result, "Predicted"))
    ax.set_title(f"{title_of(best)}, {ahead(result, horizon).lower()}")


PICTURES = {"skill": _skill, "errors": _errors, "series": _series, "scatter": _scatter}


def draw(result: "Evaluation", which: str, new_figure: Callable[[], Figure] = Figure) -> Figure:
    """One of ``PICTURES``, in the book's style, leaving the user's own style as it was."""
    if which not in PICTURES:
        raise InputError(f"The figures are {', '.join(PICTURES)}; there is no {which!r}.")
    # A name with dollar signs in it is no formula.
    with mpl.rc_context(style.settings() | {"text.parse_math": False}):
        figure = new_figure()
        PICTURES[which](result, figure)
        if result.hindsight:
            figure.suptitle("With hindsight", x=0.99, ha="right", fontsize=10, weight="bold")
    return figure
