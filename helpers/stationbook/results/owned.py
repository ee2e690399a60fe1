"""Writing into a user's folder without replacing or deleting anything of theirs.

Each folder that Stationbook fills has a manifest of the files that it wrote, with their hashes.
A file that is not listed, or has changed since, is the user's.
"""

import hashlib
import json
import re
import shutil
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from stationbook.errors import InputError

MANIFEST = ".stationbook.json"
RESERVED = r"con|prn|aux|nul|com\d|lpt\d|index|comparison"


def safe_name(name: str) -> str:
    """A name for one file or folder, valid on every system, that cannot point elsewhere."""
    # Many scripts write their vowels as marks, which are not among a pattern's word characters.
    name = unicodedata.normalize("NFC", name)
    marks = "".join(sign for sign in name if unicodedata.category(sign).startswith("M"))
    kept = re.sub(rf"[^\w{marks}.-]+", "_", name).strip("._-")[:60].rstrip(".") or "station"
    return f"_{kept}" if re.fullmatch(RESERVED, kept.split(".")[0], re.IGNORECASE) else kept


def file_hash(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else ""


def files_in(folder: Path) -> list[str]:
    return sorted(f.relative_to(folder).as_posix() for f in folder.rglob("*") if f.is_file())


class OwnedFolder:
    def __init__(self, path: Path) -> None:
        if any(place.is_file() for place in (path, *path.parents)):
            raise InputError(f"{path} cannot be a folder, as a file is in the way.")
        self.path = path
        manifest = path / MANIFEST
        self._hashes: dict[str, list[str]] = (
            json.loads(manifest.read_bytes()) if manifest.exists() else {}
        )

    def is_ours(self, name: str) -> bool:
        """Whether the file is there, just as Stationbook wrote it."""
        return file_hash(self.path / name) in self._hashes.get(name, [])

    def is_whole(self) -> bool:
        return bool(self._hashes) and all(map(self.is_ours, self._hashes))

    def theirs(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if (self.path / name).exists() and not self.is_ours(name)]

    def refuse_if_theirs(self, names: Iterable[str]) -> None:
        if found := self.theirs(names):
            more = f" (and {len(found) - 1} more)" * (len(found) > 1)
            raise InputError(
                f"{self.path / found[0]}{more} was not written by Stationbook, or has been changed "
                "since. It will not be replaced: move it, or choose another folder."
            )

    def claim(self, names: Iterable[str]) -> None:
        """Record files that Stationbook has just written here by other means."""
        self._record(self._hashes | {name: [file_hash(self.path / name)] for name in names})

    def publish(self, staging: Path, *, around_theirs: bool = False) -> list[str]:
        """Make our files here those of ``staging``, and return the names left as they were.

        A user's file in the way stops everything before it starts, unless ``around_theirs``.
        """
        new = {name: file_hash(staging / name) for name in files_in(staging)}
        changed = [name for name in new if file_hash(self.path / name) != new[name]]
        if not around_theirs:
            self.refuse_if_theirs(changed)
        spared = self.theirs(changed)
        written = {name: [new[name]] for name in changed if name not in spared}
        # A file that was spared may still read the old ones.
        kept = {name: self._hashes[name] for name in self._hashes if name in new or spared}
        outdated = [name for name in self._hashes if name not in kept and self.is_ours(name)]

        # Old and new are both ours while the files move, so an interruption strands nothing.
        before = self._hashes
        self._record(before | {name: before.get(name, []) + written[name] for name in written})
        # The record of a run goes last: it must never describe files that are not there yet.
        for name in sorted(written, key=lambda name: name.endswith(".json")):
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(staging / name, self.path / name)
        for name in outdated:
            if (self.path / name).resolve().is_relative_to(self.path.resolve()):
                (self.path / name).unlink()
                with suppress(OSError):
                    (self.path / name).parent.rmdir()
        self._record(kept | written)
        return spared

    def _record(self, hashes: dict[str, list[str]]) -> None:
        self._hashes = hashes
        self.path.mkdir(parents=True, exist_ok=True)
        partial = self.path / f"{MANIFEST}.partial"
        partial.write_text(json.dumps(hashes), encoding="utf-8")
        partial.replace(self.path / MANIFEST)
