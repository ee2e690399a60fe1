"""What the columns that no name explains look like."""

from collections.abc import Mapping
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
import pandas as pd

from stationbook.stations.files import habits
from stationbook.stations.files.columns import BRACKETS, leaning, names_another_thing
from stationbook.stations.files.habits import Habit, correlation
from stationbook.stations.files.likely_units import Company, rank_temperatures, usual_units
from stationbook.stations.files.units import Unit, find_unit
from stationbook.stations.variables import VARIABLES

ORDER = ("tmin", "tmean", "tmax")
KINDS = {"min": "tmin", "mean": "tmean", "max": "tmax"}
FEWEST_DAYS = 60  # for the values to speak without any help from a name


class Unknown(NamedTuple):
    """A column of numbers, and all that its header and the legend say of it."""

    words: str
    habit: Habit

    @property
    def tags(self) -> frozenset[str]:
        return leaning(self.words)

    @property
    def kind(self) -> str:
        """The one of ``tmin``, ``tmean`` and ``tmax`` that its words lean to, if any."""
        kinds = [KINDS[tag] for tag in self.tags if tag in KINDS]
        kinds = [kind for kind in kinds if kind != "tmean"] or kinds
        return kinds[0] if len(kinds) == 1 else ""


def like_temperatures(unknown: Mapping[int, Unknown]) -> list[int]:
    """List the columns that could be the air's temperature, from the coldest to the warmest."""
    able = [at for at, column in unknown.items() if _could_be(column)]
    return sorted(able, key=lambda at: unknown[at].habit.median)


def assign(unknown: Mapping[int, Unknown], suspects: list[int], company: Company) -> dict[str, int]:
    """Say which suspects are which temperature, if the values support one answer."""
    said = [at for at in suspects if "temperature" in unknown[at].tags]
    if unknown[suspects[0]].habit.step is None:
        # "Temperature" with a word that is not known may be any thermometer's.
        sure = any("air" in unknown[at].words.lower() for at in said)
        twins = [n for n in suspects for at in said if alike(unknown[n].habit, unknown[at].habit)]
        among = [at for at in suspects if at in said or (at in twins and not sure)]
        return _of_readings(unknown, among or suspects, bool(said), company)
    by_name = {unknown[at].kind: at for at in said}
    if said and "" not in by_name and len(by_name) == len(said):
        return by_name
    if len(said) == len(suspects) == 1:
        return {"tmean": said[0]}
    if not said and len(unknown[suspects[0]].habit.days) < FEWEST_DAYS / 2:
        return {}
    days = pd.DataFrame({at: column.habit.days for at, column in unknown.items()})
    # Three columns bear one another out, so not each need look like a temperature by itself.
    able = [at for at, each in unknown.items() if _may_be(each) and not each.habit.saturates]
    able = [at for at in able if unknown[at].habit.sound.nunique() >= 5]
    able = sorted(
        (at for at in able if _units(unknown[at].habit)), key=lambda at: days[at].median()
    )
    for among in ([said] if said else []) + [suspects]:
        found = _triple(days, said if among is said else able, among) or _pair(days, among)
        if found and all(unknown[at].kind in ("", kind) for kind, at in found.items()):
            rivals = [at for at in unknown if at not in found.values() and _may_be(unknown[at])]
            if among is said or _unrivalled(days, found, rivals, unknown, company):
                return found
    return {}


def companions(
    known: Mapping[str, Habit], unknown: Mapping[int, Unknown], suspects: list[int]
) -> dict[str, int]:
    """Find the temperatures that complete those which are `known`, and are in their unit."""
    places = {-1 - n: kind for n, kind in enumerate(known)}
    days = pd.DataFrame(
        {at: known[kind].days for at, kind in places.items()}
        | {at: unknown[at].habit.days for at in suspects}
    )
    among = sorted(days, key=lambda at: days[at].median())
    found = _triple(days, among, among) if len(days) >= FEWEST_DAYS / 2 else {}
    if not found and len(known) == 1:
        found = _pair(days, [at for at in among if at in places or unknown[at].kind], named=True)
    new = {kind: at for kind, at in found.items() if at not in places}
    in_place = all(found.get(kind) == at for at, kind in places.items())
    return (
        new if in_place and all(unknown[at].kind in ("", kind) for kind, at in new.items()) else {}
    )


