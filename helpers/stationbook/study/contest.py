"""What ``evaluate`` and ``judge`` share: the record, the baselines, and the notes on a test."""

import inspect
from collections.abc import Mapping
from typing import Any

import pandas as pd

from stationbook.errors import InputError, all_of, listed
from stationbook.evaluation.trial import Trial
from stationbook.features.calendar import season
from stationbook.models.baselines import Calendar, Climatology, DampedPersistence, Persistence
from stationbook.stations.breaks import describe_breaks, find_breaks
from stationbook.stations.loading import load
from stationbook.stations.station import Station
from stationbook.stations.variables import STEPS_PER_YEAR

NEAR_SPLIT = pd.DateOffset(years=3)


def as_station(record: Any, options: Mapping[str, Any]) -> Station:
    """A station as it is, or whatever ``load`` reads with these options."""
    if unknown := options.keys() - inspect.signature(load).parameters.keys():
        hint = " To evaluate, write horizons." if "horizon" in unknown else ""
        raise InputError(f"There is no option {listed(unknown)}.{hint}")
    if not isinstance(record, Station):
        return load(record, **options)
    if options:
        raise InputError(
            f"{listed(options)} is for reading a record, but this one is already read."
        )
    return record


def column_of(station: Station, name: str) -> pd.Series:
    if name not in station.data:
        raise InputError(
            f"{station.name} has no {name!r} to predict. It has {', '.join(station.data)}."
        )
    return station.data[name]


def simple_answers() -> dict[str, Any]:
    """The baselines of every test, which read nothing but the target and its dates."""
    return {
        "persistence": Persistence(),
        "climatology": Climatology(),
        "calendar": Calendar(),
        "damped_persistence": DampedPersistence(trend="auto"),
    }


def lost_days(trial: Trial, days: pd.DatetimeIndex, inputs: pd.DataFrame, unit: str) -> list[str]:
    """Which of ``days`` have an observation but were not tested, and for want of what."""
    days = days.intersection(trial.y.dropna().index)
    if (lost := days.difference(trial.tested)).empty:
        return []
    earlier = trial.y.reindex(lost - max(trial.horizon, 1) * trial.step).set_axis(lost)
    lacking = inputs.reindex(lost).isna().rename(columns=repr)
    lacking["the earlier value that persistence repeats"] = earlier.isna()
    counts = lacking.sum().sort_values(ascending=False, kind="stable")
    causes = [f"{name} on {count:,}" for name, count in counts[counts > 0].items()]
    causes = causes if len(causes) < 6 else [*causes[:4], f"{len(causes) - 4} more"]
    shares = pd.Series(days.isin(lost)).groupby(season(days), observed=True).mean()
    return [
        f"At horizon {trial.horizon}, {len(lost):,} of the {len(days):,} observed test {unit}s "
        f"were left out for every model, lacking {all_of(causes)}. "
        f"{shares.idxmax()} lost the most, {shares.max():.1%} of its {unit}s."
    ]


def record_notes(station: Station, trial: Trial, read: list[str]) -> list[str]:
    """What about the record, in the variables that were ``read``, bears on this test."""
    if not trial.forward:
        return []
    first, last = trial.tested[[0, -1]]
    notes = []
    if (years := trial.y[: first - trial.step].count() / STEPS_PER_YEAR[station.step]) < 2:
        notes.append(
            f"The baselines had only {years:.1f} years to learn the seasons from, so they are "
            "weak, and skill against them flatters."
        )
    breaks = find_breaks(station, variables=[name for name in station.data if name in read])
    for found in describe_breaks(breaks[breaks["date"].between(first - NEAR_SPLIT, last)]):
        notes.append(
            f"The record has a break near the test, which starts on {first:%Y-%m-%d}: {found} If "
            "the station or its instrument changed, part of the error is that change."
        )
    return notes
