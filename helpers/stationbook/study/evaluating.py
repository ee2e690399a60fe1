"""Putting any model through the book's test."""

from collections.abc import Callable, Iterable, Mapping, MutableMapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from stationbook.errors import InputError, listed
from stationbook.evaluation.backtest import run
from stationbook.evaluation.fitting import Fit
from stationbook.evaluation.look_ahead import as_features
from stationbook.evaluation.splits import Chronological, Holdout
from stationbook.evaluation.trial import Trial
from stationbook.features.calendar import calendar_terms
from stationbook.features.recent import recent_weather
from stationbook.features.rows import usable_predictors
from stationbook.models.baselines import Magnus, Midpoint
from stationbook.stations.station import Station
from stationbook.stations.variables import AIR, VARIABLES
from stationbook.study import contest, fairness
from stationbook.study.outcome import Evaluation
from stationbook.study.settings import settings_of

Target: TypeAlias = str | pd.Series | Callable[[pd.DataFrame], pd.Series]
FORMULAS = {"midpoint": (Midpoint, ["tmin", "tmax"]), "magnus": (Magnus, ["dewpoint", "humidity"])}


def evaluate(
    models: Any,
    record: Any,
    *,
    target: Target = "tmean",
    horizons: int | Iterable[int] = 1,
    features: fairness.Build | list[str] | None = None,
    split: Any = None,
    hindsight: bool = False,
    allow_missing: bool = False,
    test_days: Iterable[Any] | None = None,
    unit: str | None = None,
    inspect: Callable[[Fit], Any] | None = None,
    store: MutableMapping[str, Any] | None = None,
    n_jobs: int = -1,
    **reading: Any,
) -> Evaluation:
    """Test models on a record, beside the simple answers and on only what was known beforehand.

    Parameters
    ----------
    models : dict of str to model
        Anything with ``fit(X, y)`` and ``predict(X)``. ``X`` is a frame of the features, indexed
        by the date predicted. An empty dict tests the baselines alone.
    record : Station, or anything that ``load`` takes
        Daily, weekly or monthly. Further keywords, such as ``keep``, go to ``load``.
    target : str, pandas.Series or function
        A column of the record, or a series derived from it. The features find a derived one in
        their table under its name. A function of the table is checked as the features are.
    horizons : int or list of int
        How many steps ahead to predict. 0 is an estimate from the same day's other readings.
    features : function or list of str
        Takes the record's table, and returns one whose row D holds what is known at the end of
        day D. Do not shift it by the horizon: that is done for you. A list names columns to take
        as they are. By default, the forecaster's predictors and the time of year.
    split : splitter
        ``Holdout``, ``WalkForward``, ``RollingOrigin`` or one of scikit-learn's. By default the
        last fifth of the record is the test.
    hindsight : bool
        Let the features read the future, as some papers do. The result is labelled so.
    allow_missing : bool
        Keep rows with missing features, for models that can take them.
    test_days : dates, optional
        Test on no others, such as to match another evaluation's ``test_days``.
    unit : str, optional
        That of a target which is no standard variable, for labels.
    inspect, store, n_jobs
        As for ``backtest``. What ``inspect`` returns is in the result's ``found``.

    Returns
    -------
    Evaluation

    Raises
    ------
    InputError
        Naming a feature that reads the future or, at horizon 0, the target.

    Examples
    --------
    >>> evaluate({"ridge": Ridge()}, "busan", target="tmin", horizons=[1, 3]).summary
    """
    models, horizons = _named(models), _horizons(horizons)
    station = contest.as_station(record, reading)
    # In one order, however the record was written.
    data = station.data[sorted(station.data, key=[*VARIABLES, *station.data].index)]
    name, with_target = _target(target, station)
    y = with_target(data)[name]
    if y.count() < 20:
        raise InputError(f"A test needs 20 values of {name}, but there are {y.count()}.")
    if split is None:
        split = Holdout(f"{y.dropna().index[int(0.8 * y.count())]:%Y-%m-%d}")
    elif not hasattr(split, "get_n_splits") and not isinstance(split, list):
        raise InputError(f'split must be a splitter, such as Holdout("2018-01-01"), not {split!r}.')
    holders = [name, "tmean"] if name in AIR[1:] and station.tmean_is_midpoint else [name]
    if features is None:
        features = _usual_features(with_target(data), holders, station.step, 0 in horizons)
    build = _builder(features, with_target)
    known = _features(build, data)
    only = None if test_days is None else pd.DatetimeIndex(test_days)

    trials, notes = [], []
    for horizon in horizons:
        X = known.set_axis(known.index + horizon * data.index.freq)
        baselines, history = contest.simple_answers(), data[[]]
        for key, (formula, inputs) in FORMULAS.items() if (name, horizon) == ("tmean", 0) else ():
            if all(each in data and fairness.holds(X, data[each]) for each in inputs):
                baselines[key], history = formula(), history.join(data[inputs])
        trial = Trial(
            models, X, y, split, horizon, baselines, history, allow_missing, inspect, only
        )
        inputs_ = history if allow_missing else X.join(history, rsuffix=" (observed)")
        notes += contest.lost_days(trial, _meant(trial, only), inputs_, station.step)
        trials.append(trial)

    since = min(t.tested[0] - t.horizon * t.step if t.forward else y.index[0] for t in trials)
    since = max(since, y.index[0])
    if callable(target):
        checked = fairness.reach(lambda table: with_target(table)[name], data, since)
        if not hindsight:
            fairness.refuse_the_future(checked, len(y[since:]), station.step)
    notes += _check(build, data, known, since, hindsight, station.step)
    for trial in trials:
        if trial.horizon == 0 and models:
            plain = _builder(features, lambda table: table)
            fairness.refuse_own_target(plain, with_target(data), since, holders)
        if trial.horizon == 0 or not hindsight:
            fairness.refuse_copies(trial.X, y, trial.horizon)
        if "midpoint" in trial.baselines and station.tmean_is_midpoint:
            notes.append(
                "At this station the mean is the midpoint of the minimum and the maximum, and the "
                "features hold both. The scores show only how well a model learns to average."
            )
    if isinstance(target, pd.Series) and not hindsight:
        notes.append(
            f"{name} was given as a series, so nothing checked whether its earlier values hold "
            "later weather. Give the function that makes it, and it is checked."
        )
    notes += contest.record_notes(station, trials[0], [name, *known])

    results = run(trials, store, n_jobs)
    predictions = pd.concat(map(Trial.table, trials, results), ignore_index=True)
    by_model = {key: [fold for each in results for fold in each[key]] for key in models}
    return Evaluation(
        predictions.assign(hindsight=True) if hindsight else predictions,
        station,
        settings_of(models, by_model),
        features=tuple(known),
        split=split,
        training=trials[0].dates[trials[0].folds[0].train],
        forward=trials[0].forward,
        hindsight=hindsight,
        notes=tuple(notes),
        unit=VARIABLES[name].unit if name in VARIABLES else unit or "",
        found={key: [r.found for r in by_model[key] if r.found is not None] for key in models},
    )


