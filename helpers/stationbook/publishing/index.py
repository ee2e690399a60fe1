"""The front page of a run: what was found at each station, and how the stations compare."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import jinja2
import pandas as pd

from stationbook.display.tables import to_html
from stationbook.display.verdicts import SIDES, Facts, skill_text
from stationbook.display.words import label, name_of
from stationbook.errors import all_of
from stationbook.evaluation.network import step_name
from stationbook.models.baselines import BASELINES
from stationbook.paths import SOURCES
from stationbook.publishing.comparison import TEST, Comparison, compare, read_findings
from stationbook.publishing.front_page import describe, is_stale
from stationbook.publishing.verdicts import CLAIMS, SHORT_NAMES, contest
from stationbook.results import files
from stationbook.results.owned import OwnedFolder
from stationbook.study.wording import count

FILES = ("index.html", "comparison.csv", "verdicts.csv")
CONTESTS = {
    "better": "beats the strongest baseline",
    "unclear": "cannot be told from it",
    "worse": "loses to it",
}
NOT_COUNTED = "not counted"
Runs = Mapping[Path, dict[str, Any]]


def write(out: Path, runs: Runs, failures: Mapping[str, str], *, running: bool) -> list[str]:
    """Describe the stations, and those that could not be run. Return notes on files set aside."""
    findings = {} if running else read_findings(runs)
    found = compare(runs, findings) if len(runs) > 1 and not running else Comparison({}, {})
    rows = pd.DataFrame([row for key in found.findings for row in _verdict_rows(found, key, runs)])
    template = (SOURCES / "book" / "templates" / "run_index.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True).render(
        stations=[_station(path, run, findings) for path, run in runs.items()],
        failures=failures,
        studies=[_study(found, key, rows[rows["chapter"] == key]) for key in found.findings],
        comparisons=_experiments(found),
        short_names={name: what for name, what in SHORT_NAMES.items() if name in _models(found)},
        running=running,
    )
    with TemporaryDirectory() as staging:
        Path(staging, FILES[0]).write_text(page, encoding="utf-8")
        for name, table in zip(FILES[1:], [found.scores, rows], strict=True):
            if not table.empty:
                Path(staging, name).write_bytes(files.to_csv(table).encode())
        return OwnedFolder(out).refresh(Path(staging))


def _models(found: Comparison) -> set[str]:
    return set() if found.scores.empty else set(map(name_of, found.scores["model"].unique()))


def _station(path: Path, run: Mapping[str, Any], findings: Mapping[str, Any]) -> dict[str, Any]:
    verdicts: dict[str, list[str]] = {words: [] for words in [*CLAIMS.values(), NOT_COUNTED]}
    for key, by_station in findings.items():
        facts = by_station.get(run["station"], {})
        if "verdict" in facts:
            words = NOT_COUNTED if _is_identity(facts) else CLAIMS[facts["verdict"]["outcome"]]
            verdicts[words].append(label(key))
    return {
        "name": run["station"],
        "link": f"{quote(path.name)}/index.html",
        "verdicts": {words: all_of(names) for words, names in verdicts.items() if names},
        "chapters": {key: describe(record, run) for key, record in run["chapters"].items()},
    }


def _span(dates: pd.DatetimeIndex) -> str:
    many = count(len(dates), step_name(dates))
    return f"{many} from {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}"


def _verdict_rows(found: Comparison, key: str, runs: Runs) -> list[dict[str, Any]]:
    """For each station and side of a study: the verdict, the skill, and what sets it apart."""
    rows, by_name = [], {run["station"]: run for run in runs.values()}
    for station, facts in found.findings[key].items():
        run = by_name[station]
        about: dict[str, Any] = {"chapter": key, "station": station}
        about |= {"claim": facts.get("verdict", {}).get("outcome"), "rehearsal": facts["rehearsal"]}
        about["stale"] = is_stale(run["chapters"][key], run)
        for side in SIDES:
            shared = found.standings.get((key, side, station), {})
            numbers = ["model", "baseline", "skill", "lower", "upper", "n", "first", "last"]
            rows.append(
                about
                | {"side": side, "outcome": contest(shared) if shared else None}
                | {name: shared.get(name) for name in numbers}
                | {"note": _note(found, key, side, station)}
            )
    return rows


def _note(found: Comparison, key: str, side: str, station: str) -> str:
    """Why one side of a study is not comparable at a station, or how it differs there."""
    if not (own := found.findings[key][station].get("headline", {}).get(side)):
        return ""
    test, model = found.sides[key, side]
    if (own["experiment"], own["model"]) != (test[1], model):
        return f"Not comparable: it ran {name_of(own['model'])} in {own['experiment']}."
    if own["identity"]:
        return "Not counted: a baseline is exact here, so there is nothing to learn."
    if (key, side, station) not in found.standings:
        dates = found.tests[test].own.get(station) if test in found.tests else None
        return "Not comparable" + ("." if dates is None else f": tested on {_span(dates)}.")
    sides = [each["headline"][side] for each in found.findings[key].values() if "headline" in each]
    read = dict.fromkeys(name for other in sides for name in other["reads"])
    lacking = [name_of(name) for name in read if own["reads"] and name not in own["reads"]]
    if len(lacking) > 3:
        lacking[2:] = [f"{len(lacking) - 2} more variables"]
    return f"Without {all_of(lacking)}." if lacking else ""


def _tally(outcomes: pd.Series, wording: Mapping[str, str]) -> str:
    """The count of the first outcome, even if none, and of the others that occur."""
    counts, (first, *others) = Counter(outcomes), wording
    parts = [f"{wording[first]} at {counts[first]} of {count(len(outcomes), 'station')}"]
    return all_of(parts + [f"{wording[key]} at {counts[key]}" for key in others if counts[key]])


def _study(found: Comparison, key: str, rows: pd.DataFrame) -> dict[str, Any]:
    """One study over the stations: its claim, the counts of verdicts, and a row a station."""
    by_station = found.findings[key]
    verdict: Facts = next(
        (facts["verdict"] for facts in by_station.values() if "verdict" in facts), {}
    )
    each = rows.drop_duplicates("station").set_index("station")
    identity = [name for name, facts in by_station.items() if _is_identity(facts)]
    claims = each["claim"].drop(identity).dropna()
    sides, compared = [], set()
    for side, name in SIDES.items():
        if (key, side) in found.sides:
            outcomes = rows.loc[(rows["side"] == side) & rows["outcome"].isin(CONTESTS), "outcome"]
            test, model = found.sides[key, side]
            if len(outcomes) > 1:
                compared.add(side)
            sides.append(
                {
                    "name": name,
                    "model": name_of(model),
                    "tally": _tally(outcomes, CONTESTS) if side in compared else "",
                    "dates": _span(found.tests[test].dates) if side in compared else "",
                }
            )
    return {
        "title": label(key),
        "verdict": verdict,
        "tally": _tally(claims, CLAIMS) if len(claims) else "",
        "identity": all_of(identity),
        "uncounted": count(len(identity), "more station") if identity else "",
        "rehearsals": all_of(list(each.index[each["rehearsal"]])),
        "stale": all_of(list(each.index[each["stale"]])),
        "sides": sides,
        "rows": [
            {
                "station": station,
                "claim": NOT_COUNTED if station in identity else CLAIMS.get(claim, "–"),
                "cells": [
                    _cell(
                        by_station[station].get("headline", {}).get(row.side),
                        found.standings.get((key, row.side, station))
                        if row.side in compared
                        else None,
                        row.note,
                    )
                    for row in rows[rows["station"] == station].itertuples()
                ],
            }
            for station, claim in each["claim"].items()
        ],
    }


def _is_identity(facts: Facts) -> bool:
    return "headline" in facts and facts["headline"]["recipe"]["identity"]


def _cell(own: Facts | None, shared: Facts | None, note: str) -> dict[str, str]:
    """A station's result on all its test dates, as in its report; then on the shared ones."""
    if not own or own["identity"]:
        return {"note": note}
    cell = {"outcome": own["outcome"], "note": note}
    cell["own"] = f"{skill_text(own)} against {name_of(own['baseline'])}"
    if shared and shared["n"] != own["n"]:
        cell["shared"] = f"{shared['outcome']}, {skill_text(shared)}"
        if shared["baseline"] != own["baseline"]:
            cell["shared"] += f" against {name_of(shared['baseline'])}"
    return cell


