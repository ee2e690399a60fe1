"""Several studies on one scale of skill."""

from collections.abc import Mapping

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stationbook.display import style
from stationbook.display.verdicts import SIDES, Facts, percent

FLOOR = -1.0  # twice the baseline's error; anything worse is drawn as an arrow at the edge
LOOKS = {"recipe": (style.PALETTE[1], "s"), "past_only": (style.PALETTE[0], "o")}
LEGEND = {"recipe": "The paper's recipe", "past_only": "Only past information"}


def skill_scale(headlines: Mapping[str, Facts]) -> Figure:
    """Under each title, both sides of a study's headline: their skill and its 95% interval."""
    # Narrow, so that its words can be read on a phone.
    with mpl.rc_context(style.settings() | {"text.parse_math": False, "font.size": 11}):
        figure = Figure(figsize=(6.2, 1.2 + 0.72 * len(headlines)))
        ax, values = figure.subplots(), {}
        for number, (title, headline) in enumerate(headlines.items()):
            top = 3.3 * number
            box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
            ax.text(
                0,
                top,
                title,
                transform=ax.get_yaxis_transform(),
                va="center",
                weight="bold",
                bbox=box,
            )
            ax.axhspan(top + 0.5, top + 2.5, color="#F4F4F4", zorder=0)
            for row, key in enumerate(SIDES, 1):
                values[top + row] = _draw(ax, top + row, headline[key], *LOOKS[key])
        for key, (shade, marker) in LOOKS.items():
            ax.plot([], [], marker=marker, color=shade, label=LEGEND[key])
        figure.legend(loc="outside upper center", ncols=2)
        ax.axvline(0, color=style.colour("observed"), linewidth=1)
        low, high = ax.get_xlim()
        ax.set(xlim=(min(low, -0.1), max(high, 0.1)), ylim=(max(values) + 0.7, -0.6))
        ax.set_yticks(list(values), list(values.values()))
        ax.tick_params(axis="y", length=0, labelleft=False, labelright=True)
        ax.spines["left"].set_visible(False)
        ax.grid(axis="y", visible=False)
        ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]))
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        ax.set_xlabel("Skill against the strongest simple baseline; right is better")
    return figure


def _draw(ax: Axes, row: float, side: Facts, shade: str, marker: str) -> str:
    """Draw one side, and return the words that stand beside it."""
    if side["identity"]:
        return "identity"
    if side["skill"] < FLOOR:
        ax.plot(FLOOR, row, "<", color=shade, markersize=8)
    else:
        lower = FLOOR if side["lower"] is None else max(side["lower"], FLOOR)
        ax.hlines(row, lower, side["upper"], color=shade, linewidth=2.5)
        ax.plot(side["skill"], row, marker, color=shade, markersize=6)
    return percent(side["skill"])
