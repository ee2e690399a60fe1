"""Columns that are lined up with spaces, in which a blank cell shows only by its place."""

import re
from collections.abc import Sequence

import numpy as np

from stationbook.errors import InputError
from stationbook.stations.files.dates import DATED

Spans = list[tuple[int, int]]


def spans(above: Sequence[str], data: Sequence[str]) -> Spans:
    """Return where each column begins and ends, if the values and the last line above line up."""
    values = _runs(data)
    if len(values) < max(len(line.split()) for line in data):
        return []
    found: Spans = []
    for lines in range(1, min(len(above), 3) + 1):
        runs = _runs([*above[-lines:], *data])
        held = [sum(start <= at < stop for at, _ in values) for start, stop in runs]
        if max(held) > 1 or (found and len(runs) > len(found) + 1):  # a title
            break
        found = []
        for at, (start, stop) in enumerate(runs):
            # A word over no values, one space from the next, is the first word of a name.
            if at and not held[at - 1] and start - runs[at - 1][1] == 1:
                start = found.pop()[0]
            found.append((start, stop))
    return found if above else values


def spread(line: str, columns: Spans) -> list[str]:
    """Give each word of a line to the column that it stands in, or nearest to."""
    cells = [""] * len(columns)
    for word in re.finditer(r"\S+", line):
        shared = [min(stop, word.end()) - max(start, word.start()) for start, stop in columns]
        at = shared.index(max(shared))
        cells[at] = f"{cells[at]} {word[0]}".strip()
    return cells


def with_blanks_marked(body: bytes, width: int, columns: Spans) -> bytes:
    """Write NA for each blank cell, since otherwise the values after it would slide left."""
    lines = [line.rstrip() for line in body.decode().splitlines()]
    counts = [len(line.split()) for line in lines]
    full = min((len(line) for line, n in zip(lines, counts, strict=True) if n >= width), default=0)
    for at, line in enumerate(lines):
        if 1 < counts[at] < width and any(map(DATED.fullmatch, line.split()[:3])):
            cells = spread(line, columns) if columns else []
            if cells and not any(" " in cell for cell in cells):
                lines[at] = " ".join(cell or "NA" for cell in cells)
            elif len(line) >= full or counts[at] > 3:
                raise InputError(
                    f"The row {line[:60]!r} has fewer values than the header has names. Write "
                    "missing values as NA, or separate the columns by commas."
                )
    return "\n".join(lines).encode()


def _runs(lines: Sequence[str]) -> Spans:
    letters = np.array([line.rstrip() for line in lines]).view(np.uint32).reshape(len(lines), -1)
    edges = np.flatnonzero(np.diff(np.r_[0, (letters > ord(" ")).any(axis=0), 0])).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
