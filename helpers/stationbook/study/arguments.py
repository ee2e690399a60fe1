"""The arguments of ``evaluate``, checked and put in one form."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from stationbook.errors import InputError, listed
from stationbook.evaluation.look_ahead import as_features
from stationbook.evaluation.misdated import running_early
from stationbook.evaluation.splits import Holdout
from stationbook.features.calendar import calendar_terms
from stationbook.features.recent import recent_weather
from stationbook.features.rows import usable_predictors
from stationbook.stations.station import Station
from stationbook.stations.variables import AIR
from stationbook.study.contest import column_of

Build: TypeAlias = Callable[[pd.DataFrame], Any]
Target: TypeAlias = str | pd.Series | Callable[[pd.DataFrame], pd.Series]
FEWEST_VALUES = 50


def named(models: Any) -> dict[str, Any]:
    if isinstance(models, Mapping):
        return {str(name): model for name, model in models.items()}
    if hasattr(models, "fit"):
        return {type(models).__name__: models}
    raise InputError('Give the models first, each under a name: {"ridge": Ridge()}.')


def steps_ahead(given: int | Iterable[int]) -> list[int]:
    horizons: list[Any] = list(given) if isinstance(given, Iterable) else [given]
    if not horizons or not all(isinstance(n, int | np.integer) and n >= 0 for n in horizons):
        raise InputError(f"horizons must be whole numbers from 0 up, as in [1, 3], not {given!r}.")
    return sorted(set(map(int, horizons)))


def target_of(target: Target, station: Station) -> tuple[str, Build]:
    """The target's name, and a function that gives a table with that column in it."""
    if isinstance(target, str):
        return str(column_of(station, target).name), lambda data: data
    derive = target if callable(target) else lambda _: target
    series = derive(station.data.copy())
    if not (isinstance(series, pd.Series) and isinstance(series.index, pd.DatetimeIndex)):
        raise InputError("The target must be a column's name, or one series indexed by date.")
    name = str(series.name or "target")
    if name in station.data:
        if series.dropna().eq(station.data[name].reindex(series.dropna().index)).all():
            return name, lambda data: data.assign(**{name: data[name].where(series.notna())})
        name = f"derived_{name}"
    return name, lambda data: data.assign(**{name: derive(data.copy()).astype(float)})


def usual_features(data: pd.DataFrame, holders: list[str], step: str, same_day: bool) -> Build:
    """The time of year, and whatever is complete enough of the forecaster's predictors."""
    name = holders[0]
    early = running_early(data, name) if step == "day" else []

    def candidates(table: pd.DataFrame) -> pd.DataFrame:
        table = table.drop(columns=early) if not same_day else table
        if same_day:
            return table.drop(columns=holders).assign(**{f"{name}_lag1": table[name].shift()})
        return recent_weather(table, name) if step == "day" and name in AIR else table

    offered = candidates(data)
    chosen = usable_predictors(offered, list(offered), data[name])
    return lambda table: candidates(table)[chosen].join(calendar_terms(table.index, 2))


def builder(features: Build | list[str]) -> Build:
    if callable(features):
        return features
    if isinstance(features, pd.DataFrame | pd.Series | np.ndarray):
        raise InputError(
            "features must be the function that builds the table, not the table itself: only "
            "then can it be checked for reading the future."
        )
    return lambda data: data[[features] if isinstance(features, str) else list(features)]


def built(build: Build, data: pd.DataFrame) -> pd.DataFrame:
    try:
        known = as_features(build(data.copy()), data.index)
    except (KeyError, AttributeError) as error:
        raise InputError(
            f"The features ask for something that is not there: {error}. The record has "
            f'{", ".join(data)}; load any other column of its file with keep="HEADER".'
        ) from error
    if known.shape[1] == 0:
        raise InputError("The features have no column.")
    if (endless := np.isinf(known.select_dtypes("number")).any()).any():
        raise InputError(f"{listed(endless.index[endless])} is infinite on some dates.")
    return known[known.index.isin(data.index)]


def splitter(split: Any, y: pd.Series) -> Any:
    if y.count() < FEWEST_VALUES:
        raise InputError(f"A test needs {FEWEST_VALUES} values of {y.name}; there are {y.count()}.")
    if split is None:
        return Holdout(f"{y.dropna().index[int(0.8 * y.count())]:%Y-%m-%d}")
    if isinstance(split, str) or not (hasattr(split, "split") or isinstance(split, list)):
        raise InputError(f'split must be a splitter, such as Holdout("2018-01-01"), not {split!r}.')
    return split
