"""Replaying the past: the backtest that gives a forecast its stated error and its interval."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.intervals import conformal
from stationbook.evaluation.splits import Holdout
from stationbook.evaluation.tasks import run_tasks
from stationbook.features.lags import lags
from stationbook.forecasting.planning import LEVEL, MOST_DAYS, Plan, baselines_for, horizons


def predictors(known: pd.DataFrame, horizon: int) -> pd.DataFrame:
    """The rows of ``recent_weather``, each dated by the day that it forecasts.

    No forecast is issued on a day without the target. The last rows lie past the record's end.
    """
    dates = pd.date_range(known.index[0], known.index[-1] + pd.Timedelta(days=horizon), name="date")
    rows = lags(known.reindex(dates), horizon)
    return rows[rows.iloc[:, 0].notna()]


def replay(
    model_for: Callable[[int], Any], known: pd.DataFrame, plan: Plan, days: int = MOST_DAYS
) -> pd.DataFrame:
    """Backtest a forecast issued on every day after the training years, with its interval.

    Parameters
    ----------
    model_for : callable
        Gives the unfitted model for a horizon, as ``forecaster`` does. Its id is ``blend``.
    known : pandas.DataFrame
        From ``recent_weather``.
    plan : Plan
    days : int
        The longest horizon.

    Returns
    -------
    pandas.DataFrame
        ``backtest``'s table for every horizon, with the baselines and with 90% intervals for the
        blend. It includes the calibration year: score it from ``plan.test_start``.
    """
    work = partial(replay_horizon, model_for, known.loc[plan.start :], plan)
    tables = run_tasks([partial(work, horizon) for horizon in horizons(days)])
    return pd.concat(tables).sort_values("horizon", kind="stable", ignore_index=True)


def replay_horizon(
    model_for: Callable[[int], Any], known: pd.DataFrame, plan: Plan, horizon: int
) -> pd.DataFrame:
    X = predictors(known, horizon)
    table = backtest(
        {"blend": model_for(horizon)},
        X,
        known.iloc[:, 0],
        split=Holdout(plan.calibration_start),
        horizon=horizon,
        baselines=baselines_for(plan),
        history=X.iloc[:, :1],
        allow_missing=True,
        n_jobs=1,
    )
    ours = table["model"] == "blend"
    return pd.concat([table[~ours], conformal(table[ours], LEVEL)])
