"""The result files: the one place that knows their names and columns."""

import hashlib
import io
import json
import re
from typing import Any

import numpy as np
import pandas as pd

from stationbook.errors import InputError
from stationbook.evaluation.scores import score

FORMAT = 2
RUN, SCORES, PREDICTIONS = "run.json", "scores.csv", "predictions.csv.gz"
PREDICTION_COLUMNS = [
    *["chapter", "experiment", "target", "model", "horizon", "fold"],
    *["date", "observed", "predicted", "lower", "upper"],
]
SCORE_COLUMNS = [
    *["station", "chapter", "experiment", "target", "model", "horizon", "effort"],
    *["n", "mae", "rmse", "r2", "bias"],
]
COLUMNS = {SCORES: SCORE_COLUMNS, PREDICTIONS: PREDICTION_COLUMNS}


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


def header(table: str) -> bytes:
    return ",".join(COLUMNS[table]).encode() + b"\n"


def prediction_rows(predictions: pd.DataFrame) -> bytes:
    """Lines of the predictions file, without its header.

    Most values repeat, so spelling each only once takes less than half the time of ``to_csv``.
    """
    columns = []
    for _, column in predictions.items():
        codes, values = pd.factorize(column)
        if values.dtype.kind == "O":
            texts = [to_csv(pd.Series([value]), header=False)[:-1] for value in values]
        else:
            texts = values.astype(str).tolist()
        columns.append(np.array([*texts, ""], object)[codes])  # A missing value has the code -1.
    return "".join(",".join(row) + "\n" for row in zip(*columns, strict=True)).encode()


def score_rows(predictions: pd.DataFrame, station: str, effort: str) -> bytes:
    """Lines of the scores file, pooled over these predictions, without its header."""
    scores = score(predictions, by=["chapter", "experiment", "target", "horizon", "model"])
    scores = scores.reset_index().assign(station=station, effort=effort)
    return to_csv(scores[SCORE_COLUMNS], header=False).encode()


def parse(table: str, rows: bytes) -> pd.DataFrame:
    """Lines of the scores or of the predictions, as a frame."""
    dates = ["date"] if table == PREDICTIONS else False
    text = dict.fromkeys(["station", "chapter"], str)
    return pd.read_csv(io.BytesIO(header(table) + rows), dtype=text, parse_dates=dates)


def to_json(record: dict[str, Any]) -> bytes:
    return json.dumps({"format": FORMAT, **record}, indent=1, ensure_ascii=False).encode()


def from_json(content: bytes, where: object) -> dict[str, Any]:
    """The record in a JSON file of ours; empty if the file is damaged."""
    try:
        record = json.loads(content)
        newer = record.pop("format") > FORMAT
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}
    if newer:
        raise InputError(f"{where} was written by a newer Stationbook. Upgrade to read it.")
    return record


def text_hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
