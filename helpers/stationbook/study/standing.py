"""One model's standing in one experiment, as the plain facts that front pages are written from."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from stationbook.display.words import LEVEL
from stationbook.evaluation.summary import summarise
from stationbook.models.baselines import BASELINES
from stationbook.stations.variables import VARIABLES

ROUNDING = 0.2  # °C: the MAE of a midpoint that was rounded, even to whole degrees Fahrenheit


def standing(
    predictions: pd.DataFrame, model: str, metric: str = "mae", *, is_midpoint: bool = False
) -> dict[str, Any]:
    """A model beside the strongest baseline, at the table's shortest horizon, as JSON values.

    If ``model`` did not run, the one with the lowest MAE stands in for it. ``is_midpoint``
    says that the station's mean is just the midpoint of its extremes.

    Returns
    -------
    dict
        ``model`` and ``baseline``, with their ``score`` and ``baseline_score`` in ``metric``;
        ``skill``, ``lower`` and ``upper``, which are None where they have no finite value; the
        ``outcome`` ("better", "worse" or "unclear"); the ``horizon``; the ``n`` test dates from
        ``first`` to ``last``; whether the features had ``hindsight``; whether the folds were
        ``shuffled`` among each other; and whether the baseline is the target by an ``identity``.
    """
    horizon = predictions["horizon"].min()
    rows = predictions[predictions["horizon"] == horizon].dropna(subset="observed")
    scores = summarise(rows, BASELINES).loc[horizon].sort_values("mae", kind="stable")
    if not (named := model in scores.index):
        model = next((name for name in scores.index if name not in BASELINES), scores.index[0])
    ours = scores.loc[model]
    theirs = scores.loc[ours["baseline"]]
    clear = "better" if ours["mae"] < theirs["mae"] else "worse"
    # A model that was named beforehand is one test, so its interval decides, with no correction.
    is_clear = ours["lower"] * ours["upper"] > 0 if named else ours["p_value"] < LEVEL
    folds = rows.groupby("fold")["date"].agg(["min", "max"]).sort_values("min")
    exact = ROUNDING if is_midpoint and ours["baseline"] == "midpoint" else 1e-9
    return {
        "model": model,
        "baseline": ours["baseline"],
        "score": _finite(ours[metric]),
        "baseline_score": _finite(theirs[metric]),
        **{key: _finite(ours[key]) for key in ("skill", "lower", "upper")},
        "outcome": clear if is_clear else "unclear",
        "horizon": int(horizon),
        "n": rows["date"].nunique(),
        "first": f"{rows['date'].min():%Y-%m-%d}",
        "last": f"{rows['date'].max():%Y-%m-%d}",
        "hindsight": "hindsight" in rows and bool(rows["hindsight"].eq(True).any()),
        "shuffled": bool((folds["min"] <= folds["max"].shift()).any()),
        "identity": bool(theirs["mae"] <= exact),
    }


def variables_in(features: Iterable[Any]) -> list[str]:
    """The standard variables that features are named after, as ``wind_lag1`` is after ``wind``."""
    longest_first = sorted(VARIABLES, key=len, reverse=True)
    named = {
        next((name for name in longest_first if f"_{name}_" in f"_{feature}_"), None)
        for feature in features
    }
    return [name for name in VARIABLES if name in named]


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
