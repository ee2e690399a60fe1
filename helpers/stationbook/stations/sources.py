"""The text that names a station: its parts, and when two texts name the same one."""

import re
from pathlib import Path

from stationbook.stations.services.downloads import parse_address

HERE = Path()


def file_at(text: str, folder: Path = HERE) -> Path | None:
    """Return the file that `text` names, starting from `folder`, if there is one."""
    try:
        path = folder / Path(text).expanduser()
        return path if path.is_file() else None
    except (OSError, RuntimeError, ValueError):
        return None


def parts(source: str, folder: Path = HERE) -> list[str]:
    """Split at each ``+`` that is not part of an existing file's name or of a coordinate."""
    pieces, found = source.split("+"), []
    while pieces:
        sizes = range(len(pieces), 1, -1)
        size = next((n for n in sizes if file_at("+".join(pieces[:n]).strip(), folder)), 1)
        while size < len(pieces) and re.fullmatch(r"[\w-]+:(.*,)? *", "+".join(pieces[:size])):
            size += 1
        found.append("+".join(pieces[:size]).strip())
        del pieces[:size]
    return found


def identity(source: str | Path) -> str:
    """Return a text that is equal for two spellings of the same source, with files' full paths."""
    return "+".join(
        str(file.resolve()) if (file := file_at(part)) else str(parse_address(part) or part.lower())
        for part in parts(str(source))
    )
