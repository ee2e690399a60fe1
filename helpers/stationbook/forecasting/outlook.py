"""Choosing the model for each day: guidance where there is some, or else the station's own."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from stationbook.evaluation.tasks import run_tasks
from stationbook.forecasting.guidance import Guidance, by_horizon, from_guidance
from stationbook.forecasting.issuing import Run, from_long_record
from stationbook.forecasting.planning import at_hand, horizons, in_season, plan_for, tried
from stationbook.forecasting.walking import from_short_record
from stationbook.stations.station import Station

REFIT_DAYS = 365
# Four years, less 2%. On fewer the two models are as good as each other, and the blend's backtest
# would train on under half of what its forecast does.
LONG_DAYS = 1430
# A station's own forecast needs a year between its first day and its last, less 2% for gaps, and
# values on a season's worth of days.
SHORTEST_SPAN, FEWEST_DAYS = 357, 120


class Outlook(NamedTuple):
    """The tables ``ahead`` and ``past`` of a ``Run``, for every horizon.

    ``refits`` are the days on which the station's own model was fitted, and ``used`` are the
    predictors that it then had.
    """

    ahead: pd.DataFrame
    past: pd.DataFrame
    refits: list[pd.Timestamp]
    used: list[str]


def has_a_year(y: pd.Series) -> pd.Series:
    """For each day of ``y``: is there enough record by then for the station's own forecast?"""
    long_enough = y.index >= y.first_valid_index() + pd.Timedelta(days=SHORTEST_SPAN)
    return (y.notna().cumsum() >= FEWEST_DAYS) & long_enough


def outlook(
    model_for: Callable[[int], Any],
    record: Station,
    known: pd.DataFrame,
    days: int,
    first: pd.Timestamp,
    guidance: Guidance | None = None,
) -> Outlook:
    """Issue forecasts on every observed day from ``first`` on, each from what was known then.

    Days with too little history get none, nor does a time of year that had never been observed,
    unless there is guidance for it.
    """
    y = known.iloc[:, 0]
    guide = by_horizon(guidance) if guidance else []
    tasks = [partial(from_guidance, rows, y, first, horizon) for horizon, rows in guide]
    runs = [run for found in run_tasks(tasks) for run in found if len(run.ahead)]

    # What is left for the station's own model, by day of issue and horizon.
    issued = y.index[y.notna() & has_a_year(y) & (y.index >= first)].to_series()
    wanted = pd.DataFrame(index=issued)
    for horizon in horizons(days):
        dates = issued + pd.Timedelta(days=horizon)
        wanted[horizon] = in_season(y, issued, dates)
        for run in runs:
            wanted[horizon] &= ~dates.isin(run.ahead.query("horizon == @horizon")["date"])

    refits, used, own = [], [], []
    for block, columns, work in _refits(model_for, record, known, issued.index):
        refits.append(block[0])
        used = list(columns)
        for horizon, needed in wanted.loc[block].items():
            if needed.any():
                own.append(partial(_only, work, horizon, block[needed]))
    runs += [run for run in run_tasks(own) if len(run.ahead)]
    if not runs:
        return Outlook(pd.DataFrame(), pd.DataFrame(), refits, used)
    runs.sort(key=lambda run: run.ahead[["horizon", "date"]].iloc[0].tolist())
    ahead, past = (pd.concat(part, ignore_index=True) for part in zip(*runs, strict=True))
    ahead["observed"] = ahead["date"].map(y)  # A block does not see its last days' outcomes.
    made = ahead["date"] - pd.to_timedelta(ahead["horizon"], unit="D")
    young = made < y.first_valid_index() + pd.Timedelta(days=SHORTEST_SPAN)
    no_normal = (ahead["model"] == "climatology") & (young | ~in_season(y, made, ahead["date"]))
    return Outlook(ahead[~no_normal], past, refits, used)


def _refits(
    model_for: Callable[[int], Any], record: Station, known: pd.DataFrame, days: pd.DatetimeIndex
) -> Iterator[tuple[pd.DatetimeIndex, pd.Index, Callable[[int], Run]]]:
    """Cut the days of issue into blocks, each with the predictors and the model of its first day.

    A block ends after a year, or when a predictor that was silent on its first day is back.
    """
    target = str(known.columns[0])
    while len(days):
        refit = days[0]
        year = days[days < refit + pd.Timedelta(days=REFIT_DAYS)]
        reporting = known.loc[year].count(axis=1)
        block = year[(reporting <= reporting.iloc[0]).cummin()]
        if known.loc[:refit, target].count() < LONG_DAYS:
            columns = known.columns[at_hand(known.loc[:refit].dropna(subset=target)).iloc[-1]]
            work = partial(from_short_record, known.loc[: block[-1], columns], refit)
        else:
            plan = plan_for(replace(record, data=record.data.loc[:refit]), target)
            columns = tried(known.loc[:refit], plan)
            rows = known.loc[plan.start : block[-1], columns]
            work = partial(from_long_record, model_for, rows, plan, refit)
        yield block, columns, work
        days = days[len(block) :]


def _only(work: Callable[[int], Run], horizon: int, issued: pd.DatetimeIndex) -> Run:
    ahead, past = work(horizon)
    return Run(ahead[ahead["date"].isin(issued + pd.Timedelta(days=horizon))], past)
