"""One experiment made ready: which rows each model and baseline learns from and is tested on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import clone

from stationbook.errors import InputError, listed
from stationbook.evaluation.fitting import Fit, Fold, Result, Work, unfitted
from stationbook.evaluation.splits import Gapped, moves_forward
from stationbook.features.lags import lags, step_of
from stationbook.models.baselines import DampedPersistence, Persistence


@dataclass
class Trial:
    """The arguments of ``backtest``, and ``test_days``, outside which nothing is tested.

    Attributes
    ----------
    plans : dict of str to (Work, list of Fold)
        What there is to fit. All share their test dates.
    dates : pandas.DatetimeIndex
        Those of the models' rows, which their ``folds`` count.
    offered, tested : pandas.DatetimeIndex
        Those that the split puts in a test, and of them the ones that every rule can read.
    forward : bool
        Whether every fold trains only on dates before its test.
    """

    models: Mapping[str, Any]
    X: pd.DataFrame
    y: pd.Series
    split: Any
    horizon: int
    baselines: Mapping[str, Any]
    history: pd.DataFrame | None = None
    allow_missing: bool = False
    inspect: Callable[[Fit], Any] | None = None
    test_days: pd.DatetimeIndex | None = None

    def __post_init__(self) -> None:
        if twice := self.models.keys() & self.baselines.keys():
            raise InputError(f"{listed(twice)} is the name of a baseline: rename your model.")
        if not (isinstance(self.horizon, int | np.integer) and self.horizon >= 0):
            raise InputError(f"A horizon is a whole number from 0 up, not {self.horizon!r}.")
        self.step, y = step_of(self.y.index), self.y.dropna()
        X = self.X if self.allow_missing else self.X.dropna()
        self.dates = y.index[y.index.isin(X.index)]
        if self.dates.empty:
            fewest = self.X.reindex(y.index).count().nsmallest(3)
            raise InputError(
                "No date has both the target and every predictor. Those with the fewest values "
                f"are {', '.join(f'{name!r} ({count:,})' for name, count in fewest.items())}."
            )
        X = X.reindex(self.dates)

        # The table that each rule reads: a baseline learns from every date that it can read.
        history = (self.X if self.history is None else self.history).reindex(y.index).dropna()
        reads = dict.fromkeys(self.models, X) | dict.fromkeys(self.baselines, history)
        rules = {**self.models, **self.baselines}
        for name, rule in rules.items():
            if isinstance(rule, Persistence | DampedPersistence):
                reads[name] = self._last_value(rule.column).reindex(reads[name].index).dropna()
                rules[name] = clone(rule).set_params(column=None)

        self._cut(X, y, list(reads.values()))
        self.plans = {}
        for name, rule in rules.items():
            rows, model = reads[name], unfitted(name, rule, self.horizon, self.step)
            inspect = self.inspect if name in self.models else None
            work = Work(name, model, rows, y[rows.index], self.horizon, inspect)
            self.plans[name] = work, self._folds_among(rows.index, name in self.baselines)

    def _last_value(self, column: str | None) -> pd.DataFrame:
        """The target as it was last known. A given column may fill its gaps, if it is the same."""
        back = max(self.horizon, 1)
        last = lags(self.y.rename(self.y.name or 0), back)
        name = column or last.columns[0]
        tables = [table for table in (self.history, self.X) if table is not None and name in table]
        if tables:
            given = tables[0][name].reindex(last.index)
            if not ((given - last.iloc[:, 0]).abs() > 1e-6).any():
                return last.fillna({last.columns[0]: given})
        if column:
            raise InputError(
                f"At horizon {self.horizon}, persistence is the target {back} step(s) earlier, "
                f"which {column!r} is not. Name no column, and it is taken from the target."
            )
        return last

    def _cut(self, X: pd.DataFrame, y: pd.Series, tables: list[pd.DataFrame]) -> None:
        """Make the folds, testing only on dates that every rule can read."""
        testable = np.ones(len(X), bool)
        for dates in [*(table.index for table in tables), self.test_days]:
            testable &= True if dates is None else self.dates.isin(dates)
        splits = list(Gapped(self.split, self.horizon, self.step).split(X, y[self.dates]))
        self.forward = moves_forward(splits)
        self.folds = [
            Fold(number, train, test[testable[test]])
            for number, (train, test) in enumerate(splits)
            if testable[test].any()
        ]
        if not (self.folds and tables):
            raise InputError("There is nothing to test: no model, or no complete test row.")
        self.offered = self.dates[np.unique(np.concatenate([test for _, test in splits]))]
        self.tested = self.offered[self.offered.isin(self.dates[testable])]

    def _folds_among(self, dates: pd.DatetimeIndex, is_baseline: bool) -> list[Fold]:
        """The folds, counted among a rule's own dates."""
        if dates.equals(self.dates) and not is_baseline:
            return self.folds
        position, everything, folds = dates.get_indexer(self.dates), np.arange(len(dates)), []
        for number, train, test in self.folds:
            if is_baseline and self.forward:
                known = self.dates[test.min()] - max(self.horizon, 1) * self.step
                rows = everything[: dates.searchsorted(known, side="right")]
            else:
                rows = position[train][position[train] >= 0]
            folds.append(Fold(number, rows, position[test]))
        return folds

    def table(self, results: Mapping[str, list[Result]]) -> pd.DataFrame:
        """The long table of predictions."""
        dates = self.dates[np.concatenate([fold.test for fold in self.folds])]
        numbers = np.concatenate([[fold.number] * len(fold.test) for fold in self.folds])
        tables = []
        for name, parts in results.items():
            intervals = [np.asarray(part.interval) for part in parts if part.interval is not None]
            lower, upper = np.hstack(intervals) if intervals else (np.nan, np.nan)
            columns = {
                "target": self.y.name,
                "model": name,
                "horizon": self.horizon,
                "fold": numbers,
                "date": dates,
                "observed": self.y[dates].to_numpy(dtype=float),
                "predicted": np.concatenate([part.predicted for part in parts]),
                "lower": lower,
                "upper": upper,
            }
            tables.append(pd.DataFrame(columns))
        return pd.concat(tables, ignore_index=True)
