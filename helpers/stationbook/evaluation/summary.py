"""One table for a contest: each model's scores, and its skill against the strongest baseline."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from stationbook.errors import InputError
from stationbook.evaluation.scores import score
from stationbook.evaluation.significance import FEWEST_DATES, skill_test


def summarise(predictions: pd.DataFrame, baselines: Collection[str]) -> pd.DataFrame:
    """By horizon and model: ``score``'s columns, and then those of ``skill_test``.

    ``baseline`` is the one with the lowest MAE at that horizon. Within a horizon the p-values are
    Holm-corrected over the models, and apart from them over the other baselines.
    """
    tables = {}
    for horizon, rows in predictions.groupby("horizon"):
        table, loss = score(rows), absolute_errors(rows)
        simple = table.index.isin(baselines)
        strongest = table.loc[simple, "mae"].idxmin()
        tests = {name: skill_test(loss[name], loss[strongest], horizon) for name in table.index}
        table = table.assign(baseline=strongest).join(pd.DataFrame(tests).T)
        table.loc[strongest, ["skill", "lower", "upper", "p_value"]] = 0, 0, 0, np.nan
        table["p_value"] = table["p_value"].groupby(simple).transform(holm)
        tables[horizon] = table
    return pd.concat(tables, names=["horizon", "model"])


def absolute_errors(predictions: pd.DataFrame, power: int = 1) -> pd.DataFrame:
    """By date, a column a model. Repeated folds are no new evidence, so a date has their mean."""
    errors = (predictions["predicted"] - predictions["observed"]).abs() ** power
    wide = errors.groupby([predictions["date"], predictions["model"]]).mean().unstack()
    if len(wide) < FEWEST_DATES:
        raise InputError(f"A verdict needs {FEWEST_DATES} test dates; there are {len(wide)}.")
    return wide


def holm(p_values: pd.Series) -> pd.Series:
    """Holm's correction for making several tests at once. A missing value is no test."""
    # statsmodels' version collects all garbage at every call, which takes longer than the tests.
    made = p_values.dropna().sort_values()
    return (made * np.arange(len(made), 0, -1)).cummax().clip(upper=1).reindex(p_values.index)
