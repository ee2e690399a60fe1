"""Ways to cut dated rows into training and test sets.

All are scikit-learn splitters of a frame indexed by date, and ``backtest`` takes scikit-learn's
own as well, such as ``RepeatedKFold``.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from math import ceil
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.model_selection import check_cv

from stationbook.errors import InputError
from stationbook.features.lags import step_of


class Chronological(ABC):
    """A split that trains on all rows before each test block."""

    every = 1

    @abstractmethod
    def origins(self, dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
        """The date on which each block opens; it lasts until the next one."""

    def blocks(self, dates: pd.DatetimeIndex) -> list[tuple[slice, slice]]:
        """Training and test rows of each fold; blocks with no rows are passed over."""
        if self.every < 1:
            raise InputError(f"every must be 1 or more, not {self.every}.")
        edges = [*dates.searchsorted(self.origins(dates)), len(dates)]
        tests = [(first, end) for first, end in list(pairwise(edges))[:: self.every] if first < end]
        if not tests or tests[0][0] == 0:
            raise InputError(
                f"{self} leaves no rows to {'train' if tests else 'test'} on: the complete "
                f"rows run from {dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}."
            )
        return [(slice(0, first), slice(first, end)) for first, end in tests]

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Any, Any]]:
        rows = np.arange(len(X))
        return ((rows[train], rows[test]) for train, test in self.blocks(_dates(X)))

    def get_n_splits(self, X: Any, y: Any = None, groups: Any = None) -> int:
        return len(self.blocks(_dates(X)))


def _dates(X: Any) -> pd.DatetimeIndex:
    if not isinstance(dates := getattr(X, "index", None), pd.DatetimeIndex):
        raise InputError("This split needs rows indexed by date: put it outside any pipeline.")
    return dates


def _date(value: Any) -> pd.Timestamp:
    try:
        # In figures alone, only the year first is beyond doubt.
        named = re.search("[A-Za-z]{3}", str(value))
        return pd.to_datetime(str(value), format="mixed" if named else "ISO8601")
    except ValueError:
        raise InputError(f"A test starts on a date such as 2018-01-01, not {value!r}.") from None


@dataclass(frozen=True)
class Holdout(Chronological):
    """One fold: train before ``test_start``, a date such as ``"2018-01-01"``; test from then on."""

    test_start: str | pd.Timestamp

    def origins(self, dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
        return pd.DatetimeIndex([_date(self.test_start)])


@dataclass(frozen=True)
class WalkForward(Chronological):
    """From ``test_start`` on, refit every ``step`` days (or weeks, or months) on all the past.

    ``every=5`` tests one block in five: the same score, measured less precisely for less work.
    """

    test_start: str | pd.Timestamp
    step: int = 1
    every: int = 1

    def origins(self, dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
        if self.step < 1:
            raise InputError(f"The refit step must be 1 or more, not {self.step}.")
        return pd.date_range(_date(self.test_start), dates[-1], freq=self.step * step_of(dates))

    def at_most(self, folds: int, dates: pd.DatetimeIndex) -> Self:
        """This split, testing no more than ``folds`` of its blocks on these dates.

        One week in 26 would be only Januaries and Julys. So ``every`` may be up to a quarter more
        than it need be, if that spreads the blocks better round the year.
        """
        days = self.origins(dates).day_of_year.to_numpy()

        def widest_gap(every: int) -> int:
            tested = np.sort(days[::every])
            return np.diff(tested, append=tested[:1] + 365).max(initial=0)

        least = max(ceil(len(days) / folds), 1)
        return replace(self, every=min(range(least, int(1.25 * least) + 1), key=widest_gap))


@dataclass(frozen=True)
class RollingOrigin(Chronological):
    """Start with ``first_years`` calendar years that have rows; then test ``step`` at a time.

    ``every=2`` tests one block in two.
    """

    first_years: int = 5
    step: int = 1
    every: int = 1

    def origins(self, dates: pd.DatetimeIndex) -> pd.DatetimeIndex:
        years = dates.year.unique()[self.first_years :: self.step]
        return pd.DatetimeIndex([pd.Timestamp(year, 1, 1) for year in years])


@dataclass(frozen=True)
class InSample:
    """One fold that tests on its own training rows: a measure of fit, not of skill."""

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Any, Any]]:
        yield np.arange(len(X)), np.arange(len(X))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return 1


@dataclass(frozen=True)
class Gapped:
    """Any splitter, with the gap that forecasting ``horizon`` steps ahead needs.

    A block's first prediction is made ``horizon`` steps before its date, so its fold may train on
    no target later than that. A splitter that does not move forward in time is left as it is.
    """

    splitter: Any
    horizon: int
    step: pd.DateOffset

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Any, Any]]:
        rows = np.arange(len(X))
        given = check_cv(self.splitter).split(X, y, *([] if groups is None else [groups]))
        folds = [(_among(rows, train), _among(rows, test)) for train, test in given if len(test)]
        if self.horizon <= 1 or not moves_forward(folds):
            yield from folds
            return
        # Inside a pipeline the dates are gone; rows are then at least a step apart.
        dated = isinstance(getattr(X, "index", None), pd.DatetimeIndex)
        when, gap = (X.index, self.horizon * self.step) if dated else (rows, self.horizon)
        for train, test in folds:
            end = when.searchsorted(when[test.min()] - gap, side="right")
            if len(train) and train.min() >= end:
                raise InputError(f"{self.splitter} leaves no rows to train on at this horizon.")
            yield _among(rows, train[train < end]), test

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return check_cv(self.splitter).get_n_splits(X, y, groups)


def _among(rows: np.ndarray, chosen: Any) -> np.ndarray:
    """The chosen rows; the first so many are a view, since a daily refit has thousands of folds."""
    chosen = rows[chosen]
    return rows[: len(chosen)] if np.array_equal(chosen, rows[: len(chosen)]) else chosen


def moves_forward(folds: list[tuple[np.ndarray, np.ndarray]]) -> bool:
    """Whether every fold trains only on rows before its test rows."""
    return all(train.max(initial=-1) < test.min() for train, test in folds)
