"""Issuing a forecast from a long record, and setting any forecast in a table."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stationbook.evaluation.intervals import conformal
from stationbook.evaluation.scores import score
from stationbook.evaluation.tasks import run_tasks
from stationbook.forecasting.planning import (
    LEVEL,
    MOST_DAYS,
    Plan,
    baselines_for,
    horizons,
    in_season,
    tried,
)
from stationbook.forecasting.replaying import predictors, replay_horizon

OURS = "forecast"  # the id of whichever model made the forecast, among its baselines


class Run(NamedTuple):
    """One horizon's forecasts ``ahead``, and the backtest of the ``past`` that vouches for them.

    Both are in the form of ``backtest``'s table, baselines included. ``ahead`` has the column
    ``backtest_mae`` too, and no ``observed`` value for a day still to come.
    """

    ahead: pd.DataFrame
    past: pd.DataFrame


def issue(
    model_for: Callable[[int], Any],
    known: pd.DataFrame,
    plan: Plan,
    days: int = MOST_DAYS,
    past: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Refit on the whole record, and forecast the days after the target's last value.

    A predictor that is missing on that day, or too new for the backtest to have tried it, is left
    out of the fit and of the backtest alike, so that the interval and the stated error are those
    of a forecast made without it.

    Parameters
    ----------
    model_for, known, plan, days
        As for ``replay``.
    past : pandas.DataFrame, optional
        What ``replay`` returned for the same arguments, to save running it again.

    Returns
    -------
    pandas.DataFrame
        By ``horizon``: ``date``, ``predicted``, ``lower``, ``upper``, ``persistence``,
        ``climatology``, the blend's ``backtest_mae``, its ``backtest_skill`` (the share of MAE that
        it removed from the strongest ``baseline``), and ``persistence_mae``.
    """
    y = known.iloc[:, 0]
    issued = y.last_valid_index()
    usable = known.loc[plan.start : issued, tried(known, plan)]
    past = past if usable.shape[1] == known.shape[1] else None
    work = partial(from_long_record, model_for, usable, plan, issued, past=past)
    runs = list(run_tasks([partial(work, horizon) for horizon in horizons(days)]))
    table = side_by_side(pd.concat(run.ahead for run in runs))
    table = table[in_season(y, table["issued"], table["date"])].drop(columns=["issued", "observed"])
    scores = standing(pd.concat(run.past for run in runs))
    return table.join(scores[["backtest_skill", "persistence_mae", "baseline"]])


def from_long_record(
    model_for: Callable[[int], Any],
    known: pd.DataFrame,
    plan: Plan,
    refit: pd.Timestamp,
    horizon: int,
    past: pd.DataFrame | None = None,
) -> Run:
    """Backtest and fit on what was known on the day ``refit``; then issue from every later row."""
    if past is None:
        past = replay_horizon(model_for, known.loc[:refit], plan, horizon)
    past = past[past["horizon"] == horizon].replace({"model": {"blend": OURS}})
    X, y = predictors(known, horizon), known.iloc[:, 0]
    learned = y.loc[:refit].reindex(X.index).dropna()
    train, coming = X.loc[learned.index], X.loc[refit + pd.Timedelta(days=horizon) :]
    models = {OURS: model_for(horizon), **baselines_for(plan)}
    values = {name: model.fit(train, learned).predict(coming) for name, model in models.items()}
    ahead = as_rows(pd.DataFrame(values, coming.index), y, horizon)
    ours = ahead["model"] == OURS
    bounded = conformal(pd.concat([past[past["model"] == OURS], ahead[ours]]), LEVEL)
    past = past[past["date"] >= plan.test_start]
    stated = bounded.tail(len(coming)).assign(backtest_mae=score(past).loc[OURS, "mae"])
    return Run(pd.concat([stated, ahead[~ours]]), past)


def as_rows(predicted: pd.DataFrame, y: pd.Series, horizon: int) -> pd.DataFrame:
    """A column of predictions for each model, by date, in the form of ``backtest``'s table."""
    wide = predicted.assign(observed=y.reindex(predicted.index)).reset_index(names="date")
    rows = wide.melt(["date", "observed"], var_name="model", value_name="predicted")
    return rows.dropna(subset="predicted").assign(target=y.name, horizon=horizon, fold=0)


def side_by_side(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each forecast, by ``horizon``, with the simple answers that readers are shown."""
    keys = ["date", "horizon"]
    ours = rows[rows["model"] == OURS].set_index(keys)
    others = rows.pivot(index=keys, columns="model", values="predicted").rename_axis(columns=None)
    table = ours[["predicted", "lower", "upper"]].join(
        others.reindex(columns=["persistence", "climatology"])
    )
    table = table.join([ours[["backtest_mae"]], others.filter(["guidance"]), ours[["observed"]]])
    table = table.reset_index()
    table.insert(0, "issued", table["date"] - pd.to_timedelta(table["horizon"], unit="D"))
    return table.sort_values(["issued", "horizon"]).set_index("horizon")


def standing(past: pd.DataFrame) -> pd.DataFrame:
    """By ``horizon``: how the forecasts did, and against which ``baseline`` they gained least."""
    found = {}
    for horizon, rows in past.dropna(subset="observed").groupby("horizon"):
        ours = rows[rows["model"] == OURS]
        errors = rows.assign(error=(rows["predicted"] - rows["observed"]).abs())
        errors = errors.pivot(index="date", columns="model", values="error")
        own = errors.pop(OURS)
        # Each baseline on the days that it has. Nothing can be gained on one without error.
        gains = (1 - errors.notna().mul(own, axis=0).sum() / errors.sum()).fillna(-np.inf)
        bounded = ours.dropna(subset="lower")
        found[horizon] = {
            "first": ours["date"].min(),
            "n": len(ours),
            "mae": own.mean(),
            "coverage": bounded["observed"].between(bounded["lower"], bounded["upper"]).mean(),
            "backtest_skill": gains.min(),
            "persistence_mae": errors["persistence"].mean(),
            "baseline": gains.idxmin(),
        }
    columns = ["first", "n", "mae", "coverage", "backtest_skill", "persistence_mae", "baseline"]
    return pd.DataFrame(found.values(), list(found), columns).rename_axis("horizon")
