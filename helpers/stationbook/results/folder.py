"""One station's folder of results: its units, and the merged files that are views of them."""

import gzip
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from stationbook.errors import listed
from stationbook.results import files, migration
from stationbook.results.owned import set_aside, write_whole
from stationbook.results.units import Unit

# The units lie beside the station's folder, so that a report can be zipped and sent without them.
# No station's folder can have this name.
UNITS, LAST_RUN = "_units", "last_run.json"
UNSHOWN = ("chapter", "station", "replaces")
OF_THE_STATION = ("station", "source", "data_hash", "versions", "marks")


class StationFolder:
    """What a station's folder holds. Opening one changes nothing in it.

    Parameters
    ----------
    path : Path
        The station's own folder, which holds the views.
    verify : bool
        Whether to test every checksum, which is needed before reading more than ``run``.

    Attributes
    ----------
    home : Path
        The folder of the units.
    units : dict
        Each finished chapter's ``Unit``, by id.
    last : dict
        The station as the last run found it, and under ``chapters`` each one's outcome, in order.
        It holds no result, so a stand-in will do when it is lost.
    damaged : list of Path
        The files among the units that cannot be read.
    """

    def __init__(self, path: Path, *, verify: bool = True) -> None:
        self.path, self.home = path, path.parent / UNITS / path.name
        self.units: dict[str, Unit] = {}
        self.damaged = []
        for file in sorted(self.home.glob("*.zip")):
            if "." not in file.stem:  # An id has no dot, and a file that was set aside has.
                unit = Unit.open(file, verify=verify)
                if unit is None:
                    self.damaged.append(file)
                elif unit.record["chapter"] == file.stem:
                    self.units[file.stem] = unit
        shown = migration.last_run(path / files.RUN)
        # A folder that was moved here from elsewhere shows results that these units never were.
        own = {key: unit for key, unit in self.units.items() if unit.follows(shown, key)}
        made = migration.missing_units(path, shown, own)
        self._displaced = [self.home / f"{key}.zip" for key in made if key in self.units]
        self.units |= made
        remembered = {} if self._displaced else migration.last_run(self.home / LAST_RUN)
        self.last = remembered or shown or self._stand_in()

    def _stand_in(self) -> dict[str, Any]:
        if not self.units:
            return {"chapters": {}}
        records = [unit.record for unit in self.units.values()]
        newest = max(records, key=lambda record: record.get("finished", ""))
        return {name: newest.get(name, {}) for name in OF_THE_STATION} | {"chapters": {}}

    def secure(self) -> list[str]:
        """Save the units that had to be made from the merged files, and say what was done."""
        notes = [
            f"{file} is damaged, and was set aside as {set_aside(file).name}."
            for file in self.damaged
        ]
        notes += [
            f"{file} is not the result that {self.path} holds. It was set aside as "
            f"{set_aside(file).name}."
            for file in self._displaced
        ]
        if self._displaced:
            self.remember(self.last, self.last["chapters"])
        self.damaged, self._displaced = [], []
        for key, unit in self.units.items():
            if isinstance(unit.archive, dict):
                self.save(unit)
                notes += [f"{self.home / key}.zip was made from the files in {self.path}."]
                if "lost" in unit.record:
                    notes[-1] += f" {_lack(unit)}"
        return notes

    def save(self, unit: Unit) -> None:
        """Make this the result of its chapter. No other chapter's is touched."""
        key = unit.record["chapter"]
        self.units[key] = unit.save(self.home / f"{key}.zip")
        self.path.mkdir(exist_ok=True)

    def remember(self, station: Mapping[str, Any], outcomes: Mapping[str, Any]) -> None:
        """Note the station as it now is, and each chapter's ``outcome`` and ``reason``."""
        self.last = {**station, "chapters": dict(outcomes)}
        write_whole(self.home / LAST_RUN, files.to_json(self.last))

    @property
    def run(self) -> dict[str, Any]:
        """What ``run.json`` holds."""
        chapters, taken = {}, set()
        for key in dict.fromkeys([*self.last["chapters"], *self.units]):
            latest = self.last["chapters"].get(key, {"outcome": "done", "reason": ""})
            record = {"outcome": latest["outcome"], "reason": latest["reason"]}
            if unit := self.units.get(key):
                record |= {k: v for k, v in unit.record.items() if k not in UNSHOWN}
                if "lost" in record and record["outcome"] == "done":
                    record |= {"outcome": "incomplete", "reason": _lack(unit)}
                # After an id was changed, two chapters can have files of one name.
                record["files"] = [_with_id(n, key) if n in taken else n for n in record["files"]]
                taken.update(record["files"])
                if set(record["marks"]).isdisjoint(self.last["marks"]):
                    record["other_source"] = True
            if unit or record["outcome"] != "done":
                chapters[key] = record
        return {name: self.last[name] for name in OF_THE_STATION} | {"chapters": chapters}

    def table(self, name: str, chapter: str | None = None) -> pd.DataFrame:
        """The scores or the predictions, of one chapter or of all, straight from the units."""
        return files.parse(name, self._rows(name, chapter))

    def _rows(self, table: str, chapter: str | None = None) -> bytes:
        keys = [key for key in self.run["chapters"] if key in self.units]
        return b"".join(self.units[key].rows(table) for key in keys if chapter in (None, key))

    def packed_predictions(self, *, final: bool) -> bytes:
        """The merged predictions. They are most of a mailed report, so at last they pack hard."""
        text = files.header(files.PREDICTIONS) + self._rows(files.PREDICTIONS)
        return gzip.compress(text, 9 if final else 1, mtime=0)

    def write_views(self, staging: Path) -> None:
        """Write, in an empty folder, every file of the station's but its pages and predictions."""
        run = self.run
        views = {files.SCORES: files.header(files.SCORES) + self._rows(files.SCORES)}
        views[files.RUN] = files.to_json(run)
        for key, unit in self.units.items():
            names = zip(unit.record["files"], run["chapters"][key]["files"], strict=True)
            views |= {view: unit.read(member) for member, view in names}
        for name, content in views.items():
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).write_bytes(content)


def _lack(unit: Unit) -> str:
    return (
        f"It lacks {listed(unit.record['lost'], 4)}, which had been deleted or changed when there "
        f"was no other copy. Run the station again with --chapter {unit.record['chapter']}."
    )


def _with_id(name: str, key: str) -> str:
    path = PurePosixPath(name)
    return str(path.with_stem(f"{path.stem}-{key}"))