def _experiments(found: Comparison) -> list[dict[str, Any]]:
    """A table of MAE by station and model for each experiment, at its shortest horizon."""
    sections = []
    for names, rows in [] if found.scores.empty else found.scores.groupby(TEST[:3], sort=False):
        chapter, experiment, target = names
        rows = rows[rows["horizon"] == rows["horizon"].min()]
        members, dates, own = found.tests[*names, rows["horizon"].iloc[0]]
        exact = list(rows.loc[rows["identity"], "station"].unique())
        sections.append(
            {
                "title": f"{label(chapter)}: {name_of(experiment)}, {name_of(target)}",
                "dates": _span(dates),
                "table": to_html(_errors(rows).rename({name: f"{name} *" for name in exact})),
                "identity": all_of(exact),
                "left_out": [f"{name} ({_span(own[name])})" for name in own if name not in members],
            }
        )
    return sections


def _errors(rows: pd.DataFrame) -> pd.DataFrame:
    """The strongest baseline and the best model, which a narrow screen shows first; then all."""
    mae = rows.pivot(index="station", columns="model", values="mae")[rows["model"].unique()]
    simple = mae.columns.isin(BASELINES)
    kinds = {"Strongest baseline": mae.loc[:, simple], "Best model": mae.loc[:, ~simple]}
    best = {
        name: table.dropna(how="all").apply(
            lambda row: f"{row.min():.2f} {name_of(row.idxmin())}", axis=1
        )
        for name, table in kinds.items()
        if table.shape[1] > 1
    }
    return pd.concat([pd.DataFrame(best, mae.index), *kinds.values()], axis=1)
