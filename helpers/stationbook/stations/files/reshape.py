"""Tables of other shapes, turned into one row a date and one column a variable."""

import re
from dataclasses import replace

import pandas as pd

from stationbook.errors import InputError
from stationbook.stations.files.columns import KEYS, bare_name, recognise
from stationbook.stations.files.dates import month_number
from stationbook.stations.files.table import Table

VARIABLE = "parameter(id|name)?|element(id)?|variable(name)?|datatype|measurement|variavel"
VALUE = "(data)?value|valor|valeur|wert|waarde|verdi"
UNIT = "units?|unidad|einheit"


def one_row_a_date(table: Table) -> Table:
    """Unfold one column a month or a day, and spread one row a variable; leave others alone."""
    if not table.named:
        return _unnamed_months(table)
    names = [bare_name(header) for header in table.headers]
    roles = {at: each.role for at, each in enumerate(map(recognise, table.headers)) if each}
    keys = {at: role for at, role in roles.items() if role in KEYS}
    days = {at: n for at, name in enumerate(names) if (n := _day_number(name))}
    months = {at: n for at, name in enumerate(names) if (n := month_number(name))}
    if sorted(days.values()) == list(range(1, 32)) and {"year", "month"} <= set(keys.values()):
        table = _unfold(table, keys, "day", days)
    elif sorted(months.values()) == list(range(1, 13)) and not {"date", "month"} & {*keys.values()}:
        table = _unfold(table, _with_year(table, keys, min(months)), "month", months)
    return _spread(table)


def _find(pattern: str, table: Table) -> int | None:
    found = (
        at for at, header in enumerate(table.headers) if re.fullmatch(pattern, bare_name(header))
    )
    return next(found, None)


def _day_number(name: str) -> int | None:
    match = re.fullmatch(r"(?:d|day|dia|x|value)?(\d\d?)", name)
    return int(match[1]) if match else None


def _years(cells: pd.Series) -> float:
    return cells.str.fullmatch(r"\s*[12]\d{3}\s*").mean()


def _with_year(table: Table, keys: dict[int, str], first_month: int) -> dict[int, str]:
    if "year" in keys.values():
        return keys
    shares = table.cells.iloc[:, :first_month].apply(_years)
    if not first_month or not shares.max() > 0.5:
        raise InputError("A table with one column a month needs the year in a column before them.")
    return keys | {shares.idxmax(): "year"}


def _unnamed_months(table: Table) -> Table:
    """With no names, a year that changes in each row and twelve values (and a total) are months."""
    years = table.cells[0].dropna()
    if len(table.headers) not in (13, 14) or _years(years) < 0.8 or years.duplicated().any():
        return table
    return replace(_unfold(table, {0: "year"}, "month", {n: n for n in range(1, 13)}), named=True)


def _unfold(table: Table, keys: dict[int, str], part: str, numbers: dict[int, int]) -> Table:
    """Stack the columns that are numbered by a `part` of the date."""
    keys = dict(keys)
    for pattern, name in [(VARIABLE, "variable"), (UNIT, "unit")]:
        if (at := _find(pattern, table)) is not None:
            keys[at] = name
    cells = table.cells.copy()
    for at, role in keys.items():
        if role in ("year", "station"):  # merged cells
            cells[at] = cells[at].ffill()
    long = cells.melt(list(keys), list(numbers), var_name=part).dropna(subset="value")
    long[part] = long[part].map(numbers).astype(str)
    title = "\n".join([table.title, *(table.headers[at] for at in keys)])
    headers = [*keys.values(), part, "value"]
    cells = long.set_axis(range(len(headers)), axis=1).astype(object)
    return replace(table, title=title, headers=headers, cells=cells, unfolded=True)


def _spread(table: Table) -> Table:
    """Give a column to each variable that a column names, beside one column of values."""
    label, value, unit = (_find(pattern, table) for pattern in (VARIABLE, VALUE, UNIT))
    if label is None or value is None or not 0 < table.cells[label].nunique() <= 200:
        return table
    cells = table.cells.dropna(subset=[label, value])
    columns = {at: recognise(header) for at, header in enumerate(table.headers)}
    keys = [at for at, column in columns.items() if column and column.role in KEYS]
    if not keys or cells.empty:
        return table
    names = cells[label].str.strip()
    if unit is not None:
        names += (" (" + cells[unit].str.strip() + ")").fillna("")
    rows = cells[keys].fillna("").assign(name=names)
    rows["repeat"] = rows.groupby([*keys, "name"]).cumcount()
    wide = rows.assign(value=cells[value]).pivot(index=[*keys, "repeat"], columns="name")["value"]
    headers = [*(table.headers[at] for at in keys), *wide.columns]
    wide = wide.droplevel("repeat").reset_index().set_axis(range(len(headers)), axis=1)
    return replace(table, headers=headers, cells=wide.astype(object), unfolded=False)
