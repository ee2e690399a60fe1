"""Dates as people and providers write them, and the step that they keep."""

import contextlib
import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from stationbook.errors import InputError, listed
from stationbook.stations.variables import Step

MAX_YEARS = 500
MONTHS = "january february march april may june july august september october november december"
NAME = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
CLOCK = re.compile(
    r"(?:^|[T\s])(\d\d?):(\d\d)(?::[\d.]+)?\s*([AP]M)?\s*(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?\s*\w*$",
    re.IGNORECASE,
)
WRITTEN = re.compile(
    rf"(?:[a-z]+,? )?(?:(?:\d{{1,4}}|{NAME})(?:st|nd|rd|th)?[-/., ]+){{2}}\d{{1,4}}\.?(?:[T ].*)?"
    rf"|\d{{4}}[-/](?:\d\d?|{NAME})|\d\d?[-/]\d{{4}}|{NAME}[-/. ]+\d{{2,4}}",
    re.IGNORECASE,
)
# A cell that shows its row to be data: a written date, a year, or a date as one number.
DATED = re.compile(rf"{WRITTEN.pattern}|[12]\d{{3}}(\.0)?|-?\d{{5,13}}(\.\d+)?", re.IGNORECASE)


def month_number(text: str) -> int | None:
    """Return the month that a name, its abbreviation or its number stands for."""
    text = text.strip(" .").lower()
    for number, name in enumerate(MONTHS.split(), start=1):
        if text.lstrip("0") == str(number) or (len(text) >= 3 and name.startswith(text)):
            return number
    return None


def from_parts(parts: Mapping[str, pd.Series]) -> pd.Series:
    """Build dates from ``year`` with ``doy``, or with ``month`` and perhaps ``day``."""

    def number(name: str) -> pd.Series:
        cells = parts[name].ffill() if name in ("year", "month") else parts[name]  # merged cells
        texts = pd.Series(cells.dropna().unique())
        values = pd.to_numeric(texts, errors="coerce")
        if name == "month":
            values = values.fillna(texts.map(month_number).astype(float))
        return cells.map(values.set_axis(texts)).astype(float)

    year = number("year")
    if "doy" in parts and not {"month", "day"} <= set(parts):
        dates = _assemble(year, 1, 1) + pd.to_timedelta(number("doy").clip(0, 367) - 1, unit="D")
        return dates.where(dates.dt.year == year)
    return _assemble(year, number("month"), number("day") if "day" in parts else 1)


def time_of_day(cells: pd.Series) -> pd.Series:
    """Read times written as ``7``, ``0700``, ``07:00`` or ``7:00 AM``."""
    texts = pd.Series(cells.dropna().unique(), dtype=object)
    number = pd.to_numeric(texts.str.extract(r"^(\d{1,4})\b(?!:)")[0])
    hours = number // 100 + number % 100 / 60 if number.max() >= 100 else number
    hours = hours.fillna(texts.map(lambda text: _clock(text)[0]))
    if (hours.min(), hours.max()) == (1, 24):
        hours -= 1  # Each reading closes its hour, so hour 24 belongs to the same day.
    return pd.to_timedelta(cells.map(hours.set_axis(texts)).astype(float).round(6), unit="h")


def from_text(cells: pd.Series, header: str, order: str, notes: list[str]) -> pd.Series:
    """Read a column of dates, with or without times, as local time.

    Parameters
    ----------
    cells : pandas.Series
    header : str
    order : str
        Anything that shows the order, such as ``dmy`` or ``mm/dd/yyyy``, or nothing.
    notes : list of str
        Gains a sentence for whatever had to be inferred.
    """
    if cells[:50].str.fullmatch(r"\d{4}-\d\d-\d\d([T ][\d:]+)?").all() and not order:
        with contextlib.suppress(ValueError):  # The quick way, if all of it is plain ISO.
            return pd.to_datetime(cells, format="ISO8601").dt.as_unit("us")
    # Each distinct day and each distinct time is read once.
    texts = cells.fillna("").tolist()
    cuts = [max(text.find(":") - 2, 0) if ":" in text else len(text) for text in texts]
    days = pd.Series([text[:cut] for text, cut in zip(texts, cuts, strict=True)], dtype=object)
    times = pd.Series([text[cut:] for text, cut in zip(texts, cuts, strict=True)], dtype=object)
    (day_codes, distinct), (time_codes, clocks) = days.factorize(), times.factorize()
    hours, zone = map(pd.Series, np.array([_clock(clock) for clock in clocks])[time_codes].T)
    distinct = pd.Series(distinct.str.strip().str.rstrip("T, "), dtype=object)
    if distinct.str.fullmatch(r"-?\d+(\.\d+)?").mean() > 0.5:
        dates, in_utc = _from_numbers(pd.to_numeric(distinct, errors="coerce"), header, notes)
        zone = zone.fillna(0) if in_utc else zone
    else:
        dates = _from_words(distinct, header, order, notes)
    stamps = pd.Series(dates.to_numpy()[day_codes]) + pd.to_timedelta(hours.fillna(0), unit="h")
    return _local(stamps.dt.round("s"), zone, notes).set_axis(cells.index)


