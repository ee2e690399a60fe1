"""Find the table in delimited text: its separator, its header and its rows."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from stationbook.errors import InputError
from stationbook.stations.files.columns import name_of, recognise
from stationbook.stations.files.dates import DATED, month_number

TOP_LINES, MAX_COLUMNS = 300, 1000


@dataclass
class Table:
    """A table as text.

    Attributes
    ----------
    title : str
        The lines above the header.
    headers : list of str
        With the unit in brackets, whether it stood there or in a row below.
    cells : pandas.DataFrame
        Text or NaN, in columns numbered as `headers`.
    separator : str
    by_month : bool
        Whether it was unfolded from one column a month.
    """

    title: str
    headers: list[str]
    cells: pd.DataFrame
    separator: str
    by_month: bool = False


def find_table(content: bytes, header: str = "") -> Table:
    """Read the table in `content`, below any titles.

    The header is the row with the most names that mean something, among those just above dates.
    """
    if not content[:10_000].strip():
        raise InputError("It is empty.")
    raw = content[:500_000].splitlines(keepends=True)[:TOP_LINES]
    if any(b"\0" in line for line in raw[:3]):
        raise InputError("It is not text or an .xlsx workbook. Save it as one of those.")
    lines = [line.decode("utf-8", "replace") for line in raw]
    found = [each for separator in ",;\t|" for each in _candidates(lines, separator)]
    if not (found := list(_named(lines, header)) or found or list(_candidates(lines, " "))):
        raise InputError(
            "No table was found in it: that takes a row of column names, and below it rows that "
            "each have a date and values."
        )
    _, separator, top, headers, start = max(found, key=lambda each: each[0])
    width, body = len(headers), content[sum(map(len, raw[:start])) :]
    if separator == " ":
        _check_aligned(body, width)
    # One more column than the header has shows whether any row spills over.
    names = separator.join(map(str, range(width + 1))).encode("ascii")
    try:
        cells = pd.read_csv(
            io.BytesIO(names + b"\n" + body),
            sep=r"\s+" if separator == " " else separator,
            usecols=range(width + 1),
            index_col=False,
            dtype=object,
            skipinitialspace=True,
            encoding="utf-8",
        ).rename(columns=int)
    except pd.errors.ParserError as error:
        raise InputError(f"Its rows cannot be told apart ({error}).") from error
    spilt = cells[pd.to_numeric(cells.pop(width), errors="coerce").notna()]
    if len(spilt):
        raise InputError(
            f"The row that starts {separator.join(spilt.iloc[0].dropna()[:4])!r} has more values "
            "than the header has names. With decimal commas, separate the columns by semicolons."
        )
    cells = cells.dropna(how="all")
    table = Table("".join(lines[:top]), headers, cells, separator)
    return _unfold(table)


def from_frame(frame: pd.DataFrame) -> Table:
    """Take a frame as the table that it would be in a file, its index included."""
    if isinstance(frame.index, pd.PeriodIndex):
        frame = frame.to_timestamp()
    if frame.index.nlevels == 1 and frame.index.inferred_type != "integer":
        dated = frame.index.inferred_type in ("datetime64", "datetime", "date")
        frame = frame.reset_index(names="date" if dated else None, allow_duplicates=True)
    elif any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    headers = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame]
    cells = frame.astype(str).astype(object).mask(frame.isna())
    cells = cells.set_axis(range(len(headers)), axis=1).reset_index(drop=True).dropna(how="all")
    if cells.empty:
        raise InputError("It is empty.")
    return _unfold(Table("", [header.strip() for header in headers], cells, ","))


def _named(
    lines: list[str], header: str
) -> Iterator[tuple[tuple[int, int], str, int, list[str], int]]:
    """Yield the rows of data that have as many cells as `header` has names."""
    names = [name.strip() for name in header.split(",")]
    for at, line in enumerate(lines if header else []):
        for separator in ",;\t| ":
            cells = line.split(separator.strip(" ") or None)
            if len(cells) == len(names) and any(DATED.fullmatch(c.strip()) for c in cells):
                yield (0, 0), separator, at, names, at


def _check_aligned(content: bytes, width: int) -> None:
    """Between spaces a blank cell leaves no mark, and the values after it would slide left."""
    lines = [line.rstrip() for line in content.decode().splitlines()]
    full = min((len(line) for line in lines if len(line.split()) >= width), default=0)
    for line in lines:
        cells = line.split()
        if 1 < len(cells) < width and len(line) >= full and DATED.fullmatch(cells[0]):
            raise InputError(
                f"The row {line[:60]!r} has fewer values than the header has names. Write missing "
                "values as NA, or separate the columns by commas."
            )


def _candidates(
    lines: list[str], separator: str
) -> Iterator[tuple[tuple[int, int], str, int, list[str], int]]:
    """Yield the score, separator, line, names and first line of data of each possible header."""
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, at = [], 0
    try:
        for row in reader:
            row = [" ".join(cell.split()) for cell in row]
            if any(row):
                rows.append((at, row, len(row) > 1 and any(map(DATED.fullmatch, row))))
            at = reader.line_num
    except csv.Error:
        return
    for index, (top, names, dated) in enumerate(rows):
        following = rows[index + 1 : index + 5]
        first = next((n for n, (_, _, is_data) in enumerate(following) if is_data), None)
        if dated or first is None or len(names) < 2:
            continue
        if len(names) > MAX_COLUMNS:
            raise InputError(f"It has more than the limit of {MAX_COLUMNS:,} columns.")
        by_month = len(set(map(month_number, names)) - {None}) == 12
        score = sum(bool(recognise(name)) for name in names) + 12 * by_month, sum(map(bool, names))
        for _, units, _ in following[:first]:
            # USGS has column widths such as "14n" where others have units.
            if len(units) > 1 and not re.fullmatch(r"\d+[sdn]", units[-1]):
                units = [""] * (len(names) - len(units)) * (separator == " ") + units
                units = [unit.strip("()[]-") for unit in units] + [""] * len(names)
                names = [
                    f"{name} ({unit})" if unit and f"({unit})" not in name else name
                    for name, unit in zip(names, units, strict=False)
                ]
        yield score, separator, top, names, following[first][0]


def _unfold(table: Table) -> Table:
    """Turn one row a year and one column a month into one row a month."""
    months = {at: n for at, header in enumerate(table.headers) if (n := month_number(header))}
    if sorted(months.values()) != list(range(1, 13)):
        return table
    years = table.cells.apply(lambda cells: cells.str.fullmatch(r"\s*[12]\d{3}\s*").sum())
    names = [name_of(header) for header in table.headers]
    if "day" in names or min(months) == 0:
        raise InputError("A table with one column a month needs one row a year, the year first.")
    year = names.index("year") if "year" in names else years[: min(months)].idxmax()
    rows = table.cells.rename(columns={year: "year"})
    # NASA POWER stacks such tables, and names each one's variable in a column.
    rows["name"] = rows[names.index("parameter")] if "parameter" in names else "value"
    rows["repeat"] = rows.groupby(["name", "year"]).cumcount()
    long = rows.melt(["year", "repeat", "name"], list(months), var_name="month").dropna()
    long["month"] = long["month"].map(months).astype(str)
    cells = long.pivot(index=["year", "month", "repeat"], columns="name", values="value")
    cells = cells.droplevel("repeat").reset_index().astype(object)
    headers = list(cells.columns)
    title = f"{table.title}\n{table.headers[year]}"
    return Table(title, headers, cells.set_axis(range(len(headers)), axis=1), table.separator, True)
