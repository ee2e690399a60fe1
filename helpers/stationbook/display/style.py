"""One look for every figure, and one colour for each model."""

import zlib
from collections.abc import Iterable
from itertools import chain, cycle
from typing import Any

import matplotlib as mpl

# Hues from the colour-blind-safe schemes of Okabe and Ito and of Paul Tol. Baselines are greys
# and browns, so that a model in colour has a baseline to beat.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#332288", "#882255"]
COLOURS = {
    "observed": "#111111",
    "persistence": "#555555",
    "climatology": "#AAAAAA",
    "calendar": "#C2B280",
    "damped_persistence": "#8C6D46",
    "midpoint": "#7F8FA0",
    "magnus": "#9A8FA0",
    "linear": "#0072B2",
    "ridge": "#56B4E9",
    "lasso": "#332288",
    "seasonal_linear": "#332288",
    "elastic_net": "#6699CC",
    "huber": "#004488",
    "pls": "#44AA99",
    "svr": "#882255",
    "knn": "#DDCC77",
    "tree": "#999933",
    "quantile_tree": "#117733",
    "random_forest": "#009E73",
    "random_subspace": "#44BB99",
    "gradient_boosting": "#E69F00",
    "additive_regression": "#EEAA33",
    "xgboost": "#D55E00",
    "m5p": "#CC3311",
    "mlp": "#CC79A7",
    "lstm": "#AA4499",
    "arima": "#33BBEE",
    "blend": "#AA3377",
    "blend_with_neighbours": "#0072B2",
}


def colour(model: str) -> str:
    """The model's colour, which is the same on every page."""
    return COLOURS.get(model, PALETTE[zlib.crc32(str(model).encode()) % len(PALETTE)])


def colours(models: Iterable[str]) -> list[str]:
    """A colour for each model in one figure. Those that the book does not know get spare ones."""
    models = list(models)
    taken = {COLOURS.get(model) for model in models}
    more = map(mpl.colors.to_hex, mpl.color_sequences["tab20b"])
    spare = cycle(shade for shade in chain(PALETTE[1:], PALETTE[:1], more) if shade not in taken)
    given = {model: COLOURS.get(model) or next(spare) for model in dict.fromkeys(models)}
    return [given[model] for model in models]


def use() -> None:
    """Make the book's style matplotlib's default."""
    mpl.rcParams.update(settings())


def settings() -> dict[Any, Any]:
    """The book's style, as for ``matplotlib.rc_context``."""
    return {
        "figure.figsize": (8, 3.6),
        "figure.constrained_layout.use": True,
        "figure.facecolor": "white",
        "savefig.dpi": 125,
        "font.size": 10,
        "axes.prop_cycle": f"cycler(color={PALETTE})",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "axes.titlesize": 11,
        "axes.titlelocation": "left",
        "grid.color": "#E6E6E6",
        "lines.linewidth": 1.4,
        "legend.frameon": False,
        "date.converter": "concise",
        "image.cmap": "cividis",
    }
