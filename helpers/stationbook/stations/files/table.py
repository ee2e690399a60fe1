"""Find the table in delimited text: its separator, its header and its rows."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import pandas as pd

from stationbook.errors import InputError
from stationbook.stations.files import aligned
from stationbook.stations.files.dates import DATED
from stationbook.stations.files.headings import Heading, best_heading, filled
from stationbook.stations.files.layouts import MAX_CELLS

TOP_LINES, HEADER_ROWS, MAX_COLUMNS, MAX_ROWS = 600, 5, 1000, 5_000_000
MAX_DIFFERENT = 20_000_000


class NoTable(InputError):
    """The text is something else than a table, such as a description of one."""


@dataclass
class Table:
    """A table as text.

    Attributes
    ----------
    title, footer : str
        The lines above the header, and the last lines of the file.
    headers : list of str
        With the unit in brackets, whether it stood there or in a row below.
    cells : pandas.DataFrame
        Text or NaN, in columns numbered as `headers`.
    separator : str
    named : bool
        Whether the columns have names. If not, the headers are ``#1``, ``#2`` and so on.
    unfolded : bool
        Whether its column ``value`` was made from one column a month, or one a day.
    """

    title: str
    headers: list[str]
    cells: pd.DataFrame
    separator: str
    footer: str = ""
    named: bool = True
    unfolded: bool = False


class _Row(NamedTuple):
    line: int
    cells: list[str]
    is_data: bool


class _Layout(NamedTuple):
    """Where a table may be: the lines on which its header and its values start."""

    separator: str
    heading: Heading | None
    top: int
    start: int
    width: int
    spans: aligned.Spans
    rows: int = 0

    @property
    def meanings(self) -> int:
        return self.heading.meanings if self.heading else -1


def find_table(content: bytes) -> Table:
    """Read the table in `content`, below any titles."""
    if not content[:10_000].strip():
        raise NoTable("It is empty.")
    raw = content[:500_000].splitlines(keepends=True)[:TOP_LINES]
    if any(b"\0" in line for line in raw[:3]):
        raise NoTable("It is not text or a workbook. Save it as CSV or .xlsx.")
    lines = [line.decode("utf-8", "replace") for line in raw]
    found = [each for separator in ",;\t|" if (each := _layout(lines, separator))]
    if not any(each.rows >= 3 for each in found) and (spaced := _layout(lines, " ")):
        found += [spaced] if spaced.rows >= 3 or not any(each.heading for each in found) else []
    if not found:
        raise NoTable("No table was found in it: that takes rows that each have a date and values.")
    layout = max(found, key=lambda x: (x.rows >= 3, x.meanings, x.width))
    numbered = [f"#{at + 1}" for at in range(layout.width)]
    headers = layout.heading.names if layout.heading else numbered
    start = sum(map(len, raw[: layout.start]))
    footer = content[max(start, len(content) - 4000) :].decode("utf-8", "replace")
    cells = _cells(content, start, len(headers), layout)
    title = "".join(lines[: layout.top])
    return Table(title, headers, cells, layout.separator, footer, named=bool(layout.heading))


def from_frame(frame: pd.DataFrame) -> Table:
    """Take a frame as the table that it would be in a file, its index included."""
    if isinstance(frame.index, pd.PeriodIndex):
        frame = frame.to_timestamp()
    if frame.index.nlevels == 1 and frame.index.inferred_type != "integer":
        dated = frame.index.inferred_type in ("datetime64", "datetime", "date")
        frame = frame.reset_index(names="date" if dated else None, allow_duplicates=True)
    elif any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    _check_extent(*frame.shape)
    headers = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame]
    cells = frame.astype(str).astype(object).mask(frame.isna())
    cells = cells.set_axis(range(len(headers)), axis=1).reset_index(drop=True).dropna(how="all")
    if cells.empty:
        raise NoTable("It is empty.")
    return Table("", [header.strip() for header in headers], cells, ",")


def _check_extent(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"It has more than the limit of {MAX_COLUMNS:,} columns.")
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise InputError(
            f"With {rows:,} rows of {columns} columns, it is past the limit of {MAX_ROWS:,} rows "
            f"or {MAX_CELLS:,} cells. Keep one station and the columns that you need."
        )


def _cells(content: bytes, start: int, width: int, layout: _Layout) -> pd.DataFrame:
    _check_extent(max(content.count(b"\n", start), content.count(b"\r", start) // 2), width)
    separator, body = layout.separator, memoryview(content)[start:]
    if separator == " ":
        body = memoryview(aligned.with_blanks_marked(bytes(body), width, layout.spans))
    # One more column than the header has shows whether any row spills over.
    names = separator.join(map(str, range(width + 1))).encode("ascii")
    try:
        chunks = pd.read_csv(
            io.BytesIO(b"\n".join([names, body])),
            sep=r"\s+" if separator == " " else separator,
            usecols=range(width + 1),
            index_col=False,
            dtype=object,
            skipinitialspace=True,
            encoding="utf-8",
            chunksize=max(500_000 // width, 1),
        )
        with chunks:
            cells = pd.concat(_within_memory(chunks)).rename(columns=int)
    except pd.errors.ParserError as error:
        if "out of memory" in str(error):
            raise MemoryError from error
        raise InputError(f"Its rows cannot be told apart ({error}).") from error
    beyond = pd.to_numeric(cells.pop(width).dropna(), errors="coerce").dropna()
    for _, row in cells.loc[beyond.index[:100]].iterrows():
        if _is_data(row.dropna().str.strip().tolist()):
            raise InputError(
                f"The row that starts {separator.join(row.dropna()[:4])!r} has more values than "
                "the header has names. With decimal commas, separate the columns by semicolons."
            )
    cells = cells.dropna(how="all")
    # Closing lines with one cell, such as a legend, are no rows.
    last = cells.tail(100).count(axis=1)
    return cells.loc[: last.index[last > 1].max()] if (last > 1).any() else cells


def _within_memory(chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Count the different cells of each chunk, as each takes memory of its own."""
    different = 0
    for chunk in chunks:
        if (different := different + chunk.nunique().sum()) > MAX_DIFFERENT:
            raise InputError(
                f"It is past the limit of {MAX_DIFFERENT:,} different values. Keep the columns "
                "that you need, or round them."
            )
        yield chunk


