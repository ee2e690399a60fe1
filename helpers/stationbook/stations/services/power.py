"""NASA POWER's daily values for a point."""

from datetime import date, timedelta

import pandas as pd

from stationbook.stations.services import fetching
from stationbook.stations.services.fetching import TryAgain
from stationbook.stations.services.service import POINT, Service, parse_point, whole_table

NAMES = {
    "T2M": "tmean",
    "T2M_MIN": "tmin",
    "T2M_MAX": "tmax",
    "T2MDEW": "dewpoint",
    "RH2M": "humidity",
    "PRECTOTCORR": "precipitation",
    "WS10M": "wind",
    "WD10M": "wind_direction",
    "PS": "pressure",
    "GWETROOT": "soil_moisture",
}
RADIATION, RADIATION_START = {"ALLSKY_SFC_SW_DWN": "radiation"}, date(1984, 1, 1)


def fetch(place: str, first: date, last: date) -> pd.DataFrame:
    """Download the days at ``LAT,LON``."""
    if first >= RADIATION_START:
        return _ask(place, NAMES | RADIATION, first, last)
    # A request that begins earlier comes back without any radiation.
    table = _ask(place, NAMES, first, last)
    if last < RADIATION_START:
        return table
    return table.join(_ask(place, RADIATION, RADIATION_START, last))


def _ask(place: str, names: dict[str, str], first: date, last: date) -> pd.DataFrame:
    latitude, longitude = place.split(",")
    query = {
        "latitude": latitude,
        "longitude": longitude,
        "parameters": ",".join(names),
        "community": "AG",
        "start": f"{first:%Y%m%d}",
        "end": f"{last:%Y%m%d}",
        "format": "JSON",
        "time-standard": "LST",
    }
    url = f"{fetching.root('POWER', 'https://power.larc.nasa.gov')}/api/temporal/daily/point"
    body, parameters = fetching.get_json(url, query, "properties", "parameter")
    try:
        declared = {name: about["units"] for name, about in body["parameters"].items()}
        series = {}
        for name, days in parameters.items():
            values = pd.Series(days.values(), pd.to_datetime(list(days), format="%Y%m%d"), float)
            series[name] = values.mask(values == body["header"]["fill_value"])
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise TryAgain("The reply does not hold a value for each day.") from error
    return whole_table(series, declared, names, first, last)


SERVICE = Service(
    "NASA POWER",
    "LAT,LON",
    POINT.format("power"),
    parse_point,
    fetch,
    earliest=date(1981, 1, 1),
    settling=timedelta(days=120),  # The newest months come from quicker products.
    credit="The POWER Project of NASA Langley Research Center, funded by NASA's Earth "
    "Science/Applied Science Program.",
    kind="reanalysis",
    remark="These are a model's and satellites' values for a grid cell.",
)
