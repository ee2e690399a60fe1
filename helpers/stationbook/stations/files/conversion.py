"""A table's variables in standard units, with an account of where each came from."""

from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd

from stationbook.errors import listed
from stationbook.stations.files import guesses, units
from stationbook.stations.files.air_columns import settle_air
from stationbook.stations.files.columns import OWN_NAME, USER
from stationbook.stations.files.doubts import Doubt
from stationbook.stations.files.likely_units import SYSTEMS, fits, is_usual, usual_units
from stationbook.stations.files.providers import ANYONE, units_by_decimals
from stationbook.stations.files.units import Unit, find_unit
from stationbook.stations.files.values import PLUMBING, Values
from stationbook.stations.variables import AIR, VARIABLES


def in_standard_units(values: Values) -> dict[str, pd.Series]:
    """Return each variable whose unit can be settled."""
    if values.provider.units_by_decimals:
        cells = {name: values.table.cells[at] for name, at in values.source.items()}
        _imply(values, units_by_decimals(cells, values.table.headers), AIR)
    settle_air(values)
    for system in values.provider.systems:
        if system["°C"] == values.air_unit():
            _imply(values, system)
    for name in VARIABLES:
        if name in values.raw and name not in AIR and (unit := _other_unit(values, name)):
            values.units[name] = unit
    _account(values)
    return {name: units.convert(values.raw[name], unit) for name, unit in values.units.items()}


def _other_unit(values: Values, name: str) -> Unit | None:
    """Settle a unit; if it is in doubt, leave the column out, or stop if the user named it."""
    at, habit, air = values.source[name], values.habits[name], values.air_unit()
    column, header = values.columns[at], values.handles[at]
    given = column.stated or column.implied
    tenths = air == "0.1 °C" and habit.whole_numbers
    if not column.stated:
        if name == "dewpoint" and air and (column.rank >= OWN_NAME or not given):
            given = air
        elif name == "humidity" and habit.sound.max() <= 1:
            given = "fraction"
        elif (air == "°F" or tenths) and column.rank in (OWN_NAME, USER) and given in SYSTEMS["°C"]:
            given = ""  # Beside °F or tenths, a plain name does not promise the standard unit.
    unit = find_unit(given, name) if given else None
    by_name = name == "precipitation" and not column.stated and column.rank == OWN_NAME
    usual = partial(usual_units, habit, name, air == "°F" if air else None)
    if unit and by_name and [each.name for each in usual()] == ["0.1 mm"]:
        given, options = "", [unit, *usual()]  # Tenths, or one of the wettest places on Earth.
    elif unit and fits(habit, name, unit) and _usual(values, name, unit):
        return unit
    else:
        options = usual()
    standard = [each for each in options if each.factor == 1 and not each.offset and not tenths]
    if not column.stated and (len(options) == 1 or (standard and column.rank == USER)):
        unit = (standard or options)[0]
        why = "the only one that fits" if len(options) == 1 else f"that of {name}"
        values.notes.append(
            f"Column {header!r} states no unit, and was read in {unit.name}: {why}."
        )
        return unit
    doubt = "states no unit"
    if given:
        unknown = f"is in {given!r}, which is not a known unit of {name}"
        doubt = f"has values that are impossible in {unit.name}" if unit else unknown
    could = " or ".join(each.name for each in options) or "no usual unit"
    option = f"{header}={name}[{options[0].name if len(options) == 1 else 'UNIT'}]"
    if column.rank == USER and name not in values.hints.drop:
        text = f"Column {header!r} {doubt}; its values fit {could}."
        if len(options) == 1:
            raise Doubt(text, [option], supported=True)
        raise Doubt(f'{text} Give its unit: --column "{option}".', [f"{header}=ignore"])
    values.notes.append(
        f"Column {header!r} was left out: it {doubt}, and its values fit {could}."
        + (f' To use it: --column "{option}".' if options else "")
    )
    return None


def _usual(values: Values, name: str, unit: Unit) -> bool:
    """Tell whether a year or more of what is often mislabelled makes a climate in this unit."""
    column, habit = values.columns[values.source[name]], values.habits[name]
    by_provider = not column.stated and column.rank < OWN_NAME
    judged = name in ("cloud", "humidity", "radiation", "wind") and habit.whole_year
    return not judged or by_provider or column.rank == USER or is_usual(habit, name, unit)


def _imply(values: Values, system: Mapping[str, str], also: Sequence[str] = ()) -> None:
    """Give the variables that have no unit those of a provider's system."""
    for name, at in values.source.items():
        unit = system.get(VARIABLES[name].unit)
        if unit and (VARIABLES[name].unit != "°C" or name in also):
            values.columns[at] = values.columns[at]._replace(implied=unit)


def _account(values: Values) -> None:
    """Note where each variable came from, and which columns were not used."""
    headers, changes = values.table.headers, []
    for name in filter(values.units.__contains__, VARIABLES):
        unit, header = values.units[name], headers[values.source[name]]
        converted = (unit.factor, unit.offset) != (1, 0)
        if converted or units.squash(header) != units.squash(name):
            origin = f", converted from {unit.name}" if converted else ""
            changes.append(f"{name} is {header!r}{origin}")
    if changes:
        values.notes.insert(0, f"Read as {values.provider.name}: {'; '.join(changes)}.")
    if dropped := [name for name in AIR if name in values.raw and name not in values.units]:
        values.notes.append(f"Left out on request: {', '.join(dropped)}.")
    variables = {at: c.role for at, c in values.columns.items() if c.role in VARIABLES}
    if empty := [headers[at] for at, name in variables.items() if name not in values.raw]:
        values.notes.append(f"Columns with no values: {listed(empty)}.")
    spare = {at for at, name in variables.items() if values.source.get(name, at) != at}
    others = [h for at, h in enumerate(headers) if at in spare or at not in values.columns]
    if others := [header for header in others if not PLUMBING.search(header)]:
        values.notes.append(
            f"Columns not used: {listed(others)}. To use one, see --column and --keep."
        )
    if others and values.provider is ANYONE:
        alike = {at: guesses.likeness(column) for at, column in values.unknown.items()}
        said = [
            f"{values.handles[at]!r} like {n}"
            for at, n in alike.items()
            if n and n not in values.raw
        ]
        if said:
            values.notes.append(f"Of those, some behave like a variable: {', '.join(said)}.")
