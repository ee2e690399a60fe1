"""Which of a table's columns hold the date, and so the date of each row."""

import re
from collections.abc import Mapping

import pandas as pd

from stationbook.errors import InputError, listed
from stationbook.stations.files import dates
from stationbook.stations.files.columns import Column, having, name_of
from stationbook.stations.files.table import Table


def row_dates(table: Table, columns: Mapping[int, Column], notes: list[str]) -> pd.Series:
    """Return the date of each row that has one."""
    top = table.cells.head(50)

    def holds(at: int, pattern: re.Pattern[str]) -> bool:
        return top[at].dropna().str.strip().map(pattern.fullmatch).notna().mean() > 0.5

    named = having(columns, "date") + having(columns, "day")
    whole = [at for at in named if holds(at, dates.DATED)]
    parts = {
        role: table.cells[found[0]]
        for role in ("year", "month", "day", "doy", "hour", "minute")
        if (found := [at for at in having(columns, role) if at not in whole])
    }
    for at in set(having(columns, "date")) - set(whole):  # "Time" of day, or "Date" in the month
        clock = holds(at, dates.CLOCK) or name_of(table.headers[at]) == "time"
        parts.setdefault("hour" if clock else "day", table.cells[at])
    in_parts = "year" in parts and ("doy" in parts or "month" in parts)
    if not (whole or (in_parts and len({"day", "doy"} & set(parts)))):
        whole = [at for at in top if holds(at, dates.WRITTEN)]
    if whole and not (in_parts and "day" in parts and not top[whole[0]].str.contains(":").any()):
        column = columns.get(whole[0], Column("date"))
        order = column.stated if re.search("(?i)d.*m|m.*d", column.stated) else column.implied
        shown = table.cells[whole[0]]
        zone = re.search(r"utc_offset_seconds.*\n(?:[^,]*,){3}(-?\d+)", table.title)
        if zone and holds(whole[0], re.compile(r"-?\d{9,10}")):
            # Open-Meteo's Unix times are in UTC, with the local offset stated above them.
            seconds = pd.to_numeric(shown, errors="coerce") + int(zone[1])
            shown = pd.to_datetime(seconds, unit="s", errors="coerce").astype(str)
        stamps = dates.from_text(shown, table.headers[whole[0]], order, notes)
    elif in_parts:
        stamps, shown = dates.from_parts(parts), parts["year"]
        for role in ("month", "day", "doy"):
            shown = shown + " " + parts[role].fillna("") if role in parts else shown
    else:
        raise InputError(
            f"No dates were recognised among its columns ({listed(table.headers)}). Name "
            'them as in --column "HEADER=date", or as year, month and day.'
        )
    if "hour" in parts and stamps.dropna().duplicated().mean() > 0.3:
        stamps += dates.time_of_day(parts["hour"])
        if "minute" in parts:
            minutes = pd.to_numeric(parts["minute"], errors="coerce").clip(0, 60)
            stamps += pd.to_timedelta(minutes, unit="min")
    _report_undated(table, shown[stamps.isna()], notes)
    return stamps[dates.plausible(stamps, notes)]


def _report_undated(table: Table, undated: pd.Series, notes: list[str]) -> None:
    for _, row in table.cells.loc[undated.index[:1000]].iterrows():
        names = list(map(name_of, row.dropna()))
        header = [name for name in map(name_of, table.headers) if name]
        if len(set(names) & set(header)) > 1 and [name for name in names if name] != header:
            raise InputError(f"A second table starts in it, headed {listed(row.dropna())}.")
    text = f"no readable date: {listed(undated.fillna('').unique(), 3)}"
    if len(undated) > len(table.cells) / 2:
        raise InputError(f"Most of its rows have {text}.")
    if len(undated):
        notes.append(f"Left out {len(undated):,} of the rows, with {text}.")
