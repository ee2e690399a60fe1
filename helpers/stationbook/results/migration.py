"""Making units from a folder's merged files.

Format 1 had no units, so this is its migration. It also rescues a chapter whose unit has been
damaged, or was left behind when the report was copied. A file that has been changed since
Stationbook wrote it is never taken for a result.
"""

import gzip
import json
import re
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from stationbook.results import files
from stationbook.results.owned import OwnedFolder, files_in, is_inside
from stationbook.results.units import Unit


def last_run(file: Path) -> dict[str, Any]:
    """A ``run.json`` in today's form; empty if it is missing or damaged."""
    run = files.from_json(file.read_bytes(), file.parent) if file.is_file() else {}
    try:
        if "source_hash" in run:
            run["marks"] = [run.pop("source_hash"), run["data_hash"]]
            about = {"source": run["source"], "marks": run["marks"], "migrated": True}
            for record in run["chapters"].values():
                if "files" in record:
                    # Format 1 kept no time. This sorts first, and still tells results apart.
                    record |= about | {"finished": f"0 {record['fingerprint']}"}
        sound = {"station", "source", "data_hash", "versions", "marks"} <= run.keys() and all(
            {"outcome", "reason"} <= record.keys()
            and ("files" not in record or record["parameters"]["effort"] and record["marks"])
            and re.fullmatch(r"[\w-]+", key)
            for key, record in run["chapters"].items()
        )
    except (KeyError, TypeError, AttributeError):
        return {}
    return run if sound else {}


def missing_units(folder: Path, run: dict[str, Any], held: Mapping[str, Unit]) -> dict[str, Unit]:
    """A unit, in memory, for each chapter that the folder's files show and that is not ``held``."""
    records = run["chapters"] if run else _records_from_notebooks(folder, held)
    records = {key: each for key, each in records.items() if "files" in each and key not in held}
    if not records:
        return {}
    owned = OwnedFolder(folder)
    tables = {table: _lines(owned, table) for table in files.COLUMNS}
    station = run.get("station", folder.name)
    units = {key: _unit(owned, key, each, tables, station) for key, each in records.items()}
    return {key: unit for key, unit in units.items() if unit}


def _unit(
    owned: OwnedFolder, key: str, record: dict[str, Any], tables: Mapping[str, Any], station: str
) -> Unit | None:
    contents = {}
    for name in filter(is_inside, record["files"]):
        # The pages keep a second copy of each notebook, for their download button.
        if content := _unchanged(owned, name) or _unchanged(owned, f"_sources/notebooks/{name}"):
            contents[name] = content
    start = f"{key},".encode()
    predictions = b"".join(row for row in tables[files.PREDICTIONS] or [] if row.startswith(start))
    scores = b""
    if tables[files.SCORES]:
        chapters = files.parse(files.SCORES, b"".join(tables[files.SCORES]))["chapter"]
        pairs = zip(tables[files.SCORES], chapters, strict=True)
        scores = b"".join(row for row, chapter in pairs if chapter == key)
    if predictions and not scores:
        table = files.parse(files.PREDICTIONS, predictions)
        scores = files.score_rows(table, station, record["parameters"]["effort"])
    if not (contents or scores):
        return None
    lost = [name for name in record["files"] if name not in contents]
    if tables[files.PREDICTIONS] is None:
        lost += [files.PREDICTIONS] if scores else [files.PREDICTIONS, files.SCORES]
    passing = ("outcome", "reason", "other_source")
    record = {name: value for name, value in record.items() if name not in passing}
    record |= {"chapter": key, "station": station}
    if lost := list(dict.fromkeys([*record.get("lost", []), *lost])):
        record |= {"fingerprint": "", "lost": lost}
    return Unit.pack(record, contents, {files.SCORES: scores, files.PREDICTIONS: predictions})


def _unchanged(owned: OwnedFolder, name: str) -> bytes | None:
    """A file as it was written. With the manifest gone too, there is no telling, so it counts."""
    file = owned.path / name
    sound = owned.is_ours(name) or (file.is_file() and not owned.has_manifest)
    return file.read_bytes() if sound else None


def _lines(owned: OwnedFolder, table: str) -> list[bytes] | None:
    content = _unchanged(owned, table) or b""
    try:
        content = gzip.decompress(content) if table.endswith(".gz") else content
    except (OSError, EOFError, zlib.error):
        return None
    whole = content.startswith(files.header(table)) and content.endswith(b"\n")
    return content.splitlines(keepends=True)[1:] if whole else None


def _records_from_notebooks(folder: Path, held: Mapping[str, Unit]) -> dict[str, dict[str, Any]]:
    """What can still be said of each chapter when ``run.json`` is gone."""
    known = {name for unit in held.values() for name in unit.record["files"]}
    notebooks = [file for file in sorted(folder.glob("*.ipynb")) if file.name not in known]
    if not notebooks:
        return {}
    owned, records = OwnedFolder(folder), {}
    for file in notebooks:
        with suppress(ValueError, KeyError, TypeError, IndexError):
            notebook = json.loads(file.read_bytes())
            key = notebook["metadata"]["stationbook"]["id"]
            ran = "papermill" in notebook["metadata"] and re.fullmatch(r"[\w-]+", key)
            if ran and (owned.lists(file.name) or not owned.has_manifest):
                code = "".join("".join(cell["source"]) + "\n" for cell in notebook["cells"])
                effort = re.findall(r"^effort = ['\"](quick|standard|paper)", code, re.M)[0]
                own = (f"figures/{key}_", f"tables/{key}_", f"findings/{key}.")
                records[key] = {
                    "parameters": {"effort": effort},
                    "files": [file.name, *(n for n in files_in(folder) if n.startswith(own))],
                    "source": "",
                    "data_hash": "",
                    "marks": [f"unknown: {folder.name}"],
                    "migrated": True,
                }
    return records
