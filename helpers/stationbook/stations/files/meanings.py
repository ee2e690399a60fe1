"""What each column is proposed to mean: by the user, the provider, its header or a legend."""

import html
import re

from stationbook.stations.files.columns import (
    BARE,
    IGNORE,
    KEYS,
    SYNONYM,
    VAGUE,
    Column,
    bare_name,
    kind_of,
    recognise,
    stated_unit,
)
from stationbook.stations.files.hints import Hints, named_by
from stationbook.stations.files.providers import Provider
from stationbook.stations.files.table import Table
from stationbook.stations.files.units import find_unit
from stationbook.stations.variables import AIR, VARIABLES


def propose(
    table: Table, provider: Provider, name: str, hints: Hints, notes: list[str]
) -> tuple[dict[int, Column], dict[int, str]]:
    """Return the columns that have a meaning, the best first, and the names of those to keep."""
    found = {at: _own_meaning(table, provider, at) for at in range(len(table.headers))}
    air = {at: column for at, column in found.items() if column and column.role in AIR}
    roles, named = {each.role for each in air.values()}, any(c.rank < BARE for c in air.values())
    if named and len(roles & {"tmin", "tmax"}) == 1:
        # Beside a named temperature, a lone "HI" or "Min" is as likely to be something else.
        found |= {at: None for at, column in air.items() if column.rank == BARE}
    names = [bare_name(header) for header in table.headers]
    alone = not any(column and column.role in VARIABLES for column in found.values())
    if alone and "value" in names:
        found[names.index("value")] = _from_title(f"{table.title}\n{name}", notes)
    for typed, given in hints.columns.items():
        places = named_by(typed, table.headers)
        if table.unfolded and given.role in VARIABLES and ("column", typed) not in hints.used:
            places = places or [names.index("value")]
        for at in places[:1]:
            hints.used.add(("column", typed))
            found[at] = _with_own_unit(given, found[at], table.headers[at])
    kept = {}
    for typed, new_name in hints.keep.items():
        places = named_by(typed, table.headers)
        if table.unfolded and ("keep", typed) not in hints.used:
            places = places or [at for at in [names.index("value")] if not found[at]]
        for at in places[:1]:
            hints.used.add(("keep", typed))
            kept[at] = new_name
            column = found[at]
            found[at] = column if column and column.role in KEYS else Column(IGNORE)
    columns = [(at, column) for at, column in found.items() if column]
    return dict(sorted(columns, key=lambda each: each[1].rank)), kept


def legend(table: Table, at: int) -> str:
    """Return what a line above or below the table says of a column, as in ``TX: maximum (°C)``."""
    header = re.escape(table.headers[at])
    line = rf"(?m)^[\W\d]{{0,12}}{header}(?:[ \t]*[:=;][ \t-]*|[ \t]+)([^\r\n]{{4,300}})"
    found = header and re.search(line, f"{table.title}\n{table.footer}")
    return html.unescape(found[1]).strip(' \t,;"').replace(";", ",") if found else ""


def _own_meaning(table: Table, provider: Provider, at: int) -> Column | None:
    column = provider.column(table.headers, at) or recognise(table.headers[at])
    if not table.named or (column and column.role not in VARIABLES):
        return column
    said = legend(table, at)
    if column and column.role == "tmean" and column.rank == VAGUE and (kind := kind_of(said)):
        column = column._replace(role=kind, rank=SYNONYM)
    if column and column.stated:
        return column
    described = [each for each in map(recognise, said.split(" / ")) if each and each.rank != BARE]
    described = [each for each in described if each.role in VARIABLES]
    if not column:
        return described[0]._replace(implied="") if described else None
    units = [each.stated for each in described if each.role == column.role]
    units = [unit for unit in [stated_unit(said, column.role), *units] if unit]
    by_provider = provider.column(table.headers, at) and column.implied
    if units and find_unit(units[0], column.role) and (provider.trust_legend or not by_provider):
        return column._replace(stated=units[0])
    return column


def _with_own_unit(given: Column, own: Column | None, header: str) -> Column:
    """Let the header or the provider supply the unit that the user left out."""
    if own and own.role == given.role:
        return own._replace(stated=given.stated or own.stated, rank=given.rank)
    same_kind = own and given.role in VARIABLES and find_unit(own.stated or "?x", given.role)
    unit = own.stated if own and same_kind else stated_unit(header, given.role)
    return given._replace(stated=given.stated or unit)


def _from_title(title: str, notes: list[str]) -> Column | None:
    """Find what a table of one variable holds: the longest phrase that names a variable."""
    if re.search(r"(?i)anomal|soil|\bsea\b|water|grass|dew", title):
        return None
    words = re.split(r"[\s,;_\"]+", title)[:200]
    for size in range(7, 0, -1):
        for at in range(len(words) - size + 1):
            column = recognise(phrase := " ".join(words[at : at + size]).strip())
            if column and column.role in VARIABLES and column.rank != BARE and len(phrase) > 3:
                if column.role == "tmean" and column.rank == VAGUE and (kind := kind_of(title)):
                    column = column._replace(role=kind, rank=SYNONYM)
                notes.append(f"The table's values were named from the words {phrase!r}.")
                known = column.stated and find_unit(column.stated, column.role)
                return column if known else column._replace(stated="")
    return None
