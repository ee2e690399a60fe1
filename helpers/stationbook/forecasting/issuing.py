"""Issuing a forecast: the steps that the chapter and ``stationbook forecast`` share."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from stationbook.errors import CannotRun, InputError
from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.intervals import conformal
from stationbook.evaluation.scores import score
from stationbook.evaluation.splits import Holdout
from stationbook.evaluation.tasks import run_tasks
from stationbook.features.lags import lags
from stationbook.features.rows import study_period
from stationbook.models.baselines import Climatology, DampedPersistence, Persistence
from stationbook.stations.station import Station

TARGETS = ("tmean", "tmin", "tmax")
MOST_DAYS = 14
LEVEL = 0.9
YEAR = 365
FEWEST_YEARS, MOST_TEST_YEARS, FEWEST_TEST_DAYS = 3, 6, 90
TREND_FROM_YEARS = 15


class Plan(NamedTuple):
    """How a record is used: to train from ``start``, to calibrate the intervals from
    ``calibration_start``, and to test from ``test_start``. ``trend`` is whether the training
    years are enough for the baselines to fit one."""

    start: pd.Timestamp
    calibration_start: pd.Timestamp
    test_start: pd.Timestamp
    trend: bool


def plan_for(record: Station, target: str, test_start: str = "", years: int = 40) -> Plan:
    """Divide a record's days, counting only those on which the target was observed.

    The test is the last fifth, up to six years, unless ``test_start`` (an ISO date) says
    otherwise. The year before it calibrates the intervals, and up to ``years`` before it train.
    """
    if target not in TARGETS:
        raise InputError(f"The target must be one of {', '.join(TARGETS)}, not {target!r}.")
    y = record.require(target, years=FEWEST_YEARS, step="day").data[target]
    dates = y.dropna().index
    share = max(0.8, 1 - MOST_TEST_YEARS * YEAR / len(dates))
    whole = dates[0].year, dates[-1].year
    first = study_period(y, whole, train_share=share, test_start=test_start).test_start
    before = dates.searchsorted(first)
    if not 2 * YEAR <= before <= len(dates) - FEWEST_TEST_DAYS:
        raise CannotRun(
            f"This needs two years of {target} before test_start and {FEWEST_TEST_DAYS} days from "
            f"it: choose {dates[2 * YEAR]:%Y-%m-%d} to {dates[-FEWEST_TEST_DAYS]:%Y-%m-%d}."
        )
    training = dates[: before - YEAR][-years * YEAR :]
    return Plan(training[0], dates[before - YEAR], first, len(training) >= TREND_FROM_YEARS * YEAR)


def baselines_for(plan: Plan) -> dict[str, Any]:
    """The simple forecasts to beat. Each reads the first predictor, the target's last value."""
    return {
        "persistence": Persistence(),
        "climatology": Climatology(trend=plan.trend),
        "damped_persistence": DampedPersistence(trend=plan.trend),
    }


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
    return _each_horizon(partial(_replay, model_for, known.loc[plan.start :], plan), days)


def _each_horizon(work: Callable[[int], pd.DataFrame], days: int) -> pd.DataFrame:
    if not 1 <= days <= MOST_DAYS:
        raise InputError(f"A forecast is for 1 to {MOST_DAYS} days, not {days}.")
    tables = run_tasks([partial(work, horizon) for horizon in range(1, days + 1)])
    return pd.concat(tables).sort_values("horizon", kind="stable", ignore_index=True)


def _replay(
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


def issue(
    model_for: Callable[[int], Any],
    known: pd.DataFrame,
    plan: Plan,
    days: int = MOST_DAYS,
    past: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Refit on the whole record, and forecast the days after the target's last value.

    A predictor that is missing on that day is left out of the fit and of the backtest alike, so
    that the interval and the stated error are those of a forecast made without it.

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
        ``climatology``, the blend's ``backtest_mae`` and ``backtest_skill`` (the share of
        climatology's MAE that it removed), and ``persistence_mae``.
    """
    known = known.loc[plan.start : known.iloc[:, 0].last_valid_index()]
    at_hand = known.iloc[-1].notna()
    known = known.loc[:, at_hand]
    if past is None or not at_hand.all():
        past = replay(model_for, known, plan, days)
    ahead = _each_horizon(partial(_next, model_for, known, plan), days)
    ours = past[past["model"] == "blend"]
    bounds = conformal(
        pd.concat([ours, ahead.assign(model="blend", target=known.columns[0])]), LEVEL
    )
    mae = score(past[past["date"] >= plan.test_start], by="horizon")["mae"].unstack("model")
    return (
        bounds.tail(days)
        .set_index("horizon")[["date", "predicted", "lower", "upper", "persistence", "climatology"]]
        .assign(backtest_mae=mae["blend"], backtest_skill=1 - mae["blend"] / mae["climatology"])
        .assign(persistence_mae=mae["persistence"])
    )


def _next(
    model_for: Callable[[int], Any], known: pd.DataFrame, plan: Plan, horizon: int
) -> pd.DataFrame:
    X = predictors(known, horizon)
    y = known.iloc[:, 0].reindex(X.index).dropna()
    train, last = X.loc[y.index], X.tail(1)
    models = {"predicted": model_for(horizon), **baselines_for(plan)}
    values = {name: model.fit(train, y).predict(last) for name, model in models.items()}
    return pd.DataFrame({"horizon": horizon, "date": last.index, **values})
