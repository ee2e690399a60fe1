"""The other stations that a forecast learns from, or that breaks are looked for against."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from stationbook.errors import InputError
from stationbook.stations.bundled import catalogue
from stationbook.stations.loading import load
from stationbook.stations.sources import identity
from stationbook.stations.station import Station
from stationbook.stations.variables import Step

NEARBY_KM, EARTH_KM = 500, 6371


def neighbour_sources(station: str, wanted: str | Iterable[str]) -> list[str]:
    """The ``wanted`` sources, less repeats and the station itself.

    The word ``nearby`` stands for the bundled stations within 500 km of a bundled station, and
    for none beside any other record, whose position is not known.
    """
    places, own = catalogue(), identity(station)
    nearby = []
    if own in places.index:
        north, east = np.radians(places["latitude"]), np.radians(places["longitude"])
        cosine = np.sin(north) * np.sin(north[own])
        cosine += np.cos(north) * np.cos(north[own]) * np.cos(east - east[own])
        nearby = list(places.index[cosine >= np.cos(NEARBY_KM / EARTH_KM)])
    sources = [
        source
        for each in ([wanted] if isinstance(wanted, str) else wanted)
        for source in (nearby if each == "nearby" else [str(each)])
    ]
    unique = {identity(source): source for source in sources if source}
    return [source for key, source in unique.items() if key != own]


def load_neighbour(source: str, options: Mapping[str, Any], step: Step | None = "day") -> Station:
    """Load a record of that `step` with the ``load`` options of the station that it is to help.

    ``select`` and ``keep`` are not applied. Nor are the options that describe the station's file,
    unless this source can be read with them.
    """
    shared = {name: options[name] for name in ("start", "end", "drop") if name in options}
    layout = {name: options[name] for name in ("column", "header", "encoding") if options.get(name)}
    record = None
    if layout:
        with suppress(InputError):
            record = load(source, **layout, **shared)
    return (record or load(source, **shared)).require(step=step)
