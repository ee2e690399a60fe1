"""ERA5 reanalysis from Open-Meteo's historical archive."""

from datetime import date, timedelta

import pandas as pd

from stationbook.stations.services import fetching
from stationbook.stations.services.fetching import TryAgain
from stationbook.stations.services.service import POINT, Service, parse_point, whole_table

NAMES = {
    "temperature_2m_mean": "tmean",
    "temperature_2m_min": "tmin",
    "temperature_2m_max": "tmax",
    "dew_point_2m_mean": "dewpoint",
    "relative_humidity_2m_mean": "humidity",
    "precipitation_sum": "precipitation",
    "wind_speed_10m_mean": "wind",
    "wind_speed_10m_max": "wind_max",
    "wind_gusts_10m_max": "gust",
    "wind_direction_10m_dominant": "wind_direction",
    "surface_pressure_mean": "pressure",
    "pressure_msl_mean": "sea_level_pressure",
    "shortwave_radiation_sum": "radiation",
    "sunshine_duration": "sunshine",
    "soil_moisture_0_to_7cm_mean": "soil_moisture",
    "weather_code": "weather_code",
}


def zone(longitude: float) -> str:
    """Name the fixed offset from UTC that is nearest to solar time.

    A named zone would shift the whole record with the season of the request.
    """
    hours = round(longitude / 15)
    return f"Etc/GMT{-hours:+d}" if hours else "GMT"  # In these names the sign is reversed.


def fetch(place: str, first: date, last: date) -> pd.DataFrame:
    """Download the days at ``LAT,LON``."""
    latitude, longitude = place.split(",")
    query = {
        "latitude": latitude,
        "longitude": longitude,
        "start_date": str(first),
        "end_date": str(last),
        "daily": ",".join(NAMES),
        "models": "era5",
        "timezone": zone(float(longitude)),
        "wind_speed_unit": "ms",
    }
    root = fetching.root("OPEN_METEO", "https://archive-api.open-meteo.com")
    body, daily = fetching.get_json(f"{root}/v1/archive", query, "daily")
    try:
        days, declared = pd.to_datetime(daily["time"], format="%Y-%m-%d"), body["daily_units"]
        series = {name: pd.Series(daily[name], days, float) for name in NAMES if name in daily}
    except (KeyError, TypeError, ValueError) as error:
        raise TryAgain("The reply does not hold a value for each day.") from error
    return whole_table(series, declared, NAMES, first, last)


SERVICE = Service(
    "ERA5 from Open-Meteo",
    "LAT,LON",
    POINT.format("open-meteo"),
    parse_point,
    fetch,
    earliest=date(1940, 1, 1),
    settling=timedelta(days=92),  # ERA5's first release is replaced within three months.
    credit="Weather data by Open-Meteo.com (https://open-meteo.com/, CC BY 4.0; Zippenfenig 2023, "
    "doi:10.5281/zenodo.7970649), with ERA5 from the Copernicus Climate Change Service "
    "(doi:10.24381/cds.adbb2d47).",
    kind="reanalysis",
    remark="These are a model's values for a grid cell. Its humidity and surface pressure are "
    "computed from its temperature.",
)
