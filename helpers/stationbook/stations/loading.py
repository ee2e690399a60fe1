"""From a name, a file or a service address to a checked station."""

import datetime
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os.path import commonprefix
from pathlib import Path

import pandas as pd

from stationbook.errors import InputError, listed
from stationbook.stations import joining, quality, sources
from stationbook.stations.bundled import catalogue, read_bundled
from stationbook.stations.files.doubts import reading, settle
from stationbook.stations.files.hints import Hints, parse_column, parse_keep
from stationbook.stations.files.parts import open_file, read_together
from stationbook.stations.files.reader import read_frame
from stationbook.stations.files.table import NoTable
from stationbook.stations.saved import read_saved
from stationbook.stations.services.downloads import SERVICES, download, parse_address
from stationbook.stations.station import Station
from stationbook.stations.variables import AIR, VARIABLES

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
        ``usgs:ID``. A folder, or a pattern such as ``"20*.csv"``, holds one station's files.
        Join sources with ``+``: files with the same columns and no date in common join end to
        end, and otherwise each variable comes whole from the first that has it.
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
        If the source cannot be read without guessing; the message names every doubt, and ends
        in a line ``Try: OPTIONS`` if the values support one answer.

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
        columns=dict(map(parse_column, _list(column))),
        select="" if select is None else str(select),
        keep=dict(map(parse_keep, _list(keep))),
        header=header or "",
        encoding=encoding or "",
        drop=tuple(dropped),
        first=first,
        last=last,
    )
    file = None if isinstance(source, pd.DataFrame) else sources.file_at(str(source))
    station = read_saved(file) if file and hints == Hints() else None
    station = station or settle(lambda hints: _load(source, hints), hints)
    return replace(station, name=name, title="") if name else station


def _load(source: str | Path | pd.DataFrame, hints: Hints) -> Station:
    if isinstance(source, pd.DataFrame):
        called = "the DataFrame"
        with reading(called):
            parts = [replace(read_frame(source, "station", hints), source="a DataFrame")]
    else:
        parts = _read(sources.parts(str(source)), hints)
        called = " + ".join(part.source for part in parts)
    hints.check_used()
    if hints.unnamed_air and not any(name in part.data for part in parts for name in AIR):
        with reading(called):
            raise hints.unnamed_air[0]
    checked = [_checked(part, hints.first, hints.last) for part in joining.on_one_step(parts)]
    return _finish(joining.side_by_side(checked), hints.drop)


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


def _read(texts: list[str], hints: Hints) -> list[Station]:
    """Read each part of a source, and join the files that continue one another."""
    files = {text: file for text in texts if (file := sources.file_at(text))}
    records = joining.end_to_end(_read_files(list(files.values()), hints))
    parts = []
    for text in texts:
        if text not in files:
            parts += _read_other(text, hints)
        elif records:
            parts.append(records.pop(0))
    return parts


def _read_files(files: list[Path], hints: Hints, others_too: bool = False) -> list[Station]:
    """Read files; with `others_too`, those that hold no table are passed over."""
    saved, readers, passed = [], {}, []
    for file in dict.fromkeys(files):
        label = file.name if [each.name for each in files].count(file.name) == 1 else str(file)
        if not hints.columns and (station := read_saved(file)):
            hints.used |= {("keep", name) for name in station.kept}
            notes = tuple(note for note in station.notes if not note.startswith("Masked ("))
            saved.append(replace(station, notes=notes))
            continue
        with reading(label):
            try:
                readers[label] = open_file(file, hints)
            except NoTable:
                if not others_too:
                    raise
                passed.append(label)
    stations = saved + read_together(readers)
    if passed and stations:
        note = f"Passed over, as holding no table: {listed(passed)}."
        stations[0] = replace(stations[0], notes=(*stations[0].notes, note))
    return stations


def _read_other(source: str, hints: Hints) -> list[Station]:
    if files := sources.files_at(source):
        if not (stations := _read_files(files, hints, others_too=True)):
            raise InputError(f"None of the files of {source!r} holds a table.")
        selected = ("select", "") in hints.used
        name = commonprefix([file.stem for file in files])
        name = re.sub(r"[-_. ]*((19|20)[-_.\d]*|\d*)$", "", name)  # the start of their dates
        name = name or files[0].resolve().parent.name
        stations = joining.end_to_end(stations, one_station=True)
        return [each if selected else replace(each, name=name) for each in stations]
    if source.lower() in catalogue().index:
        return [read_bundled(source.lower())]
    if address := parse_address(source):
        return [download(address, hints)]
    raise InputError(
        f"{source!r} is not a file, a folder or pattern with files, a bundled station "
        f"({', '.join(catalogue().index)}) or an address "
        f"({', '.join(f'{key}:{each.form}' for key, each in SERVICES.items())})."
    )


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


def _finish(station: Station, dropped: Sequence[str]) -> Station:
    """Settle the mean temperature, drop what is unwanted, and sum up what was masked."""
    data, notes = station.data.copy(), list(station.notes)
    air = data.reindex(columns=AIR)
    midpoint = (air["tmin"] + air["tmax"]) / 2
    own = 0 if "tmean" in dropped else air["tmean"].count()
    why = ""
    if own and own < midpoint.count() / 2:
        why = f", since the record's own mean covers only {own / midpoint.count():.0%} as much"
    elif own and midpoint.count() >= own / 2:
        stops = air["tmean"].last_valid_index()
        if (midpoint.last_valid_index() - stops).days > 31:
            why = f", since the record's own mean stops on {stops.date()}"
    derived = bool(midpoint.count() and (why or not own))
    if derived:
        data["tmean"] = midpoint
        notes.append(f"tmean is the midpoint of tmin and tmax throughout{why}.")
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
