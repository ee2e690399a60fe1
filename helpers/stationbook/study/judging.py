"""Putting predictions made anywhere through the book's test."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from stationbook.errors import InputError, listed
from stationbook.evaluation.backtest import run
from stationbook.evaluation.intervals import coverage
from stationbook.evaluation.significance import FEWEST_DATES
from stationbook.evaluation.trial import Trial
from stationbook.models.baselines import BASELINES
from stationbook.stations.forecasts import LABELS, read_forecasts
from stationbook.stations.variables import AIR, VARIABLES
from stationbook.study import contest, misreads
from stationbook.study.outcome import Evaluation

NO_MODEL = (
    r"(?i)(obs|observed|observations?|actuals?|truth|measured|y|fold|lower|upper|id|row)(\W.*|_.*)?"
)
FEWEST_TO_LEARN = 10
TOO_GOOD = (
    "Skill above 20% usually takes a weather model or neighbouring stations. If these predictions "
    "used neither, check that each date is the day predicted. A column of the days on which they "
    "were made must be headed issued."
)


def judge(
    record: Any,
    predictions: str | Path | pd.DataFrame,
    *,
    target: str | None = None,
    horizon: int | None = None,
    **reading: Any,
) -> Evaluation:
    """Score predictions against a station's own observations, beside the simple answers.

    The baselines learn only from dates before the first prediction. Nothing can check how the
    predictions were made, so the result is as honest as they are.

    Parameters
    ----------
    record : Station, or anything that ``load`` takes
        Further keywords, such as ``column``, go to ``load``.
    predictions : path or pandas.DataFrame
        ``date``, the day predicted; ``horizon`` or ``issued``, the last day observed; and either
        ``predicted`` (with any of ``model``, ``lower`` and ``upper``) or one column a model.
    target : str, optional
        What was predicted. By default it is what the table says, or else ``tmean``.
    horizon : int, optional
        That of a table which gives none, or the one to take from a table of several.

    Returns
    -------
    Evaluation
    """
    station = contest.as_station(record, reading)
    table = read_forecasts(predictions, horizon, station.step)
    name = target or _stated_target(table)
    y = contest.column_of(station, name)
    notes: list[str] = []
    rows = _long(_only(_only(table, "target", name), "station", station.name), y, notes)
    rows = misreads.checked(rows, station, name, target is not None, notes)

    trials = []
    for ahead, given in rows.groupby("horizon"):
        wide = given.pivot(index="date", columns="model", values="predicted")
        wide = wide[given["model"].unique()]
        trials.append(_trial(wide, y, ahead))
        notes += contest.lost_days(trials[-1], wide.index, wide, station.step)
    scored = pd.concat(map(Trial.table, trials, run(trials, n_jobs=1)), ignore_index=True)
    keys = ["model", "horizon", "date"]
    scored[["lower", "upper"]] = scored[keys].merge(rows, "left", keys)[["lower", "upper"]]
    for (ahead, model), row in coverage(scored, ["horizon", "model"]).iterrows():
        notes.append(
            f"At horizon {ahead}, the intervals of {model!r} held {row['coverage']:.1%} of the "
            f"observations, and were {row['width']:.2f} wide on average."
        )
    result = Evaluation(
        scored,
        station,
        pd.DataFrame(
            {"settings": "made elsewhere"}, pd.Index(rows["model"].unique(), name="model")
        ),
        notes=(*notes, *contest.record_notes(station, trials[0], [name])),
        unit=VARIABLES[name].unit if name in VARIABLES else "",
    )
    ahead = result.summary.query("horizon > 0")
    return (
        replace(result, notes=(TOO_GOOD, *result.notes)) if (ahead["skill"] > 0.2).any() else result
    )


def _stated_target(table: pd.DataFrame) -> str:
    named = table["target"].unique() if "target" in table else table.columns.intersection(AIR)
    if len(named) > 1:
        raise InputError(f"The table holds {listed(named)}. Choose one with --target.")
    return named[0] if len(named) else "tmean"


def _only(table: pd.DataFrame, key: str, wanted: str) -> pd.DataFrame:
    """The rows of one target or station. A table of one station may call it anything."""
    if key not in table or (key == "station" and table[key].nunique() == 1):
        return table
    if (rows := table[table[key].str.casefold() == wanted.casefold()]).empty:
        raise InputError(f"The table has no {key} {wanted!r}, only {listed(table[key].unique())}.")
    return rows


def _long(table: pd.DataFrame, y: pd.Series, notes: list[str]) -> pd.DataFrame:
    """A row for each prediction, whichever of the two shapes the table has."""
    keys, target = ["date", "horizon"], str(y.name)
    values = table.columns.drop([*keys, *LABELS], errors="ignore")
    if "model" in table and "predicted" not in table and target in table:
        table = table.rename(columns={target: "predicted"})
    if "predicted" in table:
        rows = table.assign(
            model=table["model"].replace("", "forecast") if "model" in table else "forecast"
        )
        used = ["predicted", "lower", "upper", "observed", "fold"]
    else:
        others = set(VARIABLES) - {target}
        used = [key for key in values if key not in others and not re.fullmatch(NO_MODEL, key)]
        # A row number, an error or a weather model's wind is no rival prediction.
        observed = table["date"].map(y)
        far = table[used].sub(observed, axis=0).abs().mean() > 1.2 * observed.std()
        strangers = far & ~(table[used].corrwith(observed) > 0.5)
        used = used if strangers.all() else [key for key in used if not strangers[key]]
        rows = table.drop(columns=LABELS[0], errors="ignore")
        bounds = list(values.intersection(["lower", "upper"])) if len(used) == 1 else []
        rows = rows.melt([*keys, *bounds], used, "model", "predicted")
        rows["model"] = rows["model"].replace(target, "forecast")
        used += bounds
    if unused := [key for key in values if key not in used]:
        notes.append(f"Not taken as predictions: the columns {listed(unused)}.")
    if (simple := rows["model"].isin(BASELINES)).any():
        notes.append(
            "The baselines are made afresh, so these of the table's went unused: "
            f"{listed(rows['model'][simple].unique())}."
        )
    rows = rows[~simple].reindex(columns=[*keys, "model", "predicted", "lower", "upper"])
    if (rows := rows.dropna(subset="predicted")).empty:
        raise InputError(
            f"The table has no predictions of {target}. It needs a column named predicted, or one "
            f"for each model; its numbers are in {listed(values) or 'no column'}."
        )
    if rows.duplicated([*keys, "model"]).any():
        raise InputError("The table repeats a date for one model. Put its values in predicted.")
    return rows


class _Given:
    """A model that looks its predictions up."""

    def __init__(self, name: str) -> None:
        self.name = name

    def fit(self, X: pd.DataFrame, y: pd.Series) -> Self:
        return self

    def predict(self, X: pd.DataFrame) -> pd.Series:
        return X[self.name]


def _trial(wide: pd.DataFrame, y: pd.Series, horizon: int) -> Trial:
    shared = wide.dropna().index.intersection(y.dropna().index)
    if len(shared) < FEWEST_DATES:
        raise InputError(
            f"A verdict needs {FEWEST_DATES} dates with an observation and a prediction from every "
            f"model, but horizon {horizon} has {len(shared)}."
        )
    baselines = contest.simple_answers()
    if y[: shared[0]].count() <= FEWEST_TO_LEARN + 2 * horizon:
        baselines = {"persistence": baselines["persistence"]}
    everything = [(np.arange(0), np.arange(len(shared)))]
    models = {name: _Given(name) for name in wide}
    return Trial(models, wide, y, everything, int(horizon), baselines, y.to_frame()[[]])
