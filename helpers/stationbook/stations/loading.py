"""From a name, a file or a service address to a checked station."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from stationbook.errors import InputError, all_of, listed
from stationbook.stations import quality, sources
from stationbook.stations.bundled import catalogue, read_bundled
from stationbook.stations.files.columns import parse_keep, parse_option
from stationbook.stations.files.layouts import check_size
from stationbook.stations.files.reader import Hints, read, read_frame
from stationbook.stations.services.downloads import SERVICES, download, parse_address
from stationbook.stations.station import Station
from stationbook.stations.variables import ADJECTIVES, AIR, STEPS_PER_YEAR, VARIABLES

Day = datetime.date | None


def load(
    source: str | Path | pd.DataFrame,
    *,
    start: int | str | None = None,
    end: int | str | None = None,
    drop: str | Iterable[str] = (),
    column: str | Iterable[str] = (),
    select: str | None = None,
    keep: str | Iterable[str] = (),
    header: str | None = None,
    encoding: str | None = None,
    name: str | None = None,
) -> Station:
    """Read a station, convert it to standard units and check it.

    Parameters
    ----------
    source : str, pathlib.Path or pandas.DataFrame
        A bundled name, a file, or ``open-meteo:LAT,LON``, ``power:LAT,LON``, ``ghcn:ID`` or
        ``usgs:ID``. Join several with ``+``: each variable comes whole from the first that has it.
        A frame, with its dates in the index or in a column, is read and checked as a file is.
    start, end : int or str, optional
        The first and last year, month (``2020-06``) or day (``2020-06-30``) to keep.
    drop : str or list of str
        Variables to leave out. Without its own ``tmean``, a record gets the midpoint of ``tmin``
        and ``tmax``.
    column : str or list of str
        ``HEADER=variable[unit]`` for each column that is not recognised or whose unit is unclear.
    select : str, optional
        The station, or the sheet, to take from a file of several.
    keep : str or list of str
        ``HEADER`` or ``HEADER=name`` for each column to carry, unconverted, that is no standard
        variable. Beside daily values, a month's value stands on the days of the month after it.
    header : str, optional
        The names of the columns, such as ``"year,month,day,tmax,tmin"``, for a file with none.
    encoding : str, optional
        The encoding of a file whose letters come out wrong, such as ``"cp949"``.
    name : str, optional
        What to call the station.

    Returns
    -------
    Station
        Its ``notes`` say what was converted, derived and masked.

    Raises
    ------
    InputError
        If the source cannot be read without guessing; the message names the option that helps.

    Examples
    --------
    >>> load("busan", start=1991, end=2020).data["tmean"].mean().round(1)
    np.float64(15.0)
    """
    first, last = _day(start, "start"), _day(end, "end")
    if first and last and first > last:
        raise InputError(f"The start, {first}, is after the end, {last}.")
    dropped = [each for text in _list(drop) for each in text.replace(",", " ").split()]
    if unknown := [each for each in dropped if each not in VARIABLES]:
        raise InputError(
            f"Cannot drop {listed(unknown)}: the variables are {', '.join(VARIABLES)}."
        )
    hints = Hints(
        dict(map(parse_option, _list(column))),
        "" if select is None else str(select),
        dict(map(parse_keep, _list(keep))),
        header or "",
        encoding or "",
    )
    if len(set(hints.keep.values())) < len(hints.keep):
        raise InputError("--keep gives two columns the same name.")
    if isinstance(source, pd.DataFrame):
        parts = [_read_frame(source, hints)]
    else:
        parts = [_read(part, first, last, hints) for part in sources.parts(str(source))]
    for option, named in [("--column", [*hints.columns]), ("--keep", [*hints.keep])]:
        if unused := [each for each in named if each not in hints.used]:
            headers = f" The headers are {listed(hints.headers, 40)}." if hints.headers else ""
            raise InputError(
                f"{option} names {listed(unused)}, which is not in the source.{headers}"
            )
    if hints.select and hints.select not in hints.used:
        raise InputError(f"--select names {hints.select!r}, which is not in the source.")
    station = _join([_checked(part, first, last) for part in _on_one_step(parts)])
    return _finish(replace(station, name=name or station.name), dropped)


def _list(value: str | Iterable[str] | None) -> list[str]:
    return [text for text in ([value] if isinstance(value, str) else value or []) if text]


def _day(value: int | str | None, side: str) -> Day:
    if not (text := str(value or "").strip()):
        return None
    try:
        if re.fullmatch(r"\d{4}(-\d\d){0,2}", text):
            period = pd.Period(text).asfreq("D", how=side)
            return datetime.date(period.year, period.month, period.day)
    except ValueError:
        pass
    raise InputError(f"The {side} should be a year or a date such as 2020-06-30, not {text!r}.")


def _read(source: str, first: Day, last: Day, hints: Hints) -> Station:
    if file := sources.file_at(source):
        try:
            check_size(file.stat().st_size)
            name = Path(file.name.removesuffix(".gz")).stem
            return replace(read(file.read_bytes(), name, hints), source=file.name)
        except (InputError, OSError) as error:
            raise InputError(f"Cannot read {file.name}. {error}") from error
    if source.lower() in catalogue().index:
        return read_bundled(source.lower())
    if address := parse_address(source):
        return download(address, first, last)
    raise InputError(
        f"{source!r} is not a file, a bundled station ({', '.join(catalogue().index)}) or an "
        f"address ({', '.join(f'{key}:{each.form}' for key, each in SERVICES.items())})."
    )


def _read_frame(frame: pd.DataFrame, hints: Hints) -> Station:
    try:
        return replace(read_frame(frame, "station", hints), source="a DataFrame")
    except InputError as error:
        raise InputError(f"Cannot read the DataFrame. {error}") from error


def _on_one_step(parts: list[Station]) -> list[Station]:
    """Lay the kept columns of weekly and monthly sources on the dates of a finer one."""
    finest = max(parts, key=lambda part: STEPS_PER_YEAR[part.step])
    return [
        _once_ended(part, finest) if part.kept and part.step != finest.step else part
        for part in parts
    ]


def _once_ended(part: Station, finer: Station) -> Station:
    """Give each of the finer dates the value of the last week or month that ended before it."""
    known = part.data[part.kept].reindex(part.data.index.union(part.data.index.shift(1)))
    known = known.shift(1, freq=part.data.index.freq)
    note = (
        f"A {part.step}'s {all_of(part.kept)} is known only once it has ended, so it stands on "
        f"the dates of the next {part.step}."
    )
    if others := [name for name in part.data.columns if name in VARIABLES]:
        note += f" Its {ADJECTIVES[part.step]} {all_of(others)} cannot be joined."
    data = known.reindex(finer.data.index, method="ffill")
    if not data.count().any():
        raise InputError(f"{part.source} has no date in common with {finer.source}.")
    return replace(part, data=data, step=finer.step, notes=(*part.notes, note))


def _checked(station: Station, first: Day, last: Day) -> Station:
    """Cut a source to the period and apply the quality checks."""
    whole = station.data.index
    low = pd.Timestamp(first) if first else whole[0]
    high = (pd.Timestamp(last) if last else whole[-1]).replace(hour=23, minute=59, second=59)
    data = station.data.loc[low:high]
    if not data.count().any():
        raise InputError(
            f"{station.source} has no values in the period asked for; its rows run from "
            f"{whole[0].date()} to {whole[-1].date()}."
        )
    data, masked = quality.check(data, station.step)
    masked = pd.concat([station.masked[station.masked["date"].between(low, high)], masked])
    return replace(station, data=data.dropna(axis="columns", how="all"), masked=masked)


def _join(parts: list[Station]) -> Station:
    if len(parts) == 1:
        return parts[0]
    if len({part.data.index.freq for part in parts}) > 1:
        steps = ", ".join(f"{part.source} is {ADJECTIVES[part.step]}" for part in parts)
        raise InputError(f"Joined sources must have the same step, on the same days: {steps}.")
    columns: dict[str, pd.Series] = {}
    notes, masked, used = [], [], []
    for part in parts:
        new = [variable for variable in part.data if variable not in columns]
        notes.append(f"From {part.source}: {', '.join(new) or 'nothing that was not there'}.")
        if new:
            columns |= {variable: part.data[variable] for variable in new}
            notes += part.notes
            masked.append(part.masked[part.masked["variable"].isin(new)])
            used.append(part)
    thermometer = next((part for name in AIR for part in used if name in part.data), parts[0])
    return replace(
        parts[0],
        data=pd.DataFrame(columns).sort_index().asfreq(parts[0].data.index.freq),
        source=" + ".join(part.source for part in parts),
        credit=" ".join(dict.fromkeys(part.credit for part in used if part.credit)),
        kind=thermometer.kind,
        notes=tuple(notes),
        masked=pd.concat(masked or [parts[0].masked]),
    )


def _finish(station: Station, dropped: list[str]) -> Station:
    """Settle the mean temperature, drop what is unwanted, and sum up what was masked."""
    data, notes = station.data.copy(), list(station.notes)
    air = data.reindex(columns=AIR)
    midpoint = (air["tmin"] + air["tmax"]) / 2
    own = 0 if "tmean" in dropped else air["tmean"].count()
    derived = own < midpoint.count() / 2
    if derived:
        data["tmean"] = midpoint
        why = f", since the record's own mean covers only {own / midpoint.count():.0%} as much"
        notes.append(f"tmean is the midpoint of tmin and tmax throughout{why if own else ''}.")
    is_midpoint = derived or quality.is_midpoint(air["tmean"], midpoint)
    if is_midpoint and not derived:
        notes.append("The record's own tmean is the midpoint of its tmin and tmax.")
    extremes = False
    if station.step == "month" and midpoint.count():
        extremes = not derived and quality.are_extremes(air["tmean"], midpoint)
        meaning = "each month's extremes" if extremes else "monthly means of daily values"
        notes.append(f"tmin and tmax were taken to be {meaning}.")

    if gone := [name for name in dropped if name in station.data]:
        notes.append(f"Left out on request: {', '.join(gone)}.")
    kept = [name for name in VARIABLES if name not in gone or (name == "tmean" and derived)]
    data = data.filter(kept).round(6).join(data[station.kept])
    # Kept columns go with the weather, and do not lengthen its record.
    weather = data.filter(VARIABLES) if set(data) - set(station.kept) else data
    if data.empty:
        raise InputError(f"No values of {station.source} are left after the checks and --drop.")
    masked = station.masked[~station.masked["variable"].isin(gone)]
    for reason, rows in masked.groupby("reason"):
        counts = ", ".join(
            f"{n:,} of {name}" for name, n in rows["variable"].value_counts().items()
        )
        notes.append(f"Masked ({reason}): {counts}.")
    return replace(
        station,
        data=data.loc[weather.first_valid_index() : weather.last_valid_index()],
        notes=tuple(dict.fromkeys(notes)),
        masked=masked.sort_values("date", kind="stable", ignore_index=True),
        tmean_is_midpoint=bool(is_midpoint),
        monthly_extremes=extremes,
    )
