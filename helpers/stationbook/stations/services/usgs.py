"""A river's discharge or a well's depth to water, from the USGS Water Data API."""

import os
import re
from datetime import date, timedelta
from typing import Any

import pandas as pd

from stationbook.errors import listed
from stationbook.stations.services import fetching
from stationbook.stations.services.cache import PROVISIONAL
from stationbook.stations.services.fetching import DownloadError, TryAgain
from stationbook.stations.services.service import Service, in_standard_unit

ROOT = "https://api.waterdata.usgs.gov"
PARAMETERS = {"00060": "streamflow", "72019": "groundwater_depth"}
# The nearest to a day's mean come first.
STATISTICS = {
    "00003": "mean",
    "00008": "median",
    "31200": "reading at noon",
    "00001": "maximum",
    "00002": "minimum",
}
NO_VALUE = -999999


def parse(text: str) -> str | None:
    """Return a site's number, with its agency's prefix unless that is the USGS itself."""
    if match := re.fullmatch(r"(?:USGS-)?([0-9]{8,15})", text.upper()):
        return match[1]
    other = re.fullmatch(r"(?!USGS-)[A-Z][A-Z0-9]{1,4}-[A-Z0-9]{4,15}", text.upper())
    return other[0] if other else None


def fetch(place: str, first: date, last: date) -> pd.DataFrame:
    """Download a site's days, with a column ``variable statistic id`` for each of its series."""
    for code, variable in PARAMETERS.items():
        if features := _features(place, code, first, last):
            try:
                return _table(pd.DataFrame(each["properties"] for each in features), variable)
            except DownloadError:
                raise
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                raise TryAgain("The reply does not hold daily values.") from error
    return pd.DataFrame(index=pd.DatetimeIndex([]))


def _features(place: str, code: str, first: date, last: date) -> list[Any]:
    root = fetching.root("USGS", ROOT)
    key = os.environ.get("API_USGS_PAT", "").strip()
    secrets = {"X-Api-Key": key} if key and root == ROOT else None
    query: fetching.Query = {
        "monitoring_location_id": place if "-" in place else f"USGS-{place}",
        "parameter_code": code,
        "time": f"{first}/{last}",
        "skipGeometry": "true",
        "limit": 50_000,
    }
    pages, features = [f"{root}/ogcapi/v1/collections/daily/items"], []
    while True:
        body, page = fetching.get_json(pages[-1], query, "features", secrets=secrets)
        features += page
        links = [link["href"] for link in body.get("links") or [] if link.get("rel") == "next"]
        if not links or not page:
            return features
        if links[0] in pages or not links[0].startswith(f"{root}/"):
            raise DownloadError("The reply's next page is one already read, or on another host.")
        pages.append(links[0])
        query = None


def _table(rows: pd.DataFrame, variable: str) -> pd.DataFrame:
    rows = rows.assign(
        day=pd.to_datetime(rows["time"].str[:10], format="%Y-%m-%d"),
        value=pd.to_numeric(rows["value"], errors="coerce").astype(float),
    )
    broken = rows["qualifier"].astype(str).str.contains("EQUIP|EQP", case=False)
    rows["value"] = rows["value"].mask(broken | (rows["value"] == NO_VALUE))
    table = {}
    for (statistic, series), part in rows.groupby(["statistic_id", "time_series_id"], dropna=False):
        values = part.groupby("day")["value"].last()
        unit = part["unit_of_measure"].iloc[0]
        table[f"{variable} {statistic} {series}"] = in_standard_unit(values, variable, unit)
    unchecked = (rows["approval_status"] == "Provisional").groupby(rows["day"]).any()
    return pd.DataFrame(table | {PROVISIONAL: unchecked.astype(float)}).sort_index()


def choose(table: pd.DataFrame, select: str) -> tuple[pd.DataFrame, list[str], bool]:
    """Take one series from a site's table; also return notes, and whether `select` named it.

    `select` is a series' id, or a statistic's code or name. Otherwise the series nearest to a mean
    is taken, of those that are at least half as long as the longest. A sensor that replaced
    another, with no day in common, continues it.
    """
    counts = table.count()
    series = pd.DataFrame(
        counts.index.str.split(n=2).tolist(), counts.index, ["variable", "code", "id"]
    )
    series = series.assign(
        days=counts, name=series["code"].map(STATISTICS).fillna("statistic " + series["code"])
    )
    named = series[["code", "id", "name"]].map(str.casefold).eq(select.casefold()).any(axis=1)
    offered = series[named] if named.any() else series
    offered = offered[offered["variable"] == offered["variable"].max()]  # a river before a well
    ranks = {code: rank for rank, code in enumerate(STATISTICS)}
    long = offered[offered["days"] >= offered["days"].max() / 2]
    long = long.assign(rank=long["code"].map(ranks))
    best = long.sort_values(["rank", "days", "id"], ascending=[True, False, True]).iloc[0]
    values, used = table[best.name], [best.name]
    for column in offered.index[offered["code"] == best["code"]]:
        if not (values.notna() & table[column].notna()).any():
            values, used = values.fillna(table[column]), [*used, column]

    notes = []
    if best["code"] != "00003" or len(series) > 1:
        ids = listed(series.loc[used, "id"])
        notes.append(f"{best['variable']} is each day's {best['name']}, from the series {ids}.")
    if others := [f"{s.id} ({s.name}, {s.days:,} days)" for s in series.drop(used).itertuples()]:
        notes.append(f"The site has other series: {', '.join(others)}. To take one, see --select.")
    return values.to_frame(best["variable"]), notes, bool(named.any())


SERVICE = Service(
    "USGS",
    "ID",
    "a site number of 8 to 15 digits, as in usgs:05490500",
    parse,
    fetch,
    earliest=date(1800, 1, 1),
    settling=timedelta(days=10),
    credit="U.S. Geological Survey, Water Data for the Nation.",
    remark="Provisional and estimated values were kept.",
)
