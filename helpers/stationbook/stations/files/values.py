"""A table's cells as numbers, still in the units of the file."""

import re
from collections.abc import Mapping
from functools import cached_property

import pandas as pd

from stationbook.errors import InputError, listed
from stationbook.stations.files import guesses
from stationbook.stations.files.columns import Column, bare_name
from stationbook.stations.files.doubts import Doubt
from stationbook.stations.files.habits import Habit
from stationbook.stations.files.hints import Hints, handle
from stationbook.stations.files.meanings import legend
from stationbook.stations.files.numbers import (
    MISSING,
    missing_codes,
    to_numbers,
    uses_decimal_comma,
)
from stationbook.stations.files.providers import ANYONE, Provider
from stationbook.stations.files.table import Table
from stationbook.stations.files.units import Unit
from stationbook.stations.variables import AIR, VARIABLES, Step

# Headers that nobody would expect to become a variable.
PLUMBING = re.compile(
    r"(?i)^(name|lat(itude)?|lon(gitude)?|elevation|number \w+|)( \(.*)?$"
    r"|(flag|attributes|_cd|_source)$|^qn?_"
)
MOST_UNKNOWN = 60
# Codes for missing that are ordinary values of other variables.
NINES = dict.fromkeys(AIR, (99.0, 99.9)) | {"precipitation": (9.99, 99.9)}


class Values:
    """The variables of a table whose cells are indexed by their dates.

    Attributes
    ----------
    source : dict
        The position of the column that each variable is read from.
    raw, habits, units : dict
        Each variable's numbers, their behaviour, and its unit once that is settled.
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
        for at, column in columns.items():
            if column.role in VARIABLES and column.role not in self.raw:
                self.take(at, column.role)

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

    @cached_property
    def handles(self) -> dict[int, str]:
        """What names each column in ``--column``."""
        return {at: handle(self.table.headers, at) for at in self.table.cells}

    def habit(self, at: int) -> Habit:
        """Return the behaviour of any column."""
        values = to_numbers(self.table.cells[at], "tmean", self._comma)[0]
        return Habit(values.mask(missing_codes(values, MISSING)), self.step)

    def take(self, at: int, name: str) -> None:
        """Read a column as a variable, if it has values."""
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
        nines = NINES.get(name, ()) if self.provider is ANYONE else ()
        coded = missing_codes(values, (*self.provider.missing, *nines))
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
            if re.fullmatch(self.provider.daylight, bare_name(header)):
                return to_numbers(self.table.cells[at], "", self._comma)[0] / 86_400
        return float("nan")

    def air_unit(self) -> str:
        """Name the unit of the air's temperature, if it is settled."""
        return next((self.units[name].name for name in AIR if name in self.units), "")

    @cached_property
    def unknown(self) -> dict[int, guesses.Unknown]:
        """The columns of numbers that nothing has given a meaning."""
        found = {}
        for at, header in enumerate(self.table.headers):
            if at in self.columns or (header and PLUMBING.search(header)):
                continue
            sample = pd.Series(self.table.cells[at].dropna().unique()[:50], dtype=object)
            if to_numbers(sample, "tmean", self._comma)[0].count() * 2 <= len(sample):
                continue
            if len((habit := self.habit(at)).readings):
                words = f"{header} {legend(self.table, at) if self.table.named else ''}".strip()
                found[at] = guesses.Unknown(words, habit)
            if len(found) == MOST_UNKNOWN:
                break
        return found
