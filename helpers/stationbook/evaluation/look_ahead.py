"""Does a feature read the future? Change the end of a record, and see how early it shows."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_float_dtype, is_numeric_dtype

from stationbook.errors import InputError
from stationbook.features.lags import step_of

FEWEST_ROWS = 20
MOST_GAPS = 8
ROUNDING = 1e-12  # a smaller change, relative to the feature's largest value, is not one


def look_ahead(
    build: Callable[[Any], Any],
    record: pd.Series | pd.DataFrame,
    *,
    since: str | pd.Timestamp | None = None,
) -> pd.DataFrame:
    """For each feature, the latest step of the record that it reads, counted from its own date.

    Every value from some date on is replaced, once by higher values and once by lower ones, and
    the features are built again. The earliest row that changes has read that date or a later one.
    Up to 18 dates are tried, among them the last, a year's end and the ends of long gaps.
    So a look-ahead that is reported is real, while one confined to other dates can be missed.

    Parameters
    ----------
    build : callable
        Takes a record like this one, and returns a series or frame indexed by date, or an array
        with a row for each of the record's. It must read the data from its argument alone.
    record : pandas.Series or pandas.DataFrame
        Indexed by date, and longer than any window in ``build``. It is not altered.
    since : str or pandas.Timestamp, optional
        Judge only features dated from here on. Give the first test date when ``build`` fits
        something on the training years, whose own rows it then reads ahead of by design.

    Returns
    -------
    pandas.DataFrame
        By feature: ``latest_step`` (-1 for a one-step lag, 0 for the same step, missing if it
        reads nothing), and what it ``reads``: "nothing", "the past", "its own step",
        "the future" or, from half the record's length on, "the whole record".
    """
    calendar = _calendar(record)
    judged = slice(calendar[0] if since is None else since, calendar[-1])
    cuts = _cuts(pd.DataFrame(record).loc[judged]).union(record.index[:1])
    latest = latest_steps(build, record, cuts, judged)
    reads = np.select(
        [latest >= len(calendar) / 2, latest > 0, latest == 0, latest < 0],
        ["the whole record", "the future", "its own step", "the past"],
        "nothing",
    )
    table = pd.DataFrame({"latest_step": latest.astype("Int64"), "reads": reads})
    return table.rename_axis("feature")


def latest_steps(
    build: Callable[[Any], Any],
    record: pd.Series | pd.DataFrame,
    cuts: pd.DatetimeIndex,
    judged: slice,
    columns: list[str] | None = None,
) -> pd.Series:
    """How far ahead each feature on the ``judged`` dates reads, trying each of ``cuts``.

    With ``columns``, only those are changed, so that only their reading counts.
    """
    calendar = _calendar(record)

    def features(source: pd.Series | pd.DataFrame) -> pd.DataFrame:
        return as_features(build(source.copy()), record.index).loc[judged]

    original = features(record)
    if original.empty:
        raise InputError("There is no feature to check on the record's dates.")
    if _first_change(original, features(record)).notna().any():
        raise InputError("The function gives two answers for one record: set its random seed.")

    reaches = []
    for higher in (True, False):
        other = _unlike(record, higher, columns)
        for cut in cuts:
            changed = pd.concat([record[record.index < cut], other[other.index >= cut]])
            try:
                with warnings.catch_warnings(action="ignore"):
                    first = _first_change(original, features(changed.set_axis(record.index)))
            except Exception as error:
                error.add_note("This was the look-ahead check, which tries values out of range.")
                raise
            first = first.dropna()
            steps = calendar.searchsorted(cut, "right") - calendar.searchsorted(first, "right")
            reaches.append(pd.Series(steps, first.index))
    return pd.DataFrame(reaches, columns=original.columns).max()


def _calendar(record: pd.Series | pd.DataFrame) -> pd.DatetimeIndex:
    step = step_of(record.index)
    if len(record) < FEWEST_ROWS:
        raise InputError(f"The check needs {FEWEST_ROWS} rows; the record has {len(record)}.")
    return pd.date_range(record.index[0], record.index[-1], freq=step)


def as_features(built: Any, dates: pd.DatetimeIndex) -> pd.DataFrame:
    """What a function built from a record with these dates, as a frame in the order of time."""
    if isinstance(built, dict):
        built = pd.DataFrame(built, dates)
    if isinstance(built, np.ndarray) and built.shape[:1] == dates.shape:
        return pd.DataFrame(built, dates)
    if not isinstance(getattr(built, "index", None), pd.DatetimeIndex):
        raise InputError(
            "The function must return features indexed by date, or an array with a row for each "
            "row of the record."
        )
    frame = pd.DataFrame(built).sort_index()
    if not (frame.columns.is_unique and frame.index.is_unique):
        raise InputError("Each feature needs a name of its own, and one row for a date.")
    return frame


def _cuts(rows: pd.DataFrame) -> pd.DatetimeIndex:
    """The dates from which to change the record: those that a leak is likeliest to show at."""
    dates = rows.index
    # Strides of one more than whole weeks end on every day of the week.
    spread = dates[:: -(len(dates) // 56 * 7 + 1)][:8]
    year_end = dates[:-1][np.diff(dates.year) > 0][-1:]
    gaps = [column.dropna().index.to_series().diff() for _, column in rows.items()]
    longest = pd.concat([gap.nlargest(1) for gap in gaps]).nlargest(MOST_GAPS)
    return spread.union(year_end).union(longest.index.unique())


def _unlike(
    record: pd.Series | pd.DataFrame, higher: bool, columns: list[str] | None
) -> pd.Series | pd.DataFrame:
    """A record with the same gaps, and values beyond its range that keep a positive sign."""
    random = np.random.default_rng(int(higher))

    def replace(column: pd.Series) -> pd.Series:
        if columns is not None and column.name not in columns:
            return column
        present = column.dropna()
        if present.empty or is_bool_dtype(column) or not is_numeric_dtype(column):
            values = present.sample(frac=1, random_state=random).to_numpy()
        else:
            low, high = present[np.isfinite(present)].astype(float).agg(["min", "max"])
            share = random.uniform(0.5, 1, len(present))
            span = (high - low + 2) * share
            values = high + span if higher else low - span if low < 0 else low * share / 2
            values = values if is_float_dtype(column) else values.round()
        return pd.Series(values, present.index, name=column.name).astype(column.dtype)

    other = replace(record) if isinstance(record, pd.Series) else record.apply(replace)
    return other.reindex(record.index)


def _first_change(before: pd.DataFrame, after: pd.DataFrame) -> pd.Series:
    """The first date on which each column differs, or NaT."""
    # A category that occurs only later takes its column with it, and that is no change.
    gone = before.columns.difference(after.columns, sort=False)
    after = after.join(before[gone].iloc[[0] * len(before)].set_axis(before.index))
    # A row that is dropped for what came after it is one.
    before, after = before.align(after, axis=0)
    first = {}
    for name, old in before.items():
        new = after[name]
        if is_numeric_dtype(old) and is_numeric_dtype(new):
            a, b = old.astype(float).to_numpy(), new.astype(float).to_numpy()
            largest = np.abs([a, b]).max(initial=0, where=np.isfinite([a, b]))
            differs = ~np.isclose(a, b, rtol=0, atol=ROUNDING * largest, equal_nan=True)
        else:
            differs = old.map(repr).to_numpy() != new.map(repr).to_numpy()
        first[name] = before.index[differs].min()
    return pd.Series(first, dtype=before.index.dtype)
