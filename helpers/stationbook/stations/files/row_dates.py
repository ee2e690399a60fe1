"""The date of each of a table's rows."""

import re
from collections.abc import Mapping

import pandas as pd

from stationbook.errors import InputError, listed
from stationbook.stations.files import dates, steps
from stationbook.stations.files.columns import USER, Column, bare_name
from stationbook.stations.files.hints import handle
from stationbook.stations.files.table import Table


def row_dates(
    table: Table, columns: Mapping[int, Column], places: Mapping[str, int], notes: list[str]
) -> pd.Series:
    """Return the date of each row that has one, from the columns at these `places`."""
    parts = {role: table.cells[at] for role, at in places.items()}
    if "date" in parts:
        shown = parts["date"]
        stamps = _from_one_column(table, columns.get(places["date"]), places["date"], notes)
    else:
        stamps = dates.from_parts(parts)
        if pd.to_numeric(parts["year"].head(50), errors="coerce").median() < 100:
            notes.append("Two-digit years were taken to lie in the last hundred years.")
        date = [at for role, at in places.items() if role not in ("hour", "minute")]
        shown = table.cells.loc[stamps.isna(), date].fillna("").agg(" ".join, axis=1)
    if "hour" in parts and stamps.dropna().duplicated().mean() > 0.3:
        stamps += dates.time_of_day(parts["hour"])
        if "minute" in parts:
            minutes = pd.to_numeric(parts["minute"], errors="coerce").clip(0, 60)
            stamps += dates.duration(minutes / 60)
    if stamps.isna().any():
        _report_undated(table, shown.reindex(stamps.index[stamps.isna()]), notes)
    if not stamps.count():
        raise InputError("None of its rows has a readable date.")
    stamps = stamps[steps.plausible(stamps, notes)]
    return stamps[steps.observable(stamps, notes)]


def _from_one_column(table: Table, column: Column | None, at: int, notes: list[str]) -> pd.Series:
    column, cells = column or Column("date"), table.cells[at]
    order = column.stated if re.search("(?i)d.*m|m.*d|ddd|serial", column.stated) else ""
    zone = re.search(r"utc_offset_seconds.*\n(?:[^,]*,){3}(-?\d+)", table.title)
    if zone and cells.head(1).str.fullmatch(r"-?\d{9,10}").all():
        # Open-Meteo's Unix times are in UTC, with the local offset stated above them.
        seconds = pd.to_numeric(cells, errors="coerce") + int(zone[1])
        cells = pd.to_datetime(seconds, unit="s", errors="coerce").astype(str)
    # Only the user's order is final: a header's or a provider's must fit the dates.
    final, usual = (order, "") if column.rank == USER else ("", order or column.implied)
    return dates.from_text(cells, handle(table.headers, at), final, notes, usual)


def _report_undated(table: Table, undated: pd.Series, notes: list[str]) -> None:
    header = [name for name in map(bare_name, table.headers) if name]
    rows = table.cells.loc[undated.index[:1000]]
    for _, row in rows.iterrows():
        names = [name for name in map(bare_name, row.dropna()) if name]
        starts_alike = len(set(names[:3]) & set(header)) > 1 or names[:1] == header[:1]
        if len(set(names) & set(header)) > 1 and starts_alike and names != header:
            raise InputError(f"A second table starts in it, headed {listed(row.dropna())}.")
    # Rows of words, such as a legend below the table, lose no value.
    numeric = rows.apply(lambda cells: cells.str.fullmatch(r"\s*[-+]?[\d.,]*\d\s*")).any(axis=1)
    undated = undated.drop(rows.index[~numeric])
    text = f"no readable date: {listed(undated.fillna('').unique(), 3)}"
    if len(undated) > len(table.cells) / 2:
        raise InputError(f"Most of its rows have {text}.")
    if len(undated):
        notes.append(f"Left out {len(undated):,} of the rows, with {text}.")
