"""A checked record saved whole: its values as CSV, and beside them how they were made."""

import hashlib
import io
import json
from dataclasses import fields
from pathlib import Path

import pandas as pd

from stationbook.stations.station import Station

ACCOUNT = ".station.json"


def as_files(station: Station) -> dict[str, bytes]:
    """The two files, by their endings."""
    values = station.data.to_csv(lineterminator="\n").encode()
    account = {each.name: getattr(station, each.name) for each in fields(station)}
    account |= {
        "data": {"sha256": _digest(values), "frequency": station.data.index.freqstr},
        "masked": station.masked.astype({"date": str}).to_dict("list"),
    }
    return {".csv": values, ACCOUNT: json.dumps(account, indent=1, ensure_ascii=False).encode()}


def read_saved(file: Path) -> Station | None:
    """The record that was saved in this CSV file; None if it has no account, or was edited."""
    if not (beside := file.with_suffix(ACCOUNT)).is_file():
        return None
    values = file.read_bytes()
    try:
        account = json.loads(beside.read_bytes())
        if account["data"]["sha256"] != _digest(values):
            return None
    except (ValueError, KeyError, TypeError):
        return None
    data = pd.read_csv(io.BytesIO(values), index_col="date")
    data = data.set_axis(pd.to_datetime(data.index)).asfreq(account["data"]["frequency"])
    blank = Station("", data)
    masked = pd.DataFrame(account["masked"]).astype(blank.masked.dtypes.to_dict())
    account |= {"data": data.astype(float), "masked": masked, "notes": tuple(account["notes"])}
    known = {each.name for each in fields(blank)}
    return Station(**{name: value for name, value in account.items() if name in known})


def _digest(values: bytes) -> str:
    # Git on Windows changes the ends of lines, and nothing else.
    return hashlib.sha256(values.replace(b"\r\n", b"\n")).hexdigest()
