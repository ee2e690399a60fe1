"""A table's columns as variables in standard units."""

import re
from collections.abc import Mapping
from functools import cached_property

import pandas as pd

from stationbook.errors import InputError, all_of, listed
from stationbook.stations.files import guesses, providers, temperatures, units
from stationbook.stations.files.columns import BARE, IGNORE, OWN_NAME, USER, VAGUE, Column, name_of
from stationbook.stations.files.doubts import Doubt
from stationbook.stations.files.habits import Habit
from stationbook.stations.files.hints import Hints, handle
from stationbook.stations.files.likely_units import Company, fits, is_usual, usual_units
from stationbook.stations.files.meanings import legend
from stationbook.stations.files.numbers import (
    MISSING,
    missing_codes,
    to_numbers,
    uses_decimal_comma,
)
from stationbook.stations.files.providers import ANYONE, Provider
from stationbook.stations.files.switches import lasting_switches
from stationbook.stations.files.table import Table
from stationbook.stations.files.units import Unit, find_unit
from stationbook.stations.quality import is_midpoint
from stationbook.stations.variables import AIR, VARIABLES, Step

# Headers that nobody would expect to become a variable.
PLUMBING = re.compile(
    r"(?i)^(name|lat(itude)?|lon(gitude)?|elevation|number \w+|)( \(.*)?$"
    r"|(flag|attributes|_cd|_source)$|^qn?_"
)
SYSTEMS = {"°C": {"mm", "m/s", "km/h"}, "°F": {"inch", "mph", "inHg"}}
MOST_UNKNOWN = 60


