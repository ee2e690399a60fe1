"""Whatever holds a table (gzip, zip, a workbook, JSON, ``.dly``) becomes delimited text."""

import csv
import gzip
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd
from bs4.dammit import UnicodeDammit

from stationbook.errors import InputError

MAX_BYTES = 500_000_000
MAX_CELLS = 50_000_000
ENCODINGS = ["utf-8", "cp1252", "latin-1"]


def check_size(size: int) -> None:
    """Refuse more than ``MAX_BYTES``."""
    if size > MAX_BYTES:
        raise InputError(
            f"It holds more than the limit of {MAX_BYTES // 10**6} MB (unpacked). Keep one "
            "station and the columns that you need."
        )


def unpack(content: bytes, encoding: str = "") -> dict[str, bytes]:
    """Return the tables in a file as delimited UTF-8, by the name of their sheet or part."""
    try:
        if content.startswith(b"\x1f\x8b"):
            content = _gunzip(content)
        parts = _unzip(content) if content.startswith(b"PK\x03\x04") else {"": content}
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"It is damaged or cut short ({error}).") from error
    return {
        f"{name} {label}".strip(): table
        for name, part in parts.items()
        for label, table in _tables(decoded(part, encoding).encode()).items()
    }


def decoded(content: bytes, encoding: str = "") -> str:
    """Return the text of a file, however a spreadsheet encoded it."""
    stated = [encoding] if encoding else []
    return UnicodeDammit(content, stated, user_encodings=ENCODINGS).unicode_markup or ""


def _gunzip(content: bytes) -> bytes:
    # The last four bytes give the size; deflate cannot pack tighter than 1,032 to 1.
    if MAX_BYTES < int.from_bytes(content[-4:], "little") <= 1032 * len(content):
        raise InputError(f"It is cut short, or unpacks past the limit of {MAX_BYTES // 10**6} MB.")
    content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    check_size(len(content))
    return content


def _unzip(content: bytes) -> dict[str, bytes]:
    archive = zipfile.ZipFile(io.BytesIO(content))
    check_size(sum(member.file_size for member in archive.infolist()))
    if "xl/workbook.xml" not in archive.namelist():
        return {name: archive.read(name) for name in archive.namelist()}
    from python_calamine import CalamineError, CalamineWorkbook

    for name in archive.namelist():
        # One stray cell far from the table makes a small file into an enormous grid.
        corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', archive.open(name).read(2000))
        if corner:
            width = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
            if width * int(corner[2]) > MAX_CELLS:
                raise InputError(f"A sheet spans more than the limit of {MAX_CELLS:,} cells.")
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return {
            name: _csv(book.get_sheet_by_name(name, load_merged_cells=False).to_python())
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise InputError(f"The workbook cannot be read ({error}).") from error


def _csv(rows: Any) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode("utf-8")


def _tables(content: bytes) -> dict[str, bytes]:
    if re.match(rb'\s*(\[\s*)?\{\s*"', content):
        try:
            return _json(json.loads(content))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(
                "It is not a whole JSON response from Open-Meteo, NASA POWER or USGS, nor a list "
                "of rows."
            ) from error
    if re.match(rb"\s*\w{11}\d{6}[A-Z]\w{3}[ \d-]{5}", content):
        return {"": _ghcn(_dly(content))}
    if re.match(rb"(ID,DATE,ELEMENT,.*\n)?\w{11},\d{8},[A-Z]\w{3},", content):
        rows = (line.split(",") + [""] * 6 for line in content.decode().split())
        return {"": _ghcn((*row[:4], row[5]) for row in rows if row[0] != "ID")}
    header = set(re.findall(rb"\w+", content[:2000].partition(b"\n")[0]))
    if header >= set(b"monitoring_location_id time parameter_code value unit_of_measure".split()):
        return {"": _usgs(csv.DictReader(io.StringIO(content.decode())))}
    if re.match(rb'"[^"\n]*,""[^\n]*"\s*\n', content):
        # A spreadsheet that expected semicolons saved each whole line as one quoted cell.
        return {"": re.sub(rb'(?m)^"|"\r?$', b"", content).replace(b'""', b'"')}
    # Open-Meteo puts hours and days one below the other, and USGS its sites.
    top, *blocks = re.split(rb"\n(?=time,|location_id,time,|agency_cd\t)", content)
    if len({block[:2000].splitlines()[0] for block in blocks}) < 2:
        return {"": content}
    return {_label(block): top + b"\n" + block for block in blocks}


def _label(block: bytes) -> str:
    if site := re.search(rb"\nUSGS\t(\d+)", block):
        return site[1].decode("ascii")
    return "hourly" if re.search(rb"\n(\d+,)?[\d-]{10}[T ]\d\d:", block) else "daily"


def _json(body: Any) -> dict[str, bytes]:
    if isinstance(body, list) and "utc_offset_seconds" in body[0]:
        places = {f"{each['latitude']},{each['longitude']}": _json(each) for each in body}
        return {place: tables[min(tables)] for place, tables in places.items()}
    if isinstance(body, list):
        return {"": pd.DataFrame(body).to_csv(index=False).encode("utf-8")}
    if "features" in body:
        return {"": _usgs([feature["properties"] for feature in body["features"]])}
    if "parameters" in body:
        units = {name: f"{name} ({about['units']})" for name, about in body["parameters"].items()}
        table = pd.DataFrame(body["properties"]["parameter"]).rename(columns=units)
        table = table.mask(table == body["header"]["fill_value"])
        return {"": b"NASA/POWER\n" + table.to_csv(index_label="date").encode("utf-8")}
    tables, place = {}, ["latitude", "longitude", "elevation", "utc_offset_seconds"]
    for step in sorted({"daily", "hourly"} & set(body)) or ["daily"]:
        units = body[f"{step}_units"]
        headers = [f"{name} ({units[name]})" for name in body[step]]
        rows = zip(*body[step].values(), strict=True)
        tables[step] = _csv([place, [body.get(name, 0) for name in place], headers, *rows])
    return tables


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
