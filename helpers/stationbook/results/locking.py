"""One command at a time in a folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

LOCK = ".stationbook.lock"


@contextmanager
def locked(folder: Path, tell: Callable[[str], None]) -> Iterator[None]:
    """Wait for any other command to leave the folder. A command that dies gives up its lock."""
    new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        tell(f"Another Stationbook command is writing in {folder}. Waiting for it to finish.")
        lock.acquire(poll_interval=0.2)
    try:
        yield
    finally:
        lock.release()
        # A command that was refused leaves nothing behind.
        with suppress(OSError):
            if new and {file.name for file in folder.iterdir()} <= {LOCK}:
                (folder / LOCK).unlink(missing_ok=True)
                folder.rmdir()
