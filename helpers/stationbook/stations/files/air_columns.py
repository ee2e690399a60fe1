"""Which of a table's columns are the air's temperatures."""

import re
from operator import attrgetter

import pandas as pd

from stationbook.errors import all_of
from stationbook.stations.files import guesses, temperatures
from stationbook.stations.files.columns import BARE, IGNORE, VAGUE, Column
from stationbook.stations.files.doubts import Doubt
from stationbook.stations.files.habits import Habit
from stationbook.stations.files.likely_units import SYSTEMS, Company
from stationbook.stations.files.numbers import to_numbers
from stationbook.stations.files.providers import ANYONE
from stationbook.stations.files.switches import lasting_switches
from stationbook.stations.files.units import find_unit
from stationbook.stations.files.values import Values
from stationbook.stations.quality import is_midpoint
from stationbook.stations.variables import AIR


def settle_air(values: Values) -> None:
    """Settle the temperatures' columns and units, or raise a `Doubt`."""
    _one_of_each(values)
    _prefer_true_mean(values)
    _pass_over_spot_readings(values)
    _one_unit_throughout(values)
    names = [name for name in AIR if name in values.raw]
    if not names:
        cause = "No air temperature was recognised by its name"
        values.doubt = temperatures.unnamed(values.unknown, values.handles, _company(values), cause)
        values.doubt = _unreadable(values) or values.doubt
        return
    wanted = [name for name in names if name not in values.hints.drop]
    values.units |= temperatures.Air(
        {name: values.habits[name] for name in wanted},
        {name: values.columns[values.source[name]] for name in wanted},
        {name: values.handles[values.source[name]] for name in wanted},
        _company(values),
    ).units(values.notes)
    if values.provider is ANYONE and values.step and 0 < len(wanted) == len(names) < 3:
        _add_companions(values, names)
    lone = [name for name in AIR if name in values.raw] == ["tmean"]
    vague = lone and values.columns[values.source["tmean"]].rank in (VAGUE, BARE)
    if vague and wanted:
        _not_sheltered(values)
    if vague and values.step:
        header = values.handles[values.source["tmean"]]
        values.notes.append(
            f"Column {header!r} does not say which temperature it is, and was taken as the "
            f'mean. If it is not, give --column "{header}=tmin" or "{header}=tmax".'
        )


def _not_sheltered(values: Values) -> None:
    """Refuse a plain "Temp" that is as sluggish as soil or water, by itself or beside another."""
    own, header = values.habits["tmean"], values.handles[values.source["tmean"]]
    if len(own.days) < 28:
        return
    pace = attrgetter("change" if values.step else "daily_cycle")
    others = {at: values.unknown[at].habit for at in guesses.like_temperatures(values.unknown)}
    rivals = [
        repr(values.handles[at])
        for at, other in others.items()
        if guesses.alike(own, other) and pace(other) > 1.7 * pace(own)
    ]
    days = own.sound.groupby(own.sound.index.normalize())
    swing = (days.max() - days.min())[days.size() >= 8].median() * values.units["tmean"].factor
    if rivals or swing < 1:
        why = f"far less than {all_of(rivals)}" if rivals else f"by only {swing:.1f} °C in a day"
        raise Doubt(
            f"Column {header!r} does not say what it measures, and varies {why}, as soil or water "
            'would. Name the air\'s temperature as in --column "HEADER=tmean"; if there is none, '
            f'give --column "{header}=ignore".'
        )


def _unreadable(values: Values) -> Doubt | None:
    """Return the doubt about a temperature whose cells have digits, but are no numbers."""
    for at in (at for at, column in values.columns.items() if column.role in AIR):
        texts = values.table.cells[at].dropna()
        unread = to_numbers(texts, "tmean", comma=False)[2]
        if (digits := unread[unread.str.contains(r"\d")]).size:
            return Doubt(
                f"Column {values.handles[at]!r} has cells such as {digits.iloc[0]!r}, and no plain "
                f'number. Leave only the numbers, or give --column "{values.handles[at]}=ignore".'
            )
    return None


