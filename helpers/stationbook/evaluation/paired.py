"""Summaries and tests of scores that come in pairs: by fold, by year or by date."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import stats

from stationbook.errors import InputError
from stationbook.evaluation.scores import varying
from stationbook.evaluation.significance import FEWEST_DATES, block_bootstrap, skill_test
from stationbook.evaluation.summary import absolute_errors, holm


def bootstrap_mean(scores: pd.DataFrame, resamples: int = 10_000, seed: int = 42) -> pd.DataFrame:
    """Each column's ``mean``, with a 95% percentile interval (``lower``, ``upper``).

    Rows are resampled one by one. Folds that share training rows are not independent, so for
    them the interval describes the splitting and is no confidence interval.
    """
    draws = block_bootstrap(scores, block=1, resamples=resamples, seed=seed)
    return pd.DataFrame(
        {"mean": scores.mean(), "lower": draws.quantile(0.025), "upper": draws.quantile(0.975)}
    )


def wilcoxon_holm(errors: pd.DataFrame, reference: str) -> pd.DataFrame:
    """Each model's errors against those of ``reference``, pair by pair.

    Parameters
    ----------
    errors : pandas.DataFrame
        A column for each model and a row for each test period, such as the MAE of each year.
        Rows with a gap are left out.
    reference : str

    Returns
    -------
    pandas.DataFrame
        By model: the mean ``difference`` (negative where the model is better) with its bootstrap
        interval (``lower``, ``upper``), the ``median`` difference, the periods ``won``, and the
        two-sided Wilcoxon signed-rank ``p_value`` after Holm's correction over all the models.
    """
    errors = errors.dropna()
    if reference not in errors or min(errors.shape) < 2:
        raise InputError(f"A paired test needs two periods of {reference!r} and another model.")
    # Rounded, so that two routes to one answer tie instead of being ranked by their last bit.
    gaps = errors.drop(columns=reference).sub(errors[reference], axis=0).round(9)
    raw = [stats.wilcoxon(gap[gap != 0]).pvalue if np.any(gap) else 1.0 for gap in gaps.T.values]
    table = bootstrap_mean(gaps).rename(columns={"mean": "difference"})
    corrected = holm(pd.Series(raw, gaps.columns))
    return table.assign(median=gaps.median(), won=(gaps < 0).sum(), p_value=corrected)


def across(new: pd.DataFrame, old: pd.DataFrame, models: Iterable[str]) -> pd.DataFrame:
    """Each model in one experiment against itself in another, on the dates that both tested.

    Parameters
    ----------
    new, old : pandas.DataFrame
        The predictions of two experiments on one target.
    models : iterable of str

    Returns
    -------
    pandas.DataFrame
        By model: ``mae`` in ``new`` and ``against_mae`` in ``old``; the ``skill`` of the first
        against the second, with its 95% interval (``lower``, ``upper``); and the ``p_value``
        after Holm's correction over the models.
    """
    if varying(new) or varying(old) or set(new["target"]) != set(old["target"]):
        raise InputError("Compare two experiments on one target, each at one horizon.")
    ours, theirs = absolute_errors(new).align(absolute_errors(old), join="inner", axis=0)
    if len(ours) < FEWEST_DATES:
        raise InputError(f"A comparison needs {FEWEST_DATES} shared dates; there are {len(ours)}.")
    horizon = max(new["horizon"].max(), old["horizon"].max())
    rows = {
        name: {"mae": ours[name].mean(), "against_mae": theirs[name].mean()}
        | skill_test(ours[name], theirs[name], horizon)
        for name in models
    }
    table = pd.DataFrame(rows).T.rename_axis("model")
    return table.assign(p_value=holm(table["p_value"]))
