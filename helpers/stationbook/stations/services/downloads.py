"""The download services: what to ask each one, and how to know that all of it came."""

import csv
import json
import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple

import pandas as pd

from stationbook.errors import InputError
from stationbook.stations.files.hints import Hints
from stationbook.stations.files.parts import read
from stationbook.stations.services import fetching
from stationbook.stations.services.fetching import DownloadError, TryAgain
from stationbook.stations.station import Station

DEFAULT_START = date(1991, 1, 1)
OPEN_METEO = """
    temperature_2m_mean temperature_2m_min temperature_2m_max dew_point_2m_mean
    relative_humidity_2m_mean precipitation_sum wind_speed_10m_mean wind_speed_10m_max
    wind_gusts_10m_max wind_direction_10m_dominant surface_pressure_mean pressure_msl_mean
    shortwave_radiation_sum sunshine_duration soil_moisture_0_to_7cm_mean weather_code
"""
POWER = "T2M T2M_MIN T2M_MAX T2MDEW RH2M PRECTOTCORR WS10M WD10M PS GWETROOT"
POWER_RADIATION, POWER_RADIATION_START = "ALLSKY_SFC_SW_DWN", date(1984, 1, 1)


def _json(content: bytes, *path: str) -> tuple[Any, Any]:
    """Return a JSON reply and the part of it at `path`."""
    try:
        body = part = json.loads(content)
        for key in path:
            part = part[key]
    except (ValueError, KeyError, TypeError) as error:
        raise TryAgain("The reply was empty, cut off or not the expected JSON.") from error
    return body, part


def _check(days: Mapping[str, Iterable[str]], wanted: list[str], first: date, last: date) -> None:
    """Insist on every variable for every day, bar the newest, which may not be there yet."""
    if lacking := [name for name in wanted if name not in days]:
        raise DownloadError(f"The reply lacks {', '.join(lacking)}.")
    expected = pd.date_range(first, min(last, fetching.today() - fetching.SETTLING))
    stamps = set(expected.strftime("%Y%m%d"))
    for name in wanted:
        if absent := stamps - {day.replace("-", "") for day in days[name]}:
            raise TryAgain(f"The reply lacks days of {name}, the first being {min(absent)}.")


def _open_meteo(root: str, place: str, first: date, last: date) -> bytes:
    latitude, longitude = place.split(",")
    # A fixed offset near solar time: a named zone would shift the whole record with the season of
    # the request. In "Etc/GMT-2" the sign is reversed.
    hours = round(float(longitude) / 15)
    query = {
        "latitude": latitude,
        "longitude": longitude,
        "start_date": str(first),
        "end_date": str(last),
        "daily": ",".join(OPEN_METEO.split()),
        "models": "era5",
        "timezone": f"Etc/GMT{-hours:+d}" if hours else "GMT",
        "wind_speed_unit": "ms",
    }
    content = fetching.get(f"{root}/v1/archive", query)
    body, times = _json(content, "daily", "time")
    days = {name: times[: len(values)] for name, values in body["daily"].items()}
    _check(days, OPEN_METEO.split(), first, last)
    return content


def _power(root: str, place: str, first: date, last: date) -> bytes:
    def ask(names: list[str], first: date) -> Any:
        query = dict(zip(["latitude", "longitude"], place.split(","), strict=True)) | {
            "parameters": ",".join(names),
            "community": "AG",
            "start": f"{first:%Y%m%d}",
            "end": f"{last:%Y%m%d}",
            "format": "JSON",
            "time-standard": "LST",
        }
        content = fetching.get(f"{root}/api/temporal/daily/point", query)
        body, days = _json(content, "properties", "parameter")
        _check(days, names, first, last)
        return body

    together = first >= POWER_RADIATION_START
    body = ask(POWER.split() + [POWER_RADIATION] * together, first)
    if not together and last >= POWER_RADIATION_START:
        later = ask([POWER_RADIATION], POWER_RADIATION_START)
        body["parameters"] |= later["parameters"]
        body["properties"]["parameter"] |= later["properties"]["parameter"]
    return json.dumps(body).encode("utf-8")


def _ghcn(root: str, place: str, first: date, last: date) -> bytes:
    path = "data/global-historical-climatology-network-daily/access"
    content = fetching.get(f"{root}/{path}/{place}.csv")
    lines = content.decode("utf-8", "replace").strip().splitlines()
    try:
        header, final = csv.reader([lines[0], lines[1:][-1]], strict=True)
    except (IndexError, ValueError, csv.Error) as error:
        raise TryAgain("The reply was empty or cut off.") from error
    if len(header) != len(final) or final[0] != place:
        raise TryAgain("The reply was cut off, or is not this station's table.")
    return content


