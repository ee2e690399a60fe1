"""Whether a record is the station whose results a folder holds, though it or the folder has moved.

A result carries marks: hashes of the record's content and of where it was. Two records that share
a mark are one station, and so are two that each share a mark with a third.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from stationbook.results import files
from stationbook.results.folder import StationFolder
from stationbook.results.units import Unit
from stationbook.running.jobs import data_hash
from stationbook.running.requests import Request
from stationbook.stations.sources import identity, parts
from stationbook.stations.station import Station

# How many of an experiment's observations must still be in the record, and what share of them.
FEWEST, SHARE = 12, 0.9


def marks(request: Request, station: Station, folder: StationFolder) -> list[str]:
    """The record's own marks, with those of everything in the folder that is the same station."""
    where, select = identity(request.source), request.options["select"]
    relative = [_from(folder.path.parent, part) for part in parts(where)]
    found = {data_hash(station), *(files.text_hash([at, select]) for at in (where, relative))}
    others = [unit.record["marks"] for unit in folder.units.values()]
    others.append(folder.last.get("marks", []))
    found = _joined(found, others)
    for unit in folder.units.values():
        # Format 1 knew a file only by its full path, so after a move the values must tell.
        unknown = unit.record.get("migrated") and found.isdisjoint(unit.record["marks"])
        if unknown and _was_scored_on(unit, station):
            found = _joined(found.union(unit.record["marks"]), others)
    return sorted(found)


def _joined(found: set[str], others: Iterable[list[str]]) -> set[str]:
    wider = found.union(*(marks for marks in others if not found.isdisjoint(marks)))
    return found if wider == found else _joined(wider, others)


def _from(results: Path, part: str) -> str:
    if Path(part).is_absolute():
        with suppress(ValueError):  # On Windows, another drive has no relative path.
            return Path(os.path.relpath(part, results.resolve())).as_posix()
    return part


def _was_scored_on(unit: Unit, station: Station) -> bool:
    predictions = files.parse(files.PREDICTIONS, unit.rows(files.PREDICTIONS))
    for (_, target), rows in predictions.groupby(["experiment", "target"]):
        if target in station.data:
            then = rows.groupby("date")["observed"].first()
            same = np.isclose(then, station.data[target].reindex(then.index), rtol=0, atol=1e-5)
            if len(same) >= FEWEST and same.mean() >= SHARE:
                return True
    return False
