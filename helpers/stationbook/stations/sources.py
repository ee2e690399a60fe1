"""The text that names a station: its parts, and when two texts name the same one."""

import glob
import re
from pathlib import Path

from stationbook.stations.bundled import catalogue
from stationbook.stations.saved import ACCOUNT
from stationbook.stations.services.downloads import parse_address

HERE = Path()


def file_at(text: str, folder: Path = HERE) -> Path | None:
    """Return the file that `text` names, starting from `folder`, if there is one."""
    try:
        path = folder / Path(text).expanduser()
        return path if path.is_file() else None
    except (OSError, RuntimeError, ValueError):
        return None


def files_at(text: str, folder: Path = HERE) -> list[Path]:
    """List the files that a name, a folder or a pattern such as ``20*.csv`` stands for.

    A bundled station's name means that station, even beside a folder of the same name.
    """
    if file := file_at(text, folder):
        return [file]
    if not text or text.lower() in catalogue().index:
        return []
    try:
        typed = Path(text).expanduser()
        pattern = f"{glob.escape(str(typed))}/*" if (folder / typed).is_dir() else str(typed)
        found = [folder / name for name in glob.glob(pattern, root_dir=folder)]  # noqa: PTH207
    except (OSError, RuntimeError, ValueError):
        return []
    # Excel keeps a file named ~$... beside each one that is open.
    found = [
        file for file in found if not (file.name.startswith("~$") or file.name.endswith(ACCOUNT))
    ]
    return sorted(file for file in found if file.is_file())


def located(text: str, folder: Path = HERE) -> str:
    """Return a part of a source so that it names from anywhere what it names from `folder`."""
    return str(folder / Path(text).expanduser()) if files_at(text, folder) else text


def parts(source: str, folder: Path = HERE) -> list[str]:
    """Split at each ``+`` that is not part of an existing file's name or of a coordinate."""
    pieces, found = source.split("+"), []
    while pieces:
        sizes = range(len(pieces), 1, -1)
        size = next((n for n in sizes if files_at("+".join(pieces[:n]).strip(), folder)), 1)
        while size < len(pieces) and re.fullmatch(r"[\w-]+:(.*,)? *", "+".join(pieces[:size])):
            size += 1
        found.append("+".join(pieces[:size]).strip())
        del pieces[:size]
    return found


def identity(source: str | Path) -> str:
    """Return a text that is equal for two spellings of the same source, with files' full paths."""
    return "+".join(
        str(Path(part).expanduser().resolve())
        if files_at(part)
        else str(parse_address(part) or part.lower())
        for part in parts(str(source))
    )
