"""What services send that is no plain table (JSON, ``.dly``, several blocks), as delimited text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from stationbook.errors import InputError

# These forms take ten times their size in memory.
MAX_BYTES = 100_000_000


def as_csv(rows: Any) -> bytes:
    """Write rows as comma-separated UTF-8, with whole numbers as such."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode("utf-8")


def tables(content: bytes) -> dict[str, bytes]:
    """Return the tables in UTF-8 text, by their labels."""
    if re.match(rb'\s*(\[\s*)?\{\s*"', content):
        try:
            return _json(json.loads(_small(content)))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(
                "It is not a whole JSON response from Open-Meteo, NASA POWER or USGS, nor a list "
                "of rows."
            ) from error
    if re.match(rb"\s*[\w-]{11}\d{6}[A-Z]\w{3}[ \d-]{5}", content):
        return {"": _ghcn(_dly(_small(content)))}
    if re.match(rb"(ID,DATE,ELEMENT,.*\n)?[\w-]{11},\d{8},[A-Z]\w{3},", content):
        rows = (line.split(",") + [""] * 6 for line in _small(content).decode().split())
        return {"": _ghcn((*row[:4], row[5]) for row in rows if row[0] != "ID")}
    header = set(re.findall(rb"\w+", content[:2000].partition(b"\n")[0]))
    if header >= set(b"monitoring_location_id time parameter_code value unit_of_measure".split()):
        return {"": _usgs(csv.DictReader(io.StringIO(_small(content).decode())))}
    if re.match(rb'"[^"\n]*,""[^\n]*"\s*\n', content):
        # A spreadsheet that expected semicolons saved each whole line as one quoted cell.
        return {"": re.sub(rb'(?m)^"|"\r?$', b"", content).replace(b'""', b'"')}
    # Open-Meteo puts hours and days one below the other, and USGS its sites.
    top, *blocks = re.split(rb"\n(?=time,|location_id,time,|agency_cd\t)", content)
    if len({block[:2000].splitlines()[0] for block in blocks}) < 2:
        return {"": content}
    return {_label(block): top + b"\n" + block for block in blocks}


def _small(content: bytes) -> bytes:
    if len(content) > MAX_BYTES:
        raise InputError(
            f"It is past the limit of {MAX_BYTES // 10**6} MB for JSON, or for one row a value."
        )
    return content


def _label(block: bytes) -> str:
    if site := re.search(rb"\nUSGS\t(\d+)", block):
        return site[1].decode("ascii")
    return "hourly" if re.search(rb"\n(\d+,)?[\d-]{10}[T ]\d\d:", block) else "daily"


def _json(body: Any) -> dict[str, bytes]:
    if isinstance(body, list) and "utc_offset_seconds" in body[0]:
        places = {f"{each['latitude']},{each['longitude']}": _json(each) for each in body}
        return {place: found[min(found)] for place, found in places.items()}
    if isinstance(body, dict) and (key := next(iter({"data", "results", "days"} & {*body}), "")):
        body = [dict(row) for row in body[key]]
    if isinstance(body, list):
        return {"": pd.json_normalize(body).to_csv(index=False).encode("utf-8")}
    if "features" in body:
        return {"": _usgs([feature["properties"] for feature in body["features"]])}
    if "parameters" in body:
        units = {name: f"{name} ({about['units']})" for name, about in body["parameters"].items()}
        table = pd.DataFrame(body["properties"]["parameter"]).rename(columns=units)
        table = table.mask(table == body["header"]["fill_value"])
        return {"": b"NASA/POWER\n" + table.to_csv(index_label="date").encode("utf-8")}
    found, place = {}, ["latitude", "longitude", "elevation", "utc_offset_seconds"]
    for step in sorted({"daily", "hourly"} & set(body)) or ["daily"]:
        units = body[f"{step}_units"]
        headers = [f"{name} ({units[name]})" for name in body[step]]
        rows = zip(*body[step].values(), strict=True)
        found[step] = as_csv([place, [body.get(name, 0) for name in place], headers, *rows])
    return found


def _usgs(records: Iterable[dict[str, Any]]) -> bytes:
    """Lay out the service's one row a value as its older files do, with one column a series."""
    rows = []
    for record in records:
        series = f"{record['parameter_code']}_{record.get('statistic_id') or ''}"
        rows.append(
            {key: record[key] for key in ("monitoring_location_id", "time")}
            | {f"{series} ({record['unit_of_measure']})": record["value"]}
            | {f"{series}_cd": str(record.get("qualifier") or "")}
        )
    return pd.DataFrame(rows).to_csv(index=False).encode("utf-8")


def _dly(content: bytes) -> Iterator[tuple[str, ...]]:
    """Yield the station, date, element, value and quality flag from GHCN's one line a month."""
    for line in content.decode().splitlines():
        for day, at in enumerate(range(21, len(line) - 4, 8), start=1):
            if (value := line[at : at + 5].strip()) not in ("-9999", ""):
                yield line[:11], f"{line[11:17]}{day:02}", line[17:21], value, line[at + 6 : at + 7]


def _ghcn(values: Iterable[tuple[str, ...]]) -> bytes:
    """Lay out GHCN's values as NCEI's own CSV files do: one row a day, still in tenths."""
    days: dict[tuple[str, str], dict[str, str]] = {}
    for station, date, element, value, flag in values:
        row = days.setdefault((station, date), {"STATION": station, "DATE": date, "LATITUDE": ""})
        row[element], row[f"{element}_ATTRIBUTES"] = value, f",{flag.strip()},"
    return pd.DataFrame(days.values()).to_csv(index=False).encode("utf-8")
