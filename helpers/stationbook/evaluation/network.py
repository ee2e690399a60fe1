"""One experiment at many stations: skill and ranks, allowing for the weather that they share."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata, t

from stationbook.errors import CannotRun, InputError
from stationbook.evaluation.significance import FEWEST_DATES, block_bootstrap, losses
from stationbook.models.baselines import BASELINES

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

    @property
    def leader(self) -> str:
        """The model with the best mean rank; with no model, the best baseline but the reference."""
        ranked = self.overall.index
        models = ranked.drop(list(BASELINES), errors="ignore")
        return models[0] if len(models) else ranked[self.overall["skill"] != 0][0]


class Question(NamedTuple):
    """One experiment at several stations, and the baseline that its skill is measured against."""

    title: str
    predictions: pd.DataFrame
    reference: str


class Years(NamedTuple):
    """The ``first`` and ``last`` test year of a network, and the stations that can share them."""

    first: int
    last: int
    members: list[str]

    @property
    def dates(self) -> slice:
        """The test years and the ten before them, for ``data.loc[years.dates]``."""
        return slice(str(self.first - 10), str(self.last))


def days_by_year(series: Mapping[str, pd.Series]) -> pd.DataFrame:
    """How many values each station has in each year, a column a station."""
    days = pd.DataFrame({name: values.resample("YS").count() for name, values in series.items()})
    days = days.asfreq("YS").fillna(0)
    return days.set_axis(days.index.year).rename_axis(index="year", columns="station")


def choose_years(days: pd.DataFrame, own: str, first: int = 0) -> Years:
    """Test years for the station ``own`` and as many others as can be, and then the latest.

    There are five, or fewer if that station is short. A station qualifies if it has four fifths of
    the days in each, and as many again in the ten years before. ``first`` chooses the first one.
    """
    length, enough = min(5, round(days[own].sum() / 365 - 1) // 2), 0.8 * 365
    to_test = days.rolling(length).min().shift(1 - length)
    to_train = days.rolling(10, min_periods=1).sum().shift(1)
    qualifies = (to_test >= enough) & (to_train >= enough * length)
    possible = qualifies[qualifies[own]].sum(axis=1).loc[lambda count: count > 1]
    if possible.empty:
        raise CannotRun(f"This needs test years that {own} shares with a bundled station.")
    if first and first not in possible:
        raise InputError(f"test_year must be one of {', '.join(map(str, possible.index))}.")
    first = first or int(possible[::-1].idxmax())
    return Years(first, first + length - 1, list(days.columns[qualifies.loc[first]]))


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
    members = max((shared_period(spans)[0] for spans in by_step.values()), key=len)
    has = pd.concat({key: pd.Series(1, tested[key]) for key in members}, axis=1, sort=True)
    has = has.notna()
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


def effective_stations(loss: pd.DataFrame, model: str, reference: str) -> tuple[float, float]:
    """A nominal 95% interval for how many independent stations a model's mean skill is worth.

    That is their number, times the variance of the mean skill if they were independent, over its
    real variance. Both are taken from the few dozen runs of dates in ``station_losses``, so their
    ratio is itself uncertain: the interval is the jackknife's, which leaves out each in turn.
    """
    ours, theirs = loss[model], loss[reference]
    influence = (ours - theirs * ours.mean() / theirs.mean()) / theirs.mean()
    runs = influence.groupby(np.arange(len(loss)) // int(np.sqrt(len(loss)))).sum().to_numpy()
    samples = [runs, *(np.delete(runs, row, axis=0) for row in range(len(runs)))]
    whole, *less_one = np.log([each.var(axis=0).sum() / each.sum(axis=1).var() for each in samples])
    half = t.ppf(0.975, len(runs) - 1) * np.std(less_one) * np.sqrt(len(runs) - 1)
    low, high = runs.shape[1] * np.exp([whole - half, whole + half])
    return float(low), float(high)


def _spread(name: str, values: np.ndarray) -> dict[str, np.ndarray]:
    lower, upper = np.quantile(values[1:], [0.025, 0.975], axis=0, method="nearest")
    return {name: values[0].ravel(), f"{name}_lower": lower.ravel(), f"{name}_upper": upper.ravel()}
