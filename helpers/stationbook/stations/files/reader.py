"""The one reader: any provider's file, or anyone's table, to a record in standard units."""

import re
import unicodedata
from dataclasses import dataclass, field, replace

import pandas as pd

from stationbook.errors import InputError, listed
from stationbook.stations import quality
from stationbook.stations.aggregate import RULES, aggregate_hours
from stationbook.stations.files import dates, units
from stationbook.stations.files.columns import Column, having, identify, name_of, recognise
from stationbook.stations.files.layouts import unpack
from stationbook.stations.files.numbers import missing_codes, to_numbers, uses_decimal_comma
from stationbook.stations.files.providers import ANYONE
from stationbook.stations.files.row_dates import row_dates
from stationbook.stations.files.table import Table, find_table, from_frame
from stationbook.stations.station import Station
from stationbook.stations.variables import AIR, VARIABLES, How, Step, variable

# Headers that nobody would expect to become a variable.
PLUMBING = re.compile(
    r"(?i)^(name|latitude|longitude|elevation|number \w+|)( \(.*)?$"
    r"|(flag|attributes|_cd|_source)$|^qn?_"
)


@dataclass
class Hints:
    """The user's options for reading, and which of them any source has had a use for."""

    columns: dict[str, Column] = field(default_factory=dict)
    select: str = ""
    keep: dict[str, str] = field(default_factory=dict)
    header: str = ""
    encoding: str = ""
    used: set[str] = field(default_factory=set)
    headers: list[str] = field(default_factory=list)


def read(content: bytes, name: str, hints: Hints) -> Station:
    """Read a file's content, as it stands before the quality checks."""
    parts = unpack(content, hints.encoding)
    chosen = [part for part in parts if hints.select and _same(part, hints.select)]
    if chosen:
        hints.used.add(hints.select)
    readers, errors = {}, []
    for part in chosen or parts:
        try:
            table = find_table(parts[part], hints.header)
            readers[part] = Reader(table, f"{name} {part}", hints)
        except InputError as error:
            errors.append((len(parts[part]), error))
    if not readers:
        raise max(errors, key=lambda each: each[0])[1] if errors else InputError("It is empty.")
    if len(readers) == 1:
        return readers.popitem()[1].station(chosen[0] if chosen else name)
    daily = [reader for part, reader in readers.items() if part.endswith("daily")]
    if len(daily) != 1 or len(readers) != 2:
        raise InputError(f"It holds several tables: {listed(readers)}. Choose one with --select.")
    daily[0].notes.append(
        f"Of its tables ({listed(readers)}) the daily one was read; see --select."
    )
    return daily[0].station(name)


def read_frame(frame: pd.DataFrame, name: str, hints: Hints) -> Station:
    """Read a frame as if it were a file."""
    return Reader(from_frame(frame), name, hints).station(name)