def alike(one: Habit, other: Habit) -> bool:
    """Tell whether two columns could be thermometers at one place, in one unit."""
    close = abs(one.median - other.median) < 2 * one.spread + 5
    days = pd.concat([one.days, other.days], axis=1, join="inner").to_numpy()
    return close and one.spread / 2 < other.spread < 2 * one.spread and correlation(*days.T) > 0.7


def likeness(column: Unknown) -> str:
    """Name another variable that a column plainly looks like, if there is one."""
    habit = column.habit
    if len(habit.days) < FEWEST_DAYS or habit.sound.nunique() < 20:
        return ""
    if habits.like_humidity(habit):
        return "humidity"
    if habits.like_rain(habit) and habit.persistence < 0.5:
        return "precipitation"
    steady = habit.median > 0 and 0.001 < habit.spread / habit.median < 0.02
    return "pressure" if steady and usual_units(habit, "pressure") else ""


def _may_be(column: Unknown) -> bool:
    """Tell whether its words leave it open that a column is the air's temperature."""
    texts = [text for text in BRACKETS.findall(column.words) if text.strip()]
    in_degrees = any(find_unit(text, "tmean") for text in texts)
    other_unit = any(find_unit(text, name) for text in texts for name in VARIABLES)
    return not names_another_thing(column.words) and (in_degrees or not other_unit)


def _units(habit: Habit) -> list[Unit]:
    """List the units in which a column could be some temperature."""
    ranked = [rank_temperatures({kind: habit}, Company()) for kind in ("tmax", "tmin")]
    return list(dict.fromkeys(unit for ranking in ranked for unit in ranking.candidates))


def _could_be(column: Unknown) -> bool:
    habit = column.habit
    if not _may_be(column) or habit.sound.nunique() < 5:
        return False
    units = [unit for unit in _units(habit) if not habits.no_temperature(habit, unit)]
    if "temperature" in column.tags or not units:
        return bool(units)
    counts = habit.days.is_monotonic_increasing or habit.days.is_monotonic_decreasing
    if counts or habit.saturates or habit.sound.nunique() < 8 or (habit.sound == 0).mean() > 0.1:
        return False
    if not habit.whole_year:
        return len(habit.days) < FEWEST_DAYS or habit.persistence > 0.25
    # Either the seasons show, or it is the tropics, where it is warm and steady.
    tropical = any(
        habit.median * unit.factor + unit.offset > 8 and habit.spread * unit.factor < 3
        for unit in units
    )
    summer = any(habit.warmest * unit.factor + unit.offset > 4 for unit in units)
    steady = tropical and habit.persistence > 0.25 and habit.spread < 0.2 * habit.median
    return summer and (habit.seasonal > 0.4 or habit.persistence > 0.85 or steady)


def _ordered(days: pd.DataFrame, low: int, high: int) -> bool:
    """Tell whether two columns could be each day's minimum and maximum."""
    rows = days[[low, high]].dropna().to_numpy()
    if len(rows) < 10:
        return False
    swing, changes = rows[:, 1] - rows[:, 0], np.abs(np.diff(rows, axis=0)).mean(axis=0)
    spreads = rows.std(axis=0)
    alike = all(0.4 * high < low < 2.2 * high for low, high in (changes, spreads))
    # The air cools every night, whereas it often meets its dew point.
    apart = np.quantile(swing, 0.03) > 0.12 * np.median(swing) > 0 and swing.std() > 0
    wide = np.median(swing) > 1.3 * changes.mean() / (
        3 if days.index.diff().median().days > 1 else 1
    )
    return bool(alike and apart and wide and correlation(*rows.T) > 0.1)


def _triple(days: pd.DataFrame, among: list[int], suspects: list[int]) -> dict[str, int]:
    """Find the extremes whose midpoint a third column follows more closely than any others'."""
    found = []
    for low, high in combinations(among, 2):
        between = among[among.index(low) + 1 : among.index(high)]
        for mean in between if between and _ordered(days, low, high) else []:
            rows = days[[low, mean, high]].dropna().to_numpy()
            if len(rows) < 10 or len({low, mean, high} & set(suspects)) < 2:
                continue
            midpoint, swing = rows[:, ::2].mean(axis=1), np.median(rows[:, 2] - rows[:, 0])
            inside = ((rows[:, 0] <= rows[:, 1]) & (rows[:, 1] <= rows[:, 2])).mean()
            error = np.abs(rows[:, 1] - midpoint).mean() / swing
            follows = correlation(np.diff(rows[:, 1]), np.diff(midpoint))
            if inside > 0.97 and error < 0.11 and follows > 0.7:
                found.append((error, low, mean, high))
    if not found:
        return {}
    error, low, mean, high = min(found)
    # Beside a computed midpoint, the mean is the other column that follows these extremes.
    means = [each[2] for each in sorted(found) if each[1::2] == (low, high)]
    if len(means) > 1:
        if len(means) > 2 or error > 0.02:
            return {}
        mean = means[1]
    rivals = [each for each in found if each[1::2] != (low, high)]
    if any(each[0] < 1.3 * error or not {low, high} & {each[1], each[3]} for each in rivals):
        return {}
    return dict(zip(ORDER, (low, mean, high), strict=True))


