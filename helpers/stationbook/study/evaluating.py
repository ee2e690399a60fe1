"""Putting any model through the book's test."""

from collections.abc import Callable, Iterable, MutableMapping
from typing import Any

import pandas as pd

from stationbook.evaluation.backtest import run
from stationbook.evaluation.fitting import Fit
from stationbook.evaluation.splits import Chronological
from stationbook.evaluation.trial import Trial
from stationbook.models.baselines import Magnus, Midpoint
from stationbook.stations.variables import VARIABLES
from stationbook.study import arguments, contest, fairness
from stationbook.study.arguments import Build, Target
from stationbook.study.outcome import Evaluation
from stationbook.study.settings import settings_of

FORMULAS = {"midpoint": (Midpoint, ["tmin", "tmax"]), "magnus": (Magnus, ["dewpoint", "humidity"])}
IDENTITY = (
    "At this station the mean is the midpoint of the minimum and the maximum, and the features "
    "hold both. The scores show only how well a model learns to average."
)


def evaluate(
    models: Any,
    record: Any,
    *,
    target: Target = "tmean",
    horizons: int | Iterable[int] = 1,
    features: Build | list[str] | None = None,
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
    models, horizons = arguments.named(models), arguments.steps_ahead(horizons)
    station = contest.as_station(record, reading)
    # In one order, however the record was written.
    data = station.data[sorted(station.data, key=[*VARIABLES, *station.data].index)]
    name, with_target = arguments.target_of(target, station)
    table = with_target(data)
    y, split = table[name], arguments.splitter(split, table[name])
    # A mean that is the midpoint gives either extreme away.
    holders = [name, "tmean"] if name in ("tmin", "tmax") and station.tmean_is_midpoint else [name]
    if features is None:
        features = arguments.usual_features(table, holders, station.step, 0 in horizons)
    build = arguments.builder(features)
    known = arguments.built(build, table)
    only = None if test_days is None else pd.DatetimeIndex(test_days)

    trials, notes = [], []
    for horizon in horizons:
        X = known.set_axis(known.index + horizon * data.index.freq)
        formulas, history = (
            _formulas(X, data) if (name, horizon) == ("tmean", 0) else ({}, data[[]])
        )
        baselines = contest.simple_answers() | formulas
        trial = Trial(
            models, X, y, split, horizon, baselines, history, allow_missing, inspect, only
        )
        needed = history if allow_missing else X.combine_first(history)
        notes += contest.lost_days(trial, _meant(trial), needed, station.step)
        notes += [IDENTITY] if "midpoint" in formulas and station.tmean_is_midpoint else []
        trials.append(trial)

    check = fairness.Check(data, with_target, trials, station.step, hindsight)
    notes += check.target(target, name) + check.features(build, known, holders)
    notes += contest.record_notes(station, trials[0], [name, *known])

    results = run(trials, store, n_jobs)
    predictions = pd.concat(map(Trial.table, trials, results), ignore_index=True)
    found = {key: [fold.found for each in results for fold in each[key]] for key in models}
    return Evaluation(
        predictions.assign(hindsight=True) if hindsight else predictions,
        station,
        settings_of(models, dict(zip(horizons, results, strict=True))),
        features=tuple(known),
        split=split,
        training=trials[0].dates[trials[0].folds[0].train],
        forward=trials[0].forward,
        hindsight=hindsight,
        notes=tuple(notes),
        unit=VARIABLES[name].unit if name in VARIABLES else unit or "",
        found={key: [each for each in found[key] if each is not None] for key in models},
    )


def _formulas(X: pd.DataFrame, data: pd.DataFrame) -> tuple[dict[str, Any], pd.DataFrame]:
    """The formulas for the mean whose inputs the features hold, and those inputs as observed."""
    formulas, history = {}, data[[]]
    for key, (formula, inputs) in FORMULAS.items():
        if all(name in data and fairness.holds(X, data[name]) for name in inputs):
            formulas[key], history = formula(), history.join(data[inputs])
    return formulas, history


def _meant(trial: Trial) -> pd.DatetimeIndex:
    """The dates that the split would test, if no predictor had a gap."""
    dates = trial.y.index
    dates = dates if trial.test_days is None else dates.intersection(trial.test_days)
    if isinstance(trial.split, Chronological):
        block = trial.split.origins(trial.dates).searchsorted(dates, side="right") - 1
        return dates[(block >= 0) & (block % trial.split.every == 0)]
    if not trial.forward:
        return (
            dates if len(trial.offered) == len(trial.dates) else dates.intersection(trial.offered)
        )
    return dates[
        (dates >= trial.tested[0]) & (dates.isin(trial.offered) | ~dates.isin(trial.dates))
    ]
