"""Dates as people and providers write them."""

import contextlib
import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from stationbook.errors import InputError
from stationbook.stations.files.doubts import Doubt
from stationbook.stations.files.steps import in_future, several_a_day
from stationbook.stations.files.units import squash

# Each month in English, and then in other languages. A name can be cut after three letters.
MONTHS = [
    "january enero janvier janeiro januar januari gennaio janner ocak",
    "february febrero fevrier fevereiro februar februari febbraio subat",
    "march marzo mars marco marz maart maret mrz mrt mart",
    "april abril avril aprile nisan",
    "may mayo mai maio maggio mei maj mayis",
    "june junio juin junho juni giugno haziran",
    "july julio juillet julho juli luglio temmuz",
    "august agosto aout augustus augusti agustus agustos",
    "september septiembre septembre setembro settembre eylul",
    "october octubre octobre outubro oktober ottobre ekim",
    "november noviembre novembre novembro kasim",
    "december diciembre decembre dezembro dezember dicembre desember aralik",
]
STEMS = sorted(
    {name[:3] for names in MONTHS for name in names.split()} | {"fév", "mär", "aoû", "déc"}
)
NAME = rf"(?:{'|'.join(STEMS)})[^\W\d]*"
CLOCK = re.compile(
    r"(?:^|[T\s])(\d\d?):(\d\d)(?::[\d.]+)?\s*([AP]\.?M?\.?(?![a-z]))?\s*(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?\s*\w*$",
    re.IGNORECASE,
)
WRITTEN = re.compile(
    rf"(?:[a-z]+,? )?(?:(?:\d{{1,4}}|{NAME})(?:st|nd|rd|th)?[-/., ]+){{2}}\d{{1,4}}\.?(?:[T ].*)?"
    rf"|\d{{4}}[-/](?:\d\d?|{NAME})|\d\d?[-/]\d{{4}}|{NAME}[-/. ]+\d{{2,4}}"
    rf"|\d\d?(?:{NAME}| de {NAME} de )\d{{2,4}}(?:[T :].*)?|\d{{4}}[年년] ?\d\d?[月월].*"
    r"|\d{8}[T: ]\d\d:?\d\d.*",
    re.IGNORECASE,
)
# A cell that shows its row to be data: a written date, a year, or a date as one number.
DATED = re.compile(rf"{WRITTEN.pattern}|[12]\d{{3}}(\.0)?|-?\d{{5,13}}(\.\d+)?", re.IGNORECASE)
MOST_MISTYPED = 3


class MixedOrders(InputError):
    """Some dates are day first and others month first, so that no option reads them all."""


def month_number(text: str) -> int | None:
    """Return the month that a name, its abbreviation or its number stands for."""
    text = squash(text)
    if text.isdecimal():
        return int(text) if len(text) <= 2 and 1 <= int(text) <= 12 else None
    found = [n for n, names in enumerate(MONTHS, start=1) if f" {text}" in f" {names}"]
    return found[0] if len(text) >= 3 and len(found) == 1 else None


def full_years(years: pd.Series) -> pd.Series:
    """Put two-digit years in the last hundred, or earlier if they run on through this one."""
    last, short = pd.Timestamp.now().year, set(years[years < 100].unique())
    if len(short) < 100 and last % 100 in short and (last + 1) % 100 in short:
        last -= 100
        while (last + 1) % 100 in short:
            last += 1
    return years.mask(years < 100, last - (last - years) % 100)


def duration(hours: pd.Series) -> pd.Series:
    """Return hours as whole seconds, which unlike nanoseconds can be added to any date."""
    return pd.to_timedelta((hours * 3600).round(), unit="s").dt.as_unit("s")


def from_parts(parts: Mapping[str, pd.Series]) -> pd.Series:
    """Build dates from ``year`` with ``doy``, or with ``month`` and perhaps ``day``."""

    def number(name: str) -> pd.Series:
        cells = parts[name].ffill() if name in ("year", "month") else parts[name]  # merged cells
        texts = pd.Series(cells.dropna().unique())
        plain = texts.astype(str).str.normalize("NFKC").str.replace(r",00?$", "", regex=True)
        values = pd.to_numeric(plain, errors="coerce")
        if name == "month":
            values = values.fillna(texts.map(month_number).astype(float))
        return cells.map(values.set_axis(texts)).astype(float)

    year = number("year")
    year = full_years(year) if year.median() < 100 else year
    if "doy" in parts and not {"month", "day"} <= set(parts):
        dates = _assemble(year, 1, 1) + duration(24 * (number("doy").clip(0, 367) - 1))
        return dates.where(dates.dt.year == year)
    return _assemble(year, number("month"), number("day") if "day" in parts else 1)