def _key(name: str) -> str:
    """Reduce a name to what stays the same however it is typed."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def _same(one: str, other: str) -> bool:
    return _key(one) == _key(other)


class Reader:
    """One table on its way to a station, gathering notes and masked values as it goes."""

    def __init__(self, table: Table, name: str, hints: Hints) -> None:
        self.table, self.cells, self.hints = table, table.cells, hints
        first_row = " ".join(table.cells.head(1).stack().dropna())
        self.provider = identify(table.headers, f"{table.title}\n{first_row}")
        self.notes = [self.provider.remark] if self.provider.remark else []
        self.masked: list[pd.DataFrame] = []
        hints.headers += table.headers
        self.kept = self._kept()
        meanings = {
            at: self._meaning(header, name)
            for at, header in enumerate(table.headers)
            if at not in self.kept
        }
        self.columns = dict(
            sorted(((at, c) for at, c in meanings.items() if c), key=lambda each: each[1].rank)
        )
        if not (self.kept or any(column.role in VARIABLES for column in self.columns.values())):
            unknown = [h for at, h in enumerate(table.headers) if h and at not in self.columns]
            raise InputError(
                f"No weather variable was recognised among its columns ({listed(table.headers)}). "
                f'Name one as in --column "{(unknown or ["HEADER"])[-1]}=tmean[°C]".'
            )

    def station(self, name: str) -> Station:
        """Read the table. The station is called `name` unless it was selected from several."""
        name = self._select() or name
        stamps = row_dates(replace(self.table, cells=self.cells), self.columns, self.notes)
        self._one_station(stamps)
        index, freq = pd.DatetimeIndex(stamps, name="date").as_unit("us"), "D"
        step: Step | None = None
        if not dates.several_a_day(index):
            index, step, freq = dates.regular(index, self.notes)
        self.cells = self.cells.loc[stamps.index].set_axis(index.rename("date"))
        data, rates = self._values(step)
        data = self._without_repeats(data)
        if step is None:
            data = self._days(data, rates)
        elif step == "day":
            data = self._finished(data)
        elif "precipitation" in rates:
            data["precipitation"] *= 7 if step == "week" else data.index.days_in_month
        return Station(
            name,
            data.asfreq(freq),
            step or "day",
            credit=self.provider.credit,
            kind=self.provider.kind,
            notes=tuple(self.notes),
            masked=pd.concat(self.masked, ignore_index=True),
        )

    def _kept(self) -> dict[int, str]:
        """Find the columns named by ``--keep`` that no earlier source has supplied."""
        kept = {}
        for at, header in enumerate(self.table.headers):
            for wanted, name in self.hints.keep.items():
                bare = re.split(r"[(\[]", header)[0]
                if wanted not in self.hints.used and (_same(wanted, header) or _same(wanted, bare)):
                    self.hints.used.add(wanted)
                    kept[at] = name
        return kept

    def _kept_values(self, at: int, comma: bool) -> pd.Series:
        header = self.table.headers[at]
        values, _, unread = to_numbers(self.cells[at], self.kept[at], comma)
        coded = missing_codes(values, self.provider.missing + ANYONE.missing)
        if not values.mask(coded).count():
            raise InputError(f"Column {header!r} has no numbers to keep.")
        blanked = [*(f"{code:g}" for code in values[coded].unique()), *unread.unique()]
        blanks = f", with {listed(blanked, 5)} left blank" if blanked else ""
        self.notes.append(f"{self.kept[at]} is {header!r}, kept unconverted{blanks}.")
        return values.mask(coded)

    def _meaning(self, header: str, name: str) -> Column | None:
        column = recognise(header, self.provider)
        unfolded = self.table.by_month and header == "value"
        for wanted, given in self.hints.columns.items():
            if _same(wanted, header) or _same(wanted, re.split(r"[(\[]", header)[0]) or unfolded:
                self.hints.used.add(wanted)
                known = column or recognise(re.sub(r"^[^(\[]*", given.role, header))
                if known and known.role == given.role:
                    given = known._replace(stated=given.stated or known.stated, rank=given.rank)
                return given
        if unfolded:
            return self._from_title(f"{self.table.title}\n{name}")
        # NASA POWER gives each column's unit on a line of its own above the table.
        above = re.search(rf"(?m)^{re.escape(header)} .*\((.+?)\)[\s,;]*$", self.table.title)
        if column and above and self.provider.name == "NASA POWER":
            return column._replace(stated=above[1])
        return column

    def _from_title(self, title: str) -> Column | None:
        """Find what a year-by-month table holds: the longest phrase that names a variable."""
        words = re.split(r"[\s,;_\"]+", title)[:200]
        for size in range(7, 0, -1):
            for at in range(len(words) - size + 1):
                column = recognise(phrase := " ".join(words[at : at + size]).strip())
                named = re.search("(?i)temp|rain|precip|sun|tm[aie]|tavg|humid|wind", phrase)
                if column and named and not re.search("(?i)anomal|soil|sea|water", title):
                    self.notes.append(f"The table's values were named from the words {phrase!r}.")
                    known = column.stated and units.find_unit(column.stated, column.role)
                    return column if known else column._replace(stated="")
        return None

    def _labels(self) -> list[int]:
        """List the columns that can name a station, those with names before those with ids."""
        names = [at for at, h in enumerate(self.table.headers) if name_of(h).endswith("name")]
        return names + having(self.columns, "station")

    def _select(self) -> str | None:
        wanted = self.hints.select
        for at in self._labels() if wanted else []:
            labels = self.cells[at].dropna().unique()
            if matches := [label for label in labels if _same(label, wanted)]:
                self.cells = self.cells[self.cells[at].isin(matches)]
                self.hints.used.add(wanted)
                return matches[0].strip()
        return None

    def _one_station(self, stamps: pd.Series) -> None:
        rows = self.cells.loc[stamps.index, list(dict.fromkeys(self._labels()))]
        names = {at: {" ".join(n.split()) for n in rows[at].dropna().unique()} for at in rows}
        several = [at for at in names if len(set(map(_key, names[at]))) > 1]
        selected = self.hints.select in self.hints.used and stamps.is_unique
        if set(several) & set(having(self.columns, "station")) and not selected:
            found = sorted(names[several[0]])
            wrong = f"None is {self.hints.select!r}. " if self.hints.select else ""
            raise InputError(
                f"It holds {len(found)} stations: {listed(found, 20)}. {wrong}"
                f'Choose one, as in --select "{found[0]}".'
            )

    def _values(self, step: Step | None) -> tuple[pd.DataFrame, set[str]]:
        """Return the variables in standard units, and those that came as rates."""
        headers = self.table.headers
        wanted = {at: column for at, column in self.columns.items() if column.role in VARIABLES}
        texts = (self.cells[at] for at in [*wanted, *self.kept])
        comma = uses_decimal_comma(texts, self.table.separator)
        source: dict[str, int] = {}
        raw: dict[str, pd.Series] = {}
        for at, column in wanted.items():
            if column.role not in raw and (values := self._numbers(at, comma)).count():
                source[column.role], raw[column.role] = at, values
        found = self._units(raw, source, step)
        if not (found or self.kept):
            raise InputError(" ".join(["It has no values that can be used.", *self.notes]))
        values = {name: units.convert(raw[name], found[name]) for name in found}
        data = pd.DataFrame(
            values | {n: self._kept_values(at, comma) for at, n in self.kept.items()}
        )
        self._mask(data, pd.DataFrame(index=data.index), "")
        for flag in self.provider.flags:
            bad = {name: self._flagged(source[name], flag.header, flag.bad) for name in found}
            flags = pd.DataFrame({n: bad[n] for n in bad if flag.only in ("", n)}, index=data.index)
            data = self._mask(data, flags, flag.reason)

        changes = []
        for name, unit in found.items():
            converted = (unit.factor, unit.offset) != (1, 0)
            if converted or units.squash(headers[source[name]]) != units.squash(name):
                origin = f", converted from {unit.name}" if converted else ""
                changes.append(f"{name} is {headers[source[name]]!r}{origin}")
        if changes:
            self.notes.insert(0, f"Read as {self.provider.name}: {'; '.join(changes)}.")
        empty = {at for at, column in wanted.items() if column.role not in raw}
        if empty:
            self.notes.append(f"Columns with no values: {listed(headers[at] for at in empty)}.")
        taken = {*source.values(), *self.kept, *empty, *(self.columns.keys() - wanted.keys())}
        others = [h for at, h in enumerate(headers) if at not in taken and not PLUMBING.search(h)]
        if others:
            self.notes.append(
                f"Columns not used: {listed(others)}. To use one, see --column and --keep."
            )
        return data, {name for name, unit in found.items() if unit.name in units.RATES}

    def _numbers(self, at: int, comma: bool) -> pd.Series:
        column, header = self.columns[at], self.table.headers[at]
        values, unit, unread = to_numbers(self.cells[at], column.role, comma)
        if unit and not column.stated:
            self.columns[at] = column._replace(stated=unit)
        bracketed = unread[unread.str.fullmatch(r"\s*\([\d.,]+\)\s*")]
        if len(bracketed) and VARIABLES[column.role].unit == "°C":
            raise InputError(
                f"Column {header!r} has {bracketed.iloc[0]!r} on {bracketed.index[0].date()}, and "
                "brackets can mean negative or estimated. Write a minus sign, or remove them."
            )
        if len(unread):
            self.notes.append(
                f"In column {header!r}, {len(unread):,} of the cells are not plain numbers and "
                f"were left blank: {listed(unread.unique(), 3)}, first on {unread.index[0].date()}."
            )
        if column.role in self.provider.fixes:
            values = self.provider.fixes[column.role](values)
        too_warm = (99, 99.9) if self.provider is ANYONE and column.role in AIR else ()
        coded = missing_codes(values, self.provider.missing + too_warm)
        if self.provider is ANYONE and coded.any():
            codes = ", ".join(f"{code:g}" for code in values[coded].unique())
            self.notes.append(f"In column {header!r}, {codes} was taken to mean missing.")
        return values.mask(coded)

    def _units(
        self, raw: dict[str, pd.Series], source: dict[str, int], step: Step | None
    ) -> dict[str, units.Unit]:
        """Settle each variable's unit; stop for a temperature, leave out another, if in doubt."""
        system = {}
        if self.provider.units:
            names = ",".join(map(name_of, self.table.headers))
            system = self.provider.units({n: self.cells[at] for n, at in source.items()}, names)
        given = {}
        for name, at in source.items():
            column = self.columns[at]
            usual = "" if name == "dewpoint" else system.get(VARIABLES[name].unit, "")
            given[name] = column.stated or column.implied or usual
            if name == "humidity" and not column.stated and raw[name].max() <= 1:
                given[name] = "fraction"
        unstated_air = {name: raw[name] for name in AIR if name in raw and not given[name]}

        found = {}
        for name in filter(raw.__contains__, VARIABLES):
            header, named = self.table.headers[source[name]], self.columns[source[name]].rank < 0
            standard = units.UNITS[VARIABLES[name].unit][0]
            if given[name]:
                unit = units.find_unit(given[name], name)
                if unit and units.fits(raw[name], name, unit, step):
                    found[name] = unit
                    continue
                options = units.readings({name: raw[name]}, step)
                doubt = f"has values that are impossible in {unit.name}" if unit else ""
                doubt = doubt or f"is in {given[name]!r}, which is not a known unit of {name}"
            else:
                company = unstated_air if VARIABLES[name].unit == "°C" else {}
                options = units.readings(company | {name: raw[name]}, step)
                if len(options) == 1 or (named and standard in options):
                    found[name] = options[0]
                    why = "the only one that fits" if len(options) == 1 else f"that of {name}"
                    self.notes.append(
                        f"Column {header!r} states no unit, and was read in {found[name].name}: "
                        f"{why}."
                    )
                    continue
                could = " or ".join(option.name for option in options) or "none of the usual ones"
                doubt = f"states no unit, and its values fit {could}"
            example = f'--column "{header}={name}[{[*options, standard][0].name}]"'
            if name in AIR or named:
                raise InputError(f"Column {header!r} {doubt}. Give its unit, as in {example}.")
            self.notes.append(f"Column {header!r} was left out: it {doubt}. To use it: {example}.")
        return found

    def _flagged(self, at: int, pattern: str, bad: str) -> pd.Series:
        names = list(map(name_of, self.table.headers))
        for other in [*range(at + 1, len(names)), *range(at)]:
            if re.fullmatch(pattern.format(names[at]), names[other]):
                flags = self.cells[other]
                return flags.isin([f for f in flags.dropna().unique() if re.search(bad, f.strip())])
        return pd.Series(False, index=self.cells.index)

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

    def _days(self, readings: pd.DataFrame, rates: set[str]) -> pd.DataFrame:
        known = [name for name in readings if name in VARIABLES]
        outside = {name: quality.impossible(readings[name], name, None) for name in known}
        bad = pd.DataFrame(outside, index=readings.index)
        readings = self._mask(readings, bad, "impossible value")
        ways: dict[str, How] = {name: variable(name).how for name in [*VARIABLES, *readings]}
        ways |= {"tmin": "min", "tmax": "max", "radiation": "sum"}
        ways |= dict.fromkeys(rates, "mean")
        extremes = {"tmin": "tmean", "tmax": "tmean", "wind_max": "wind"}
        derived = {n: of for n, of in extremes.items() if of in readings and n not in readings}
        sources = {name: name for name in readings} | derived
        self.notes.append(f"Several readings a day were summarised by day. {RULES['day']}")
        if derived:
            self.notes.append(f"The extremes of each day's readings give {', '.join(derived)}.")
        days = {
            # A maximum or minimum thermometer may be read only once or twice a day.
            name: aggregate_hours(readings[of], ways[name], 1 if of in ("tmin", "tmax") else 3)
            for name, of in sources.items()
        }
        data = pd.DataFrame(days).sort_index()
        if not data.count().any():
            raise InputError(f"It has no complete day. {RULES['day']}")
        return data

    def _finished(self, data: pd.DataFrame) -> pd.DataFrame:
        """Mask a last day that has extremes but, unlike the days before it, no mean."""
        air = data.reindex(columns=AIR).dropna(how="all").tail(4)
        if air["tmean"].isna().tolist() != [False, False, False, True]:
            return data
        last = pd.DataFrame(dict.fromkeys(data, data.index == air.index[-1]), index=data.index)
        return self._mask(data, last, "unfinished day")
