"""Read real files without what makes them easy, and count the right, the refused and the wrong.

    python benchmarks/reading_blind.py FOLDER...

Each folder has an ``index.tsv`` whose column ``file`` lists its files, with ``select`` for a file
of several stations. The truth is the ordinary reading of each file. The trials:

- ``providers off``: no provider is known.
- ``no names``: also, the headers become c1, c2, ..., and the title and the legend go.

A file is read if its temperatures and dates agree with the truth, at once or after one ``Try:``.
"""

import shlex
import sys
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pandas as pd

from stationbook import load
from stationbook.errors import InputError
from stationbook.stations.files import parts, providers
from stationbook.stations.files.table import Table, find_table
from stationbook.stations.station import Station
from stationbook.stations.variables import AIR

SEVERAL = {
    "eccc/vancouver-toronto_bulk_concatenated.csv": "Toronto Intl A",
    "ndawn/all-stations_daily_2022-10-29_30d.csv": "Crary",
}


def without_names(content: bytes) -> Table:
    table = find_table(content)
    headers = [f"c{at + 1}" for at in range(len(table.headers))]
    return replace(table, headers=headers, title="", footer="", named=True)


def outcome(file: Path, select: str, truth: Station) -> tuple[str, str]:
    try:
        station, how = load(file, select=select), "read"
    except InputError as error:
        line = str(error).splitlines()[-1]
        if not line.startswith("Try: "):
            return "refused", str(error)
        station, how = load(file, select=select, column=shlex.split(line)[2::2]), "read after Try"
    # A midpoint, and the extremes of a day's readings, follow from the columns that are compared.
    notes = " ".join(station.notes)
    derived = ["tmean"] if "tmean is the midpoint of tmin" in notes else []
    derived += ["tmin", "tmax"] if "each day's readings give tmin, tmax" in notes else []
    names = [name for name in AIR if name in station.data and name not in derived]
    if not names and set(AIR) & set(truth.data):
        return "MISREAD", "no temperature, and no refusal"
    for name in names:
        ours, right = station.data[name].dropna(), truth.data.reindex(columns=AIR)[name].dropna()
        agrees = (ours - right).dropna().abs() <= 0.06
        # Without its provider's flags, a record keeps a few values that the truth has masked.
        if not agrees.mean() >= 0.99 or len(agrees) < 0.9 * len(ours):
            return "MISREAD", f"{name} agrees on {agrees.sum()} of {len(ours)} dates"
    return how, ", ".join(names)


def main(folders: list[str]) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for folder in map(Path, folders):
        index = pd.read_csv(folder / "index.tsv", sep="\t", keep_default_na=False)
        for row in index.to_dict("records"):
            file, select = folder / row["file"], row.get("select") or SEVERAL.get(row["file"], "")
            try:
                truth = load(file, select=select)
            except InputError:
                continue
            with ExitStack() as changes:
                for trial, change in [
                    ("providers off", mock.patch.object(providers, "known", list)),
                    ("no names", mock.patch.object(parts, "find_table", without_names)),
                ]:
                    changes.enter_context(change)
                    result, detail = outcome(file, select, truth)
                    counts[trial, result] += 1
                    print(f"{row['file']}, {trial}: {result}. {detail}")
    print(pd.Series(counts).unstack(fill_value=0))


if __name__ == "__main__":
    main(sys.argv[1:])
