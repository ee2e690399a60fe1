"""Scores and skill, from a table of predictions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from stationbook.errors import InputError, listed

SETTINGS = ("station", "chapter", "experiment", "target", "horizon")
AGREEMENT = 1e-4  # two copies of one observation may differ by this, as in single precision


def varying(predictions: pd.DataFrame) -> list[str]:
    """The columns that tell one experiment from another, and have several values here."""
    return [key for key in SETTINGS if key in predictions and predictions[key].nunique() > 1]


def grouped(predictions: pd.DataFrame, by: str | Sequence[str] = ()) -> Any:
    """The rows grouped as ``score`` groups them."""
    more = [by] if isinstance(by, str) else list(by)
    keys = [key for key in [*varying(predictions), "model"] if key not in more] + more
    return predictions.groupby(keys, sort=False, observed=True, dropna=False)


def tidy(predictions: pd.DataFrame) -> pd.DataFrame:
    """A table made anywhere, fit to compare models on: real dates, and one truth for each."""
    if lacking := [
        key for key in ("model", "date", "observed", "predicted") if key not in predictions
    ]:
        raise InputError(f"A table of predictions needs the columns {listed(lacking)} too.")
    try:
        rows = predictions.assign(date=pd.to_datetime(predictions["date"], format="ISO8601"))
    except ValueError:
        raise InputError("Write the dates as 2020-06-30, or read the table with judge.") from None
    rows = rows.dropna(subset=["date", "observed", "predicted"])
    observed = rows.groupby([*varying(rows), "date"], dropna=False)["observed"]
    if (unlike := observed.transform("max") - observed.transform("min") > AGREEMENT).any():
        raise InputError(
            f"The models have different observed values on {rows['date'][unlike].iloc[0]:%Y-%m-%d}."
        )
    return rows


def stack(**experiments: pd.DataFrame) -> pd.DataFrame:
    """Several backtests in one table, each named in the column ``experiment``."""
    named = [table.assign(experiment=name) for name, table in experiments.items()]
    return pd.concat(named, ignore_index=True)


def score(predictions: pd.DataFrame, by: str | Sequence[str] = ()) -> pd.DataFrame:
    """``n``, ``mae``, ``rmse``, ``r2`` and ``bias`` (predicted less observed), pooled over rows.

    There is a row for each model, and for each experiment, target or horizon if the table holds
    several. ``by`` names further columns to group by, such as ``"fold"``.
    """
    error = predictions["predicted"] - predictions["observed"]
    observed = predictions["observed"].where(error.notna())
    groups = grouped(
        predictions.assign(observed=observed, bias=error, mae=error.abs(), mse=error**2), by
    )
    means = groups[["mae", "mse", "bias"]].mean()
    variance = groups["observed"].var(ddof=0)
    return pd.DataFrame(
        {
            "n": groups["bias"].count(),
            "mae": means["mae"],
            "rmse": np.sqrt(means["mse"]),
            "r2": 1 - means["mse"] / variance.where(variance > 0),
            "bias": means["bias"],
        }
    )


def skill(predictions: pd.DataFrame, reference: str, metric: str = "mae") -> pd.Series:
    """The share of the ``reference`` model's error that each model removes, on the same rows.

    1 is perfect, 0 is no better than the reference, and below 0 is worse.
    """
    predictions = tidy(predictions)
    keys = [*varying(predictions), "date"]
    if predictions.duplicated([*keys, "model"]).any():
        # Repeated folds: each prediction is set against the reference's in the same fold.
        keys.append("fold")
        if (
            "fold" not in predictions
            or predictions["fold"].isna().any()
            or predictions.duplicated([*keys, "model"]).any()
        ):
            raise InputError("A date is predicted more than once, so each row needs its fold.")
    theirs = predictions.loc[predictions["model"] == reference, [*keys, "predicted"]]
    if theirs.empty:
        raise InputError(f"The table has no predictions of {reference!r} to measure skill against.")
    both = predictions.merge(theirs, on=keys, suffixes=("", "_reference"))
    benchmark = score(both.assign(predicted=both["predicted_reference"]))[metric]
    return (1 - score(both)[metric] / benchmark.where(benchmark > 0)).rename("skill")