def _is_data(cells: list[str]) -> bool:
    """Tell a row of values: it has a date, or is all numbers that do not just count its columns."""
    if len(cells) > 1 and any(map(DATED.fullmatch, cells)):
        return True
    numbers = [cell for cell in cells if cell]
    counting = numbers[:12] == [str(n) for n in range(1, 13)]
    plain = all(re.fullmatch(r"[-+]?[\d.,]+", cell) for cell in numbers)
    return len(numbers) >= 4 and plain and not counting


def _rows(lines: list[str], separator: str) -> list[_Row]:
    if separator == " ":
        lines = [" ".join(_uncommented(line).split()) for line in lines]
    elif not any(separator in line for line in lines):
        return []
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, at = [], 0
    try:
        for row in reader:
            cells = [" ".join(cell.split()) for cell in row]
            if not re.fullmatch(r"[-=_+:]*", "".join(cells)):  # neither empty nor a ruled line
                rows.append(_Row(at, cells, _is_data(cells)))
            at = reader.line_num
    except csv.Error:
        pass
    return rows


def _uncommented(line: str) -> str:
    return re.sub(r"^[#@!]", " ", line)


def _layout(lines: list[str], separator: str) -> _Layout | None:
    """Find the first stretch of values under meaningful names, or else under any or none."""
    rows = _rows(lines, separator)
    starts = [n for n, row in enumerate(rows) if row.is_data and not (n and rows[n - 1].is_data)]
    found: list[_Layout] = []
    for start in starts[:20]:
        before = reversed(rows[max(start - HEADER_ROWS, 0) : start])
        above = list(takewhile(lambda row: not row.is_data, before))[::-1]
        data = list(takewhile(lambda row: row.is_data, rows[start:]))
        layout = _headed(lines, separator, above, data)
        if found and not layout.heading and layout.width <= found[-1].width:
            found[-1] = found[-1]._replace(rows=found[-1].rows + layout.rows)
        else:
            found.append(layout)
    if not found:
        return None
    # A short stretch under no meaningful names, such as a station's position, is part of the title.
    tables = [each for each in found[:-1] if each.rows >= 10 or each.meanings >= 2] + found[-1:]
    if tables[0].rows >= 50:
        return tables[0]
    return max(tables, key=lambda each: (min(each.meanings, 2), each.rows >= 3))


def _headed(lines: list[str], separator: str, above: list[_Row], data: list[_Row]) -> _Layout:
    values = [row.cells for row in data[:20]]
    width = max(map(filled, values))
    _check_extent(0, width)
    heading, spans = best_heading([row.cells for row in above], values), []
    if separator == " ":
        over = [_uncommented(lines[row.line]) for row in above]
        body = [lines[row.line] for row in data]
        spans = aligned.spans(over, body)
        if spans and over:
            names, cells = ([aligned.spread(x, spans) for x in part] for part in (over, body[:20]))
            lined_up = best_heading(names, cells)
            if lined_up and lined_up.meanings >= (heading.meanings if heading else 0):
                heading = lined_up
            else:
                spans = []
    if not heading:
        width = len(spans) or max(len(row.cells) for row in data)
    top = above[heading.row].line if heading else data[0].line
    return _Layout(separator, heading, top, data[0].line, width, spans, len(data))
