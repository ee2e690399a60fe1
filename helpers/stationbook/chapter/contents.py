"""The book's chapters, as ``_toc.yml`` lists them and their notebooks describe them."""

import ast
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stationbook.errors import InputError
from stationbook.paths import SOURCES

if TYPE_CHECKING:
    from stationbook.stations.station import Station

EFFORTS = ("quick", "standard", "paper")
READING_OPTIONS = ("start", "end", "drop", "column", "select", "keep", "header", "encoding")
KINDS = {bool: "true or false", int: "a whole number", float: "a number", list: "a list"}


@dataclass(frozen=True)
class Entry:
    """One chapter: its notebook, read as plain JSON, and where that lies."""

    path: Path
    notebook: dict[str, Any]

    @property
    def about(self) -> dict[str, Any]:
        """The notebook's ``stationbook`` metadata: ``id``, ``needs`` and perhaps more."""
        return self.notebook["metadata"]["stationbook"]

    @property
    def id(self) -> str:
        return self.about["id"]

    @property
    def title(self) -> str:
        return source(self.notebook["cells"][0]).splitlines()[0].lstrip("# ")

    def cells(self, tag: str) -> list[dict[str, Any]]:
        return [cell for cell in self.notebook["cells"] if tag in tags(cell)]

    @property
    def defaults(self) -> dict[str, Any]:
        """Each parameter's default value."""
        (cell,) = self.cells("parameters")
        return assignments(source(cell))

    def require(self, station: "Station") -> "Station":
        """Return the station, or raise ``CannotRun`` with what this chapter needs of it."""
        needs = self.about["needs"]
        # A list among the variables is a choice, of which the first that is there will do.
        names = [
            need
            if isinstance(need, str)
            else next(filter(station.data.__contains__, need), f"one of {', '.join(need)}")
            for need in needs["variables"]
        ]
        return station.require(*names, years=needs["years"], step=needs["step"])

    def check(self, parameters: Mapping[str, Any]) -> None:
        """Refuse a name that the chapter lacks, or a value of another kind than its default."""
        defaults = self.defaults
        for name, value in parameters.items():
            if name not in defaults:
                raise InputError(
                    f"{self.id} has no parameter {name!r}. It has: {', '.join(defaults)}."
                )
            kind = type(defaults[name])
            if name in ("station", "select") and not isinstance(value, str | Path):
                raise InputError(
                    f"{name} arrived as the number {value}, which has lost any leading zeros. "
                    f"Give it as text: in papermill, -r {name} instead of -p {name}."
                )
            also = {float: int, list: str}.get(kind)
            if kind in KINDS and type(value) not in (kind, also):
                raise InputError(f"{name} must be {KINDS[kind]}, not {value!r}.")
        if parameters.get("effort", "quick") not in EFFORTS:
            raise InputError(f"effort must be one of {', '.join(EFFORTS)}.")


def source(cell: Mapping[str, Any]) -> str:
    return "".join(cell["source"])


def tags(cell: Mapping[str, Any]) -> list[str]:
    return cell["metadata"].get("tags", [])


def assignments(code: str) -> dict[str, Any]:
    """The values in a cell of ``name = literal`` lines."""
    lines = [line for line in ast.parse(code).body if isinstance(line, ast.Assign)]
    return {ast.unparse(line.targets[0]): ast.literal_eval(line.value) for line in lines}


@cache
def chapters() -> dict[str, Entry]:
    """Every chapter by id, in the book's order."""
    toc = (SOURCES / "_toc.yml").read_text(encoding="utf-8")
    names = re.findall(r"^[^#\n]*file: *(notebooks/[\w-]+)", toc, re.MULTILINE)
    paths = [SOURCES / f"{name}.ipynb" for name in names]
    entries = [Entry(path, json.loads(path.read_bytes())) for path in paths]
    return {entry.id: entry for entry in entries}


def chapter(chapter_id: str) -> Entry:
    if chapter_id not in chapters():
        raise InputError(
            f"There is no chapter {chapter_id!r}. Choose from {', '.join(chapters())}."
        )
    return chapters()[chapter_id]
