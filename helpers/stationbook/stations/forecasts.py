"""A table of forecasts, made anywhere: the one form that judging and guidance both read."""

import re
from pathlib import Path

import pandas as pd

from stationbook.errors import InputError, listed
from stationbook.stations.files import dates
from stationbook.stations.files.columns import bare_name, recognise
from stationbook.stations.files.layouts import check_size, unpack
from stationbook.stations.files.numbers import (
    MISSING,
    missing_codes,
    to_numbers,
    uses_decimal_comma,
)
from stationbook.stations.files.table import Table, find_table, from_frame
from stationbook.stations.files.units import find_unit
from stationbook.stations.variables import AIR, Step

# Patterns for a header in lower case, without its spaces, signs and unit.
ROLES = {
    "date": "(valid|target)(date|day|time)?",
    "issued": "issued(on|at)?|issuedate|origin|cutoff",
    "horizon": "horizon(days)?|h|lead(time|days)?|daysahead",
    "predicted": "predicted|predictions?|pred|forecast|yhat",
    "lower": "(yhat|pred)?(lower|lwr)",
    "upper": "(yhat|pred)?(upper|upr)",
    "model": "model(name)?",
    "target": "target|variable",
    "station": "station",
}
LABELS = ("model", "target", "station")
FREQUENCIES = {"day": "D", "week": "W", "month": "M"}


def read_forecasts(
    source: str | Path | pd.DataFrame, horizon: int | None = None, step: Step = "day"
) -> pd.DataFrame:
    """Read forecasts from a file or a frame, however its dates and numbers are written.

    Parameters
    ----------
    source : path or pandas.DataFrame
        With ``date``, the day predicted; ``horizon`` or ``issued``; and the values.
    horizon : int, optional
        That of a table which gives none, or the one to take from a table of several.
    step : {"day", "week", "month"}
        What a horizon counts.

    Returns
    -------
    pandas.DataFrame
        ``date``, ``horizon``, any of ``model``, ``target`` and ``station`` as text, and every
        column of numbers. Temperatures have their standard names, and are in °C if their header
        states another unit. Only its text columns can tell two rows of one date and horizon apart.
    """
    called = "the table of forecasts" if isinstance(source, pd.DataFrame) else Path(source).name
    try:
        table = _table(source)
        rows = _with_horizon(_columns(table), horizon, step)
        keys = [key for key in ("date", "horizon", *LABELS) if key in rows]
        rows = rows.drop_duplicates()
        if (twice := rows.duplicated(keys)).any():
            date, ahead = rows.loc[twice, ["date", "horizon"]].iloc[0]
            raise InputError(
                f"It repeats a date: {date:%Y-%m-%d} has two different rows at horizon {ahead}. "
                "Keep one, or tell them apart in a column named model."
            )
    except (InputError, OSError) as error:
        # The reader's options name a station's columns, and do not reach this table.
        cause = re.sub(
            r"\s(Give --|Try: ).*", " Write dates as 2020-06-30.", str(error), flags=re.S
        )
        raise InputError(f"Cannot read {called}. {cause}") from error
    rows = rows[[*keys, *rows.columns.drop(keys)]]
    return rows.sort_values(["horizon", "date"], kind="stable", ignore_index=True)


def _table(source: str | Path | pd.DataFrame) -> Table:
    if isinstance(source, pd.DataFrame):
        return from_frame(source)
    file = Path(source).expanduser()
    check_size(file.stat().st_size)
    parts = {
        name: part for name, part in unpack(file.read_bytes()).items() if part.strip(b", \r\n")
    }
    if len(parts) != 1:
        raise InputError(f"It must hold one table, but has {listed(parts) or 'none'}.")
    return find_table(parts.popitem()[1])


def _name(header: str) -> str:
    for role, pattern in reversed(ROLES.items()):
        if re.fullmatch(pattern, bare_name(header)):
            return role
    known = recognise(header)
    return known.role if known and known.role in ("date", *AIR) else header.strip()