def _one_of_each(values: Values) -> None:
    """Refuse a temperature that stands twice under one name, as stations side by side do."""
    headers, cells = values.table.headers, values.table.cells
    for name in (name for name in AIR if name in values.source):
        at = values.source[name]
        alike = [n for n, column in values.columns.items() if column.role == name]
        twins = [n for n in alike if values.columns[n] == values.columns[at] and cells[n].count()]
        twins = [n for n in twins if headers[n].lower() == headers[at].lower()]
        if all(cells[n].equals(cells[at]) for n in twins):
            continue
        numbers = [f"#{n + 1}" for n in twins]
        text = f"Columns {all_of(numbers)} are each headed {headers[at]!r}"
        unknown = {n: guesses.Unknown("", values.habit(n)) for n in alike}
        doubt = temperatures.unnamed(unknown, values.handles, _company(values), text)
        if doubt and doubt.supported and len(doubt.columns) == 3:
            raise doubt
        raise Doubt(
            f'{text}. Choose one by its number, as in --column "#N={name}".',
            [f"{numbers[0]}={name}"],
        )


def _prefer_true_mean(values: Values) -> None:
    """Of two columns that are equally named as the mean, pass over a mere midpoint."""
    if not set(AIR) <= set(values.raw):
        return
    at = values.source["tmean"]
    others = [n for n, column in values.columns.items() if column == values.columns[at] and n != at]
    if others and is_midpoint(values.raw["tmean"], (values.raw["tmin"] + values.raw["tmax"]) / 2):
        values.take(others[0], "tmean")


def _pass_over_spot_readings(values: Values) -> None:
    """Beside a day's extremes, a temperature of unstated kind is the mean only if midway."""
    if values.step != "day" or not set(AIR) <= set(values.raw):
        return
    columns = [values.columns[values.source[name]] for name in AIR]
    place = (values.raw["tmean"] - values.raw["tmin"]) / (values.raw["tmax"] - values.raw["tmin"])
    same_unit = len({column.stated for column in columns}) == 1
    off_centre = place.count() >= 10 and 0.15 < abs(place.median() - 0.5) < 0.6
    if columns[0].rank == VAGUE and same_unit and off_centre:
        at = values.source.pop("tmean")
        del values.raw["tmean"], values.habits["tmean"]
        values.columns[at] = Column(IGNORE)
        values.notes.append(
            f"Column {values.handles[at]!r} was left out: it lies nearer one extreme than a "
            "day's mean does, like a reading at a fixed hour."
        )


def _one_unit_throughout(values: Values) -> None:
    """Refuse a lasting switch of unit in the period asked for, or else keep to its unit."""
    first = pd.Timestamp(values.hints.first or "0001-01-01")
    last = pd.Timestamp(values.hints.last or "9999-12-31")
    for name in (name for name in AIR if name in values.raw and name not in values.hints.drop):
        switches = lasting_switches(values.habits[name])
        for date, before, after in (each for each in switches if first < each.date <= last):
            raise Doubt(
                f"Column {values.table.headers[values.source[name]]!r} switches from {before} to "
                f"{after} on {date.date()}. Read one part, with --end "
                f"{(date - pd.Timedelta(days=1)).date()} or --start {date.date()}; or save "
                "each part with its unit in the header, and join the files with +."
            )
        dates = values.raw[name].index
        for switch in switches:
            inside = dates >= switch.date if switch.date <= first else dates < switch.date
            for each in {*AIR, "dewpoint"} & set(values.raw):
                values.raw[each] = values.raw[each].where(inside)
                values.habits[each] = Habit(values.raw[each], values.step)


def _add_companions(values: Values, names: list[str]) -> None:
    if len({values.units[name] for name in names}) > 1:
        return
    suspects = guesses.like_temperatures(values.unknown)
    known = {name: values.habits[name] for name in names}
    found = guesses.companions(known, values.unknown, suspects) if suspects else {}
    for name, at in found.items():
        values.columns[at], values.units[name] = Column(name), values.units[names[0]]
        values.take(at, name)
        values.notes.append(
            f"Going by its values beside {all_of(names)}, column {values.handles[at]!r} is "
            f'{name}. If it is not, give --column "{values.handles[at]}=ignore".'
        )


def _company(values: Values) -> Company:
    stated = {n: values.columns[at].stated for n, at in values.source.items() if n not in AIR}
    names = {unit.name for n, text in stated.items() if text and (unit := find_unit(text, n))}
    systems = {system for system, own in SYSTEMS.items() if names & own}
    for system, pattern in [("°C", r"celsius|° ?C\b"), ("°F", r"fahrenheit|° ?F\b")]:
        if re.search(pattern, values.table.title + values.table.footer, re.IGNORECASE):
            systems.add(system)
    pressure = values.habits.get("pressure")
    return Company(
        systems.pop() if len(systems) == 1 else "",
        bool(pressure and 900 < pressure.median < 1050),
        values.provider is ANYONE or values.provider.units_by_decimals,
        values.habits.get("dewpoint"),
        values.habits.get("humidity"),
    )