def _clock(text: str) -> tuple[float, float]:
    """Return the hours since midnight and the hours ahead of UTC."""
    if not (match := CLOCK.search(text.strip())):
        return np.nan, np.nan
    hour, minute, half, zone = match.groups()
    hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
    ahead = 0 if zone else np.nan
    if zone and zone[0] in "+-":
        ahead = int(zone[0] + "1") * (int(zone[1:3]) + int(zone[3:].lstrip(":") or 0) / 60)
    return hours + int(minute) / 60, ahead


def _local(stamps: pd.Series, zone: pd.Series, notes: list[str]) -> pd.Series:
    if zone.isna().all():
        return stamps
    in_utc = (zone.dropna() == 0).all()
    if several_a_day(stamps):
        if in_utc:
            notes.append("Times are in UTC, so the days are UTC days.")
        # Standard time all year, so that no hour comes twice.
        return stamps - pd.to_timedelta((zone - zone.min()).fillna(0), unit="h")
    hours = stamps.dt.hour
    # New Zealand's midnight is 11:00 UTC in summer and 12:00 in winter.
    eve = hours >= (11 if set(hours.dropna()) == {11, 12} else 13)
    if in_utc and eve.any():
        notes.append(
            f"Times such as {stamps[eve].iloc[0]:%H:%M} UTC were taken as local midnight, so each "
            "such row is dated by the day that begins then."
        )
        return stamps.dt.normalize() + pd.to_timedelta(eve.astype(int), unit="D")
    return stamps


def _assemble(year: pd.Series, month: pd.Series | int, day: pd.Series | int) -> pd.Series:
    parts = pd.DataFrame({"year": year, "month": month, "day": day})
    valid = parts["year"].between(1, 9999) & parts["month"].between(1, 12) & (parts["day"] <= 31)
    year, month, day = parts.where(valid, 1).astype(int).to_numpy().T
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    dates = months.astype("datetime64[D]") + (day - 1)
    valid &= dates.astype("datetime64[M]") == months
    return pd.Series(dates.astype("datetime64[us]"), index=parts.index).where(valid)


