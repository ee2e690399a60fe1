"""What a user asked to run: stations, and parameters typed as text."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from stationbook.chapter.contents import READING_OPTIONS, Entry
from stationbook.chapter.parameters import KINDS
from stationbook.errors import InputError
from stationbook.stations.files.layouts import decoded
from stationbook.stations.loading import load
from stationbook.stations.sources import file_at, parts
from stationbook.stations.station import Station

Setting = tuple[str, str]


@dataclass(frozen=True)
class Request:
    """One station, its chapters, and ``(name, text)`` settings of which the later one wins."""

    source: str
    entries: Sequence[Entry]
    settings: Sequence[Setting] = field(default_factory=list)
    name: str = ""

    def check(self) -> None:
        """Refuse a setting that no chosen chapter has, or that one of them cannot take."""
        valid = dict.fromkeys(name for entry in self.entries for name in entry.settable)
        del valid["station"]
        for name, _ in self.settings:
            if name not in valid:
                raise InputError(
                    f"No chosen chapter has a parameter {name!r} to set. "
                    f"The valid names are: {', '.join(valid)}."
                )
        for entry in self.entries:
            entry.check(self.parameters(entry))

    def parameters(self, entry: Entry) -> dict[str, Any]:
        """All of a chapter's parameters, each of the same kind as its default."""
        values = entry.settable | {"station": self.source}
        for name, default in entry.settable.items():
            if texts := [text for key, text in self.settings if key == name]:
                try:
                    values[name] = _convert(texts, default)
                except (ValueError, KeyError, yaml.YAMLError):
                    kind = KINDS[type(default)]
                    raise InputError(f"{name} must be {kind}, not {texts[-1]!r}.") from None
        return values

    @property
    def options(self) -> dict[str, Any]:
        """The parameters that say how to read the station."""
        parameters = self.parameters(self.entries[0])
        return {name: parameters[name] for name in READING_OPTIONS}

    def load(self) -> Station:
        return load(self.source, name=self.name, **self.options)


def _convert(texts: list[str], default: Any) -> Any:
    if isinstance(default, list):
        items = [
            item
            for text in texts
            for item in (yaml.load(text, yaml.BaseLoader) if text.startswith("[") else [text])
        ]
        return [_convert([item], default[0] if default else "") for item in items if item]
    if isinstance(default, bool):
        return {"true": True, "false": False}[texts[-1].lower()]
    return type(default)(texts[-1])


def read_list(file: Path, entries: Sequence[Entry], settings: Sequence[Setting]) -> list[Request]:
    """The stations of a ``name,source`` table, whose other columns set parameters."""
    try:
        text = decoded(file.read_bytes())
        lines = text.splitlines()
        header = [n for n, line in enumerate(lines) if {"name", "source"} <= _words(line)][0]
        table = pd.read_csv(
            io.StringIO(text, newline=None),
            sep=csv.Sniffer().sniff(lines[header], ",;\t|").delimiter,
            skiprows=header,
            dtype=str,
            keep_default_na=False,
            skipinitialspace=True,
        )
    except (OSError, ValueError, IndexError, csv.Error):
        raise InputError(f"{file} must be a table with the columns name and source.") from None
    if not isinstance(table.index, pd.RangeIndex):
        raise InputError(
            f"A row of {file} has too many fields: put quotes round a source with a comma."
        )
    requests = []
    for row in table.rename(columns=lambda name: name.strip().lower()).to_dict("records"):
        cells = {key: text.strip() for key, text in row.items() if text.strip()}
        if not cells:
            continue
        name, source = cells.pop("name", ""), cells.pop("source", "")
        if not source:
            raise InputError(f"The station {name!r} in {file} has no source.")
        for key in cells.keys() & {"neighbours"}:
            near = [_beside(file, other) for other in _convert([cells[key]], [])]
            cells[key] = yaml.safe_dump(near, default_flow_style=True)
        own = [*(each for each in settings if each[0] not in cells), *cells.items()]
        requests.append(Request(_beside(file, source), entries, own, name))
    return requests


def _words(line: str) -> set[str]:
    return set("".join(c if c.isalnum() else " " for c in line.lower()).split())


def _beside(listing: Path, source: str) -> str:
    """A source, with the files that it names looked for first in the list's own folder."""
    folder = listing.parent
    return "+".join(str(file_at(part, folder) or part) for part in parts(source, folder))
