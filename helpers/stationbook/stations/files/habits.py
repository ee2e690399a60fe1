"""How a column of numbers behaves, in whatever unit it has, and what that rules out."""

from functools import cached_property

import numpy as np
import pandas as pd

from stationbook.stations.files.units import Unit, convert
from stationbook.stations.variables import Step


class Habit:
    """A column's statistics, taken so that a few faults or one faulty year do not move them.

    Parameters
    ----------
    readings : pandas.Series
        Values on a date index.
    step : {"day", "week", "month"} or None
        None for several readings a day.
    """

    def __init__(self, readings: pd.Series, step: Step | None) -> None:
        self.readings, self.step = readings.dropna(), step

    @cached_property
    def sound(self) -> pd.Series:
        """The readings without those at either end that stand far from all others: codes."""
        distinct = np.unique(self.readings)
        if len(distinct) < 20:
            return self.readings
        apart = np.diff(distinct) > 1.5 * np.subtract(*np.percentile(distinct, [75, 25]))
        low = max((distinct[at + 1] for at in range(3) if apart[at]), default=-np.inf)
        high = min((distinct[at - 1] for at in range(-3, 0) if apart[at]), default=np.inf)
        return self.readings[self.readings.between(low, high)]

    @cached_property
    def days(self) -> pd.Series:
        """One value a date, in order."""
        if self.step and self.sound.index.is_monotonic_increasing and self.sound.index.is_unique:
            return self.sound
        return self.sound.groupby(self.sound.index.normalize()).mean()

    @cached_property
    def median(self) -> float:
        return self.days.median()

    @cached_property
    def spread(self) -> float:
        """The standard deviation."""
        return self._clipped.std()

    @cached_property
    def whole_year(self) -> bool:
        return self.days.index.month.nunique() == 12

    @cached_property
    def has_summer(self) -> bool:
        """Whether it covers some of the summer of either hemisphere."""
        seasons = self.days.index.month % 12 // 3
        return min((seasons == 0).sum(), (seasons == 2).sum()) >= (15 if self.change > 0 else 2)

    @cached_property
    def saturates(self) -> bool:
        """Whether it often comes up to 100, and never passes it."""
        return bool(self.sound.between(97, 100).mean() > 0.01 and self.sound.max() <= 100)

    @cached_property
    def whole_numbers(self) -> bool:
        return bool((self.sound % 1 == 0).all())

    @cached_property
    def warmest(self) -> float:
        """The level that the highest few values of a usual year reach."""
        years = self.days.groupby(self.days.index.year)
        full = years.size() >= 0.8 * years.size().max()
        return years.quantile(0.99)[full].quantile(0.5, interpolation="lower")

    @cached_property
    def change(self) -> float:
        """The mean change from one day to the next; NaN if there are too few to tell."""
        next_day = self.days.index.diff() == pd.Timedelta(days=1)
        changes = self.days.diff().abs()[next_day]
        return changes.clip(upper=changes.quantile(0.98)).mean() if len(changes) >= 20 else np.nan

    @cached_property
    def persistence(self) -> float:
        """The correlation of each value with the next."""
        values = self._clipped.to_numpy()
        return correlation(values[1:], values[:-1])

    @cached_property
    def seasonal(self) -> float:
        """The share of the variance that goes with the month."""
        months = self._clipped.groupby(self._clipped.index.month).transform("mean")
        return months.var() / self.spread**2 if self.spread > 0 else 0

    @cached_property
    def daily_cycle(self) -> float:
        """The range of the means of each hour of the day."""
        hours = self.sound.groupby(self.sound.index.hour).mean()
        return hours.max() - hours.min()

    @cached_property
    def _clipped(self) -> pd.Series:
        return _clipped(self.days)


def _clipped(values: pd.Series) -> pd.Series:
    return values.clip(*values.quantile([0.005, 0.995]))


def correlation(one: np.ndarray, other: np.ndarray) -> float:
    """Return the correlation where both have a value, or 0 where it has no meaning."""
    both = np.isfinite(one) & np.isfinite(other)
    if both.sum() < 3 or not (np.ptp(one[both]) and np.ptp(other[both])):
        return 0
    return float(np.corrcoef(one[both], other[both])[0, 1])


def no_temperature(habit: Habit, unit: Unit, vouched: bool = False) -> str:
    """Say why a column cannot be the air's temperature in this unit; nothing if it can be.

    A subtropical maximum in °F is not unlike humidity, so that is no reason against a column that
    is `vouched` for by its own header or by other temperatures.
    """
    days = habit.days
    if len(days) < 28 or habit.sound.nunique() < 8:
        return ""
    if _clipped(habit.sound).std() * unit.factor < 0.3 and habit.step != "month":
        return f"it hardly moves from {habit.median:.4g}"
    if like_rain(habit):
        return "it is mostly zero and never less, like rain"
    if like_humidity(habit) and (habit.saturates or not vouched):
        return "it jumps about below a ceiling of 100 with little regard to season, like humidity"
    return ""


def like_rain(habit: Habit) -> bool:
    """Tell a total that is often nothing, and otherwise more often little than much."""
    wet = habit.sound[habit.sound > 0]
    dry = len(wet) < 0.75 * len(habit.sound) and habit.sound.min() == 0
    return bool(dry and len(wet) > 5 and wet.mean() > 1.3 * wet.median())


def like_humidity(habit: Habit) -> bool:
    """Tell a percentage that nears its ceiling, and varies more by the day than by the season."""
    days = habit.days
    bounded = days.min() >= 0 and days.quantile(0.999) <= 100 and days.quantile(0.97) >= 85
    if not (bounded and habit.whole_year and habit.step in ("day", None)):
        return False
    restless = habit.spread > 8.5 and habit.persistence < 0.75 and habit.seasonal < 0.45
    return bool(restless or (habit.saturates and habit.seasonal < 0.45 and habit.spread > 4))


def humidity_error(air: Habit, dewpoint: Habit, humidity: Habit, unit: Unit) -> float:
    """Return how far the Magnus formula usually is from the humidity, in percentage points."""
    series = [each.sound.groupby(level=0).first() for each in (air, dewpoint, humidity)]
    rows = pd.concat(series, axis=1, join="inner", ignore_index=True)
    warm, dew = (convert(rows[at], unit).clip(-100, 100) for at in (0, 1))
    expected = 100 * np.exp(17.625 * (dew / (243.04 + dew) - warm / (243.04 + warm)))
    return (expected - rows[2]).abs().median() if len(rows) >= 5 else np.inf
