"""Whatever holds a table (gzip, zip, a workbook, text in any encoding) becomes delimited text."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Sequence

from bs4.dammit import UnicodeDammit

from stationbook.errors import InputError
from stationbook.stations.files import replies

MAX_BYTES = 500_000_000
MAX_CELLS = 50_000_000
# Tried in turn. The library guesses at what is neither, which it can with enough text.
ENCODINGS = ["utf-8", "cp1252"]
ZIP, OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
FOR_PANDAS = {b"PAR1": "Parquet", b"CDF\x01": "netCDF", b"CDF\x02": "netCDF", b"\x89HDF": "netCDF"}


def check_size(size: int) -> None:
    """Refuse more than ``MAX_BYTES``."""
    if size > MAX_BYTES:
        raise InputError(
            f"It holds more than the limit of {MAX_BYTES // 10**6} MB (unpacked). Keep one "
            "station and the columns that you need."
        )


def unpack(content: bytes, encoding: str = "") -> dict[str, bytes]:
    """Return the tables in a file as delimited UTF-8, by the name of their sheet or part."""
    if kind := FOR_PANDAS.get(content[:4]):
        raise InputError(
            f"It is {kind}. Open it in Python, and give the DataFrame to stationbook.load."
        )
    try:
        if content.startswith(b"\x1f\x8b"):
            content = _gunzip(content)
        if content.startswith(OLD_WORKBOOK) or _is_workbook(content):
            parts, encoding = _sheets(content), "utf-8"
        else:
            parts = _unzip(content) if content.startswith(ZIP) else {"": content}
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"It is damaged or cut short ({error}).") from error
    return {
        f"{name} {label}".strip(): table
        for name, part in parts.items()
        for label, table in replies.tables(decoded(part, encoding).encode()).items()
    }


def decoded(content: bytes, encoding: str = "") -> str:
    """Return the text of a file, however a spreadsheet encoded it."""
    if not encoding:
        return UnicodeDammit(content, user_encodings=ENCODINGS).unicode_markup or ""
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(f"It is not in the encoding {encoding} ({error}).") from error


def _gunzip(content: bytes) -> bytes:
    # The last four bytes give the size; deflate cannot pack tighter than 1,032 to 1.
    if MAX_BYTES < int.from_bytes(content[-4:], "little") <= 1032 * len(content):
        raise InputError(f"It is cut short, or unpacks past the limit of {MAX_BYTES // 10**6} MB.")
    content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    check_size(len(content))
    return content


def _archive(content: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    check_size(sum(member.file_size for member in archive.infolist()))
    return archive


def _unzip(content: bytes) -> dict[str, bytes]:
    archive = _archive(content)
    names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
    return {name: archive.read(name) for name in names}


def _is_workbook(content: bytes) -> bool:
    """Tell an ``.xlsx`` file, and refuse one whose values span too large a grid."""
    if not content.startswith(ZIP) or "xl/workbook.xml" not in _archive(content).namelist():
        return False
    archive = _archive(content)
    for name in archive.namelist():
        # The size that a sheet declares counts formatted cells too, so it is only an upper bound.
        declared = re.findall(rb'dimension ref="\w+:([A-Z]+)(\d+)"', archive.open(name).read(2000))
        if "worksheets/" in name and not 0 < _span(declared) <= MAX_CELLS:
            cell = rb'<c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)><[vif]'
            if _span(m.groups() for m in re.finditer(cell, archive.read(name))) > MAX_CELLS:
                raise InputError(
                    f"A sheet's values span more than the limit of {MAX_CELLS:,} cells."
                )
    return True


def _span(cells: Iterable[Sequence[bytes]]) -> int:
    letters, rows = b"", 0
    for column, row in cells:
        letters, rows = max(letters, column, key=lambda x: (len(x), x)), max(rows, int(row))
    return rows * sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def _sheets(content: bytes) -> dict[str, bytes]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return {
            name: replies.as_csv(book.get_sheet_by_name(name, load_merged_cells=False).to_python())
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise InputError(f"The workbook cannot be read ({error}).") from error