def _usgs(root: str, place: str, first: date, last: date) -> bytes:
    logging.getLogger("dataretrieval").setLevel(logging.ERROR)  # It advertises geopandas.
    import dataretrieval
    from dataretrieval import waterdata

    settings = waterdata.WaterdataConfiguration(
        base_url=root, retries=0, stall_timeout=fetching.READ_SECONDS
    )
    try:
        with dataretrieval.configure(dataretrieval.Configuration(progress=False), settings):
            for parameter in ("00060", "72019"):  # a river's discharge, or else a well's depth
                rows, _ = waterdata.get_daily(
                    monitoring_location_id=f"USGS-{place}",
                    parameter_code=parameter,
                    time=f"{first}/{last}",
                    skip_geometry=True,
                    convert_type=False,
                )
                if len(rows):
                    break
    except (dataretrieval.DataRetrievalError, ValueError, KeyError) as error:
        causes: list[BaseException] = [error]
        while cause := causes[-1].__cause__:
            causes.append(cause)
        if any(type(cause).__name__.startswith("Connect") for cause in causes):
            raise DownloadError(fetching.OFFLINE) from error
        wait = getattr(error, "retry_after", None) or 0
        raise TryAgain(f"The service failed: {str(causes[-1])[:200]!r}.", wait) from error
    if rows.empty:
        raise DownloadError(f"It has no daily streamflow or groundwater depth, {first} to {last}.")
    records = json.loads(rows.to_json(orient="records", date_format="iso"))
    return json.dumps({"features": [{"properties": each} for each in records]}).encode("utf-8")


class Service(NamedTuple):
    """A service: its title, the form of a place, its address, first day and request."""

    title: str
    form: str
    root: str
    earliest: date
    request: Callable[[str, str, date, date], bytes]


SERVICES = {
    "open-meteo": Service(
        "ERA5 from Open-Meteo",
        "LAT,LON",
        "https://archive-api.open-meteo.com",
        date(1940, 1, 1),
        _open_meteo,
    ),
    "power": Service(
        "NASA POWER", "LAT,LON", "https://power.larc.nasa.gov", date(1981, 1, 1), _power
    ),
    "ghcn": Service("GHCN-Daily", "ID", "https://www.ncei.noaa.gov", date(1700, 1, 1), _ghcn),
    "usgs": Service("USGS", "ID", "https://api.waterdata.usgs.gov", date(1800, 1, 1), _usgs),
}


def parse_address(text: str) -> str | None:
    """Return a service address in its one standard spelling, or None if `text` is not one."""
    key, colon, place = (part.strip() for part in text.lower().partition(":"))
    if not colon or key not in SERVICES:
        return None
    if key == "ghcn" and re.fullmatch(r"[a-z]{2}[a-z0-9-]{9}", place):
        return f"ghcn:{place.upper()}"
    if key == "usgs" and (match := re.fullmatch(r"(?:usgs-)?([0-9]{8,15})", place)):
        return f"usgs:{match[1]}"
    number = r"([-+]?[0-9]+(?:\.[0-9]*)?)"
    if SERVICES[key].form != "ID" and (match := re.fullmatch(f"{number} *, *{number}", place)):
        latitude, longitude = (round(float(each), 4) for each in match.groups())
        if abs(latitude) <= 90 and abs(longitude) <= 180:
            return f"{key}:{latitude},{longitude}"
    example = {"ghcn": "an id of 11 characters, as in ghcn:USW00014837"}
    example["usgs"] = "a site number of 8 to 15 digits, as in usgs:05490500"
    usual = f"a latitude (-90 to 90) and a longitude (-180 to 180), as in {key}:38.72,-9.14"
    raise InputError(f"{text!r} should have {example.get(key, usual)}.")


def download(address: str, first: date | None, last: date | None) -> Station:
    """Read the record at a standard address, from the cache or the service.

    Without `first`, GHCN gives its whole record and the others start in 1991. Without `last`, the
    record runs to the newest day. ``STATIONBOOK_OPEN_METEO_URL`` and its like redirect a service.
    """
    key, place = address.split(":")
    service, name = SERVICES[key], re.sub("[:,]", "_", address)
    root = os.environ.get(f"STATIONBOOK_{key.upper().replace('-', '_')}_URL") or service.root
    last = min(last or date.max, fetching.today())
    first = first or (DEFAULT_START if key != "ghcn" and last > DEFAULT_START else date.min)
    first = max(first, service.earliest)
    if first > last:
        raise InputError(f"{service.title} has only the days from {service.earliest} to today.")

    def fetch() -> bytes:
        content = fetching.persist(lambda: service.request(root.rstrip("/"), place, first, last))
        try:
            read(content, name, Hints())  # Nothing is kept that cannot be read.
        except InputError as error:
            raise DownloadError(f"The reply cannot be used. {error}") from error
        return content

    try:
        # GHCN sends its whole record whatever the period.
        response = fetching.cached(name, service.earliest if key == "ghcn" else first, last, fetch)
    except InputError as error:
        raise DownloadError(f"Cannot download {address}. {error}") from error
    station = read(response.content, name, Hints())
    stale = f"This is the copy of {response.day}, as a newer one could not be had. "
    return replace(
        station,
        data=station.data.loc[str(first) :] if first == DEFAULT_START else station.data,
        source=f"{service.title} ({address})",
        credit=f"{station.credit} Downloaded on {response.day}.",
        notes=station.notes + ((stale + response.failure,) if response.failure else ()),
    )
