"""What every service has in common."""

import re
from collections.abc import Callable, Mapping
from datetime import date, timedelta
from typing import NamedTuple

import pandas as pd

from stationbook.stations.files import units
from stationbook.stations.services import fetching
from stationbook.stations.services.fetching import DownloadError, TryAgain
from stationbook.stations.station import Kind

DELAY = timedelta(days=10)  # The newest days may not be there yet.
POINT = "a latitude (-90 to 90) and a longitude (-180 to 180), as in {}:38.72,-9.14"


class Service(NamedTuple):
    """A source of daily records.

    Attributes
    ----------
    title : str
    form, example : str
        How a place is written: in short, and in words.
    parse : callable
        From a place as typed to its standard spelling, or to None.
    fetch : callable
        From a standard place, a first and a last day to a table on a date index.
    earliest : datetime.date
    settling : datetime.timedelta
        How long the service goes on revising a day.
    credit, kind, remark : str
        For the station.
    """

    title: str
    form: str
    example: str
    parse: Callable[[str], str | None]
    fetch: Callable[[str, date, date], pd.DataFrame]
    earliest: date
    settling: timedelta
    credit: str = ""
    kind: Kind = "observations"
    remark: str = ""


def parse_point(text: str) -> str | None:
    """Return ``LAT,LON`` to four decimals, or None if `text` is no point on Earth."""
    number = r"([-+]?[0-9]+(?:\.[0-9]*)?)"
    if not (match := re.fullmatch(f"{number} *, *{number}", text)):
        return None
    latitude, longitude = (round(float(each), 4) for each in match.groups())
    return f"{latitude},{longitude}" if abs(latitude) <= 90 and abs(longitude) <= 180 else None


def in_standard_unit(values: pd.Series, variable: str, declared: str) -> pd.Series:
    """Convert a reply's values from the unit that it declares."""
    if not values.count():
        return values
    if not (unit := units.find_unit(str(declared), variable)):
        raise DownloadError(f"The reply gives {variable} in {declared!r}, which is not known.")
    return units.convert(values, unit)


def whole_table(
    series: Mapping[str, pd.Series],
    declared: Mapping[str, str],
    names: Mapping[str, str],
    first: date,
    last: date,
) -> pd.DataFrame:
    """Make a model's reply into our variables, insisting on each of `names` for every day."""
    if lacking := [name for name in names if name not in series or name not in declared]:
        raise DownloadError(f"The reply lacks {', '.join(lacking)}.")
    expected = pd.date_range(first, min(last, fetching.today() - DELAY))
    for name in names:
        if len(absent := expected.difference(series[name].index)):
            raise TryAgain(f"The reply lacks days of {name}, the first being {absent[0]:%Y%m%d}.")
    table = {
        ours: in_standard_unit(series[name], ours, declared[name]) for name, ours in names.items()
    }
    return pd.DataFrame(table).sort_index()
