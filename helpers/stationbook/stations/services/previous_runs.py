"""A weather model's forecasts from Open-Meteo: its archive of previous runs, and its newest run.

The archive gives each hour as forecast 1 to 7 days before, by runs that had all begun by the end of
that earlier day. Its sister, the "historical forecast" service, has no lead time and is not used.
"""

from datetime import UTC, date, datetime, timedelta
from functools import partial

import pandas as pd

from stationbook.errors import InputError
from stationbook.stations.services import cache, fetching
from stationbook.stations.services.downloads import parse_address
from stationbook.stations.services.fetching import DownloadError, TryAgain
from stationbook.stations.services.open_meteo import zone

ARCHIVE, NEWEST = "https://previous-runs-api.open-meteo.com", "https://api.open-meteo.com"
CREDIT = "Guidance by Open-Meteo.com (https://open-meteo.com), CC BY 4.0."
# Each model's first month in the archive. The first is the default: its archive is long, and it
# covers the globe at every lead. The service's own default changes its mixture over time.
MODELS = {
    "gfs_seamless": date(2021, 3, 1),
    "ecmwf_ifs025": date(2024, 1, 1),
    "icon_seamless": date(2024, 1, 1),
    "jma_seamless": date(2018, 1, 1),
}
HOURLY = "temperature_2m"
LEADS = {f"{HOURLY}_previous_day{days}": days for days in range(1, 8)}
SETTLING = timedelta(days=1)  # after which every run that a day needs has been published


def is_address(source: str) -> bool:
    return source.lower().partition(":")[0].strip() == "open-meteo"


def download(
    address: str, start: pd.Timestamp, issued: pd.Timestamp, newest: bool
) -> tuple[pd.DataFrame, list[str]]:
    """A table of forecasts of ``tmean``, ``tmin`` and ``tmax``, and notes on it.

    ``address`` is ``open-meteo:LAT,LON`` or ``open-meteo:LAT,LON,MODEL``. The table runs from
    ``start`` to a week after ``issued``. With ``newest``, the days from today on are from the
    newest run. What cannot be downloaded is left out, with a note.
    """
    place, model = _parse(address)
    latitude, longitude = place.split(",")
    query = {"latitude": latitude, "longitude": longitude, "models": model}
    query["timezone"] = zone(float(longitude))
    today = pd.Timestamp(datetime.now(UTC)).tz_convert(query["timezone"]).date()
    coming = pd.date_range(issued, periods=len(LEADS) + 1)[1:]
    first, last = max(start.date(), MODELS[model]), coming[-1].date()
    last = min(last, today - timedelta(days=1)) if newest else last
    notes, hours = [], pd.DataFrame(index=coming[:0], columns=list(LEADS), dtype=float)
    if coming[-1].date() < MODELS[model]:
        notes.append(f"Open-Meteo's archive of {model} begins in {MODELS[model]:%B %Y}.")
    elif first <= last:
        fetch = partial(_hours, ARCHIVE, query, list(LEADS))
        try:
            kept = cache.days(
                f"previous-runs_{model}_{latitude}_{longitude}", first, last, fetch, SETTLING
            )
        except DownloadError as error:
            return _daily(hours), [f"The guidance could not be downloaded. {error}"]
        hours = kept.table.loc[str(first) : str(last)]
        if kept.failure:
            notes.append(f"The guidance's archive is the copy of {kept.day}. {kept.failure}")
    table = _daily(hours)
    if newest and coming[-1].date() >= today:
        fetch = partial(_hours, NEWEST, query, [HOURLY], today, coming[-1].date())
        try:
            run = fetching.persist(fetch)[HOURLY]
        except DownloadError as error:
            notes.append(f"The newest run could not be downloaded. {error}")
        else:
            lead = (run.index.normalize() - issued).days
            by_lead = {name: run.where(lead == days) for name, days in LEADS.items()}
            table = pd.concat([table, _daily(pd.DataFrame(by_lead))], ignore_index=True)
    return table, notes


def _parse(address: str) -> tuple[str, str]:
    parts = address.split(",", 2)
    model = parts[2].strip().lower() if len(parts) == 3 else next(iter(MODELS))
    place = str(parse_address(",".join(parts[:2]))).partition(":")[2]
    if model not in MODELS:
        raise InputError(f"The weather model must be one of {', '.join(MODELS)}, not {model!r}.")
    return place, model


def _hours(
    host: str, query: dict[str, str], names: list[str], first: date, last: date
) -> pd.DataFrame:
    """One request, which must bring every hour of every name, in °C."""
    asked = query | {"hourly": ",".join(names), "start_date": str(first), "end_date": str(last)}
    url = f"{fetching.root('OPEN_METEO', host)}/v1/forecast"
    body, hourly = fetching.get_json(url, asked, "hourly")
    try:
        table = pd.DataFrame(hourly, pd.to_datetime(hourly["time"]))[names].astype(float)
        units = {body["hourly_units"][name] for name in names}
    except (KeyError, TypeError, ValueError) as error:
        raise TryAgain("The reply lacks some of the temperatures asked for.") from error
    if units - {"undefined"} - {"°C"}:
        raise DownloadError("The reply's temperatures are not in °C.")
    if not table.index.equals(pd.date_range(first, f"{last} 23:00", freq="h")):
        raise TryAgain("The reply does not hold the hours asked for.")
    return table


def _daily(hours: pd.DataFrame) -> pd.DataFrame:
    """The mean and extremes at each lead, of the days that have all 24 hours."""
    values = hours.rename(columns=LEADS).set_axis(hours.index.normalize()).stack()
    days = values.groupby(level=[0, 1]).agg(tmean="mean", tmin="min", tmax="max", hours="count")
    whole = days[days.pop("hours") == 24].rename_axis(["date", "horizon"])
    return whole.reset_index().astype({"horizon": int})
