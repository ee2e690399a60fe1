"""Telling whether a folder's pages would come out the same if they were rendered again."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from stationbook.paths import SOURCES, book_folder
from stationbook.results.files import text_hash
from stationbook.results.owned import OwnedFolder, file_hash
from stationbook.running.jobs import code_hash, versions

STAMP = ".stationbook-sources"


class Stamp:
    """A hash of the ``facts`` and ``pages`` that a site is made from, and of what makes it."""

    def __init__(self, facts: Any, pages: Iterable[Path]) -> None:
        templates = sorted((SOURCES / "book" / "templates").rglob("*"))
        hashes = [file_hash(file) for file in [book_folder() / "_config.yml", *templates, *pages]]
        self._hash = text_hash([facts, hashes, code_hash(), versions()]).encode()

    def is_on(self, folder: OwnedFolder) -> bool:
        file = folder.path / STAMP
        return file.is_file() and file.read_bytes() == self._hash and folder.is_whole()

    def write(self, folder: Path) -> None:
        (folder / STAMP).write_bytes(self._hash)
