"""One experiment at many stations: skill and ranks, allowing for the weather that they share."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from stationbook.errors import InputError
from stationbook.evaluation.significance import FEWEST_DATES, block_bootstrap, losses

SHORTEST_PERIOD = pd.Timedelta(days=90)
Span = tuple[pd.Timestamp, pd.Timestamp]


class Standings(NamedTuple):
    """What ``compare_stations`` finds. ``<x>_lower`` and ``<x>_upper`` bound 95% of ``<x>``.

    Attributes
    ----------
    by_station : pandas.DataFrame
        By model and station: ``mae``, ``skill``, and the station's ``place`` among the stations
        in that model's skill, 1 being the highest.
    overall : pandas.DataFrame
        By model, best first: the mean ``skill`` of the stations, the model's mean ``rank`` in MAE
        at a station, and the share of resamples in which that rank comes ``first``.
    """

    by_station: pd.DataFrame
    overall: pd.DataFrame


def shared_period(spans: Mapping[Any, Span]) -> tuple[list[Any], Span]:
    """The largest group whose test periods overlap by 90 days or more, and that overlap."""
    groups = [
        [key for key, (first, last) in spans.items() if first <= day <= last - SHORTEST_PERIOD]
        for day, _ in spans.values()
    ]
    members = max(groups, key=len) or list(spans)[:1]
    firsts, lasts = zip(*(spans[key] for key in members), strict=True)
    return members, (max(firsts), min(lasts))


def shared_days(tested: Mapping[Any, pd.DatetimeIndex]) -> tuple[list[Any], pd.DatetimeIndex]:
    """The largest group that was tested on the same dates, 90 days' worth or more, and those dates.

    Days are never set beside weeks or months. Of the group that ``shared_period`` finds, those with
    the least usual dates are left out until enough are shared. There may be only one left.
    """
    by_step: dict[Any, dict[Any, Span]] = defaultdict(dict)
    for key, dates in tested.items():
        by_step[step_name(dates)][key] = dates.min(), dates.max()
    members, (first, last) = max(map(shared_period, by_step.values()), key=lambda x: len(x[0]))
    has = pd.concat({key: pd.Series(1, tested[key]) for key in members}, axis=1, sort=True)
    has = has.loc[first:last].notna()
    fewest = {"day": SHORTEST_PERIOD.days, "week": 13, "month": FEWEST_DATES}
    while has.shape[1] > 1 and has.all(axis=1).sum() < fewest[step_name(tested[members[0]])]:
        has = has.drop(columns=[(has.mean(axis=1) @ has).idxmin()])
    return list(has), has.index[has.all(axis=1)]


def step_name(dates: pd.DatetimeIndex) -> str:
    """Whether these test dates are of a record by the ``day``, ``week`` or ``month``."""
    if dates.is_month_start.all():
        return "month"
    return "week" if dates.day_of_week.nunique() == 1 else "day"


def on_shared_period(predictions: pd.DataFrame) -> pd.DataFrame:
    """The rows of the stations and dates that ``shared_days`` picks."""
    dates = predictions.groupby("station")["date"]
    stations, shared = shared_days({name: pd.DatetimeIndex(days.unique()) for name, days in dates})
    if len(stations) < 2:
        raise InputError(f"No two stations share {SHORTEST_PERIOD.days} days of test dates.")
    return predictions[predictions["station"].isin(stations) & predictions["date"].isin(shared)]


def station_losses(predictions: pd.DataFrame) -> pd.DataFrame:
    """Absolute errors by date, in columns (model, station), of models that all stations have."""
    stations = {name: losses(rows) for name, rows in predictions.groupby("station", sort=False)}
    models = [m for m in predictions["model"].unique() if all(m in s for s in stations.values())]
    columns = {(m, name): loss[m] for m in models for name, loss in stations.items()}
    return pd.concat(columns, axis=1, names=["model", "station"], sort=True)


def compare_stations(
    predictions: pd.DataFrame, reference: str, *, jointly: bool = True, resamples: int = 2000
) -> Standings:
    """Each model's skill in MAE against ``reference`` and its rank, at each station and over all.

    The intervals come from resampling runs of dates. They say how much another stretch of weather
    could change the result at these stations, and nothing about other stations.

    Parameters
    ----------
    predictions : pandas.DataFrame
        One experiment, with a ``station`` column, on one test period: see ``on_shared_period``.
    reference : str
        A model that every station has.
    jointly : bool
        Draw the same dates at all stations, which keeps what neighbours share. False treats
        them as independent, and serves only to show how much that assumption hides.
    resamples : int
        How many records to draw.
    """
    loss = station_losses(predictions)
    models, stations = loss.columns.unique("model"), loss.columns.unique("station")
    if reference not in models:
        raise InputError(f"Not every station has predictions of {reference!r}.")
    groups = [stations] if jointly else [[name] for name in stations]
    draws = [
        block_bootstrap(loss.loc[:, (slice(None), group)], resamples=resamples, seed=seed)
        for seed, group in enumerate(groups)
    ]
    drawn = pd.concat(draws, axis=1)[loss.columns].dropna()

    # Axes: the record itself and then its resamples; models; stations.
    mae = np.vstack([loss.mean(), drawn]).reshape(-1, len(models), len(stations))
    benchmark = mae[:, [models.get_loc(reference)]]
    if not benchmark[0].all():
        raise InputError(f"{reference!r} makes no error at some station, so skill has no meaning.")
    skill = 1 - mae / benchmark
    rank = rankdata(mae, axis=1).mean(axis=2)
    leads = rank[1:] == rank[1:].min(axis=1, keepdims=True)

    by_station = {"mae": mae[0].ravel()} | _spread("skill", skill)
    by_station |= _spread("place", rankdata(-skill, axis=2))
    overall = _spread("skill", skill.mean(axis=2)) | _spread("rank", rank)
    overall["first"] = (leads / leads.sum(axis=1, keepdims=True)).mean(axis=0)
    return Standings(
        pd.DataFrame(by_station, loss.columns), pd.DataFrame(overall, models).sort_values("rank")
    )


def _spread(name: str, values: np.ndarray) -> dict[str, np.ndarray]:
    lower, upper = np.quantile(values[1:], [0.025, 0.975], axis=0, method="nearest")
    return {name: values[0].ravel(), f"{name}_lower": lower.ravel(), f"{name}_upper": upper.ravel()}
