"""What a record allows: how its years are used, and which predictors and dates can be trusted."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stationbook.errors import CannotRun, InputError
from stationbook.features.rows import study_period
from stationbook.models.anomalies import learnable
from stationbook.models.baselines import (
    TREND_FROM_YEARS,
    Calendar,
    Climatology,
    DampedPersistence,
    Persistence,
    Trend,
)
from stationbook.stations.station import Station

TARGETS = ("tmean", "tmin", "tmax")
MOST_DAYS = 14
LEVEL = 0.9
YEAR = 365
FEWEST_YEARS, MOST_YEARS, MOST_TEST_YEARS, FEWEST_TEST_DAYS = 3, 40, 6, 90
EDGE_DAYS, WIDEST_GAP = 3, 31  # how far a forecast may reach into a time of year never observed


class Plan(NamedTuple):
    """How a record is used: to train from ``start``, to calibrate the intervals from
    ``calibration_start``, and to test from ``test_start``. ``trend`` is whether the training
    years are enough for the baselines to fit one."""

    start: pd.Timestamp
    calibration_start: pd.Timestamp
    test_start: pd.Timestamp
    trend: bool


def plan_for(record: Station, target: str, test_start: str = "", years: int = MOST_YEARS) -> Plan:
    """Divide a record's days, counting only those on which the target was observed.

    The test is the last fifth, up to six years, unless ``test_start`` (an ISO date) says
    otherwise. The year before it calibrates the intervals, and up to ``years`` before it train.
    """
    y = target_of(record, target, FEWEST_YEARS)
    dates = y.dropna().index
    share = max(0.8, 1 - MOST_TEST_YEARS * YEAR / len(dates))
    whole = dates[0].year, dates[-1].year
    first = study_period(y, whole, train_share=share, test_start=test_start).test_start
    before = dates.searchsorted(first)
    if not 2 * YEAR <= before <= len(dates) - FEWEST_TEST_DAYS:
        raise CannotRun(
            f"This needs two years of {target} before test_start and {FEWEST_TEST_DAYS} days from "
            f"it: choose {dates[2 * YEAR]:%Y-%m-%d} to {dates[-FEWEST_TEST_DAYS]:%Y-%m-%d}."
        )
    training = dates[: before - YEAR][-years * YEAR :]
    return Plan(training[0], dates[before - YEAR], first, len(training) >= TREND_FROM_YEARS * YEAR)


def target_of(record: Station, target: str, years: float = 0) -> pd.Series:
    """The daily values of ``target``, provided that it is a temperature and has ``years``."""
    if target not in TARGETS:
        raise InputError(f"The target must be one of {', '.join(TARGETS)}, not {target!r}.")
    return record.require(target, years=years, step="day").data[target]


def horizons(days: int) -> range:
    if not 1 <= days <= MOST_DAYS:
        raise InputError(f"A forecast is for 1 to {MOST_DAYS} days, not {days}.")
    return range(1, days + 1)


def baselines_for(plan: Plan) -> dict[str, Any]:
    """The simple forecasts to beat. Of the predictors, they read only the target's last value."""
    return baselines(plan.trend) | {"calendar": Calendar()}


def baselines(trend: Trend) -> dict[str, Any]:
    """Those that can be fitted to part of a year."""
    return {
        "persistence": Persistence(),
        "climatology": Climatology(trend=trend),
        "damped_persistence": DampedPersistence(trend=trend),
    }


def at_hand(known: pd.DataFrame) -> pd.DataFrame:
    """For each row and predictor: has it a value, as on most of the days that the backtest scores?

    Any other predictor would make a forecast that the backtest's errors do not describe.
    """
    present = known.notna()
    return present & (present.rolling(MOST_TEST_YEARS * YEAR, min_periods=1).mean() >= 0.5)


def tried(known: pd.DataFrame, plan: Plan) -> pd.Index:
    """The predictors of the last row that the backtest both learned from and was tested with."""
    days = known[known.iloc[:, 0].notna()].loc[plan.start :]
    learned = learnable(days[days.index < plan.calibration_start].iloc[:-MOST_DAYS])
    tested = days.loc[plan.test_start :].notna().mean() >= 0.5
    usable = learned & tested & days.iloc[-1].notna()
    return known.columns[usable | (known.columns == known.columns[0])]


def in_season(y: pd.Series, issued: pd.Series, dates: pd.Series) -> np.ndarray:
    """Whether ``y`` had been observed at each date's time of year by the day ``issued``.

    A time of year counts too if it lies within three days of one that had been, or in a gap of at
    most a month between two.
    """
    observed = y.dropna().index.to_series()
    first = observed.groupby(observed.dt.day_of_year - 1).min().reindex(range(366)).to_numpy()
    day, steps = dates.dt.day_of_year.to_numpy()[:, None] - 1, np.arange(WIDEST_GAP + 1)
    before, after = (
        np.where(first[(day + way * steps) % 366] <= issued.to_numpy()[:, None], steps, 366).min(1)
        for way in (-1, 1)
    )
    return (np.minimum(before, after) <= EDGE_DAYS) | (before + after <= WIDEST_GAP + 1)
