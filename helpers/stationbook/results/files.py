"""The result files: the one place that knows their names and columns."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from stationbook.errors import InputError

FORMAT = 1
RUN, SCORES, PREDICTIONS = "run.json", "scores.csv", "predictions.csv.gz"
PREDICTION_COLUMNS = [
    *["chapter", "experiment", "target", "model", "horizon", "fold"],
    *["date", "observed", "predicted", "lower", "upper"],
]
SCORE_COLUMNS = [
    *["station", "chapter", "experiment", "target", "model", "horizon", "effort"],
    *["n", "mae", "rmse", "r2", "bias"],
]


def to_csv(table: pd.DataFrame | pd.Series, *, index: bool = False, **options: Any) -> str:
    """CSV text in which nothing that a user wrote can become a spreadsheet formula."""

    def inert(value: Any) -> Any:
        formula = isinstance(value, str) and re.match(r"\s*[=+@-]|[\t\r]", value)
        return f"'{value}" if formula else value

    safe = pd.DataFrame(table).rename(index=inert, columns=inert)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, safe.iloc[:, position].map(inert))
    return safe.to_csv(index=index, lineterminator="\n", **options)


def write_predictions(folder: Path, predictions: pd.DataFrame, scores: pd.DataFrame) -> None:
    """Write a table of predictions and the scores pooled over it."""
    folder.mkdir(parents=True, exist_ok=True)
    predictions[PREDICTION_COLUMNS].to_csv(
        folder / PREDICTIONS,
        index=False,
        lineterminator="\n",
        compression={"method": "gzip", "compresslevel": 1, "mtime": 0},
    )
    (folder / SCORES).write_bytes(to_csv(scores[SCORE_COLUMNS]).encode())


def merge_tables(homes: Mapping[str, Path], folder: Path) -> None:
    """Write the two tables of ``folder``, taking each chapter's rows from its own home."""
    scores = [pd.DataFrame(columns=SCORE_COLUMNS)]
    with gzip.GzipFile(folder / PREDICTIONS, "wb", compresslevel=4, mtime=0) as merged:
        merged.write(",".join(PREDICTION_COLUMNS).encode() + b"\n")
        for chapter, home in homes.items():
            if (home / PREDICTIONS).exists() and (home / SCORES).exists():
                start = f"{chapter},".encode()
                lines = gzip.decompress((home / PREDICTIONS).read_bytes()).splitlines(True)
                merged.write(b"".join(line for line in lines if line.startswith(start)))
                table = pd.read_csv(home / SCORES, dtype=str, keep_default_na=False)
                scores.append(table[table["chapter"] == chapter])
    pd.concat(scores).to_csv(folder / SCORES, index=False, lineterminator="\n")


def write_run(folder: Path, run: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT, **run}, indent=1, ensure_ascii=False)
    (folder / RUN).write_bytes(text.encode())


def read_run(folder: Path) -> dict[str, Any] | None:
    """A station folder's ``run.json``, or None if it holds no results."""
    try:
        run = json.loads((folder / RUN).read_bytes())
        version, _ = run["format"], run["chapters"]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    if version != FORMAT:
        raise InputError(f"{folder} was written by a newer Stationbook, in format {version}.")
    return run


def station_runs(folder: str | Path) -> dict[Path, dict[str, Any]]:
    """The ``run.json`` of each station in the folder of a run, by its own folder."""
    paths = [file.parent for file in sorted(Path(folder).glob(f"*/{RUN}"))]
    runs = {path: run for path in paths if (run := read_run(path))}
    # A copy of a station's folder holds the same name.
    names = Counter(run["station"] for run in runs.values())
    return {
        path: run | {"station": path.name} if names[run["station"]] > 1 else run
        for path, run in runs.items()
    }


def read_table(file: Path) -> pd.DataFrame:
    """One ``scores.csv`` or ``predictions.csv.gz``."""
    dates = ["date"] if file.name == PREDICTIONS else False
    return pd.read_csv(file, dtype={"station": str}, parse_dates=dates)


def read_scores(folder: str | Path) -> pd.DataFrame:
    """The scores of every station in the folder of a run."""
    return _read_all(folder, SCORES)


def read_predictions(folder: str | Path, chapter: str | None = None) -> pd.DataFrame:
    """The predictions of every station in the folder of a run, with a ``station`` column."""
    return _read_all(folder, PREDICTIONS, chapter)


def _read_all(folder: str | Path, name: str, chapter: str | None = None) -> pd.DataFrame:
    tables = []
    for path, run in station_runs(folder).items():
        if (path / name).exists():
            table = read_table(path / name).assign(station=run["station"])
            tables.append(table[table["chapter"] == chapter] if chapter else table)
    if not tables:
        raise InputError(f"{folder} holds no results of `stationbook run`.")
    return pd.concat(tables, ignore_index=True)