def _columns(table: Table) -> pd.DataFrame:
    """Each column read as what its header says that it is."""
    cells = table.cells.dropna(axis="columns", how="all")
    names = {at: _name(table.headers[at]) for at in cells}
    if not ("date" in names.values() or "issued" in names.values()):
        raise InputError(f"It needs a column named date, but has {listed(table.headers)}.")
    comma = uses_decimal_comma((cells[at] for at in cells), table.separator)
    columns: dict[str, pd.Series] = {}
    for at, name in names.items():
        header = table.headers[at]
        if name in columns and (name in ROLES or header in columns):
            raise InputError(f"Two of its columns mean {name}: keep one.")
        if name in ("date", "issued"):
            columns[name] = _dates(cells[at], header)
        elif name in LABELS:
            columns[name] = cells[at].fillna("").astype(str).str.strip()
        # R and pandas write their row numbers under no name.
        elif name and not name.startswith("Unnamed: "):
            values = _numbers(cells[at], header, comma)
            if values.notna().any():
                columns[header if name in columns else name] = values
    rows = pd.DataFrame(columns)
    return rows.dropna(subset="date" if "date" in rows else "issued")


def _dates(cells: pd.Series, header: str) -> pd.Series:
    stamps = dates.from_text(cells, header, "", [])
    if (unread := stamps.isna() & cells.notna()).any():
        raise InputError(f"{listed(cells[unread].unique(), 3)} in column {header!r} is no date.")
    return stamps.dt.normalize().dt.as_unit("us")


def _numbers(cells: pd.Series, header: str, comma: bool) -> pd.Series:
    values, written, unread = to_numbers(cells, "tmean", comma)
    if 0 < len(unread) < values.count():
        raise InputError(
            f"{listed(unread.unique(), 3)} in column {header!r} is no number: mend it, or "
            "leave it blank."
        )
    values = values.mask(missing_codes(values, MISSING))
    stated = re.findall(r"[(\[]([^)\]]+)|[_ ]([CFKcfk])$", header) if _name(header) in AIR else []
    stated = stated or re.findall(r"[(\[]([^)\]]+)()", header)
    unit = find_unit("".join(stated[-1]) if stated else written or "°C", "tmean")
    return values * unit.factor + unit.offset if unit else values


def _with_horizon(rows: pd.DataFrame, horizon: int | None, step: Step) -> pd.DataFrame:
    if "date" in rows and "issued" in rows:
        issued, valid = (rows[key].dt.to_period(FREQUENCIES[step]) for key in ("issued", "date"))
        steps = (valid.astype("int64") - issued.astype("int64")).where(issued.notna())
        if "horizon" in rows and (wrong := (rows["horizon"] - steps).abs() > 0).any():
            raise InputError(
                f"Its horizon and issued disagree on {rows.loc[wrong, 'date'].iloc[0]:%Y-%m-%d}: "
                f"issued is the last {step} observed, horizon {step}s before the date."
            )
        rows = rows.drop(columns="issued").assign(horizon=steps.fillna(rows.get("horizon", steps)))
    if "horizon" not in rows:
        if horizon is None:
            raise InputError(
                f"It gives no horizon: how many {step}s ahead was each date predicted? Add a "
                "column named horizon or issued. To judge, --horizon N will do."
            )
        rows = rows.assign(horizon=horizon)
    if (wrong := ~((rows["horizon"] >= 0) & (rows["horizon"] % 1 == 0))).any():
        date, ahead = rows.loc[wrong, ["date" if "date" in rows else "issued", "horizon"]].iloc[0]
        raise InputError(
            f"A horizon is a whole number of {step}s from 0 up, but {date:%Y-%m-%d} has "
            f"{'none' if pd.isna(ahead) else format(ahead, 'g')}."
        )
    rows = rows.astype({"horizon": int})
    if "date" not in rows:
        later = rows["issued"].dt.to_period("M" if step == "month" else "D")
        later += rows["horizon"] * (7 if step == "week" else 1)
        rows = rows.drop(columns="issued").assign(date=later.dt.to_timestamp().dt.as_unit("us"))
    if horizon is None:
        return rows
    if horizon not in rows["horizon"].to_numpy():
        raise InputError(f"It has no horizon {horizon}, only {listed(rows['horizon'].unique())}.")
    return rows[rows["horizon"] == horizon]
