"""What ``evaluate`` checks before it fits anything: that the features could have been known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stationbook.errors import InputError, listed
from stationbook.evaluation.look_ahead import as_features, latest_steps
from stationbook.evaluation.misdated import running_early
from stationbook.evaluation.trial import Trial
from stationbook.stations.variables import AIR
from stationbook.study.arguments import Build, Target

PAPERS = "To repeat a paper's recipe as it stands, pass hindsight=True; the result will say so."


@dataclass(frozen=True)
class Check:
    """Each check raises ``InputError``, or returns what a reader should know of a result."""

    data: pd.DataFrame
    with_target: Build
    trials: Sequence[Trial]
    step: str
    hindsight: bool

    @property
    def since(self) -> pd.Timestamp:
        """The first row that a test reads. A scaler or a normal may be fitted on earlier ones."""
        firsts = [trial.tested[0] - trial.horizon * trial.step for trial in self.trials]
        return (
            max(min(firsts), self.data.index[0]) if self.trials[0].forward else self.data.index[0]
        )

    def target(self, target: Target, name: str) -> list[str]:
        """Persistence repeats a derived target's last value, which must have been known too."""
        if self.hindsight or isinstance(target, str):
            return []
        if callable(target):
            if self._reach(lambda data: self.with_target(data)[name]).max() > 0:
                raise InputError(
                    f"The target {name!r} reads the future, so its last value would tell "
                    f"persistence the answer. Do not shift it: horizons does that. {PAPERS}"
                )
            return []
        return [
            f"{name} was given as a series, so nothing checked whether its earlier values hold "
            "later weather. Give the function that makes it, and it is checked."
        ]

    def features(self, build: Build, known: pd.DataFrame, holders: list[str]) -> list[str]:
        """``known`` is what ``build`` gives, and ``holders`` the columns that hold the target."""
        table = self.with_target(self.data)
        steps = self._reach(lambda data: build(self.with_target(data))).reindex(known.columns)
        if not self.hindsight:
            self._refuse_the_future(steps)
            _refuse_outside_data(build, table, known, steps.index[steps.isna()])
            if self.step == "day" and self.trials[-1].horizon > 0 and holders[0] in AIR:
                _refuse_misdated(build, table, self.since, holders[0])
        for trial in self.trials:
            if trial.horizon == 0 and trial.models:
                _refuse_own_target(build, table, self.since, holders)
            if trial.horizon == 0 or not self.hindsight:
                _refuse_copies(trial.X, trial.y, trial.horizon)
        if (ahead := steps[steps > 0]).size:
            return [
                f"{ahead.size} of the features read the future, the furthest by at least "
                f"{ahead.max():,.0f} {self.step}(s): {listed(ahead.index, 4)}."
            ]
        if steps.max() < 0 and self.trials[-1].horizon > 0:
            return [
                f"No feature reads its own {self.step}. They are shifted by the horizon for you, "
                "so a shift of your own leaves the models with older news than persistence has."
            ]
        return []

    def _reach(self, build: Build) -> pd.Series:
        """How many steps past its own row each feature reads."""
        data, dates = self.data.copy(), self.data.loc[self.trials[0].tested[0] :].index
        # Strides of one more than whole weeks fall on different weekdays and in different seasons.
        cuts = dates[:: -(len(dates) // 23 * 7 + 1)][:4].union(dates[[min(9, len(dates) - 1)]])
        # A gap just before a cut shows how gaps are filled, wherever the real ones lie.
        gappy = [name for name in data if data[name].isna().any()]
        data.loc[data.index.isin(cuts[1::2] - self.trials[0].step), gappy] = np.nan
        return latest_steps(build, data, cuts, slice(self.since, None))

    def _refuse_the_future(self, steps: pd.Series) -> None:
        whole = 0.9 * len(self.data.loc[self.since :])
        how = [
            f"{name!r} reads "
            + ("the whole record" if n > whole else f"{n:.0f} {self.step}(s) ahead")
            for name, n in steps[steps > 0].head(12).items()
        ]
        if how:
            raise InputError(
                f"A feature reads the future: {'; '.join(how)}. Row D may hold only what is "
                "known at the end of D. The usual causes are a centred window, a negative shift, "
                "a gap filled from both sides (use ffill), and a mean or scaler of the whole "
                f"record (put it in the model's pipeline). {PAPERS}"
            )


def _refuse_outside_data(
    build: Build, data: pd.DataFrame, known: pd.DataFrame, idle: pd.Index
) -> None:
    """Continue the record past today: a feature that takes dated values from elsewhere runs dry.

    ``idle`` are the features that read nothing of the record.
    """
    end = max(data.index[-1], pd.Timestamp.now()) + pd.DateOffset(years=5)
    dates = pd.date_range(data.index[0], end, freq=data.index.freq, name="date", unit="us")
    rows = np.r_[: len(data), np.arange(len(data) - len(dates), 0) % len(data)]
    longer, last = (
        data.iloc[rows].set_axis(dates),
        known.reindex(data.index).loc[data.index[-1] - pd.DateOffset(years=1) :],
    )
    varied = [name for name in idle if last[name].nunique() > 5]
    try:
        again = as_features(build(longer), dates).reindex(dates).tail(len(last))
        dry = again.isna().all() | ((again.nunique() == 1) & again.columns.isin(varied))
        # One that had itself run dry by the record's last year can only be judged if it is idle.
        outside = [name for name in last if dry.get(name) and (name in idle or last[name].count())]
    except Exception:
        day = known.groupby([known.index.is_leap_year, known.index.day_of_year])
        outside = [name for name in idle if (day[name].nunique() > 1).any()]
    if outside:
        raise InputError(
            f"{listed(outside)} takes values from outside the argument of the features "
            "function, so nothing can check when it was known. Build it from that argument; "
            'for another file\'s column, load "station.csv+other.csv" with keep="HEADER". '
            f"{PAPERS}"
        )


def _reading(
    columns: list[str], build: Build, data: pd.DataFrame, since: pd.Timestamp
) -> list[str]:
    """The features that read any of these columns on their own row."""
    dates = data.loc[since:].dropna().index
    dates = dates if len(dates) > 1 else data.loc[since:, columns[0]].dropna().index
    if dates.empty:
        return []
    steps = latest_steps(build, data, dates[[len(dates) // 2, -1]], slice(since, None), columns)
    return list(steps.index[steps >= 0])


def _refuse_misdated(build: Build, data: pd.DataFrame, since: pd.Timestamp, target: str) -> None:
    early = running_early(data, target)
    if early and (readers := _reading(early, build, data, since)):
        raise InputError(
            f"In this record {listed(early)} changes in step with a later day's {target}, as when "
            f"it covers another observing day. So {listed(readers)} holds part of the answer: "
            f"leave it out, or use shift(1). {PAPERS}"
        )


def _refuse_own_target(
    build: Build, data: pd.DataFrame, since: pd.Timestamp, holders: list[str]
) -> None:
    """A same-day estimate may not read that day's target, which the columns ``holders`` hold."""
    if own := _reading(holders, build, data, since):
        raise InputError(
            f"At horizon 0 the features are of the very day that is estimated, and {listed(own)} "
            f"reads that day's {holders[0]}. Leave it out, or use shift(1)."
        )


def _refuse_copies(X: pd.DataFrame, y: pd.Series, horizon: int) -> None:
    """No predictor, as it stands beside the target, may be that target in other units."""
    numbers = X.select_dtypes("number").reindex(y.index)
    with np.errstate(all="ignore"):
        left = y.std() * np.sqrt((1 - numbers.corrwith(y) ** 2).clip(lower=0))
    copies = left.index[(left < 0.05 * y.diff().std()) & (numbers.count() > 30)]
    if len(copies):
        raise InputError(
            f"At horizon {horizon}, {listed(copies)} is the target itself, under another name or "
            "in other units. Leave it out."
        )


def holds(X: pd.DataFrame, column: pd.Series) -> bool:
    """Whether a linear model could rebuild ``column`` exactly from the predictors."""
    numbers = X.select_dtypes("number").reindex(column.dropna().index).dropna(how="all")
    if len(numbers) < 2 * (numbers.shape[1] + 2):
        return False
    inputs = np.column_stack([numbers.astype(float).fillna(0), np.ones(len(numbers))])
    wanted = column[numbers.index].to_numpy()
    left = wanted - inputs @ np.linalg.lstsq(inputs, wanted)[0]
    return bool(left.std() < 0.01 * wanted.std())
