"""Which of a table's columns hold the date: by their names, or failing that by their values."""

import re
from collections.abc import Iterator, Mapping
from itertools import permutations

import pandas as pd

from stationbook.errors import InputError, listed
from stationbook.stations.files import dates
from stationbook.stations.files.columns import USER, Column, bare_name, having
from stationbook.stations.files.table import Table

PARTS = ("year", "month", "day", "doy", "hour", "minute")
ONE_NUMBER = re.compile(r"-?\d{5,14}(\.\d+)?")
SAMPLE = 5000


def locate(table: Table, columns: Mapping[int, Column], notes: list[str]) -> dict[str, int]:
    """Return the position of ``date``, or of the parts of one, and of any hour and minute."""
    top = table.cells.head(SAMPLE)
    named = [at for role in ("date", "day", "hour") for at in having(columns, role)]
    named += [] if having(columns, "year") else having(columns, "month")  # as 2000-01
    whole = [at for at in named if _holds(top[at], dates.WRITTEN) or _holds(top[at], ONE_NUMBER)]
    whole = [at for at in whole if columns[at].role != "hour" or len(whole) == 1]
    whole += [at for at in named if "ddd" in columns[at].stated + columns[at].implied]
    parts: dict[str, int] = {}
    for role in PARTS:
        for at in (at for at in having(columns, role) if at not in whole):
            minutes = role == "month" and "month" in parts  # as in YY MM DD hh mm
            parts.setdefault("minute" if minutes else role, at)
    for at in (at for at in having(columns, "date") if at not in whole):
        clock = _holds(top[at], dates.CLOCK) or bare_name(table.headers[at]) == "time"
        parts.setdefault("hour" if clock else "day", at)
    if "day" in parts and "month" not in parts and _numbers(top[parts["day"]]).max() > 31:
        parts["doy"] = parts.pop("day")

    free = [at for at in top if at not in columns]
    has_day = "year" in parts and ("doy" in parts or {"month", "day"} <= set(parts))
    if whole:
        date = whole[0]
        prefer = columns[date].rank == USER or top[date].head(50).str.contains(":").any()
        found = parts if has_day and "day" in parts and not prefer else parts | {"date": date}
    elif has_day:
        found = parts
    elif (unnamed := _unnamed_date(top, free)) is not None:
        found = parts | {"date": unnamed}
    elif guessed := _unnamed_parts(top, free, parts):
        found = parts | guessed
    elif {"year", "month"} <= set(parts):
        found = parts
    elif "doy" in parts or {"month", "day"} <= set(parts):
        raise InputError(
            f"None of its columns ({listed(table.headers, 40)}) was recognised as the year. Name "
            'it as in --column "HEADER=year", or add one: a year in a file\'s name is not read.'
        )
    else:
        raise InputError(
            f"No dates were recognised among its columns ({listed(table.headers, 40)}). Name "
            'them as in --column "HEADER=date", or as year, month and day.'
        )
    if "date" in found:
        found = {role: at for role, at in found.items() if role in ("date", "hour", "minute")}
    found |= _unnamed_time(table, top, free, found)
    if new := [f"{role} is {table.headers[at]!r}" for role, at in found.items() if at in free]:
        notes.append(f"Going by the values, {', '.join(new)}.")
    return found


def _holds(cells: pd.Series, pattern: re.Pattern[str]) -> bool:
    texts = cells.dropna().head(50)
    return sum(bool(pattern.fullmatch(text.strip())) for text in texts) > len(texts) / 2


def _numbers(cells: pd.Series) -> pd.Series:
    return pd.to_numeric(cells, errors="coerce")


def _whole_between(cells: pd.Series, low: int, high: int) -> bool:
    return bool(_numbers(cells).isin(range(low, high + 1)).mean() > 0.9)


def _unnamed_date(top: pd.DataFrame, free: list[int]) -> int | None:
    """Of columns of dates take the one that is fullest, changes most and has the fewest times."""
    found = [at for at in free if _holds(top[at], dates.WRITTEN)]
    for at in (at for at in free if _holds(top[at], ONE_NUMBER)):
        distinct = pd.Series(top[at].dropna().str.strip().unique())
        stamps = dates.calendar_numbers(distinct)
        if stamps is not None and len(stamps) > 1 and stamps.notna().mean() > 0.95:
            if stamps.sort_values().diff().median() <= pd.Timedelta(days=31):
                found.append(at)
        elif distinct.str.len().median() == 10 and _numbers(distinct).diff().median() % 60 == 0:
            found.append(at)  # Unix time

    def merit(at: int) -> tuple[float, bool, int]:
        cells = top[at].dropna()
        times = cells.head(50).str.extract(r"(\d\d?:\d\d)")[0].nunique()
        return round(len(cells) / len(top), 1), cells.nunique() > 1, -min(times, 2)

    return max(found, key=merit, default=None)


def _unnamed_parts(top: pd.DataFrame, free: list[int], named: Mapping[str, int]) -> dict[str, int]:
    """Find neighbouring columns that, as a year, a month and a day, count the days in order."""
    limits = {"year": (1700, 2200), "month": (1, 12), "day": (1, 31), "doy": (1, 366)}
    able = {
        role: [named[role]] if role in named else [x for x in free if _whole_between(top[x], *span)]
        for role, span in limits.items()
    }

    def choices(*roles: str) -> Iterator[dict[str, int]]:
        for year in able["year"]:
            for places in permutations(range(year - 2, year + 3), len(roles)):
                side_by_side = max(year, *places) - min(year, *places) == len(roles)
                chosen = dict(zip(roles, places, strict=True))
                if side_by_side and year not in places and all(chosen[r] in able[r] for r in roles):
                    yield {"year": year} | chosen

    for roles, steps in [(["month", "day"], [1, 7]), (["doy"], [1]), (["month"], range(28, 32))]:
        for chosen in choices(*roles):
            gaps = dates.from_parts({role: top[at] for role, at in chosen.items()}).diff().dt.days
            gaps = gaps[gaps != 0].dropna().abs()
            # Twelve days of January could as well be the first of each month.
            past_twelve = roles == ["month"] or _numbers(top[chosen[roles[-1]]]).max() > 12
            if len(gaps) >= 12 and gaps.isin(steps).mean() >= 0.9 and past_twelve:
                return chosen
    return {}


def _unnamed_time(
    table: Table, top: pd.DataFrame, free: list[int], found: Mapping[str, int]
) -> dict[str, int]:
    """Where dates repeat, find the hour and the minute in the columns that follow them."""
    known = dict(found)
    for role, most in [("hour", 24), ("minute", 59)]:
        at = max(known.values()) + 1
        if role in known or at not in top or top[[*known.values()]].duplicated().mean() < 0.3:
            continue
        if at not in free and bare_name(table.headers[at]) != "min":
            break
        values = _numbers(top[at].str.replace(r"\s*(UTC|GMT|Z|h)\s*$", "", regex=True))
        if role == "hour" and (values % 100).isin(range(0, 60, 5)).all():
            values //= 100
        counts = values.isin(range(most + 1)).mean() > 0.9 and values.max() >= most / 2
        if counts or (role == "hour" and _holds(top[at], dates.CLOCK)):
            known[role] = at
    return {role: at for role, at in known.items() if role not in found}
