"""Faults of a thermometer that is read several times a day."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from stationbook.stations.variables import AIR

JUMP, JUMP_TO_ZERO = 15, 6  # °C from one reading to the next; a heat burst can reach 12
SOON, FROZEN = pd.Timedelta(hours=1.5), pd.Timedelta(hours=48)


def dropouts(readings: pd.DataFrame) -> pd.DataFrame:
    """Mark a value, or a run of it, that the readings jump to and straight back from."""

    def judge(runs: pd.DataFrame) -> pd.Series:
        into = runs["value"].diff().where(runs["start"] - runs["end"].shift() <= SOON)
        out, limit = into.shift(-1), np.where(runs["value"] == 0, JUMP_TO_ZERO, JUMP)
        return (into.abs() > limit) & (out.abs() > limit) & (into * out < 0)

    return _by_run(readings, judge)


def frozen(readings: pd.DataFrame) -> pd.DataFrame:
    """Mark a temperature that does not change for two days, over at least 16 readings."""
    return _by_run(
        readings, lambda runs: (runs["end"] - runs["start"] >= FROZEN) & (runs["size"] >= 16)
    )


def _by_run(readings: pd.DataFrame, judge: Callable[[pd.DataFrame], pd.Series]) -> pd.DataFrame:
    bad = pd.DataFrame(False, readings.index, readings.filter(AIR).columns)
    for name in bad:
        values = readings[name].dropna()
        starts = np.flatnonzero(values.diff() != 0)
        sizes = np.diff(starts, append=len(values))
        times = {"start": values.index[starts], "end": values.index[starts + sizes - 1]}
        runs = pd.DataFrame({"value": values.to_numpy()[starts], "size": sizes, **times})
        bad.loc[readings[name].notna().to_numpy(), name] = judge(runs).to_numpy().repeat(sizes)
    return bad
