"""A report's front page: the climate, the record's faults, the verdicts and the forecast."""

import json
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from stationbook.chapter.contents import chapters, source
from stationbook.display.tables import to_html
from stationbook.display.verdicts import REHEARSAL, Facts, percent
from stationbook.display.words import as_text, label
from stationbook.errors import all_of
from stationbook.publishing import verdicts
from stationbook.publishing.verdicts import Study
from stationbook.results import files
from stationbook.stations.station import Station
from stationbook.stations.variables import ADJECTIVES

DAYS_SHOWN = (1, 2, 3, 5, 7, 10, 14)


def title(station: Station) -> str:
    """The station's name, less the signs of HTML, as which a title reaches the search box."""
    name = (station.title or station.name).replace("'", "’").replace("_", " ")
    return " ".join(re.sub(r"[<>&\"{}$`\\]", " ", name).split()) or "Station"


def notebook_of(record: Mapping[str, Any]) -> str:
    return next((name for name in record.get("files", []) if name.endswith(".ipynb")), "")


def findings_file(key: str, record: Mapping[str, Any]) -> str:
    """Where a chapter's findings are, if it has any and they are about this station."""
    name = f"findings/{key}.json"
    return name if name in record.get("files", []) and not record.get("other_source") else ""


def describe(record: Mapping[str, Any], run: Mapping[str, Any]) -> str:
    """A chapter's entry in ``run.json``, in words."""
    if record["outcome"] != "done":
        kept = " The result of an earlier run is kept." if "files" in record else ""
        return f"{record['outcome'].capitalize()}. {record['reason']}{kept}"
    older = ", on an earlier version of the record" if is_stale(record, run) else ""
    if record.get("other_source"):
        older = ", on a record from another source"
    return f"Done at {record['parameters']['effort']} effort{older}."


def is_stale(record: Mapping[str, Any], run: Mapping[str, Any]) -> bool:
    return record["data_hash"] != run["data_hash"]


