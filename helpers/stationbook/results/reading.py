"""Reading the folder of a run, in any format, without changing it."""

import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from stationbook.errors import InputError
from stationbook.results import files
from stationbook.results.folder import UNITS, StationFolder


def _station_paths(folder: str | Path) -> list[Path]:
    """The folders within the folder of a run that look like a station's."""
    paths = sorted(Path(folder).glob("[!.]*/"))
    return [
        path
        for path in paths
        if any(
            sign.exists()
            for sign in (
                path.parent / UNITS / path.name,
                path / files.RUN,
                path / files.PREDICTIONS,
            )
        )
    ]


def station_runs(folder: str | Path) -> dict[Path, dict[str, Any]]:
    """What each station's ``run.json`` should hold, by the station's own folder."""
    stations = [StationFolder(path, verify=False) for path in _station_paths(folder)]
    runs = {station.path: station.run for station in stations if station.units}
    # A copy of a station's folder holds the same name.
    names = Counter(run["station"] for run in runs.values())
    return {
        path: run | {"station": path.name} if names[run["station"]] > 1 else run
        for path, run in runs.items()
    }


def read_scores(folder: str | Path) -> pd.DataFrame:
    """The scores of every station in the folder of a run."""
    return _read_all(folder, files.SCORES)


def read_predictions(folder: str | Path, chapter: str | None = None) -> pd.DataFrame:
    """The predictions of every station in the folder of a run, with a ``station`` column."""
    return _read_all(folder, files.PREDICTIONS, chapter)


def _read_all(folder: str | Path, name: str, chapter: str | None = None) -> pd.DataFrame:
    tables = []
    for path, run in station_runs(folder).items():
        station = StationFolder(path)
        for file in station.damaged:
            if file.stem not in station.units:
                warnings.warn(f"{file} is damaged, so its chapter is left out.", stacklevel=3)
        if station.units:
            tables.append(station.table(name, chapter).assign(station=run["station"]))
    if not tables:
        raise InputError(f"{folder} holds no results of `stationbook run`.")
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)
