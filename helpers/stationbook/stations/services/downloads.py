"""From a service's address to a station."""

import re
from dataclasses import replace
from datetime import date
from functools import partial

import pandas as pd

from stationbook.errors import InputError
from stationbook.stations.files.doubts import reading
from stationbook.stations.files.hints import Hints
from stationbook.stations.files.reader import read_frame
from stationbook.stations.services import cache, fetching, ghcn, open_meteo, power, usgs
from stationbook.stations.services.fetching import DownloadError
from stationbook.stations.station import Station

DEFAULT_START = date(1991, 1, 1)
SERVICES = {
    "open-meteo": open_meteo.SERVICE,
    "power": power.SERVICE,
    "ghcn": ghcn.SERVICE,
    "usgs": usgs.SERVICE,
}


def parse_address(text: str) -> str | None:
    """Return a service address in its one standard spelling, or None if `text` is not one."""
    key, colon, place = (part.strip() for part in text.partition(":"))
    if not colon or not (service := SERVICES.get(key.lower())):
        return None
    if not (standard := service.parse(place)):
        raise InputError(f"{text!r} should have {service.example}.")
    return f"{key.lower()}:{standard}"


def download(address: str, hints: Hints) -> Station:
    """Read the record at a standard address, from the cache or the service.

    Without a start, GHCN gives its whole record and the others begin in 1991. Without an end, the
    record runs to the newest day.
    """
    key, place = address.split(":")
    service, name = SERVICES[key], re.sub("[:,]", "_", address)
    first, last = hints.first, min(hints.last or date.max, fetching.today())
    if max(first or date.min, service.earliest) > last:
        raise InputError(f"{service.title} has only the days from {service.earliest} to today.")
    if key == "ghcn":  # It sends its whole record whatever the period.
        first = service.earliest
    first = max(first or (DEFAULT_START if last > DEFAULT_START else date.min), service.earliest)
    try:
        kept = cache.days(name, first, last, partial(service.fetch, place), service.settling)
        table = kept.table.dropna(axis="columns", how="all")
        if table.empty:
            raise DownloadError(f"It has no daily values from {first} to {last}.")
    except DownloadError as error:
        raise DownloadError(f"Cannot download {address}. {error}") from error
    with reading(address):
        station = _station(key, name, table, hints)
    stale = f"This is the copy of {kept.day}, as a newer one could not be had. {kept.failure}"
    return replace(
        station,
        name=name,
        source=f"{service.title} ({address})",
        credit=f"{service.credit or station.credit} Downloaded on {kept.day}.",
        kind=service.kind,
        notes=tuple(filter(None, [service.remark, *station.notes, kept.failure and stale])),
    )


def _station(key: str, name: str, table: pd.DataFrame, hints: Hints) -> Station:
    """Make a service's table into a station, with the user's choice of series and columns."""
    if key == "ghcn":
        station = read_frame(table.reset_index(drop=True), name, hints)
        return replace(station, title=table["NAME"].dropna().iloc[-1] if "NAME" in table else "")
    notes: list[str] = []
    if key == "usgs":
        table, notes, selected = usgs.choose(table, hints.select)
        if selected:
            hints.used.add(("select", ""))
    table = table.set_axis(table.index.as_unit("us").rename("date")).asfreq("D")
    station = (
        read_frame(table, name, hints) if hints.columns or hints.keep else Station(name, table)
    )
    return replace(station, notes=(*notes, *station.notes))
