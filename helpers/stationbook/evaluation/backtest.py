"""The one backtest: fit on each fold's training rows, predict its test rows, return one table."""

import re
import sys
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, overload

import pandas as pd
from tqdm import tqdm

from stationbook.errors import InputError
from stationbook.evaluation.fitting import Fit, Result, fit_folds
from stationbook.evaluation.own_code import can_travel, digest
from stationbook.evaluation.tasks import run_tasks
from stationbook.evaluation.trial import Trial

Results = dict[str, list[Result]]
MANY_FOLDS = 20  # with fewer, a baseline is done before a worker could be told of it


@overload
def backtest(
    models: Mapping[str, Any], X: pd.DataFrame, y: pd.Series, *, inspect: None = None, **more: Any
) -> pd.DataFrame: ...
@overload
def backtest(
    models: Mapping[str, Any],
    X: pd.DataFrame,
    y: pd.Series,
    *,
    inspect: Callable[[Fit], Any],
    **more: Any,
) -> tuple[pd.DataFrame, dict[str, list[Any]]]: ...
def backtest(  # type: ignore[misc]
    models: Mapping[str, Any],
    X: pd.DataFrame,
    y: pd.Series,
    *,
    split: Any,
    horizon: int = 0,
    baselines: Mapping[str, Any] | None = None,
    history: pd.DataFrame | None = None,
    allow_missing: bool = False,
    inspect: Callable[[Fit], Any] | None = None,
    store: MutableMapping[str, Any] | None = None,
    n_jobs: int = -1,
) -> pd.DataFrame | tuple[pd.DataFrame, dict[str, list[Any]]]:
    """Predict the test rows of every fold with every model, on all cores.

    Parameters
    ----------
    models : dict of str to estimator
        Anything with ``fit`` and ``predict``, copied for each fold. One that has
        ``predict_interval(X)``, giving ``(lower, upper)``, fills those columns.
    X : pandas.DataFrame
        Predictors, indexed by the date predicted, holding only what was known ``horizon`` steps
        before it. A column named as a shorter lag is refused.
    y : pandas.Series
        The target. A row without one is never used.
    split : splitter
        ``Holdout``, ``WalkForward``, ``RollingOrigin``, ``InSample`` or one of scikit-learn's.
        Any that moves forward in time, inside a model too, leaves the gap that ``horizon`` needs.
    horizon : int
        Steps between the last thing known and the date predicted; 0 for a same-day estimate.
    baselines : dict of str to estimator, optional
        Scored on the same rows as the models. They read ``history`` instead of ``X``, except that
        persistence, plain or damped, always reads ``y`` itself, ``horizon`` steps back.
    history : pandas.DataFrame, optional
        What the baselines read, such as the day's extremes; by default ``X``. A test row that is
        incomplete here is scored for no model.
    allow_missing : bool
        Keep rows with missing predictors, for models that impute them inside the fold.
    inspect : callable, optional
        Called with a ``Fit`` for each of ``models`` in each fold.
    store : mapping, optional
        Finished folds are put here as they arrive, and are not fitted again unless their rows,
        settings or code have changed.
    n_jobs : int
        Worker processes, as in joblib. The numbers do not depend on it.

    Returns
    -------
    predictions : pandas.DataFrame
        Columns ``target, model, horizon, fold, date, observed, predicted, lower, upper``.
    found : dict of str to list
        Only with ``inspect``: what it returned for each model, fold by fold, less any None.
    """
    for name in [*X.columns, *([] if history is None else history.columns)]:
        if (lag := re.fullmatch(r".+_lag(\d+)", str(name))) and int(lag[1]) < horizon:
            raise InputError(
                f"{name} is not known {horizon} steps ahead. Use lags of {horizon} or more."
            )
    trial = Trial(models, X, y, split, horizon, baselines or {}, history, allow_missing, inspect)
    (results,) = run([trial], store, n_jobs)
    if inspect is None:
        return trial.table(results)
    return trial.table(results), {
        name: [result.found for result in results[name] if result.found is not None]
        for name in models
    }


def run(
    trials: Sequence[Trial], store: MutableMapping[str, Any] | None = None, n_jobs: int = -1
) -> list[Results]:
    """Each trial's results by model and fold, from the store or else fitted now, side by side."""
    done: MutableMapping[str, Any] = {} if store is None else store
    keys: list[dict[str, list[str]]] = [{} for _ in trials]
    here, anywhere = [], []
    for number, trial in enumerate(trials):
        for place, (name, (work, folds)) in enumerate(trial.plans.items()):
            stamp = f"{number} {name}" if store is None else digest(work)
            named = {
                f"{stamp} {fold.number}" if store is None else digest(stamp, fold): fold
                for fold in folds
            }
            keys[number][name] = list(named)
            to_do = {key: fold for key, fold in named.items() if key not in done}
            together = to_do and getattr(work.model, "folds_share_work", False)
            batches = [to_do] if together else [{key: fold} for key, fold in to_do.items()]
            tasks = [partial(fit_folds, work, batch, n_jobs == 1) for batch in batches]
            worth_it = name in trial.models or len(tasks) > MANY_FOLDS
            if worth_it and can_travel(work.model, work.inspect):
                anywhere += [(place, task) for task in tasks]
            else:
                here += tasks

    # Dictionaries of models tend to run from cheap to costly, which is the order that suits.
    spread = [task for _, task in sorted(anywhere, key=lambda each: each[0])]
    finished = chain(run_tasks(here, 1), run_tasks(spread, n_jobs))
    # The bar goes to a terminal only, never into a saved notebook.
    bar = {"file": sys.__stderr__, "disable": None, "leave": False, "unit": "fit", "delay": 2}
    for results in tqdm(finished, "Backtest", len(here) + len(spread), **bar):
        done.update(results)
    return [{name: [done[key] for key in each[name]] for name in each} for each in keys]