def time_of_day(cells: pd.Series) -> pd.Series:
    """Read times written as ``7``, ``0700``, ``07:00`` or ``7:00 AM``."""
    texts = pd.Series(cells.dropna().unique(), dtype=object)
    number = pd.to_numeric(texts.str.extract(r"^(\d{1,4})\b(?!:)")[0])
    hours = number // 100 + number % 100 / 60 if number.max() >= 100 else number
    hours = hours.fillna(texts.map(lambda text: _clock(text)[0]))
    hours = _within_the_day(hours).set_axis(texts)
    return duration(cells.map(hours).astype(float))


def _within_the_day(hours: pd.Series) -> pd.Series:
    """Where readings run up to 24:00, each closes its period: date it by the period's start."""
    if hours.max() != 24 or (hours == 0).sum() > (hours == 24).sum() / 2:
        return hours
    period = hours[hours > 0].min()
    return (hours - period).clip(lower=0)


def from_text(
    cells: pd.Series, header: str, order: str, notes: list[str], usual: str = ""
) -> pd.Series:
    """Read a column of dates, with or without times, as local time.

    Parameters
    ----------
    cells : pandas.Series
    header : str
    order : str
        Anything that shows the order, such as ``dmy`` or ``mm/dd/yyyy``, or nothing.
    notes : list of str
        Gains a sentence for whatever had to be inferred.
    usual : str
        The order that is usual for such a file, which holds unless the dates contradict it.
    """
    iso = cells[:50].str.fullmatch(r"\d{4}-\d\d-\d\d([T ][\d:]+)?").all()
    if iso and not order and not any(text[11:13] == "24" for text in cells.dropna()):
        with contextlib.suppress(ValueError):  # The quick way, if all of it is plain ISO.
            return pd.to_datetime(cells, format="ISO8601").dt.as_unit("us")
    if cells[:50].str.match(r"\d{8}[T:]\d{4}").any():
        cells = cells.str.replace(r"^(\d{8})[T:](\d\d)(\d\d)\d*", r"\1 \2:\3", regex=True)
    # Each distinct day and each distinct time is read once.
    texts = cells.fillna("").tolist()
    cuts = [max(text.find(":") - 2, 0) if ":" in text else len(text) for text in texts]
    days = pd.Series([text[:cut] for text, cut in zip(texts, cuts, strict=True)], dtype=object)
    times = pd.Series([text[cut:] for text, cut in zip(texts, cuts, strict=True)], dtype=object)
    (day_codes, distinct), (time_codes, clocks) = days.factorize(), times.factorize()
    hours, zone = map(pd.Series, np.array([_clock(clock) for clock in clocks])[time_codes].T)
    distinct = pd.Series(distinct.str.strip().str.rstrip("T, "), dtype=object)
    if distinct.str.fullmatch(r"-?\d+(\.\d+)?").mean() > 0.5:
        dates, in_utc = _from_numbers(distinct, header, order or usual, notes)
        zone = zone.fillna(0) if in_utc else zone
    else:
        dates = _from_words(distinct, header, order, usual, notes, len(clocks) >= 4)
    hours = _within_the_day(hours).fillna(0)
    stamps = pd.Series(dates.to_numpy()[day_codes]) + duration(hours)
    return _local(stamps, zone, notes).set_axis(cells.index)


def _clock(text: str) -> tuple[float, float]:
    """Return the hours since midnight and the hours ahead of UTC."""
    if not (match := CLOCK.search(text.strip())):
        return np.nan, np.nan
    hour, minute, half, zone = match.groups()
    hours = int(hour) % 12 + 12 * (half[0].upper() == "P") if half else int(hour)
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
        return stamps - duration((zone - zone.min()).fillna(0))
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
    valid = (
        parts["year"].between(1, 9999) & parts["month"].between(1, 12) & parts["day"].between(1, 31)
    )
    year, month, day = parts.where(valid, 1).astype(int).to_numpy().T
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    dates = months.astype("datetime64[D]") + (day - 1)
    valid &= dates.astype("datetime64[M]") == months
    return pd.Series(dates.astype("datetime64[us]"), index=parts.index).where(valid)


