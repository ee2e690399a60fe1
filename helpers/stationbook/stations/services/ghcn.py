"""A GHCN-Daily station, from NOAA's National Centers for Environmental Information."""

import csv
import io
import re
from datetime import date, timedelta

import pandas as pd

from stationbook.stations.services import fetching
from stationbook.stations.services.fetching import TryAgain
from stationbook.stations.services.service import Service


def parse(text: str) -> str | None:
    """Return an id as the service spells it. Some have small letters, as ``US10adam001`` does."""
    if not re.fullmatch(r"[A-Za-z]{2}[A-Za-z0-9_-]{9}", text):
        return None
    if text[:3].isupper() or text[:4].upper() == "US10":
        return text[:3].upper() + text[3:]
    return text.upper()


def fetch(place: str, first: date, last: date) -> pd.DataFrame:
    """Download a station's whole record, which is all that the service offers.

    The table has NCEI's own columns, as text: its tenths and flags are those of a saved file, and
    are left to the same provider's entry.
    """
    root = fetching.root("GHCN", "https://www.ncei.noaa.gov")
    content = fetching.get(
        f"{root}/data/global-historical-climatology-network-daily/access/{place}.csv"
    )
    try:
        final = next(csv.reader([content.rstrip().rpartition(b"\n")[2].decode()], strict=True))
        table = pd.read_csv(io.BytesIO(content), dtype=str)
        days = pd.to_datetime(table["DATE"], format="%Y-%m-%d")
    except (KeyError, ValueError, csv.Error) as error:
        raise TryAgain("The reply was empty or cut off.") from error
    if len(final) != table.shape[1] or final[0] != place:
        raise TryAgain("The reply was cut off, or is not this station's table.")
    return table.set_axis(days.to_numpy()).sort_index()


SERVICE = Service(
    "GHCN-Daily",
    "ID",
    "an id of 11 characters, as in ghcn:USW00014837",
    parse,
    fetch,
    earliest=date(1700, 1, 1),
    settling=timedelta(days=60),  # Reports in real time give way to checked ones.
)
