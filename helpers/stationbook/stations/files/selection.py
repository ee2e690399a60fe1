"""One station out of a table that holds several."""

import re
from collections.abc import Mapping

import pandas as pd

from stationbook.errors import listed
from stationbook.stations.files.columns import Column, bare_name, having
from stationbook.stations.files.doubts import Doubt
from stationbook.stations.files.hints import Hints, plain
from stationbook.stations.files.table import Table


def labels(table: Table, columns: Mapping[int, Column]) -> list[int]:
    """List the columns that are headed as a station's, those with names before those with ids."""
    names = [at for at, header in enumerate(table.headers) if bare_name(header).endswith("name")]
    return list(dict.fromkeys(names + having(columns, "station")))


def unnamed_labels(cells: pd.DataFrame, free: list[int], stamps: pd.Series) -> list[int]:
    """Where dates repeat, list the columns that have just enough values to tell the rows apart."""
    if stamps.duplicated().mean() < 0.2:
        return []
    most, found = stamps.value_counts().max(), []
    for at in free:
        rows = pd.DataFrame({"date": stamps, "label": cells[at]})
        few = rows["label"].nunique() <= min(2 * most, len(rows) / 2)
        if few and rows["label"].notna().mean() > 0.95 and rows.duplicated().mean() < 0.02:
            found.append(at)
    return sorted(found, key=lambda at: not cells[at].head(50).str.contains(r"[^\W\d]{3}").any())


def select(cells: pd.DataFrame, among: list[int], hints: Hints) -> tuple[pd.DataFrame, str]:
    """Return the rows of the station that ``--select`` names, and its name; or all, and no name."""
    for at in among if hints.select else []:
        names = [name for name in cells[at].dropna().unique() if plain(name) == plain(hints.select)]
        if names:
            hints.used.add(("select", ""))
            return cells[cells[at].isin(names)], names[0].strip()
    return cells, ""


def title(table: Table, among: list[int], pattern: str) -> str:
    """Return the station's name, from a column that holds only that or from above the table."""
    for at in among:
        names = list({name.strip() for name in table.cells[at].dropna().unique()})
        if (
            len(names) == 1
            and re.search(r"[^\W\d]{3}", names[0])
            and not re.search(r"\d{4}", names[0])
        ):
            return names[0][:100]
    found = pattern and re.search(pattern, table.title)
    return found[found.lastindex or 0].strip(' ,;"\t\r')[:100] if found else ""


def check_one(
    cells: pd.DataFrame, shown: list[int], deciding: list[int], stamps: pd.Series, hints: Hints
) -> None:
    """Refuse rows of several stations, as told by the `deciding` columns."""
    rows = cells.loc[stamps.index]
    names = {at: {" ".join(name.split()) for name in rows[at].dropna().unique()} for at in shown}
    several = [at for at in shown if len(set(map(plain, names[at]))) > 1]
    if stamps.is_unique:
        if ("select", "") in hints.used:
            return
        # A label that comes and goes within one series says where each value came from.
        spells = {at: rows[at].ne(rows[at].shift()).sum() for at in several}
        several = [at for at in several if spells[at] <= 2 * len(names[at])]
    if set(several) & set(deciding):
        found = sorted(names[several[0]])
        wrong = f"None is {hints.select!r}. " if hints.select else ""
        raise Doubt(
            f"It holds {len(found)} stations: {listed(found, 20)}. {wrong}"
            'Choose one with --select "NAME".',
            select=rows[several[0]].mode().iloc[0],
        )
