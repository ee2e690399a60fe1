"""The stations of a run side by side: their scores and verdicts, on the dates that they share."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from stationbook.display.verdicts import SIDES, Facts
from stationbook.evaluation.network import shared_days, step_name
from stationbook.evaluation.scores import score
from stationbook.publishing.front_page import findings_file
from stationbook.results import files
from stationbook.results.folder import StationFolder
from stationbook.study.standing import ROUNDING, standing

TEST = ["chapter", "experiment", "target", "horizon"]
Test = tuple[Any, ...]


class Shared(NamedTuple):
    """The stations that one test can compare, on which dates, and every station's own dates."""

    members: list[str]
    dates: pd.DatetimeIndex
    own: dict[str, pd.DatetimeIndex]


@dataclass
class Comparison:
    """What ``compare`` finds. Stations are keyed by name.

    Attributes
    ----------
    tests : dict
        A ``Shared`` for each chapter, experiment, target and horizon.
    findings : dict
        What each chapter recorded at each station.
    sides : dict
        For each chapter and side of its headline, the test and the model that most stations ran.
    standings : dict
        By chapter, side and station: that model's ``standing`` on the shared dates.
    scores : pandas.DataFrame
        Each model's scores on the shared dates, and whether its test is an ``identity`` there.
    """

    tests: dict[Test, Shared]
    findings: dict[str, dict[str, Facts]]
    sides: dict[tuple[str, str], tuple[Test, str]] = field(default_factory=dict)
    standings: dict[tuple[str, str, str], Facts] = field(default_factory=dict)
    scores: pd.DataFrame = field(default_factory=pd.DataFrame)


def read_findings(runs: Mapping[Path, Mapping[str, Any]]) -> dict[str, dict[str, Facts]]:
    """By chapter and station, the findings that hold a headline or a verdict."""
    found: dict[str, dict[str, Facts]] = defaultdict(dict)
    for path, run in runs.items():
        names = {key: findings_file(key, record) for key, record in run["chapters"].items()}
        for key, unit in StationFolder(path).units.items():
            facts = json.loads(unit.read(names[key])) if names.get(key) else {}
            if "headline" in facts or "verdict" in facts:
                found[key][run["station"]] = facts
    order = dict.fromkeys(key for run in runs.values() for key in run["chapters"])
    return {key: found[key] for key in order if key in found}


def compare(
    runs: Mapping[Path, Mapping[str, Any]], findings: dict[str, dict[str, Facts]]
) -> Comparison:
    """Score every test again on its shared dates. Stations are read singly, to keep memory flat."""
    dates: dict[Test, dict[str, pd.DatetimeIndex]] = defaultdict(dict)
    for path, run in runs.items():
        for test, days in _predictions(path, run).groupby(TEST, sort=False)["date"]:
            dates[test][run["station"]] = pd.DatetimeIndex(days.unique())
    found = Comparison(
        {test: Shared(*shared_days(own), own) for test, own in dates.items()}, findings
    )
    for key, by_station in findings.items():
        for side in SIDES:
            ran = Counter(
                what_ran(key, side, facts) for facts in by_station.values() if "headline" in facts
            )
            if ran:
                found.sides[key, side] = ran.most_common(1)[0][0]

    tables = []
    for path, run in runs.items():
        for test, rows in _predictions(path, run).groupby(TEST, sort=False):
            members, shared, _ = found.tests[test]
            if run["station"] in members and len(members) > 1:
                tables.append(_score(found, run["station"], test, rows[rows["date"].isin(shared)]))
    if tables:
        found.scores = pd.concat(tables, ignore_index=True)
    return found


def what_ran(chapter: str, side: str, facts: Facts) -> tuple[Test, str]:
    """The test and the model behind one side of a chapter's headline."""
    headline = facts["headline"]
    ran = headline[side]
    return (chapter, ran["experiment"], headline["target"], ran["horizon"]), ran["model"]


def _predictions(path: Path, run: Mapping[str, Any]) -> pd.DataFrame:
    table = StationFolder(path).table(files.PREDICTIONS)
    others = [key for key, record in run["chapters"].items() if record.get("other_source")]
    return table[~table["chapter"].isin(others)]


def _score(found: Comparison, station: str, test: Test, rows: pd.DataFrame) -> pd.DataFrame:
    """One station's scores in one test. If that is a side of a headline, note its standing too."""
    chapter, dates = test[0], found.tests[test].dates
    facts = found.findings.get(chapter, {}).get(station, {})
    # With no findings to say so, a day's midpoint that is all but exact can only be the mean.
    is_midpoint = facts.get("headline", {}).get("is_midpoint", step_name(dates) == "day")
    for side in SIDES if "headline" in facts else ():
        if found.sides[chapter, side] == (ran := what_ran(chapter, side, facts)) and ran[0] == test:
            found.standings[chapter, side, station] = standing(
                rows, ran[1], is_midpoint=is_midpoint
            )
    scores = score(rows).reset_index()
    exact = is_midpoint and (scores.loc[scores["model"] == "midpoint", "mae"] <= ROUNDING).any()
    about = dict(zip(TEST, test, strict=True)) | {"model": scores.pop("model"), "station": station}
    about |= {"first": dates[0], "last": dates[-1]}
    return pd.DataFrame(about).join(scores).assign(identity=bool(exact))