def front_page(station: Station, run: Mapping[str, Any], folder: Path, pages: Path) -> str:
    """The page as Markdown. Its own figure and tables join the results in ``folder``.

    ``pages`` is where Sphinx will read the page, and so where its pictures must be too.
    """
    page = _Page(run, folder, pages)
    first, last = station.data.index[[0, -1]]
    blocks = [
        f"# {as_text(title(station))}",
        f"**{as_text(station.title or station.name)}** has {ADJECTIVES[station.step]} values from "
        f"{first:%Y-%m-%d} to {last:%Y-%m-%d}. Source: {as_text(station.source)}. "
        f"{as_text(station.credit, links=True)}",
        *page.progress(),
        *page.climate(),
        *page.faults(station),
        *page.studies(),
        *page.forecast(),
        *page.what_ran(),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _bullets(texts: Iterable[str]) -> str:
    return "\n".join(f"- {as_text(part)}" for text in texts for part in text.split("\n\n") if part)


class _Page:
    """The sections, each a list of blocks that is empty until its chapter has a result."""

    def __init__(self, run: Mapping[str, Any], folder: Path, pages: Path) -> None:
        self.run, self.folder, self.pages, self.book = run, folder, pages, chapters()
        self.found: dict[str, Facts] = {
            key: json.loads((folder / name).read_bytes())
            for key, record in run["chapters"].items()
            if (name := findings_file(key, record))
        }

    def progress(self) -> list[str]:
        running = [
            label(k) for k, each in self.run["chapters"].items() if each["outcome"] == "running"
        ]
        if not running:
            return []
        return [
            f"**Running:** {as_text(all_of(running))}. This page fills in as they finish.",
            '<meta http-equiv="refresh" content="10">',
        ]

    def climate(self) -> list[str]:
        if not (said := self.found.get("explore", {}).get("climate")):
            return []
        more = f"See [the chapter on the record]({self._link('explore')}) for the tables."
        alt = f"The normal and the last twelve months, through the year. {as_text(said[0])}"
        return [
            "## What is the climate?",
            _bullets(said),
            self._stale("explore"),
            self._picture("explore_annual_cycle", alt),
            more,
        ]

    def faults(self, station: Station) -> list[str]:
        found = self.found.get("explore", {}).get("faults", [])
        notes = _bullets(station.notes)
        if not (found or notes):
            return []
        return [
            "## What is wrong with the record?" if found else "## How was the record prepared?",
            _bullets(found),
            "It was prepared like this:" if found and notes else "",
            notes,
        ]

    def studies(self) -> list[str]:
        studies = [
            Study(key, self._link(key), facts)
            for key, facts in self.found.items()
            if "headline" in facts or "verdict" in facts
        ]
        silent = [
            label(key)
            for key in self.run["chapters"]
            if self._is_study(key) and key not in [study.id for study in studies]
        ]
        if not (studies or silent):
            return []
        blocks = ["## Do the papers hold here?", verdicts.overview(studies)]
        if silent:
            blocks.append(
                f"There is no verdict for {as_text(all_of(silent))}: see [what ran](#what-ran)."
            )
        if drawn := verdicts.figure(studies):
            for kind in ("png", "pdf"):
                self._save(f"figures/verdicts.{kind}", verdicts.as_bytes(drawn, kind))
            self._save("tables/verdicts.csv", files.to_csv(verdicts.table(studies)).encode())
            numbers = "The numbers are in <a href='tables/verdicts.csv'>verdicts.csv</a>."
            picture = self._picture("verdicts", verdicts.alt_text(studies))
            blocks += [picture, f"{verdicts.KEY} {numbers}"]
        for study in studies:
            blocks += [f"### The {study.name} study", verdicts.claim(study), self._stale(study.id)]
        return [*blocks, verdicts.short_names(" ".join(blocks))]

    def forecast(self) -> list[str]:
        if not (found := self.found.get("forecast", {}).get("forecast")):
            return []
        table = pd.DataFrame(found["skill"], ["skill", "lower", "upper"], dtype=float).T
        table = table.rename(index=int).rename_axis("Days ahead")
        name = "reach"
        self._save(f"tables/{name}.csv", files.to_csv(table, index=True).encode())
        shown = table[table.index.isin(DAYS_SHOWN)].map(percent)
        interval = shown["lower"] + " to " + shown["upper"]
        shown = pd.DataFrame({"Skill": shown["skill"], "95% interval": interval})
        quick = self.run["chapters"]["forecast"]["parameters"]["effort"] == "quick"
        return [
            "## How far ahead can it be forecast?",
            f"{as_text(found['text'])}{f' ({REHEARSAL})' if quick else ''} "
            f"[The forecast and its intervals]({self._link('forecast')}).",
            self._stale("forecast"),
            to_html(shown, file=name),
        ]

    def what_ran(self) -> list[str]:
        lines = ["| Chapter | Outcome |", "|---|---|"]
        for key, record in self.run["chapters"].items():
            name = as_text(self.book[key].title if key in self.book else key)
            link = f"[{name}]({self._link(key)})" if notebook_of(record) else name
            outcome = describe(record, self.run)
            if record["outcome"] == "done" and self._is_study(key) and key not in self.found:
                outcome += " Run it again for a verdict."
            lines.append(f"| {link} | {as_text(outcome)} |")
        return [
            "## What ran",
            "\n".join(lines),
            "The numbers are in <a href='scores.csv'>scores.csv</a> and "
            "<a href='predictions.csv.gz'>predictions.csv.gz</a>, and the settings in "
            "<a href='run.json'>run.json</a>. Each figure links to its PNG and PDF, and each table "
            "to its CSV. They are all beside this page, in `figures/` and `tables/`.",
        ]

    def _is_study(self, key: str) -> bool:
        cells = self.book[key].notebook["cells"] if key in self.book else []
        return any(re.search(r"\.(conclude|headline)\(", source(cell)) for cell in cells)

    def _link(self, key: str) -> str:
        name = notebook_of(self.run["chapters"][key])
        return f"<notebooks/{name}>" if name else "#what-ran"

    def _stale(self, key: str) -> str:
        stale = is_stale(self.run["chapters"][key], self.run)
        return "**That was found on an earlier version of the record.**" if stale else ""

    def _picture(self, name: str, alt: str) -> str:
        if not (file := self.folder / "figures" / f"{name}.png").exists():
            return ""
        shutil.copy(file, self.pages)
        return f"![{alt}]({file.name})"

    def _save(self, name: str, content: bytes) -> None:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(content)
