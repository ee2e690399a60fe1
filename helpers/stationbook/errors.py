"""The errors that a user can mend. The command shows their message alone and exits with 2."""

import errno
from collections.abc import Iterable, Sequence

# A disk that is full, or a user's share of it.
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class InputError(ValueError):
    """The input or the call was wrong; the message says how."""


class CannotRun(InputError):
    """A sound record lacks what a chapter needs; the message says what, in one sentence."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of a traceback."""
        return [str(self)]


def all_of(names: Sequence[str]) -> str:
    """Join names as ``a, b and c``."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def listed(items: Iterable[object], most: int = 12) -> str:
    """Quote the first few items, and count the rest."""
    texts = [repr(str(item)[:60]) for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def disk_trouble(error: BaseException) -> str:
    """What to say of a disk that is full or that we may not use; empty for any other error."""
    if not isinstance(error, OSError):
        return ""
    where = error.filename or "a file"
    if error.errno in NO_ROOM:
        return f"There is no room to write {where}. Free some space and run the command again."
    if error.errno == errno.EROFS:
        return f"The disk is read-only, so {where} cannot be written. Choose another folder."
    return f"Permission was denied for {where}." if isinstance(error, PermissionError) else ""
