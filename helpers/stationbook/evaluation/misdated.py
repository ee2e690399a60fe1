"""Columns whose rows hold later weather than their dates say, which no look-ahead check can see."""

import pandas as pd

from stationbook.features.recent import TEMPERATURES

MOST_DAYS = 14
FEWEST_DAYS = 30
# Between the bundled stations, a day's change correlates at most 0.37 with one on the next day.
IN_STEP, MARGIN = 0.55, 0.2


def days_early(ours: pd.Series, theirs: pd.Series) -> int:
    """By how many days the changes in ``theirs`` clearly come before ours; as a rule, 0."""
    own, other = ours.diff(), theirs.reindex(ours.index).diff()
    shifted = pd.DataFrame({days: other.shift(days) for days in range(MOST_DAYS + 1)})
    match = shifted.assign(own=own).corr(min_periods=FEWEST_DAYS)["own"].drop("own").fillna(0)
    return int(match.idxmax()) if match.max() > max(IN_STEP, match.iloc[0] + MARGIN) else 0


def running_early(data: pd.DataFrame, target: str) -> list[str]:
    """The station's other temperatures whose row holds part of a later day's ``target``.

    In Australia, for one, GHCN's mean covers the UTC day, and so the next morning's minimum.
    """
    others = data.filter(TEMPERATURES).columns.drop(target, errors="ignore")
    return [name for name in others if days_early(data[target], data[name])]
