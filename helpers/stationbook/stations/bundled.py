"""The stations that come with the book."""

import pandas as pd

from stationbook.paths import DATA
from stationbook.stations.station import Station


def catalogue() -> pd.DataFrame:
    """List the bundled stations.

    Returns
    -------
    pandas.DataFrame
        Indexed by ``id``: ``title``, ``country``, approximate ``latitude`` and ``longitude``,
        ``first`` and ``last`` day, ``variables``, ``provider``, ``terms``, the ``package`` that
        the record came through, and the ``edits`` made to it.
    """
    return pd.read_csv(DATA / "catalogue.csv", index_col="id", encoding="utf-8")


def read_bundled(name: str) -> Station:
    """Read a bundled station as it is stored, before the quality checks."""
    entry = catalogue().loc[name]
    data = pd.read_csv(DATA / f"{name}.csv.gz", index_col="date", parse_dates=True)
    return Station(
        name,
        data.astype(float).asfreq("D"),
        source=f"{entry['title']}, {entry['country']} (bundled)",
        credit=f"{entry['provider']}, through the package {entry['package']}; edited.",
        kind="observations",
        notes=(entry["edits"],),
        title=entry["title"],
    )
