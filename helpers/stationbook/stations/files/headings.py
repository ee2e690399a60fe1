"""The names of a table's columns, from the rows above its values."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from stationbook.stations.files.columns import BARE, KEYS, bare_name, recognise
from stationbook.stations.files.dates import CLOCK, WRITTEN, month_number
from stationbook.stations.files.numbers import BLANK, NUMBER

Row = Sequence[str]


class Heading(NamedTuple):
    """Names, how many meanings and different names they hold, and the row that they begin on."""

    meanings: int
    distinct: int
    names: list[str]
    row: int


def filled(row: Row) -> int:
    """Return the width of a row without its empty cells at the end."""
    return max((at + 1 for at, cell in enumerate(row) if cell), default=0)


def best_heading(above: Sequence[Row], data: Sequence[Row]) -> Heading | None:
    """Choose the row, or pair of rows, whose names mean most; None if none can be names.

    Whatever stands between the names and the values, such as units, is added in brackets.
    """
    width = max(map(filled, data))
    found = []
    for row, names in _spellings(above):
        names = _over_every_value(names, data, width)
        roles = {column.role for column in map(recognise, names) if column and column.rank != BARE}
        by_month = len(set(map(month_number, names)) - {None}) == 12
        words = {name.lower() for name in names if not NUMBER.fullmatch(name)}
        words = {word for word in words if not BLANK.fullmatch(word)}
        wordy = len(words) >= 2 or words and width == 2 and not names[0]
        narrow = filled(names) <= max(map(len, data)) + 1 or not names[width]  # notes at the side
        fits = narrow and len(names) >= width - 1 and filled(names) >= width / 2
        if len(roles) >= 2 or by_month or (wordy and fits):
            distinct = len(set(map(bare_name, names)) - {""})
            found.append(Heading(len(roles) + 12 * by_month, distinct, names, row))
    return max(found, key=lambda heading: heading[:2], default=None)


def _spellings(above: Sequence[Row]) -> Iterator[tuple[int, list[str]]]:
    """Yield each row as the names, and then each with the row over it read first."""
    rows = [at for at, row in enumerate(above) if filled(row) > 1]
    dated = [
        any((each := recognise(cell)) and each.role == "date" for cell in row) for row in above
    ]
    for at in (at for at in rows if dated[at] or not any(dated[at + 1 :])):
        yield at, _with_brackets(above[at], above[at + 1 :])
    for at in (at for at in rows if at - 1 in rows and filled(above[at - 1]) <= len(above[at])):
        upper = [*above[at - 1], *[""] * len(above[at])]
        merged = [next(filter(None, upper[n::-1]), "") for n in range(len(above[at]))]
        for first in (upper, merged):
            names = [_joined(*pair) for pair in zip(first, above[at], strict=False)]
            yield at - 1, _with_brackets(names, above[at + 1 :])


def _joined(upper: str, lower: str) -> str:
    own = recognise(lower)
    return lower if own and own.role in KEYS else f"{upper} {lower}".strip()


def _with_brackets(row: Row, below: Sequence[Row]) -> list[str]:
    names = list(row)
    for units in below:
        # USGS has column widths such as "14n" where others have units.
        if len(units) > 1 and not re.fullmatch(r"\d+[sdn]", units[-1]):
            cells = [unit.strip("()[]-") for unit in units[: len(names)]]
            names = [
                f"{name} ({unit})" if name and unit and f"({unit})" not in name else name or unit
                for name, unit in zip_longest(names, cells, fillvalue="")
            ]
    return names


def _over_every_value(names: list[str], data: Sequence[Row], width: int) -> list[str]:
    """Match names to values, where there is one too few or extra tabs line them up.

    No name stands over R's row names, nor over a time that follows its date after a space.
    """
    words = [name for name in names if name]
    if all(len(row) == len(words) < filled(names) for row in data) and names[0] and not names[1]:
        return words
    if len(names) != width - 1 or any(len(row) < width for row in data):
        return names
    first = recognise(names[0])
    if (
        all(CLOCK.fullmatch(row[1]) for row in data)
        and bare_name(names[min(1, width - 2)]) != "time"
    ):
        return [names[0], "time", *names[1:]]
    counted = [row[0] for row in data] == [str(n + 1) for n in range(len(data))]
    dated = all(WRITTEN.fullmatch(row[0]) for row in data) and first and first.role not in KEYS
    return ["", *names] if counted or dated else names
