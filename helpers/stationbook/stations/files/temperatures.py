"""The air's temperatures in a table: which columns, in what unit, and whether they make sense."""

from collections.abc import Mapping

import pandas as pd

from stationbook.errors import all_of
from stationbook.stations.files import guesses
from stationbook.stations.files.columns import USER, Column, stated_unit
from stationbook.stations.files.doubts import Doubt
from stationbook.stations.files.guesses import ORDER, Unknown
from stationbook.stations.files.habits import Habit, no_temperature
from stationbook.stations.files.likely_units import Company, fits, is_climate, rank_temperatures
from stationbook.stations.files.units import Unit, convert, find_unit

WORDS = {"tmin": "minimum", "tmean": "mean", "tmax": "maximum"}


class Air:
    """A table's temperatures, each by its variable.

    Parameters
    ----------
    habits : mapping of Habit
    columns : mapping of Column
    handles : mapping of str
        What names each one in ``--column``.
    company : Company
    """

    def __init__(
        self,
        habits: Mapping[str, Habit],
        columns: Mapping[str, Column],
        handles: Mapping[str, str],
        company: Company,
    ) -> None:
        self.habits, self.columns, self.handles, self.company = habits, columns, handles, company

    def units(self, notes: list[str]) -> dict[str, Unit]:
        """Return the unit of each, once the values bear it out; otherwise raise a `Doubt`."""
        groups: dict[str, list[str]] = {}
        for name, column in self.columns.items():
            given = column.stated or column.implied
            unit = find_unit(given, name) if given else None
            groups.setdefault(unit.name if unit else given, []).append(name)
        found: dict[str, Unit] = {}
        for given, names in sorted(groups.items(), reverse=True):
            unit = self._given(names, given) if given else self._unstated(names, found, notes)
            found |= dict.fromkeys(names, unit)
        for name, unit in found.items():
            if reason := self._against(name, unit):
                raise self._no_temperature(name, reason)
        self._check_order(found)
        return found

    def _against(self, name: str, unit: Unit) -> str:
        vouched = len(self.habits) > 1 or self.columns[name].rank != USER
        return no_temperature(self.habits[name], unit, vouched)

    def _shown(self, names: list[str]) -> str:
        handles = all_of([repr(self.handles[name]) for name in names])
        return f"Columns {handles}" if len(names) > 1 else f"Column {handles}"

    def _no_temperature(self, name: str, reason: str) -> Doubt:
        text = f"{self._shown([name])} cannot be the air's temperature: {reason}."
        return Doubt(text, [f"{self.handles[name]}=ignore"], supported=True)

    def _given(self, names: list[str], given: str) -> Unit:
        air = {name: self.habits[name] for name in names}
        unit = find_unit(given, "tmean")
        if not unit:
            raise self._doubt(names, f"the unit {given!r} is none of temperature")
        if wrong := [name for name in names if not fits(air[name], name, unit)]:
            together = rank_temperatures(air, self.company).candidates
            cause = f"much of the record is impossible in {unit.name}"
            raise self._doubt(names if together else wrong, cause)
        by_user = all(self.columns[name].rank == USER for name in names)
        if not by_user and not is_climate(air, unit):
            ranking = rank_temperatures(air, self.company)
            if ranking.likely and ranking.likely.name != unit.name:
                raise self._doubt(names, f"no place has such a climate in {unit.name}")
        return unit

    def _unstated(self, names: list[str], found: Mapping[str, Unit], notes: list[str]) -> Unit:
        ranking = rank_temperatures({name: self.habits[name] for name in names}, self.company)
        others = [unit for unit in found.values() if self._shares(names, found, unit)]
        standard = [unit for unit in ranking.candidates if unit.name == "°C"]
        if ranking.certain:
            unit, why = ranking.certain, "the only one that fits"
        elif others and others[0] in ranking.candidates:
            unit, why = others[0], "that of the other temperatures"
        elif standard and all(self.columns[name].rank == USER for name in names):
            unit, why = standard[0], f"that of {names[0]}"
        else:
            raise self._doubt(names, "no unit is stated")
        verbs = "state no unit, and were" if len(names) > 1 else "states no unit, and was"
        notes.append(f"{self._shown(names)} {verbs} read in {unit.name}: {why}.")
        return unit

    def _shares(self, names: list[str], found: Mapping[str, Unit], unit: Unit) -> bool:
        levels = [self.habits[name].median for name in [*names, *found]]
        return (max(levels) - min(levels)) * unit.factor < 20

    def _doubt(self, names: list[str], cause: str) -> Doubt:
        ranking = rank_temperatures({name: self.habits[name] for name in names}, self.company)
        opening = f"{self._shown(names)}: {cause}"
        for name in names:
            alone = rank_temperatures({name: self.habits[name]}, self.company).candidates
            reasons = [self._against(name, unit) for unit in alone]
            if all(reasons):
                low, high = self.habits[name].sound.quantile([0.05, 0.95])
                runs = f"in no usual unit does it run from {low:.5g} to {high:.5g}"
                return self._no_temperature(name, [*reasons, runs][0])
        chosen = [ranking.likely] if ranking.likely else ranking.candidates[:1]
        options = [f"{self.handles[n]}={n}[{unit.name}]" for unit in chosen for n in names]
        if ranking.likely and not cause.endswith(f" in {ranking.likely.name}"):
            return Doubt(
                f"{opening}. The values look like {ranking.likely.name}.", options, supported=True
            )
        could = " or ".join(unit.name for unit in ranking.candidates) or "no one unit"
        example = f'--column "{self.handles[names[0]]}={names[0]}[UNIT]"'
        return Doubt(f"{opening}. The values fit {could}. Say which, as in {example}.", options)

    def _check_order(self, units: Mapping[str, Unit]) -> None:
        """Refuse what is not, as a rule, a minimum below a mean below a maximum."""
        names = [name for name in ORDER if name in units]
        if len(names) < 2:
            return
        days = pd.DataFrame({n: convert(self.habits[n].days, units[n]) for n in names})
        if _share_in_order(days, names) >= 0.5:
            return
        ranked = sorted(names, key=lambda name: days.dropna()[name].median())
        swing = (days[ranked[-1]] - days[ranked[0]]).median()
        # How far the middle one of three is from the midpoint of the others, as a mean is not.
        off = (days[ranked[1]] - days[ranked[::2]].mean(axis=1)).abs().mean() / max(swing, 0.1)
        whole = off < 0.09 if len(names) == 3 else names == ["tmin", "tmax"]
        whole = whole or ranked == names[::-1] == ["tmax", "tmean", "tmin"]
        moved = {old: new for old, new in zip(ranked, names, strict=True) if old != new}
        if whole and swing < 24 and _share_in_order(days, ranked) >= 0.9:
            options = [f"{self.handles[old]}={moved[old]}[{units[old].name}]" for old in moved]
            kinds = all_of([WORDS[name] for name in names if name in moved])
            text = f"The {kinds} look swapped: going by the values, "
            text += all_of([f"{self.handles[old]!r} is the {WORDS[moved[old]]}" for old in moved])
            raise Doubt(f"{text}.", options, supported=True)
        if len(names) == 3 and off > 0.15 and _share_in_order(days, ["tmin", "tmax"]) >= 0.9:
            raise self._no_temperature("tmean", "it mostly lies outside the day's extremes")
        order = " below ".join(f"a {WORDS[name]}" for name in names)
        raise Doubt(
            f"{self._shown(names)} are not as a rule {order}. Say what each is, and its unit, with "
            '--column "HEADER=variable[unit]".'
        )


