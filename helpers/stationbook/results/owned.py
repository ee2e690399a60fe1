"""Writing into a user's folder without replacing or deleting anything of theirs.

Each folder that Stationbook fills has a manifest of the files that it wrote, with their hashes.
A file that is not listed, or has changed since, is the user's.
"""

import hashlib
import itertools
import json
import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path, PureWindowsPath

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


def is_inside(name: str) -> bool:
    """Whether a listed name stays within its folder, on every system."""
    path = PureWindowsPath(name)
    return not path.anchor and ".." not in path.parts


def write_whole(file: Path, content: bytes, *, durable: bool = False) -> None:
    """Replace a file in one step, so that it is never seen half written.

    The new file is made in its own folder, and so takes that folder's permissions. With
    ``durable``, it has reached the disk before the old one goes.
    """
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{file.name}.partial")
    try:
        with partial.open("wb") as stream:
            stream.write(content)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        partial.replace(file)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise OSError(error.errno, error.strerror, str(file)) from None


def set_aside(file: Path) -> Path:
    """Give a file the first free name like ``scores.set-aside-1.csv``."""
    stem, dot, ending = file.name.rpartition(".") if file.suffix else (file.name, "", "")
    if ending == "gz" and "." in stem:
        stem, _, inner = stem.rpartition(".")
        ending = f"{inner}.gz"
    names = (file.with_name(f"{stem}.set-aside-{n}{dot}{ending}") for n in itertools.count(1))
    return file.rename(next(name for name in names if not name.exists()))


class OwnedFolder:
    def __init__(self, path: Path) -> None:
        if any(place.is_file() for place in (path, *path.parents)):
            raise InputError(f"{path} cannot be a folder, as a file is in the way.")
        self.path = path
        self._hashes: dict[str, list[str]] = {}
        # Without a sound manifest no file is known for ours, which errs on the safe side.
        with suppress(FileNotFoundError, ValueError, AttributeError, TypeError):
            listed = json.loads((path / MANIFEST).read_bytes())
            self._hashes = {name: list(found) for name, found in listed.items() if is_inside(name)}

    @property
    def has_manifest(self) -> bool:
        return bool(self._hashes)

    def lists(self, name: str) -> bool:
        """Whether Stationbook once wrote a file of this name, whatever has become of it."""
        return name in self._hashes

    def is_ours(self, name: str) -> bool:
        """Whether the file is there, just as Stationbook wrote it."""
        return file_hash(self.path / name) in self._hashes.get(name, [])

    def is_whole(self) -> bool:
        return self.has_manifest and all(map(self.is_ours, self._hashes))

    def theirs(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if (self.path / name).exists() and not self.is_ours(name)]

    def refuse_if_theirs(self, names: Iterable[str]) -> None:
        if found := self.theirs(names):
            more = f" (and {len(found) - 1} more)" * (len(found) > 1)
            raise InputError(
                f"{self.path / found[0]}{more} was not written by Stationbook, or has been changed "
                "since. It will not be replaced: move it, or choose another folder."
            )

    def refuse_if_foreign(self, names: Iterable[str]) -> None:
        """Stop if the folder was never ours, and already has a file of one of these names."""
        if not (self.path / MANIFEST).exists():
            self.refuse_if_theirs(names)

    def refuse_if_other_kind(self, is_this_kind: Callable[[set[str]], bool]) -> None:
        """Stop if our files here are another command's, which publishing would remove."""
        present = {name for name in self._hashes if (self.path / name).exists()}
        if present and not is_this_kind(set(self._hashes)):
            raise InputError(
                f"{self.path} holds what another Stationbook command wrote. Choose another folder."
            )

    def claim(self, names: Iterable[str]) -> None:
        """Record files that Stationbook has just written here by other means."""
        self._record(self._hashes | {name: [file_hash(self.path / name)] for name in names})

    def publish(self, staging: Path, *, around_theirs: bool = False) -> list[str]:
        """Make our files here those of ``staging``, and return the names left as they were.

        A user's file in the way stops everything before it starts, unless ``around_theirs``.
        """
        new, changed = self._compare(staging)
        if not around_theirs:
            self.refuse_if_theirs(changed)
        spared = self.theirs(changed)
        # A file that was spared may still read the old ones.
        kept = {name: self._hashes[name] for name in self._hashes if name in new or spared}
        self._write(staging, {name: new[name] for name in changed if name not in spared}, kept)
        return spared

    def refresh(self, staging: Path, *, prune: bool = True) -> list[str]:
        """Publish files that can always be made again, and return a note for each one set aside.

        Whatever is in the way and is not as we wrote it gets another name. ``prune`` removes our
        files that ``staging`` lacks.
        """
        new, changed = self._compare(staging)
        notes = [
            f"{self.path / name} is not as Stationbook wrote it. It was set aside as "
            f"{set_aside(self.path / name).name}, and made again."
            for name in self.theirs(changed)
        ]
        kept = ({} if prune else self._hashes) | {name: [new[name]] for name in new}
        self._write(staging, {name: new[name] for name in changed}, kept)
        return notes

    def _compare(self, staging: Path) -> tuple[dict[str, str], list[str]]:
        new = {name: file_hash(staging / name) for name in files_in(staging)}
        return new, [name for name in new if file_hash(self.path / name) != new[name]]

    def _write(self, staging: Path, written: dict[str, str], kept: dict[str, list[str]]) -> None:
        before = self._hashes
        outdated = [n for n in before if n not in kept and n not in written and self.is_ours(n)]
        # Old and new are both ours while the files move, so an interruption strands nothing.
        self._record(before | {name: [*before.get(name, []), written[name]] for name in written})
        # The record of a run goes last: it must never describe files that are not there yet.
        for name in sorted(written, key=lambda name: name.endswith(".json")):
            write_whole(self.path / name, (staging / name).read_bytes())
        for name in outdated:
            if (self.path / name).resolve().is_relative_to(self.path.resolve()):
                (self.path / name).unlink()
                with suppress(OSError):
                    (self.path / name).parent.rmdir()
        self._record(kept | {name: [written[name]] for name in written})

    def _record(self, hashes: dict[str, list[str]]) -> None:
        self._hashes = hashes
        write_whole(self.path / MANIFEST, json.dumps(hashes).encode())