def _from_numbers(number: pd.Series, header: str, notes: list[str]) -> tuple[pd.Series, bool]:
    """Read YYYYMMDD and its kin, spreadsheet day numbers or Unix time; say if it is in UTC."""
    digits = len(str(int(number.abs().median())))
    if digits in (6, 7, 8, 10, 12) and 1600 <= number.median() // 10 ** (digits - 4) < 2400:
        if digits == 7:
            return from_parts({"year": number // 1000, "doy": number % 1000}), False
        full = (number * 100 + 1 if digits == 6 else number) * 10 ** (12 - max(digits, 8))
        dates = _assemble(full // 10**8, full // 10**6 % 100, full // 10**4 % 100)
        return dates + pd.to_timedelta(full // 100 % 100 * 60 + full % 100, unit="min"), False
    if digits < 5:
        raise InputError(f"Column {header!r} holds numbers such as {number.max():g}, not dates.")
    if digits == 5:
        notes.append(f"Column {header!r} was read as a spreadsheet's days since 30 December 1899.")
    seconds = (number - 25569) * 86400 if digits == 5 else number / (1000 if digits > 10 else 1)
    seconds = seconds.where(seconds.abs() < 9e9).round()
    return pd.to_datetime(seconds, unit="s").dt.as_unit("us"), digits > 5


def _from_words(texts: pd.Series, header: str, order: str, notes: list[str]) -> pd.Series:
    rows = [_fields(text) for text in texts]
    table = pd.DataFrame(rows, columns=["a", "b", "c", "order"]).astype(dict.fromkeys("abc", float))
    stated = "".join(dict.fromkeys(re.findall("[dmy]", order.lower())))
    open_order = table["order"] == "?"
    this_year = pd.Timestamp.now().year

    def read(order: str) -> pd.Series:
        orders = table["order"].mask(open_order, order)
        year, month, day = (
            pd.Series(table[["a", "b", "c"]].to_numpy()[table.index, orders.str.find(letter)])
            for letter in "ymd"
        )
        return _assemble(year.mask(year < 100, this_year - (this_year - year) % 100), month, day)

    short = open_order.any() and table.loc[open_order, "c"].median() < 100
    if short or (table["order"] != "ymd").any() and table[["a", "c"]].max(axis=None) < 100:
        notes.append("Two-digit years were taken to lie in the last hundred years.")
    if len(stated) == 3 or not open_order.any():
        return read(stated if len(stated) == 3 else "ymd")
    option = f'--column "{header}=date[dmy]" for day first or "{header}=date[mdy]" for month first'
    iso = table[table["order"] == "ymd"].dropna()
    if len(iso) > 12 and iso["c"].max() <= 12:
        raise InputError(
            f"A spreadsheet has converted some dates in column {header!r} and left others, such as "
            f"{texts[open_order].iloc[0]!r}, so days and months may be swapped. Export it again."
        )
    readings = {order: read(order) for order in ["dmy", "mdy", "ymd"][: 2 + short]}
    readable = pd.concat(readings, axis=1).notna().any(axis=1)
    fitting = [order for order, dates in readings.items() if dates[readable].notna().all()]
    if len(fitting) > 1:
        # The first of every month, for years on end, is not twelve days of each January; and a
        # two-digit year that changes daily is a day.
        steady = [order for order in fitting if _steady(readings[order])]
        fitting = steady if readable.sum() > 12 and steady else fitting
    if len(fitting) > 1 and all(readings[order].equals(readings[fitting[0]]) for order in fitting):
        return readings[fitting[0]]
    if not fitting:
        one, other = (texts[readable & readings[o].isna()].iloc[0] for o in ("dmy", "mdy"))
        raise InputError(f"Column {header!r} has both {one!r} and {other!r}. Give {option}.")
    if len(fitting) > 1:
        raise InputError(
            f"Dates such as {texts[open_order].iloc[-1]!r} in column {header!r} can be read in "
            f"more than one order. Give {option}."
        )
    first = {"d": "day", "m": "month", "y": "year"}[fitting[0][0]]
    notes.append(f"Dates were read {first} first, the only order that fits the whole record.")
    return readings[fitting[0]]


def _steady(dates: pd.Series) -> bool:
    gaps = dates.sort_values().diff().dt.days.dropna()
    return bool(((gaps - gaps.median()).abs() <= 3).mean() > 0.97)


def _fields(text: str) -> tuple[int | None, int | None, int | None, str]:
    """Split a date into three numbers and their order, which is "?" if the text leaves it open."""
    if not WRITTEN.fullmatch(text):
        return None, None, None, "ymd"
    words = re.findall(rf"\d+|\b{NAME}", text.lower())[:3]
    a, b, c = (int(w) if w.isdigit() else month_number(w) for w in [*words, "1"][:3])
    if len(words[0]) == 4 and words[0].isdigit():
        return a, b, c, "ymd"
    if len(words) == 2:
        return a, c, b, "mdy"
    return a, b, c, "mdy" if words[0].isalpha() else "dmy" if words[1].isalpha() else "?"


def several_a_day(stamps: pd.Series | pd.DatetimeIndex) -> bool:
    """Tell whether readings usually come less than a day apart."""
    gaps = pd.Series(stamps).drop_duplicates().sort_values().diff()
    return bool(gaps.median() < pd.Timedelta(hours=20))


def plausible(stamps: pd.Series, notes: list[str]) -> pd.Series:
    """Mark the dates to keep: refuse a span past the limit, and leave out a mistyped year."""
    years = stamps.dt.year
    if years.max() - years.min() > MAX_YEARS:
        raise InputError(
            f"Its dates run from {stamps.min().date()} to {stamps.max().date()}, past the limit of "
            f"{MAX_YEARS} years. Is a year mistyped?"
        )
    known = stamps.dropna()
    era = (known.sort_values().diff().dt.days > 366).cumsum()
    stray = (era.groupby(era).transform("size") < min(3, len(known) / 2)).reindex(known.index)
    # In a file that keeps to order, a date can also be wrong among its neighbours.
    into, onward = known.diff().dt.days, known.shift(-1).sub(known).dt.days
    if (into.abs() <= 31).mean() > 0.9:
        stray |= (into.abs() > 300) & (onward.abs() > 300) & ((into + onward).abs() <= 62)
    if stray.any():
        dates = listed(known[stray].dt.date, 5)
        notes.append(f"Left out as mistyped, being far from the dates around them: {dates}.")
    return ~stray.reindex(stamps.index, fill_value=True)


def regular(stamps: pd.DatetimeIndex, notes: list[str]) -> tuple[pd.DatetimeIndex, Step, str]:
    """Return dates that are at most daily on their own step, with that step and its frequency."""
    days = stamps.normalize()
    gaps = pd.Series(days.unique().sort_values()).diff().dt.days.dropna()
    usual = gaps.quantile(0.5, interpolation="lower") if len(gaps) else 1
    if usual == 7 and (gaps >= 6).mean() > 0.9:
        weekday = pd.Series(days.day_of_week).mode()[0]
        shift = (weekday - days.day_of_week + 3) % 7 - 3
        days += pd.to_timedelta(shift, unit="D")
        name = days[0].day_name()
        if shift.to_numpy().any():
            notes.append(f"Weeks that are dated by another weekday moved to the nearest {name}.")
        return days, "week", f"W-{name[:3].upper()}"
    if 28 <= usual <= 31 and (len(gaps) > 1 or days[0].day == 1):
        return days - pd.to_timedelta(days.day - 1, unit="D"), "month", "MS"
    if usual > 1 and (gaps == usual).mean() > 0.5 and len(gaps) > 3 and gaps.min() > 1:
        raise InputError(f"Its rows are {usual:g} days apart, not a day, a week or a month.")
    return days, "day", "D"