def _named(models: Any) -> dict[str, Any]:
    if isinstance(models, Mapping):
        return {str(name): model for name, model in models.items()}
    if hasattr(models, "fit"):
        return {type(models).__name__: models}
    raise InputError('Give the models first, each under a name: {"ridge": Ridge()}.')


def _horizons(given: int | Iterable[int]) -> list[int]:
    horizons: list[Any] = list(given) if isinstance(given, Iterable) else [given]
    if not horizons or not all(isinstance(n, int | np.integer) and n >= 0 for n in horizons):
        raise InputError(f"horizons must be whole numbers from 0 up, as in [1, 3], not {given!r}.")
    return sorted(set(map(int, horizons)))


def _target(target: Target, station: Station) -> tuple[str, fairness.Build]:
    """The target's name, and a function that gives a table with that column in it."""
    if isinstance(target, str):
        return str(contest.column_of(station, target).name), lambda data: data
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


def _usual_features(
    data: pd.DataFrame, holders: list[str], step: str, same_day: bool
) -> fairness.Build:
    """The time of year, and whatever is complete enough of the forecaster's predictors."""
    name = holders[0]

    def candidates(table: pd.DataFrame) -> pd.DataFrame:
        if same_day:
            return table.drop(columns=holders).assign(**{f"{name}_lag1": table[name].shift()})
        return recent_weather(table, name) if step == "day" and name in AIR else table

    offered = candidates(data)
    chosen = usable_predictors(offered, list(offered), data[name])
    return lambda table: candidates(table)[chosen].join(calendar_terms(table.index, 2))


def _builder(features: fairness.Build | list[str], prepare: fairness.Build) -> fairness.Build:
    if callable(features):
        return lambda data: features(prepare(data))
    if isinstance(features, pd.DataFrame | pd.Series | np.ndarray):
        raise InputError(
            "features must be the function that builds the table, not the table itself: only "
            "then can it be checked for reading the future."
        )
    return lambda data: prepare(data)[[features] if isinstance(features, str) else list(features)]


def _features(build: fairness.Build, data: pd.DataFrame) -> pd.DataFrame:
    try:
        known = as_features(build(data.copy()), data.index)
    except KeyError as error:
        raise InputError(
            f"The features ask for something that is not there: {error}. The record has "
            f'{", ".join(data)}; load any other column of its file with keep="HEADER".'
        ) from error
    if known.shape[1] == 0:
        raise InputError("The features have no column.")
    if (endless := np.isinf(known.select_dtypes("number")).any()).any():
        raise InputError(f"{listed(endless.index[endless])} is infinite on some dates.")
    return known[known.index.isin(data.index)]


def _meant(trial: Trial, only: pd.DatetimeIndex | None) -> pd.DatetimeIndex:
    """The dates that the split would test, if no predictor had a gap."""
    dates = trial.y.index if only is None else trial.y.index.intersection(only)
    if isinstance(trial.split, Chronological):
        block = trial.split.origins(trial.dates).searchsorted(dates, side="right") - 1
        return dates[(block >= 0) & (block % trial.split.every == 0)]
    first = trial.tested[0] if trial.forward else trial.dates[0]
    return dates[(dates >= first) & (dates.isin(trial.offered) | ~dates.isin(trial.dates))]


def _check(
    build: fairness.Build,
    data: pd.DataFrame,
    known: pd.DataFrame,
    since: pd.Timestamp,
    hindsight: bool,
    step: str,
) -> list[str]:
    """Run the look-ahead check, and return what a reader should know of a result that passed."""
    steps = fairness.reach(build, data, since).reindex(known.columns)
    if not hindsight:
        fairness.refuse_the_future(steps, len(data[since:]), step)
        fairness.refuse_outside_data(build, data, known.loc[:, steps.isna()])
    if (ahead := steps[steps > 0]).size:
        return [
            f"{ahead.size} of the features read the future, by {ahead.max():,.0f} {step}(s) or "
            f"more at the furthest: {listed(ahead.index, 4)}."
        ]
    if steps.max() < 0 and not hindsight:
        return [
            f"No feature reads its own {step}. They are shifted by the horizon for you, so a shift "
            "of your own leaves the models with older news than persistence has."
        ]
    return []
