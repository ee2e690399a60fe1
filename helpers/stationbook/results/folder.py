"""One station's folder of results: its units, and the merged files that are views of them."""

import gzip
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from stationbook.results import files, migration
from stationbook.results.owned import set_aside, write_whole
from stationbook.results.units import Unit

UNITS, LAST_RUN = "units", "last_run.json"
OF_THE_STATION = ("station", "source", "data_hash", "versions", "marks")


class StationFolder:
    """What a station's folder holds. Opening one changes nothing in it.

    Parameters
    ----------
    path : Path
    verify : bool
        Whether to test every checksum, which is needed before reading more than ``run``.

    Attributes
    ----------
    units : dict
        Each finished chapter's ``Unit``, by id.
    last : dict
        The station as the last run found it, and under ``chapters`` each one's outcome, in order.
        It holds no result, so a stand-in will do when it is lost.
    damaged : list of Path
        The files among the units that cannot be read.
    """

    def __init__(self, path: Path, *, verify: bool = True) -> None:
        self.path = path
        self.units: dict[str, Unit] = {}
        self.damaged = []
        for file in sorted((path / UNITS).glob("*.zip")):
            if "." not in file.stem:  # An id has no dot, and a file that was set aside has.
                unit = Unit.open(file, verify=verify)
                if unit is None:
                    self.damaged.append(file)
                elif unit.record["chapter"] == file.stem:
                    self.units[file.stem] = unit
        shown = migration.last_run(path)
        self.units |= migration.missing_units(path, shown, self.units)
        self.last = migration.last_run(path, f"{UNITS}/{LAST_RUN}") or shown or self._stand_in()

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
        self.damaged = []
        for key, unit in self.units.items():
            if isinstance(unit.archive, bytes):
                self.save(unit)
                notes += [f"{key}: its result in {self.path} is now kept in {UNITS}/{key}.zip."]
                if lost := unit.record.get("lost"):
                    notes[-1] += f" It lacks {', '.join(lost)}: missing or changed."
        return notes

    def save(self, unit: Unit) -> None:
        """Make this the result of its chapter. No other chapter's is touched."""
        key = unit.record["chapter"]
        self.units[key] = unit.save(self.path / UNITS / f"{key}.zip")

    def remember(self, station: Mapping[str, Any], outcomes: Mapping[str, Any]) -> None:
        """Note the station as it now is, and each chapter's ``outcome`` and ``reason``."""
        self.last = {**station, "chapters": dict(outcomes)}
        write_whole(self.path / UNITS / LAST_RUN, files.to_json(self.last))

    @property
    def run(self) -> dict[str, Any]:
        """What ``run.json`` holds."""
        chapters, taken = {}, set()
        for key in dict.fromkeys([*self.last["chapters"], *self.units]):
            latest = self.last["chapters"].get(key, {"outcome": "done", "reason": ""})
            record = {"outcome": latest["outcome"], "reason": latest["reason"]}
            if unit := self.units.get(key):
                record |= {k: v for k, v in unit.record.items() if k not in ("chapter", "station")}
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

    def write_views(self, staging: Path) -> None:
        """Write, in an empty folder, every file of the station's but its pages."""
        run = self.run
        views = {name: files.header(name) + self._rows(name) for name in files.COLUMNS}
        views[files.PREDICTIONS] = gzip.compress(views[files.PREDICTIONS], 4, mtime=0)
        views[files.RUN] = files.to_json(run)
        for key, unit in self.units.items():
            names = zip(unit.record["files"], run["chapters"][key]["files"], strict=True)
            views |= {view: unit.read(member) for member, view in names}
        for name, content in views.items():
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).write_bytes(content)


def _with_id(name: str, key: str) -> str:
    path = PurePosixPath(name)
    return str(path.with_stem(f"{path.stem}-{key}"))
