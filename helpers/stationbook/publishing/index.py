"""The front page of a run: what ran for each station, and how the stations compare."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import jinja2
import pandas as pd

from stationbook.display.tables import to_html
from stationbook.display.words import label
from stationbook.evaluation.network import Span, shared_period
from stationbook.evaluation.scores import score
from stationbook.paths import SOURCES
from stationbook.publishing.report_pages import describe
from stationbook.results import files as result_files
from stationbook.results.folder import StationFolder
from stationbook.results.owned import OwnedFolder

FILES = ("index.html", "comparison.csv")
TEST = ["chapter", "experiment", "target", "horizon"]


def write(
    out: Path, runs: Mapping[Path, dict[str, Any]], failures: Mapping[str, str], *, running: bool
) -> list[str]:
    """Describe the stations, and those that could not be run. Return notes on files set aside."""
    comparison = _compare(runs) if len(runs) > 1 and not running else pd.DataFrame()
    stations = [
        {
            "name": run["station"],
            "link": f"{quote(folder.name)}/index.html",
            "chapters": {key: describe(record, run) for key, record in run["chapters"].items()},
        }
        for folder, run in runs.items()
    ]
    template = (SOURCES / "book" / "templates" / "run_index.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True).render(
        stations=stations,
        failures=failures,
        comparisons=_sections(comparison, runs),
        running=running,
    )
    with TemporaryDirectory() as staging:
        Path(staging, FILES[0]).write_text(page, encoding="utf-8")
        if not comparison.empty:
            Path(staging, FILES[1]).write_bytes(result_files.to_csv(comparison).encode())
        return OwnedFolder(out).refresh(Path(staging))


def _compare(runs: Mapping[Path, dict[str, Any]]) -> pd.DataFrame:
    """Scores over shared test periods. Stations are read one at a time, to keep memory flat."""
    spans: dict[tuple[Any, ...], dict[Path, Span]] = defaultdict(dict)
    for folder, run in runs.items():
        for test, dates in _predictions(folder, run).groupby(TEST, sort=False)["date"]:
            spans[test][folder] = dates.min(), dates.max()
    shared = {test: shared_period(by_station) for test, by_station in spans.items()}
    tables = []
    for folder, run in runs.items():
        for test, rows in _predictions(folder, run).groupby(TEST, sort=False):
            members, (first, last) = shared[test]
            if folder in members and len(members) > 1:
                scores = score(rows[rows["date"].between(first, last)], by=[*TEST, "model"])
                about = {"station": run["station"], "first": first, "last": last}
                tables.append(pd.DataFrame(about, scores.index).join(scores).reset_index())
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _predictions(folder: Path, run: Mapping[str, Any]) -> pd.DataFrame:
    table = StationFolder(folder).table(result_files.PREDICTIONS)
    others = [key for key, record in run["chapters"].items() if record.get("other_source")]
    return table[~table["chapter"].isin(others)]


def _sections(comparison: pd.DataFrame, runs: Mapping[Path, Any]) -> list[dict[str, Any]]:
    """A table of MAE by station and model for each experiment, at its shortest horizon."""
    if comparison.empty:
        return []
    sections = []
    for (chapter, experiment, target), rows in comparison.groupby(TEST[:3], sort=False):
        rows = rows[rows["horizon"] == rows["horizon"].min()]
        table = rows.pivot(index="station", columns="model", values="mae")[rows["model"].unique()]
        ran = [
            run["station"] for run in runs.values() if "files" in run["chapters"].get(chapter, {})
        ]
        sections.append(
            {
                "title": f"{label(chapter)}: {experiment}, {label(target).lower()}",
                "period": f"{rows['first'].iloc[0]:%Y-%m-%d} to {rows['last'].iloc[0]:%Y-%m-%d}",
                "table": to_html(table),
                "left_out": [name for name in ran if name not in table.index],
            }
        )
    return sections