def _pair(days: pd.DataFrame, among: list[int], named: bool = False) -> dict[str, int]:
    """Find the only two columns that can be the extremes; `named` if their headers agree."""
    pairs = [pair for pair in combinations(among, 2) if _ordered(days, *pair)]
    if len(pairs) != 1:
        return {}
    # From day to day a mean moves with either extreme more than those do with each other.
    apart = correlation(*days[list(pairs[0])].diff().to_numpy().T) < 0.55
    return dict(zip(ORDER[::2], pairs[0], strict=True)) if apart or named else {}


def _unrivalled(
    days: pd.DataFrame,
    found: Mapping[str, int],
    rivals: list[int],
    unknown: Mapping[int, Unknown],
    company: Company,
) -> bool:
    """Tell whether the other columns leave the extremes in no doubt."""
    low, high = days[found["tmin"]], days[found["tmax"]]
    swing = (high - low).median()
    for at in rivals:
        other = days[at]
        close = max(correlation(other.to_numpy(), each.to_numpy()) for each in (low, high)) > 0.8
        close = close and 0.6 < other.std() / high.std() < 1.6
        above, below = (other - high).median() / swing, (low - other).median() / swing
        if close and (-0.1 < above < 2 or ("tmean" not in found and max(above, below) < 2)):
            return False
    dew, air = unknown[found["tmin"]].habit, unknown[found["tmax"]].habit
    return _least_error(air, dew, unknown, company) > 3


def _least_error(air: Habit, dew: Habit, unknown: Mapping[int, Unknown], company: Company) -> float:
    """Return how closely two columns, as temperature and dew point, explain any humidity."""
    others = [each.habit for each in unknown.values() if each.habit not in (air, dew)]
    others = [each for each in others if 20 < each.median < 98 and each.days.max() <= 101]
    errors = [
        habits.humidity_error(air, dew, humidity, unit)
        for humidity in ([company.humidity] if company.humidity else others)
        for unit in _units(air)
    ]
    return min(errors, default=np.inf)


def _of_readings(
    unknown: Mapping[int, Unknown], among: list[int], said: bool, company: Company
) -> dict[str, int]:
    """Among readings, find the one temperature: by its name, its dew point or its daily cycle."""
    if said:
        among = [at for at in among if unknown[at].kind in ("", "tmean")]
        among = [at for at in among if "air" in unknown[at].words.lower()] or among
    if len(among) == 1:
        habit = unknown[among[0]].habit
        cycles = len(habit.days) >= FEWEST_DAYS and habit.daily_cycle > 0.1 * habit.spread
        return {"tmean": among[0]} if said or (cycles and habit.daily_cycle > 2) else {}
    pairs = [(unknown[a].habit, unknown[b].habit, a) for a, b in permutations(among[:8], 2)]
    if company.dewpoint:
        pairs = [(unknown[at].habit, company.dewpoint, at) for at in among]
    errors = sorted(
        (_least_error(air, dew, unknown, company), at)
        for air, dew, at in pairs
        if air.median > dew.median
    )
    if len(among) == 2 and (not errors or errors[0][0] == np.inf):
        # With no humidity to tell by: the air is never below its dew point, and has the cycle.
        dew, air = (unknown[at].habit for at in among)
        above = (air.days - dew.days).dropna().gt(0).mean() > 0.99 and len(air.days) >= FEWEST_DAYS
        return {"tmean": among[1]} if above and air.daily_cycle > 2 * dew.daily_cycle else {}
    if not errors or errors[0][0] > 1:
        return {}
    close = {at for error, at in errors if error < 1.5 * errors[0][0] + 0.1}
    return {"tmean": errors[0][1]} if len(close) == 1 else {}
