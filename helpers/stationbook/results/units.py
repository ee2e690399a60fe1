"""A unit: all that one chapter gave on one station, as one zip file that is whole or absent."""

import io
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from stationbook.errors import InputError
from stationbook.results import files
from stationbook.results.owned import is_inside, write_whole

RECORD = "unit.json"
# The chapter's own rows of each merged table.
MEMBERS = {files.SCORES: "scores.csv", files.PREDICTIONS: "predictions.csv"}
DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError)


@dataclass(frozen=True)
class Unit:
    """``record`` says how the result was made, and lists its ``files``.

    ``archive`` is the zip file or, until the unit is saved, its members.
    """

    record: dict[str, Any]
    archive: Path | dict[str, bytes]

    @classmethod
    def pack(
        cls, record: Mapping[str, Any], contents: Mapping[str, bytes], rows: Mapping[str, bytes]
    ) -> Self:
        """A unit in memory, from the chapter's files and its ``rows`` of each table."""
        record = {**record, "files": sorted(contents)}
        tables = {MEMBERS[name]: files.header(name) + rows.get(name, b"") for name in MEMBERS}
        return cls(record, {RECORD: files.to_json(record), **tables, **contents})

    @classmethod
    def open(cls, file: Path, *, verify: bool) -> Self | None:
        """The unit in a file, or None if it is damaged. ``verify`` tests every checksum."""
        with file.open("rb") as stream:
            try:
                archive = ZipFile(stream)
                record = files.from_json(archive.read(RECORD), file)
                whole = {*MEMBERS.values(), *record["files"]} <= set(archive.namelist())
                whole &= all(map(is_inside, record["files"]))
                return cls(record, file) if whole and not (verify and archive.testzip()) else None
            except InputError:
                raise
            except (*DAMAGE, OSError):
                return None

    def save(self, file: Path) -> Self:
        """Put a unit that is in memory in place of whatever the file held."""
        assert isinstance(self.archive, dict)
        buffer = io.BytesIO()
        with ZipFile(buffer, "w") as archive:
            for name, content in self.archive.items():
                packed = name.endswith((".png", ".pdf"))
                archive.writestr(name, content, ZIP_STORED if packed else ZIP_DEFLATED, 1)
        write_whole(file, buffer.getvalue(), durable=True)
        return type(self)(self.record, file)

    @property
    def history(self) -> list[str]:
        """When this result was finished, and each one that it has replaced."""
        return [self.record.get("finished", ""), *self.record.get("replaces", [])]

    def follows(self, run: Mapping[str, Any], chapter: str) -> bool:
        """Whether a ``run.json`` shows this result of the chapter, one before it, or none."""
        shown = run.get("chapters", {}).get(chapter, {})
        return "files" not in shown or shown.get("finished", "") in self.history

    def read(self, name: str) -> bytes:
        if isinstance(self.archive, dict):
            return self.archive[name]
        with ZipFile(self.archive) as archive:
            return archive.read(name)

    def rows(self, table: str) -> bytes:
        """The chapter's lines of the scores or of the predictions, without the header."""
        return self.read(MEMBERS[table]).partition(b"\n")[2]