class Values:
    """The variables of a table whose cells are indexed by their dates.

    Attributes
    ----------
    source : dict
        The position of the column that each variable is read from.
    doubt : Doubt or None
        What to raise if no other source has an air temperature either.
    """

    def __init__(
        self,
        table: Table,
        columns: Mapping[int, Column],
        provider: Provider,
        step: Step | None,
        hints: Hints,
        notes: list[str],
    ) -> None:
        self.table, self.columns, self.provider = table, dict(columns), provider
        self.step, self.hints, self.notes = step, hints, notes
        self.source: dict[str, int] = {}
        self.habits: dict[str, Habit] = {}
        self.raw: dict[str, pd.Series] = {}
        self.units: dict[str, Unit] = {}
        self.doubt: Doubt | None = None

    def read(self) -> dict[str, pd.Series]:
        """Return each variable whose unit is settled."""
        for at, column in list(self.columns.items()):
            if column.role in VARIABLES and column.role not in self.raw:
                self._take(at, column.role)
        self._one_of_each()
        self._prefer_true_mean()
        self._pass_over_spot_readings()
        self._one_unit_throughout()
        if self.provider.units_by_decimals:
            cells = {name: self.table.cells[at] for name, at in self.source.items()}
            self._imply(providers.units_by_decimals(cells, self.table.headers), AIR)
        self._settle_air()
        for system in self.provider.systems:
            if system["°C"] == self._air_unit():
                self._imply(system)
        for name in VARIABLES:
            if name in self.raw and name not in AIR and (unit := self._other_unit(name)):
                self.units[name] = unit
        self._account()
        return {name: units.convert(self.raw[name], unit) for name, unit in self.units.items()}

    def kept(self, at: int, name: str) -> pd.Series:
        """Return a column as it stands, but for its missing codes."""
        header = self.table.headers[at]
        values, _, unread = to_numbers(self.table.cells[at], "", self._comma)
        coded = missing_codes(values, (*self.provider.missing, *MISSING))
        if not values.mask(coded).count():
            raise InputError(f"Column {header!r} has no numbers to keep.")
        blanked = [*(f"{code:g}" for code in values[coded].unique()), *unread.unique()]
        blanks = f", with {listed(blanked, 5)} left blank" if blanked else ""
        self.notes.append(f"{name} is {header!r}, kept unconverted{blanks}.")
        return values.mask(coded)

    @cached_property
    def _comma(self) -> bool:
        named = [at for at, column in self.columns.items() if column.role in VARIABLES]
        texts = (self.table.cells[at] for at in named or self.table.cells)
        return uses_decimal_comma(texts, self.table.separator)

    def _handle(self, at: int) -> str:
        return handle(self.table.headers, at)

    def _take(self, at: int, name: str) -> None:
        column, header = self.columns[at], self.table.headers[at]
        values, unit, unread = to_numbers(self.table.cells[at], name, self._comma)
        if unit and not column.stated:
            self.columns[at] = column._replace(stated=unit)
        bracketed = unread[unread.str.fullmatch(r"\s*\([\d.,]+\)\s*")]
        if len(bracketed) and VARIABLES[name].unit == "°C":
            raise InputError(
                f"Column {header!r} has {bracketed.iloc[0]!r} on {bracketed.index[0].date()}, and "
                "brackets can mean negative or estimated. Write a minus sign, or remove them."
            )
        if len(unread):
            self.notes.append(
                f"In column {header!r}, {len(unread):,} of the cells are not plain numbers and "
                f"were left blank: {listed(unread.unique(), 3)}, first on {unread.index[0].date()}."
            )
        values = values.replace(dict(self.provider.codes.get(name, {})))
        if name in self.provider.lost_thousand:
            values = values.mask(values < 300, values + 1000)
        too_warm = (99, 99.9) if self.provider is ANYONE and name in AIR else ()
        coded = missing_codes(values, (*self.provider.missing, *too_warm))
        if self.provider is ANYONE and coded.any():
            codes = ", ".join(f"{code:g}" for code in values[coded].unique())
            self.notes.append(f"In column {header!r}, {codes} was taken to mean missing.")
        values = values.mask(coded)
        if name == "radiation" and self.provider.daylight:
            values *= self._share_of_daylight()
        if values.count():
            self.source[name], self.raw[name] = at, values
            self.habits[name] = Habit(values, self.step)

    def _share_of_daylight(self) -> pd.Series | float:
        for at, header in enumerate(self.table.headers):
            if re.fullmatch(self.provider.daylight, name_of(header)):
                return to_numbers(self.table.cells[at], "", self._comma)[0] / 86_400
        return float("nan")

    def _one_of_each(self) -> None:
        """Refuse a temperature that stands twice under one name, as stations side by side do."""
        headers, cells = self.table.headers, self.table.cells
        for name in (name for name in AIR if name in self.source):
            at = self.source[name]
            twins = [n for n, column in self.columns.items() if column == self.columns[at]]
            twins = [n for n in twins if headers[n] == headers[at] and cells[n].count()]
            if any(not cells[n].equals(cells[at]) for n in twins):
                numbers = [f"#{n + 1}" for n in twins]
                raise Doubt(
                    f"Columns {all_of(numbers)} are all headed {headers[at]!r}. Choose one by its "
                    f'number, as in --column "#N={name}".',
                    [f"{numbers[0]}={name}"],
                )

    def _prefer_true_mean(self) -> None:
        """Of two columns that are equally named as the mean, pass over a mere midpoint."""
        if not set(AIR) <= set(self.raw):
            return
        at = self.source["tmean"]
        others = [n for n, column in self.columns.items() if column == self.columns[at] and n != at]
        if others and is_midpoint(self.raw["tmean"], (self.raw["tmin"] + self.raw["tmax"]) / 2):
            self._take(others[0], "tmean")

    def _pass_over_spot_readings(self) -> None:
        """Beside a day's extremes, a temperature of unstated kind is the mean only if midway."""
        if self.step != "day" or not set(AIR) <= set(self.raw):
            return
        columns = [self.columns[self.source[name]] for name in AIR]
        place = (self.raw["tmean"] - self.raw["tmin"]) / (self.raw["tmax"] - self.raw["tmin"])
        same_unit = len({column.stated for column in columns}) == 1
        off_centre = place.count() >= 10 and 0.15 < abs(place.median() - 0.5) < 0.6
        if columns[0].rank == VAGUE and same_unit and off_centre:
            at = self.source.pop("tmean")
            del self.raw["tmean"], self.habits["tmean"]
            self.columns[at] = Column(IGNORE)
            self.notes.append(
                f"Column {self._handle(at)!r} was left out: it lies nearer one extreme than a "
                "day's mean does, like a reading at a fixed hour."
            )

    def _one_unit_throughout(self) -> None:
        """Refuse a lasting switch of unit in the period asked for, or else keep to its unit."""
        first = pd.Timestamp(self.hints.first or "0001-01-01")
        last = pd.Timestamp(self.hints.last or "9999-12-31")
        for name in (name for name in AIR if name in self.raw and name not in self.hints.drop):
            switches = lasting_switches(self.habits[name])
            for date, before, after in (each for each in switches if first < each.date <= last):
                raise Doubt(
                    f"Column {self.table.headers[self.source[name]]!r} switches from {before} to "
                    f"{after} on {date.date()}. Read one part, with --end "
                    f"{(date - pd.Timedelta(days=1)).date()} or --start {date.date()}; or save "
                    "each part with its unit in the header, and join the files with +."
                )
            dates = self.raw[name].index
            for switch in switches:
                inside = dates >= switch.date if switch.date <= first else dates < switch.date
                for each in {*AIR, "dewpoint"} & set(self.raw):
                    self.raw[each] = self.raw[each].where(inside)
                    self.habits[each] = Habit(self.raw[each], self.step)

    def _imply(self, system: Mapping[str, str], also: list[str] | None = None) -> None:
        """Give the variables that have no unit those of a provider's system."""
        for name, at in self.source.items():
            unit = system.get(VARIABLES[name].unit)
            if unit and (VARIABLES[name].unit != "°C" or name in (also or [])):
                self.columns[at] = self.columns[at]._replace(implied=unit)

    def _air_unit(self) -> str:
        return next((self.units[name].name for name in AIR if name in self.units), "")

    @cached_property
    def _company(self) -> Company:
        stated = {n: self.columns[at].stated for n, at in self.source.items() if n not in AIR}
        names = {unit.name for n, text in stated.items() if text and (unit := find_unit(text, n))}
        systems = {system for system, own in SYSTEMS.items() if names & own}
        for system, pattern in [("°C", r"celsius|° ?C\b"), ("°F", r"fahrenheit|° ?F\b")]:
            if re.search(pattern, self.table.title + self.table.footer, re.IGNORECASE):
                systems.add(system)
        pressure = self.habits.get("pressure")
        return Company(
            systems.pop() if len(systems) == 1 else "",
            bool(pressure and 900 < pressure.median < 1050),
            self.habits.get("dewpoint"),
            self.habits.get("humidity"),
        )

    @cached_property
    def _unknown(self) -> dict[int, guesses.Unknown]:
        found = {}
        for at, header in enumerate(self.table.headers):
            if at in self.columns or (header and PLUMBING.search(header)):
                continue
            sample = pd.Series(self.table.cells[at].dropna().unique()[:50], dtype=object)
            if to_numbers(sample, "tmean", self._comma)[0].count() * 2 <= len(sample):
                continue
            values = to_numbers(self.table.cells[at], "tmean", self._comma)[0]
            values = values.mask(missing_codes(values, MISSING))
            if values.count():
                words = f"{header} {legend(self.table, at) if self.table.named else ''}".strip()
                found[at] = guesses.Unknown(words, Habit(values, self.step))
            if len(found) == MOST_UNKNOWN:
                break
        return found

    def _settle_air(self) -> None:
        names = [name for name in AIR if name in self.raw]
        if not names:
            handles = {at: self._handle(at) for at in self._unknown}
            self.doubt = temperatures.unnamed(self._unknown, handles, self._company)
            return
        wanted = [name for name in names if name not in self.hints.drop]
        self.units |= temperatures.Air(
            {name: self.habits[name] for name in wanted},
            {name: self.columns[self.source[name]] for name in wanted},
            {name: self._handle(self.source[name]) for name in wanted},
            self._company,
        ).units(self.notes)
        if self.provider is ANYONE and self.step and 0 < len(wanted) == len(names) < 3:
            self._add_companions(names)
        lone = self.step and [name for name in AIR if name in self.raw] == ["tmean"]
        if lone and self.columns[self.source["tmean"]].rank in (VAGUE, BARE):
            header = self._handle(self.source["tmean"])
            self.notes.append(
                f"Column {header!r} does not say which temperature it is, and was taken as the "
                f'mean. If it is not, give --column "{header}=tmin" or "{header}=tmax".'
            )

    def _add_companions(self, names: list[str]) -> None:
        if len({self.units[name] for name in names}) > 1:
            return
        suspects = guesses.like_temperatures(self._unknown)
        known = {name: self.habits[name] for name in names}
        found = guesses.companions(known, self._unknown, suspects) if suspects else {}
        for name, at in found.items():
            self.columns[at], self.units[name] = Column(name), self.units[names[0]]
            self._take(at, name)
            self.notes.append(
                f"Going by its values beside {all_of(names)}, column {self._handle(at)!r} is "
                f'{name}. If it is not, give --column "{self._handle(at)}=ignore".'
            )

    def _other_unit(self, name: str) -> Unit | None:
        """Settle a unit; if it is in doubt, leave the column out, or stop if the user named it."""
        at, habit, air = self.source[name], self.habits[name], self._air_unit()
        column, header = self.columns[at], self._handle(at)
        given = column.stated or column.implied
        if not column.stated:
            if name == "dewpoint" and air and (column.rank >= OWN_NAME or not given):
                given = air
            elif name == "humidity" and habit.sound.max() <= 1:
                given = "fraction"
            elif air == "°F" and column.rank == OWN_NAME and given in SYSTEMS["°C"]:
                given = ""  # Beside °F, a plain name does not promise a metric unit.
        unit = find_unit(given, name) if given else None
        if unit and fits(habit, name, unit):
            trusted = column.rank == USER or not habit.whole_year or unit.name in units.RATES
            if (trusted and name != "radiation") or not habit.whole_year or self._usual(name, unit):
                return unit
        options = usual_units(habit, name, air == "°F" if air else None)
        standard = [each for each in options if each.factor == 1 and not each.offset]
        if not column.stated and (len(options) == 1 or (standard and column.rank == USER)):
            unit = (standard or options)[0]
            why = "the only one that fits" if len(options) == 1 else f"that of {name}"
            self.notes.append(
                f"Column {header!r} states no unit, and was read in {unit.name}: {why}."
            )
            return unit
        doubt = "states no unit"
        if given:
            unknown = f"is in {given!r}, which is not a known unit of {name}"
            doubt = f"has values that are impossible in {unit.name}" if unit else unknown
        could = " or ".join(each.name for each in options) or "no usual unit"
        option = f"{header}={name}[{options[0].name if len(options) == 1 else 'UNIT'}]"
        if column.rank == USER and name not in self.hints.drop:
            text = f"Column {header!r} {doubt}; its values fit {could}."
            if len(options) == 1:
                raise Doubt(text, [option], supported=True)
            raise Doubt(f'{text} Give its unit: --column "{option}".', [f"{header}=ignore"])
        self.notes.append(
            f"Column {header!r} was left out: it {doubt}, and its values fit {could}."
            + (f' To use it: --column "{option}".' if options else "")
        )
        return None

    def _usual(self, name: str, unit: Unit) -> bool:
        column = self.columns[self.source[name]]
        by_provider = not column.stated and 0 <= column.rank < OWN_NAME
        judged = name in ("cloud", "humidity", "radiation", "wind") and not by_provider
        return not judged or is_usual(self.habits[name], name, unit)

    def _account(self) -> None:
        """Note where each variable came from, and which columns were not used."""
        headers, changes = self.table.headers, []
        for name in filter(self.units.__contains__, VARIABLES):
            unit, header = self.units[name], headers[self.source[name]]
            converted = (unit.factor, unit.offset) != (1, 0)
            if converted or units.squash(header) != units.squash(name):
                origin = f", converted from {unit.name}" if converted else ""
                changes.append(f"{name} is {header!r}{origin}")
        if changes:
            self.notes.insert(0, f"Read as {self.provider.name}: {'; '.join(changes)}.")
        if dropped := [name for name in AIR if name in self.raw and name not in self.units]:
            self.notes.append(f"Left out on request: {', '.join(dropped)}.")
        variables = {at: c.role for at, c in self.columns.items() if c.role in VARIABLES}
        if empty := [headers[at] for at, name in variables.items() if name not in self.raw]:
            self.notes.append(f"Columns with no values: {listed(empty)}.")
        spare = {at for at, name in variables.items() if self.source.get(name, at) != at}
        others = [h for at, h in enumerate(headers) if at in spare or at not in self.columns]
        if others := [header for header in others if not PLUMBING.search(header)]:
            self.notes.append(
                f"Columns not used: {listed(others)}. To use one, see --column and --keep."
            )
        if others and self.provider is ANYONE:
            alike = {at: guesses.likeness(column) for at, column in self._unknown.items()}
            said = [
                f"{self._handle(at)!r} like {n}"
                for at, n in alike.items()
                if n and n not in self.raw
            ]
            if said:
                self.notes.append(f"Of those, some behave like a variable: {', '.join(said)}.")
