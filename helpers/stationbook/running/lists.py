"""A list of stations with their parameters, as a table or as YAML."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from stationbook.chapter.contents import Entry
from stationbook.errors import InputError
from stationbook.running.requests import Request, Setting, convert
from stationbook.stations.files.layouts import decoded
from stationbook.stations.sources import located, parts

Row = dict[str, str]
BLANK = ("", "~", "null")


def read_list(file: Path, entries: Sequence[Entry], settings: Sequence[Setting]) -> list[Request]:
    """A request for each station, in which its own parameters override the ``settings``."""
    is_yaml = file.suffix.lower() in (".yml", ".yaml", ".json")
    requests = []
    for cells in filter(None, _yaml_rows(file) if is_yaml else _table_rows(file)):
        # A notebook's own name for the source is "station".
        name, source = cells.pop("name", ""), cells.pop("source", "") or cells.pop("station", "")
        if not source:
            raise InputError(f"The station {name!r} in {file} has no source.")
        for key in cells.keys() & {"neighbours"}:
            near = [_beside(file, other) for other in convert([cells[key]], [])]
            cells[key] = json.dumps(near, ensure_ascii=False)
        if "guidance" in cells:
            cells["guidance"] = _beside(file, cells["guidance"])
        own = [*(each for each in settings if each[0] not in cells), *cells.items()]
        requests.append(Request(_beside(file, source), entries, own, name))
    if not requests:
        raise InputError(f"{file} lists no station.")
    return requests


def _table_rows(file: Path) -> list[Row]:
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
        raise InputError(
            f"{file} must be a table with the columns name and source, or a .yaml file."
        ) from None
    if not isinstance(table.index, pd.RangeIndex):
        raise InputError(
            f"A row of {file} has too many fields: put quotes round a source with a comma."
        )
    rows = table.rename(columns=lambda name: name.strip().lower()).to_dict("records")
    return [{key: text.strip() for key, text in row.items() if text.strip()} for row in rows]


def _yaml_rows(file: Path) -> list[Row]:
    try:
        # This loader leaves every value as text, so that 03772 keeps its zero.
        documents = list(yaml.load_all(decoded(file.read_bytes()), yaml.BaseLoader))
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{file} is not valid YAML: {' '.join(str(error).split())}") from None
    rows = [row for document in documents if document for row in _stations(document)]
    return [
        {
            key: value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for key, value in row.items()
            if value not in BLANK
        }
        for row in rows
    ]


def _stations(node: Any) -> list[dict[str, Any]]:
    """A source, one station's parameters, a list of either, or a mapping from names to either.

    Any of those may stand under ``stations``, beside parameters that they all share.
    """
    if isinstance(node, str):
        return [{"source": node}]
    if isinstance(node, list):
        return [row for item in node for row in _stations(item)]
    merged = node.get("<<", [])
    for other in [merged] if isinstance(merged, dict) else merged:
        node = other | node
    node = {key: value for key, value in node.items() if key != "<<"}
    if "stations" in node:
        shared = {k: v for k, v in node.items() if k != "stations" and not isinstance(v, dict)}
        return [shared | row for row in _stations(node["stations"])]
    if node.keys() & {"name", "source", "station"}:
        return [node]
    return [{"name": name} | row for name, value in node.items() for row in _named(name, value)]


def _named(name: str, value: Any) -> list[dict[str, Any]]:
    """Under a station's name: its source, or parameters. With no source, the name is the source."""
    if isinstance(value, dict) and not value.keys() & {"source", "station"}:
        value = {"source": name} | value
    return _stations(name if value in BLANK else value)


def _words(line: str) -> set[str]:
    return set("".join(c if c.isalnum() else " " for c in line.lower()).split())


def _beside(listing: Path, source: str) -> str:
    """A source, with the files that it names looked for first in the list's own folder."""
    folder = listing.parent
    return "+".join(located(part, folder) for part in parts(source, folder))