def calendar_numbers(texts: pd.Series, ordinal: bool = False) -> pd.Series | None:
    """Read YYYYMMDD and its kin, or return None if the numbers are not such dates.

    Five digits are a year and a day of the year if `ordinal`, or if they skip to 001 at New Year.
    """
    number = pd.to_numeric(texts, errors="coerce")
    number = number.where(number.abs() < 1e15)
    if not number.count():
        return None
    digits = int(texts[number.notna()].str.extract(r"(\d+)")[0].str.len().median())
    century = 1600 <= number.median() // 10 ** (digits - 4) < 2400
    day = number.dropna() % 1000
    if digits == 7 and century:
        return from_parts({"year": number // 1000, "doy": number % 1000})
    if digits <= 5 and day.between(1, 366).mean() > 0.98 and (ordinal or day.diff().min() < -300):
        return from_parts({"year": number // 1000, "doy": number % 1000})
    if digits == 6 and (number.dropna() % 100 > 12).mean() > 0.2:
        return _assemble(full_years(number // 10**4), number // 100 % 100, number % 100)
    if digits not in (6, 8, 10, 12, 14) or not century:
        return None
    full = (number * 100 + 1 if digits == 6 else number) * 10 ** (14 - max(digits, 8)) // 100
    dates = _assemble(full // 10**8, full // 10**6 % 100, full // 10**4 % 100)
    if digits > 8 and dates.count() < number.count() / 2:
        return None
    hours = _within_the_day(full // 100 % 100 + full % 100 / 60)
    return dates + duration(hours)


def _from_numbers(
    texts: pd.Series, header: str, order: str, notes: list[str]
) -> tuple[pd.Series, bool]:
    """Read calendar numbers, a spreadsheet's day numbers or Unix time; say if it is in UTC."""
    number = pd.to_numeric(texts, errors="coerce")
    digits = len(str(int(number.abs().median())))
    seconds = (number - 25569) * 86400 if digits == 5 else number / (1000 if digits > 10 else 1)
    counted = pd.to_datetime(seconds.where(seconds.abs() < 9e9).round(), unit="s").dt.as_unit("us")
    to_come = in_future(counted).sum() > number.count() / 2 or not counted.count()
    ordinal = "ddd" in order.lower() or to_come or texts.str.fullmatch(r"0\d{4}").any()
    dates = (
        None
        if order == "serial"
        else calendar_numbers(texts, ordinal and digits != 4 or "ddd" in order)
    )
    if dates is not None:
        if digits <= 6 and not order and not (dates.dt.day == 1).all():
            notes.append(
                f"In column {header!r}, {texts.iloc[0]} was read as {dates.iloc[0].date()}."
            )
        return dates, False
    if digits < 5 or digits in (6, 7) or to_come:
        raise InputError(
            f"Column {header!r} holds numbers such as {number.max():.15g}, which are no dates, or "
            "none in the past."
        )
    if digits == 5:
        if (
            not order
            and number.max() < 32874
            and (number.dropna() % 1000).isin(range(1, 367)).all()
        ):
            raise Doubt(
                f"Numbers such as {texts.iloc[0]} in column {header!r} can be a year and a day of "
                f'the year, or a spreadsheet\'s days. Give --column "{header}=date[yyddd]" or '
                f'"{header}=date[serial]".',
                [f"{header}=date[yyddd]"],
            )
        notes.append(f"Column {header!r} was read as a spreadsheet's days since 30 December 1899.")
    return counted, digits > 5


def _from_words(
    texts: pd.Series, header: str, order: str, usual: str, notes: list[str], readings: bool
) -> pd.Series:
    rows = [_fields(text) for text in texts]
    table = pd.DataFrame(rows, columns=["a", "b", "c", "order"]).astype(dict.fromkeys("abc", float))
    stated, usual = ("".join(dict.fromkeys(re.findall("[dmy]", x.lower()))) for x in (order, usual))
    open_order = table["order"] == "?"

    def read(order: str) -> pd.Series:
        orders = table["order"].mask(open_order, order)
        year, month, day = (
            pd.Series(table[["a", "b", "c"]].to_numpy()[table.index, orders.str.find(letter)])
            for letter in "ymd"
        )
        return _assemble(full_years(year), month, day)

    short = open_order.any() and table.loc[open_order, "c"].median() < 100
    if short or (table["order"] != "ymd").any() and table[["a", "c"]].max(axis=None) < 100:
        notes.append("Two-digit years were taken to lie in the last hundred years.")
    if not open_order.any():
        return read("ymd")
    found = {order: read(order) for order in ["dmy", "mdy", "ymd"][: 2 + short]}
    readable = pd.concat(found, axis=1).notna().any(axis=1)
    against = {order: texts[readable & dates.isna()] for order, dates in found.items()}
    if stated in ("dmy", "mdy"):
        others = texts[found[stated].isna() & (found["dmy"].notna() | found["mdy"].notna())]
        if len(others) > MOST_MISTYPED:
            raise MixedOrders(
                f"Column {header!r} has {len(others):,} dates that cannot be {stated}, such as "
                f"{others.iloc[0]!r}, so others would have their day and month swapped."
            )
    if len(stated) == 3:
        return read(stated)
    option = f'--column "{header}=date[dmy]" for day first or "{header}=date[mdy]" for month first'
    iso = table[table["order"] == "ymd"].dropna()
    if len(iso) > 12 and iso["c"].max() <= 12:
        raise InputError(
            f"A spreadsheet has converted some dates in column {header!r} and left others, such as "
            f"{texts[open_order].iloc[0]!r}, so days and months may be swapped. Export it again."
        )
    fitting = [order for order in found if against[order].empty]
    if len(fitting) > 1:
        # The first of every month, for years on end, is not twelve days of each January; and a
        # two-digit year that changes daily is a day.
        steady = [order for order in fitting if _steady(found[order])]
        fitting = steady if readable.sum() > 12 and steady else fitting
    if len(fitting) > 1:
        # No record is taken on one day a year, nor round the clock on one day a month.
        longest = pd.Timedelta(days=27 if readings else 300)
        gaps = {order: found[order].sort_values().diff().median() for order in fitting}
        fitting = [order for order in fitting if gaps[order] < longest] or fitting
    if len(fitting) > 1 and short:
        fitting = [order for order in fitting if not in_future(found[order]).any()] or fitting
    if usual in fitting:
        return found[usual]
    if len(fitting) > 1 and all(found[order].equals(found[fitting[0]]) for order in fitting):
        return found[fitting[0]]
    if not fitting:
        one, other = against["dmy"], against["mdy"]
        both = f"Column {header!r} has both {one.iloc[0]!r} and {other.iloc[0]!r}."
        if min(len(one), len(other)) > MOST_MISTYPED:
            raise MixedOrders(f"{both} Write its dates in one order, or save a file for each.")
        raise Doubt(f"{both} Give {option}.")
    if len(fitting) > 1:
        raise Doubt(
            f"Dates such as {texts[open_order].iloc[-1]!r} in column {header!r} can be read in "
            f"more than one order. Give {option}.",
            [f"{header}=date[{fitting[0]}]"],
        )
    first = {"d": "day", "m": "month", "y": "year"}[fitting[0][0]]
    notes.append(f"Dates were read {first} first, the only order that fits the whole record.")
    return found[fitting[0]]


def _steady(dates: pd.Series) -> bool:
    gaps = dates.sort_values().diff().dt.days.dropna()
    return bool(((gaps - gaps.median()).abs() <= 3).mean() > 0.97)


def _without_weekday(text: str) -> str:
    """Drop a first word that precedes a whole date: "mar." may be a Tuesday."""
    rest = text.partition(" ")[2]
    return rest if re.match(rf"\d\d?[ .-]+{NAME}[ .-]+\d", rest) else text


def _fields(text: str) -> tuple[int | None, int | None, int | None, str]:
    """Split a date into three numbers and their order, which is "?" if the text leaves it open."""
    if not WRITTEN.fullmatch(text):
        return None, None, None, "ymd"
    words = re.findall(rf"\d+|(?<![a-z]){NAME}", _without_weekday(text.lower()))[:3]
    if len(words) < 2:
        return None, None, None, "ymd"
    a, b, c = (int(w) if w.isdigit() else month_number(w) for w in [*words, "1"][:3])
    if len(words[0]) == 4 and words[0].isdigit():
        return a, b, c, "ymd"
    if len(words) == 2:
        return a, c, b, "mdy"
    return a, b, c, "mdy" if words[0].isalpha() else "dmy" if words[1].isalpha() else "?"
