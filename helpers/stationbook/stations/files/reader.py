"""One table to a record in standard units, as it stands before the quality checks."""

import copy
import re
from dataclasses import replace
from typing import Self

import pandas as pd

from stationbook.errors import InputError, listed
from stationbook.stations import quality, subdaily
from stationbook.stations.files import date_columns, selection, steps, units
from stationbook.stations.files.columns import Column, bare_name, having
from stationbook.stations.files.conversion import in_standard_units
from stationbook.stations.files.doubts import Doubt
from stationbook.stations.files.hints import Hints
from stationbook.stations.files.meanings import propose
from stationbook.stations.files.providers import Flag, identify
from stationbook.stations.files.reshape import one_row_a_date
from stationbook.stations.files.row_dates import row_dates
from stationbook.stations.files.table import Table, from_frame
from stationbook.stations.files.units import squash
from stationbook.stations.files.values import Values
from stationbook.stations.station import Station
from stationbook.stations.variables import AIR, VARIABLES, Step


def read_frame(frame: pd.DataFrame, name: str, hints: Hints) -> Station:
    """Read a frame as if it were a file."""
    return Reader(from_frame(frame), name, hints).station()


class Reader:
    """One table on its way to a station, gathering notes and masked values as it goes.

    Making a reader only looks at the names; `station` reads the values.
    """

    def __init__(self, table: Table, name: str, hints: Hints) -> None:
        table = one_row_a_date(_with_header(table, hints))
        self.provider = identify(table)
        if self.provider.header and not table.named:
            table = replace(table, headers=self.provider.header.split(","), named=True)
        self.table, self.name, self.hints = table, name, hints
        self.notes = [self.provider.remark] if self.provider.remark else []
        self.masked: list[pd.DataFrame] = []
        self.columns, self.kept = propose(table, self.provider, name, hints, self.notes)
        hints.headers.append(table.headers)

    @property
    def has_variables(self) -> bool:
        """Whether any column is named as a variable, or is to be kept."""
        return bool(self.kept) or any(each.role in VARIABLES for each in self.columns.values())

    def with_cells(self, cells: pd.DataFrame) -> Self:
        """Return a reader of other rows under the same headers."""
        other = copy.copy(self)
        other.table = replace(self.table, cells=cells)
        other.notes, other.masked, other.columns = [*self.notes], [], dict(self.columns)
        return other

    def dated(self) -> pd.Series:
        """Return the date of each row that has one, of the station selected if it is named."""
        self._select(selection.labels(self.table, self.columns))
        places = date_columns.locate(self.table, self.columns, self.notes)
        stamps = row_dates(self.table, self.columns, places, self.notes)
        self.columns |= {at: Column(role) for role, at in places.items()}
        return stamps

    def _of_one_station(self, stamps: pd.Series) -> pd.Series:
        labels = selection.labels(self.table, self.columns)
        free = [at for at in self.table.cells if at not in self.columns]
        unnamed = selection.unnamed_labels(self.table.cells, free, stamps)
        if self._select(unnamed):
            stamps = stamps[stamps.index.isin(self.table.cells.index)]
        self.columns |= {at: Column("station") for at in unnamed}
        deciding = having(self.columns, "station")
        selection.check_one(self.table.cells, labels + unnamed, deciding, stamps, self.hints)
        return stamps

    def station(self) -> Station:
        """Read the table."""
        step, freq = self._on_a_step(self._of_one_station(self.dated()))
        values = Values(self.table, self.columns, self.provider, step, self.hints, self.notes)
        found = in_standard_units(values)
        found |= {name: values.kept(at, name) for at, name in self.kept.items()}
        if not found:
            raise values.doubt or self._nothing()
        if values.doubt:
            self.hints.unnamed_air.append(values.doubt)
        data = self._mask(pd.DataFrame(found), pd.DataFrame(index=self.table.cells.index), "")
        for flag in self.provider.flags:
            names = [name for name in values.units if flag.only in ("", name)]
            bad = {name: self._flagged(values.source[name], flag) for name in names}
            data = self._mask(data, pd.DataFrame(bad, index=data.index), flag.reason)
        rates = {name for name, unit in values.units.items() if unit.name in units.RATES}
        if step is None:
            twice = subdaily.clock_change(data.index)
            data = pd.concat([self._without_repeats(data[~twice]), data[twice]])
            data, notes, masked = subdaily.to_days(data, rates)
            self.notes += notes
            self.masked.append(masked)
        elif step == "day":
            data = self._finished(self._without_repeats(data))
        else:
            data = self._without_repeats(data)
            if "precipitation" in rates:
                data["precipitation"] *= 7 if step == "week" else data.index.days_in_month
        labels = selection.labels(self.table, self.columns)
        return Station(
            self.name,
            data.asfreq(freq),
            step or "day",
            title=selection.title(self.table, labels, self.provider.title),
            credit=self.provider.credit,
            kind=self.provider.kind,
            notes=tuple(self.notes),
            masked=pd.concat(self.masked, ignore_index=True),
        )

    def _select(self, among: list[int]) -> bool:
        cells, name = selection.select(self.table.cells, among, self.hints)
        self.table, self.name = replace(self.table, cells=cells), name or self.name
        return bool(name)

    def _on_a_step(self, stamps: pd.Series) -> tuple[Step | None, str]:
        """Index the cells by their dates; return their step, if they have one, and frequency."""
        step, freq, readings = None, "D", steps.several_a_day(stamps)
        stamps = stamps[steps.on_one_step(stamps, self.notes)]
        index = pd.DatetimeIndex(stamps).as_unit("us")
        if not readings:
            at_midnight = (index == index.normalize()).all()
            index, step, freq = steps.regular(index, self.notes)
            if self.provider.closes_day and at_midnight and step == "day":
                index -= pd.Timedelta(days=1)
                self.notes.append("A row stamped at midnight closes the day before, its date here.")
        cells = self.table.cells
        cells = cells if len(cells) == len(stamps) else cells.loc[stamps.index]
        self.table = replace(self.table, cells=cells.set_axis(index.rename("date")))
        return step, freq

    def _nothing(self) -> InputError:
        if self.has_variables:
            return InputError(" ".join(["It has no values that can be used.", *self.notes]))
        naming = "" if self.table.named else ' It has no names: see --header "year,month,day,...".'
        headers = listed(self.table.headers, 40)
        alike = [note for note in self.notes if note.startswith("Of those")]
        return Doubt(
            f"No weather variable was recognised among its columns ({headers}), and none looks "
            f"like the air's temperature. {' '.join([*alike, ''])}Name one as in "
            f'--column "HEADER=variable[unit]", or carry it with --keep.{naming}'
        )

    def _flagged(self, at: int, flag: Flag) -> pd.Series:
        headers, cells = self.table.headers, self.table.cells
        pattern = flag.header.replace("{}", bare_name(headers[at]))
        for other in [*range(at + 1, len(headers)), *range(at)]:
            if any(re.fullmatch(pattern, name(headers[other])) for name in (bare_name, squash)):
                flags = cells[other].dropna().unique()
                return cells[other].isin([f for f in flags if re.search(flag.bad, f.strip())])
        return pd.Series(False, index=cells.index)

    def _mask(self, data: pd.DataFrame, bad: pd.DataFrame, reason: str) -> pd.DataFrame:
        data, masked = quality.mask(data, bad, reason)
        self.masked.append(masked)
        return data

    def _without_repeats(self, data: pd.DataFrame) -> pd.DataFrame:
        if data.index.is_unique:
            return data.sort_index()
        rows = data.groupby(level=0)
        differs = rows.transform("max") > rows.transform("min")
        clashes = data.index[differs.any(axis=1)].unique().sort_values()
        days = listed(clashes.normalize().unique().date, 5)
        if len(clashes) > max(1, 0.05 * rows.ngroups):
            raise InputError(
                f"Dates repeat with different values: {days}. If it holds several stations, name "
                'their column with --column "HEADER=station" and choose one with --select.'
            )
        if len(clashes):
            self.notes.append(f"Dates repeat with different values, which were masked: {days}.")
        else:
            self.notes.append("Rows that repeat a date without disagreeing were merged.")
        return self._mask(data, differs, "repeated date").groupby(level=0).first()

    def _finished(self, data: pd.DataFrame) -> pd.DataFrame:
        """Mask a last day that has extremes but, unlike the days before it, no mean."""
        air = data.reindex(columns=AIR).dropna(how="all").tail(4)
        if air["tmean"].isna().tolist() != [False, False, False, True]:
            return data
        last = pd.DataFrame(dict.fromkeys(data, data.index == air.index[-1]), index=data.index)
        return self._mask(data, last, "unfinished day")


def _with_header(table: Table, hints: Hints) -> Table:
    """Give a table with no names those of ``--header``."""
    if table.named or not hints.header:
        return table
    names = [name.strip() for name in re.split("[,;]", hints.header)]
    empty = table.cells.iloc[:, len(names) :].isna().all(axis=None)  # after a closing separator
    if len(names) > len(table.headers) or not empty:
        raise InputError(
            f"--header gives {len(names)} names, but its rows have {len(table.headers)} values, "
            f"such as {listed(table.cells.iloc[0].fillna(''), 40)}."
        )
    hints.used.add(("header", ""))
    return replace(table, headers=names, cells=table.cells.iloc[:, : len(names)], named=True)
