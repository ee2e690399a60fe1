"""A weather model's forecasts, corrected for one station."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from stationbook.errors import InputError, listed
from stationbook.forecasting.issuing import Run
from stationbook.forecasting.leaks import check_guidance
from stationbook.forecasting.planning import MOST_DAYS, at_hand
from stationbook.forecasting.walking import running, walk_forward
from stationbook.models.correction import Correction
from stationbook.stations.forecasts import read_forecasts
from stationbook.stations.services import previous_runs
from stationbook.stations.variables import AIR, VARIABLES

FEWEST_DAYS = 50  # with both guidance and an observation: two months, allowing for gaps
MOST_PREDICTORS = 60
WARM_UP = 10
OBSERVED = r"(?i)(^|[\W_])(obs|observed|observations?|actuals?|truth|measured)([\W_]|$)"
LARGEST_BIAS = 15  # °C, which a valley's model and a summit's station would hardly reach


class Guidance(NamedTuple):
    """A weather model's ``table`` of forecasts, by ``horizon`` and ``date``, and ``notes`` on it.

    The first column is the model's value of the target, and the others are further predictors.
    """

    table: pd.DataFrame
    notes: tuple[str, ...] = ()
    credit: str = ""


def read_guidance(
    source: str | Path | pd.DataFrame, y: pd.Series, days: int = MOST_DAYS, newest: bool = False
) -> Guidance:
    """Read a weather model's forecasts of ``y``, and check that they are forecasts.

    Parameters
    ----------
    source : str, pathlib.Path or pandas.DataFrame
        A table of forecasts, or ``open-meteo:LAT,LON``.
    y : pandas.Series
        The station's daily values, named ``tmean``, ``tmin`` or ``tmax``.
    days : int
        The longest horizon wanted.
    newest : bool
        Take the days from today on from a service's newest run. Without it, nothing is read that
        was made after the last day of ``y``.
    """
    target, issued = str(y.name), y.last_valid_index()
    notes, credit = list[str](), ""
    if isinstance(source, str) and previous_runs.is_address(source):
        table, notes = previous_runs.download(source, y.first_valid_index(), issued, newest)
        credit = previous_runs.CREDIT
    else:
        table = read_forecasts(source)
        table = table.drop(columns=table.filter(regex=OBSERVED).columns)
    if table.duplicated(["horizon", "date"]).any():
        raise InputError(
            "The guidance has several rows for one date and horizon. Keep one model and one place "
            "in the table, or give each its own column."
        )
    made = table["date"] - pd.to_timedelta(table["horizon"], unit="D")
    if len(table) and table["horizon"].max() < 1:
        raise InputError("The guidance has no horizon of 1 or more, so it holds no forecast.")
    table = table[table["horizon"].between(1, MOST_DAYS) & (made <= issued)]
    table = table.set_index(["horizon", "date"]).sort_index().select_dtypes("number").astype(float)
    table = _possible(table, y)
    if target == "tmean" and target not in table and {"tmin", "tmax"} <= set(table):
        table[target] = (table["tmin"] + table["tmax"]) / 2
        notes.append("The guidance has no tmean: the midpoint of its tmin and tmax stands in.")
    if target not in table:
        raise InputError(
            f"The guidance needs a column of numbers named {target}; it has "
            f"{listed(table) or 'none'}."
        )
    if table.shape[1] > MOST_PREDICTORS:
        raise InputError(f"The guidance may have up to {MOST_PREDICTORS} columns of numbers.")
    table = table[[target, *table.columns.drop(target)]].dropna(subset=target)
    check_guidance(table, y)
    return Guidance(table[table.index.get_level_values("horizon") <= days], tuple(notes), credit)


def _possible(table: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
    """Blank what cannot be a temperature, such as -999, unless the unit is at fault."""
    table = table.where(np.isfinite(table))
    for name in table.filter(AIR):
        values, limits = table[name], VARIABLES[name]
        bias = (values - y.reindex(values.index.get_level_values("date")).to_numpy()).median()
        if abs(bias) > LARGEST_BIAS and (name == y.name or y.name not in table):
            raise InputError(
                f"The guidance's {name} is typically {abs(bias):.0f} degrees from the station's "
                f"{y.name}. Give it in °C, for the same place."
            )
        table[name] = values.where(values.between(limits.low, limits.high))
    return table


def overlap(guidance: pd.DataFrame, y: pd.Series) -> pd.Series:
    """For each day of ``y``: the days so far with both a value and one horizon's ``guidance``."""
    return (y.notna() & y.index.isin(guidance.index)).cumsum()


def corrected(guidance: Guidance, y: pd.Series) -> pd.DataFrame:
    """Backtest the correction of a weather model, at each horizon with two months of overlap.

    Returns
    -------
    pandas.DataFrame
        ``backtest``'s table for the last six years of overlap. The model ``forecast`` has 90%
        intervals, and its baselines include the uncorrected ``guidance`` and its ``running_bias``.
    """
    tables = [
        _run(_predictors(rows, y, horizon), y, horizon, y.last_valid_index()).past
        for horizon, rows in by_horizon(guidance)
        if overlap(rows, y).iloc[-1] >= FEWEST_DAYS
    ]
    if not tables:
        raise InputError(f"The guidance and the record need {FEWEST_DAYS} days in common.")
    return pd.concat(tables, ignore_index=True)


def by_horizon(guidance: Guidance) -> Iterable[tuple[int, pd.DataFrame]]:
    return ((key, rows.droplevel("horizon")) for key, rows in guidance.table.groupby("horizon"))


def from_guidance(
    guidance: pd.DataFrame, y: pd.Series, first: pd.Timestamp, horizon: int
) -> list[Run]:
    """Issue from each day since ``first`` that has one horizon's ``guidance``, and enough overlap.

    A day that lacks a column gets a model without it, and that model's interval and stated error.
    """
    lead = pd.Timedelta(days=horizon)
    enough = (overlap(guidance, y) >= FEWEST_DAYS) & y.notna()
    usable = at_hand(guidance)
    usable = usable[usable.index.isin(y.index[enough & (y.index >= first)] + lead)]
    runs = []
    for kept, dates in usable.groupby(list(usable)):
        run = _run(_predictors(guidance.loc[:, list(kept)], y, horizon), y, horizon, first)
        runs.append(run._replace(ahead=run.ahead[run.ahead["date"].isin(dates.index)]))
    return runs


def _run(X: pd.DataFrame, y: pd.Series, horizon: int, first: pd.Timestamp) -> Run:
    rivals = {"guidance": X.pop("guidance"), "running_bias": X["guess"]}
    return walk_forward(Correction(), X, y, horizon, first, WARM_UP, rivals)


def _predictors(guidance: pd.DataFrame, y: pd.Series, horizon: int) -> pd.DataFrame:
    """By the date predicted: the model with its running bias, and what may explain its error.

    Each predictor is a departure from its running mean, since the bias already holds the rest.
    """
    days = pd.date_range(y.index[0], y.index[-1] + pd.Timedelta(days=horizon), name="date")
    guidance, y = guidance.reindex(days), y.reindex(days)
    model, last = guidance.iloc[:, 0], y.shift(horizon)
    error = (y - model).shift(horizon)
    bias = running(error)
    unusual = (guidance - running(guidance).shift(horizon)).add_prefix("unusual_")
    recent = {
        "change": model + bias - last,
        "bias": bias,
        "last_error": error - bias,
        "guidance": model,
    }
    X = pd.concat([(model + bias).rename("guess"), unusual, pd.DataFrame(recent)], axis=1)
    return X[X["change"].notna()]
