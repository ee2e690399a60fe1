"""Files to stations: which of a file's tables to read, and which tables continue one another."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from stationbook.errors import InputError, listed
from stationbook.stations.files.dates import MixedOrders
from stationbook.stations.files.doubts import reading
from stationbook.stations.files.hints import Hints, plain
from stationbook.stations.files.layouts import check_size, unpack
from stationbook.stations.files.reader import Reader
from stationbook.stations.files.table import NoTable, find_table
from stationbook.stations.station import Station


def read(content: bytes, name: str, hints: Hints) -> Station:
    """Read a file's content, as it stands before the quality checks."""
    return _reader(unpack(content, hints.encoding), name, hints).station()


def open_file(file: Path, hints: Hints) -> Reader:
    """Find the table in a file."""
    check_size(file.stat().st_size)
    parts = unpack(file.read_bytes(), hints.encoding)
    return _reader(parts, Path(file.name.removesuffix(".gz")).stem, hints)


def read_together(readers: Mapping[str, Reader]) -> list[Station]:
    """Read tables, by the names of their sources.

    Those with the same headers and no date in common are read as one, so that the whole record
    settles their units and the order of their dates.
    """
    groups: dict[object, dict[str, Reader]] = {}
    for source, reader in readers.items():
        groups.setdefault(_layout(reader), {})[source] = reader
    stations = []
    for group in groups.values():
        source = span_of(list(group))
        with reading(source):
            try:
                whole = _as_one(list(group.values()))
            except MixedOrders:  # Each file must then settle its own order.
                whole = None
            if whole:
                note = f"Joined end to end: {listed(group)}."
                station = whole.station()
                stations.append(replace(station, source=source, notes=(note, *station.notes)))
        for source, reader in {} if whole else group.items():
            with reading(source):
                stations.append(replace(reader.station(), source=source))
    return stations


def span_of(names: Sequence[str]) -> str:
    """Name several files in a few words."""
    if len(names) > 3:
        return f"{names[0]} to {names[-1]} ({len(names)} files)"
    return " + ".join(names)


def _layout(reader: Reader) -> object:
    return tuple(reader.table.headers), reader.provider.name, tuple(reader.columns.items())


def _as_one(readers: list[Reader]) -> Reader | None:
    """Return a reader of all the rows, unless two of the tables have a date in common."""
    if len(readers) < 2:
        return None
    cells = pd.concat([each.table.cells for each in readers], keys=range(len(readers)))
    tables, cells = cells.index.get_level_values(0), cells.reset_index(drop=True)
    stamps = readers[0].with_cells(cells).dated()
    rows = pd.DataFrame({"date": stamps, "table": tables[stamps.index]}).drop_duplicates()
    return None if rows["date"].duplicated().any() else readers[0].with_cells(cells)


def _reader(parts: dict[str, bytes], name: str, hints: Hints) -> Reader:
    chosen = [part for part in parts if hints.select and plain(part) == plain(hints.select)]
    if chosen:
        hints.used.add(("select", ""))
    readers, errors = {}, []
    for part in chosen or list(parts):
        content = parts.pop(part)
        try:
            readers[part] = Reader(find_table(content), f"{name} {part}", hints)
            readers[part].name = chosen[0] if chosen else name
        except InputError as error:
            errors.append((not isinstance(error, NoTable), len(content), error))
    if not readers:
        raise max(errors, key=lambda each: each[:2])[2] if errors else NoTable("It is empty.")
    # Beside a table of weather, the others describe it; with none, the largest is the one.
    largest = max(readers.values(), key=lambda each: each.table.cells.size)
    weather = {part: each for part, each in readers.items() if each.has_variables}
    readers = weather or {
        p: each for p, each in readers.items() if _layout(each) == _layout(largest)
    }
    if len(readers) == 1:
        return readers.popitem()[1]
    daily = [reader for part, reader in readers.items() if part.endswith("daily")]
    if len(daily) == 1 and len(readers) == 2:
        daily[0].notes.append(
            f"Of its tables ({listed(readers)}) the daily one was read; see --select."
        )
        return daily[0]
    if len(set(map(_layout, readers.values()))) == 1 and (whole := _as_one([*readers.values()])):
        whole.notes.append(f"Joined end to end: {listed(readers)}.")
        return whole
    raise InputError(f"It holds several tables: {listed(readers)}. Choose one with --select.")
