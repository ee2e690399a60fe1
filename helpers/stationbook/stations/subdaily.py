"""Several readings a day to one row a day, judged by the hours that they cover."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from stationbook.errors import InputError, all_of
from stationbook.stations import quality
from stationbook.stations.aggregate import summarise
from stationbook.stations.variables import VARIABLES, How, variable

RULE = (
    "A day needs readings that cover 80% of its hours, or all three or four of a station that "
    "observes at fixed hours; a total needs the whole day."
)
WAYS: dict[str, How] = {"tmin": "min", "tmax": "max", "radiation": "sum"}
EXTREME_OF = {"tmin": "tmean", "tmax": "tmean", "wind_max": "wind"}
HOUR, SUNDAY = pd.Timedelta(hours=1), 6
LATE = 1.5  # A reading is missing once the gap is this many times the usual one.


def to_days(
    readings: pd.DataFrame, rates: Collection[str] = ()
) -> tuple[pd.DataFrame, list[str], pd.DataFrame]:
    """Summarise readings by day.

    Parameters
    ----------
    readings : pandas.DataFrame
        Values in standard units, on an index of local times.
    rates : set of str
        The totals that came as rates, such as W/m², and so are averaged.

    Returns
    -------
    days : pandas.DataFrame
    notes : list of str
        What was done, with the number and dates of the days whose readings were too few.
    masked : pandas.DataFrame
        The single readings that cannot be true, as in `quality.check`.
    """
    readings, masked = quality.check_readings(readings.sort_index(kind="stable").dropna(how="all"))
    notes = [f"Several readings a day were summarised by day. {RULE}"]
    whole = readings[_daily_rows(readings.index)]
    readings = readings.drop(whole.index)
    if len(whole):
        notes.append(f"Rows that stand alone at midnight were kept as days: {_span(whole.index)}.")

    days: dict[str, pd.Series] = {}
    derived, dated = [], readings.index.normalize().unique()
    lost: dict[str, list[str]] = {}
    for name in readings.dropna(axis="columns", how="all"):
        values = readings[name].dropna()
        how = "mean" if name in rates else WAYS.get(name, variable(name).how)
        if how == "sum":
            values = _amounts(values, notes)
        if values.empty:
            continue
        schedule = _schedule(values.index)
        complete = _complete(schedule, name, how, name in rates)
        if name == "gust" and len(values) < len(wind := readings.get("wind", values).dropna()) / 2:
            # Airports report a gust only when there is one, so the wind shows who was watching.
            complete = _complete(_schedule(wind.index), "wind", "mean", False)
            complete = complete.reindex(schedule.index, fill_value=False)
        days[name] = _by_day(values, how).where(complete)
        # Three readings by daylight miss the night, and so cannot give the day's extremes.
        even = complete & (schedule["covered"] >= 0.8) & (schedule["size"] > 3)
        for extreme, source in EXTREME_OF.items():
            if source == name and extreme not in readings and even.any():
                days[extreme] = _by_day(values, WAYS.get(extreme, "max")).where(even)
                derived.append(extreme)
        if name == "tmean" and (complete & ~even).any():
            notes.append(
                f"tmean is the mean of three or four fixed hours, which can differ by a degree "
                f"from that of the whole day, on {_span(schedule.index[complete & ~even])}."
            )
        during = dated[(dated >= schedule.index[0]) & (dated <= schedule.index[-1])]
        watched = schedule.index if name == "gust" else during
        if len(short := watched.difference(schedule.index[complete])):
            lost.setdefault(_span(short), []).append(name)
    notes += [f"Left out for too few readings: {all_of(lost[span])} on {span}." for span in lost]
    if derived:
        notes.append(f"The extremes of each day's readings give {', '.join(derived)}.")
    data = pd.DataFrame(days).combine_first(whole) if days else whole
    if not data.count().any():
        raise InputError(" ".join(["It has no complete day.", RULE, *notes[1:]]))
    return data.dropna(axis="columns", how="all").rename_axis("date"), notes, masked


def clock_change(index: pd.DatetimeIndex) -> np.ndarray:
    """Mark the rows of an hour that comes twice, as it does when summer time ends."""
    repeats = index[index.duplicated(keep=False)]
    times = pd.Series(repeats, repeats.normalize()).groupby(level=0)
    one_hour = (times.max() - times.min() < HOUR) & (times.size() == 2 * times.nunique())
    days = one_hour.index[one_hour]
    weekend_night = np.where(index.hour == 23, SUNDAY - 1, SUNDAY) == index.day_of_week
    return (
        index.isin(repeats)
        & index.normalize().isin(days[days.month.isin([2, 3, 4, 9, 10, 11])])
        & index.hour.isin([23, 0, 1, 2, 3])
        & weekend_night
    )


def _span(days: pd.DatetimeIndex) -> str:
    if len(days) <= 3:
        return all_of([f"{day:%Y-%m-%d}" for day in days])
    return f"{len(days):,} days from {days[0]:%Y-%m-%d} to {days[-1]:%Y-%m-%d}"


def _daily_rows(index: pd.DatetimeIndex) -> np.ndarray:
    """Mark the rows of a stretch in which the file has one row a day, with no time of its own."""
    days = index.normalize()
    alone = pd.Series((index == days) & ~days.duplicated(keep=False))
    three = alone.rolling(3).sum() == 3
    return (
        three | three.shift(-1, fill_value=False) | three.shift(-2, fill_value=False)
    ).to_numpy()


def _schedule(index: pd.DatetimeIndex) -> pd.DataFrame:
    """Describe each day's readings.

    Gaps run round the clock, from the day's last reading on to its first. The usual gap is that of
    the week around, as a logger's rate can change at any time.
    """
    days = index.normalize()
    hours = pd.Series((index - days) / HOUR, days)
    by_day = hours.groupby(level=0)
    gaps = by_day.shift(-1).fillna(by_day.transform("first") + 24) - hours
    table = gaps.groupby(level=0).agg(["size", "median", "max"])
    table["usual"] = table["median"].rolling(7, center=True, min_periods=1).median()
    usual = table["usual"].reindex(days)
    # When summer time begins, on a Sunday night in spring, an hour is not lost but skipped.
    spring = (days.day_of_week == SUNDAY) & days.month.isin([3, 4, 9, 10])
    skipped = spring & ((hours + gaps) % 24).isin([1, 2, 3, 4]) & np.isclose(gaps, usual + 1)
    table["whole"] = (skipped | (gaps <= LATE * usual)).groupby(level=0).all()
    # A few readings stand for a day only if they are the station's regular ones.
    pattern = (2.0 ** hours.round()).groupby(level=0).sum()
    regular = np.any([pattern == pattern.shift(by) for by in (-2, -1, 1, 2)], axis=0)
    table["regular"] = regular | (table["usual"] <= 3) | (len(table) <= 2)
    reach = usual.clip(lower=1)
    table["covered"] = gaps.where(gaps <= LATE * reach, reach).groupby(level=0).sum() / 24
    return table


def _complete(schedule: pd.DataFrame, name: str, how: How, rate: bool) -> pd.Series:
    count = schedule["size"]
    fixed_hours = (
        (schedule["usual"] >= 4)
        & (schedule["max"] <= 12.5)
        & (count >= count.rolling(731, center=True, min_periods=1).median())
    )
    if how == "sum":
        return (schedule["whole"] | fixed_hours) & (schedule["regular"] | (schedule["usual"] == 24))
    enough = (schedule["covered"] >= (0.95 if rate else 0.8)) | fixed_hours
    # A maximum thermometer, or a snow stake, may be read only once or twice a day.
    if name in ("tmin", "tmax") or name not in VARIABLES:
        return enough & (schedule["regular"] | (schedule["usual"] == 24))
    return enough & schedule["regular"] & (count >= 3)


def _by_day(values: pd.Series, how: How) -> pd.Series:
    if how in ("mean", "direction"):  # An hour with extra reports counts no more than another.
        values = summarise(values, values.index.floor("h"), how)
    return summarise(values, values.index.normalize(), how)


def _amounts(values: pd.Series, notes: list[str]) -> pd.Series:
    """Return what each reading adds to a total, however the gauge reported it."""
    values = _without_special_reports(values.round(9), notes)
    if (rises := _rises(values)) is not None:
        notes.append(f"{values.name} is a running total, so its rises were summed.")
        return rises
    if values.name == "precipitation" and _lasts_a_day(values):
        notes.append(
            "precipitation was left out: no wet spell is shorter than a day, so each reading "
            "seems to hold the last 24 hours' total. Use a column of amounts or of daily totals."
        )
        return values[:0]
    return values


def _lasts_a_day(rain: pd.Series) -> bool:
    """Tell whether every shower stays in the readings for a day, mostly unchanged."""
    wet = (rain > 0).to_numpy()
    spells = pd.Series(rain.index[wet]).groupby(np.cumsum(~wet)[wet])
    lengths = spells.max() - spells.min()
    steady = (rain.diff()[wet] == 0).mean() > 0.5
    return bool(len(lengths) >= 5 and steady and lengths.quantile(0.1) >= 20 * HOUR)


def _rises(values: pd.Series) -> pd.Series | None:
    """Return the rises of a running total, or None if the values are amounts.

    Amounts fall as often as they rise, at any hour. A running total falls only when it is reset:
    at one hour of the day, or hardly ever.
    """
    before, times = values.shift(), values.index.to_series()
    fell, after_gap = values < before, times.diff() > LATE * times.diff().median()
    wet, falls = (before > 0).sum(), values.index[fell & ~after_gap]
    if wet < 10 or not ((values > before) & (before > 0)).any() or len(falls) > wet / 3:
        return None
    hours = falls.hour.value_counts()
    # Summer time can move the reset by an hour.
    on_the_hour = (
        len(falls) > 1 and falls.hour.isin(hours.index[0] + np.array([-1, 0, 1])).mean() >= 0.9
    )
    if values.name != "precipitation":  # Sunshine's amounts also end at much the same hour.
        on_the_hour &= (values[values.index.hour == 22] > 0).any()
    if not (on_the_hour or len(falls) <= max(1, wet / 100)):
        return None
    reset = values < before / 2
    if on_the_hour:
        reset |= fell & values.index.hour.isin(hours.index)
        due = ~(values.index - hours.index[0] * HOUR).normalize().duplicated()
        if (due & (values > 0) & (values == before)).sum() <= len(falls) / 10:
            reset |= due  # It is reset daily, even where the new total at once passes the old.
    rises = (values - before).clip(lower=0).mask(reset | (values == 0), values)
    # What fell during a gap cannot be given to a day.
    return rises.mask(after_gap & ~reset & (rises > 0) & (times.dt.day.diff() != 0)).dropna()


def _without_special_reports(values: pd.Series, notes: list[str]) -> pd.Series:
    """Leave out an airport's extra reports, whose rain is counted again in the hourly one."""
    routine = values.index.minute == values.index.minute.value_counts().index[0]
    extra = ~routine & (values > 0)
    if routine.mean() <= 0.5 or extra.sum() < 5:
        return values
    if (values <= values.where(routine).bfill())[extra].mean() < 0.9:
        return values
    notes.append(f"Only the hourly reports of {values.name} were summed: they include the others.")
    return values[routine]
