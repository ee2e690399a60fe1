"""Downloaded days, kept so that only new and provisional ones are asked for again.

Each record is one zip file: its table, and a log of which days were fetched when.
"""

import json
import math
import os
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from stationbook.errors import InputError
from stationbook.stations.services import fetching
from stationbook.stations.services.fetching import DownloadError

PROVISIONAL = "provisional"  # a column that is 1 where the service says that a day may change
RECENT = pd.Timedelta(days=60)


class Kept(NamedTuple):
    """A table, the day that it was last added to, and why it is out of date if it is."""

    table: pd.DataFrame
    day: date
    failure: str = ""


class Fetch(NamedTuple):
    """The days that one download covered, as ordinals; those up to `settled` will not change."""

    first: int
    last: int
    settled: int
    time: float


def folder() -> Path:
    """Return where records are kept: under ``STATIONBOOK_CACHE``, or the user's cache folder."""
    import platformdirs

    root = os.environ.get("STATIONBOOK_CACHE") or platformdirs.user_cache_dir("stationbook")
    return Path(root) / "downloads"


def days(
    key: str,
    first: date,
    last: date,
    fetch: Callable[[date, date], pd.DataFrame],
    settling: timedelta = timedelta(days=10),
) -> Kept:
    """Return a record's rows from `first` to `last`, fetching the spans that are not yet kept.

    A day is kept for good if it was `settling` old when fetched, unless it was still empty or
    marked provisional. Other days serve for ``STATIONBOOK_CACHE_HOURS``, and after that only when
    the download fails.
    """
    file, oldest = folder() / f"{key}.zip", time.time() - 3600 * _fresh_hours()
    table, log = _read(file)
    wanted = np.arange(first.toordinal(), last.toordinal() + 1)
    good = _within(wanted, [(f.first, f.last if f.time > oldest else f.settled) for f in log])
    edges = np.flatnonzero(np.diff(~good, prepend=False, append=False)).reshape(-1, 2)
    failure = ""
    for start, end in edges:
        low, high = date.fromordinal(wanted[start]), date.fromordinal(wanted[end - 1])
        try:
            new = fetching.persist(partial(fetch, low, high))
        except DownloadError as error:
            if not _serves(log, wanted):
                raise
            failure = str(error)
            break
        high = max([high, *new.index[-1:].date])  # A service may send more than was asked for.
        stays = table.drop(table.loc[str(low) : str(high)].index.union(new.index), errors="ignore")
        table = pd.concat([each for each in (stays, new) if len(each)] or [new]).sort_index()
        settled = min(high, fetching.today() - settling, _last_final(table, low))
        entry = Fetch(low.toordinal(), high.toordinal(), settled.toordinal(), time.time())
        log = [f for f in log if f.first < entry.first or f.last > entry.last] + [entry]
        if len(table):
            _write(file, table, log)
    latest = max(f.time for f in log if f.first <= wanted[-1] and f.last >= wanted[0])
    rows = table.loc[str(first) : str(last)].drop(columns=PROVISIONAL, errors="ignore")
    return Kept(rows, _day(latest), failure)


def _day(moment: float) -> date:
    return datetime.fromtimestamp(moment, UTC).date()


def _fresh_hours() -> float:
    text = os.environ.get("STATIONBOOK_CACHE_HOURS", "").strip() or "6"
    try:
        hours = float(text)
    except ValueError:
        hours = math.nan
    if not hours >= 0:
        raise InputError(
            f"STATIONBOOK_CACHE_HOURS should be a number such as 6 or 0, not {text!r}."
        )
    return hours


def _within(days: np.ndarray, spans: list[tuple[int, int]]) -> np.ndarray:
    inside = np.zeros(len(days), bool)
    for first, last in spans:
        inside |= (first <= days) & (days <= last)
    return inside


def _serves(log: list[Fetch], wanted: np.ndarray) -> bool:
    """Tell whether a kept record lacks only days that had not ended when it was last added to."""
    held = _within(wanted, [(each.first, each.last) for each in log])
    return bool(held.any() and (wanted[~held] >= _day(log[-1].time).toordinal()).all())


def _last_final(table: pd.DataFrame, start: date) -> date:
    """Return the day before the table turns provisional, or one of its live columns runs out."""
    values = table.drop(columns=PROVISIONAL, errors="ignore").dropna(axis="columns", how="all")
    if values.empty:
        return date.min
    ends = values.notna()[::-1].idxmax()
    last = ends[ends >= ends.max() - RECENT].min()
    if PROVISIONAL in table and (marked := table[PROVISIONAL].loc[str(start) :] == 1).any():
        last = min(last, marked.idxmax() - pd.Timedelta(days=1))
    return last.date()


def _read(file: Path) -> tuple[pd.DataFrame, list[Fetch]]:
    try:
        with zipfile.ZipFile(file) as archive, archive.open("table.csv") as rows:
            about = json.loads(archive.read("log.json"))
            types = dict.fromkeys(about["columns"], str if about["text"] else float)
            table = pd.read_csv(rows, index_col=0, dtype=types)
        log = [Fetch(*each) for each in about["fetches"]]
        return table.set_axis(pd.to_datetime(table.index, format="ISO8601").as_unit("us")), log
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
        return pd.DataFrame(index=pd.DatetimeIndex([])), []  # A damaged copy is fetched afresh.


def _write(file: Path, table: pd.DataFrame, log: list[Fetch]) -> None:
    text = table.select_dtypes("number").shape[1] < table.shape[1]
    about = {"columns": list(table), "text": text, "fetches": log}
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        handle, part = tempfile.mkstemp(dir=file.parent, suffix=".part")
        try:
            with (
                os.fdopen(handle, "wb") as raw,
                zipfile.ZipFile(raw, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            ):
                archive.writestr("table.csv", table.to_csv())
                archive.writestr("log.json", json.dumps(about))
            Path(part).replace(file)
        finally:
            Path(part).unlink(missing_ok=True)
    except OSError as error:
        raise DownloadError(f"It cannot be kept ({error}); set STATIONBOOK_CACHE.") from error