def _share_in_order(days: pd.DataFrame, names: list[str]) -> float:
    rows = days[names].dropna()
    # A mean can cover other hours than the extremes do, and so pass one by a little.
    slack = 1 if len(names) == 3 or "tmean" in names else 0
    return (rows.diff(axis=1).iloc[:, 1:] >= -slack).all(axis=1).mean() if len(rows) >= 3 else 1


def unnamed(
    unknown: Mapping[int, Unknown], handles: Mapping[int, str], company: Company, opening: str
) -> Doubt | None:
    """Return the doubt that is raised by columns which look like a temperature, if any do."""
    if not (suspects := guesses.like_temperatures(unknown)):
        return None
    if found := guesses.assign(unknown, suspects, company):
        ranking = rank_temperatures(
            {name: unknown[at].habit for name, at in found.items()}, company
        )
        stated = {stated_unit(unknown[at].words, "tmean") for at in found.values()}
        unit = find_unit(stated.pop(), "tmean") if len(stated) == 1 else None
        unit = unit or ranking.likely
        says = all_of([f"{handles[at]!r} is the {WORDS[name]}" for name, at in found.items()])
        if unit:
            options = [f"{handles[at]}={name}[{unit.name}]" for name, at in found.items()]
            text = f"{opening}. Going by the values, {says}, in {unit.name}."
            return Doubt(text, options, supported=True)
        if ranking.candidates:
            could = " or ".join(each.name for each in ranking.candidates)
            return Doubt(
                f"{opening}. Going by the values, {says}, in {could}. Name each as in "
                f'--column "HEADER={next(iter(found))}[UNIT]".'
            )
    ranges = [
        "{!r} (most days {:.4g} to {:.4g})".format(
            handles[at], *unknown[at].habit.days.quantile([0.02, 0.98])
        )
        for at in suspects[:12]
    ]
    return Doubt(
        f"{opening}, but these could be one: {', '.join(ranges)}. Name each that is as tmean, tmin "
        'or tmax, as in --column "HEADER=tmax[°C]"; if none is, give each --column "HEADER=ignore".'
    )
