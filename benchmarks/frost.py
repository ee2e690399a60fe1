"""Chances of frost, and forecasts from a short record, on stations that nothing was tuned on.

    python benchmarks/frost.py FOLDER

FOLDER is what ``forecast.py prepare`` wrote. Both parts forecast tomorrow's ``tmin``.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import stationbook
from stationbook.errors import CannotRun
from stationbook.evaluation.scores import score
from stationbook.features.recent import recent_weather
from stationbook.forecasting import chance, plan_for, replay, running_early, verify
from stationbook.models.blend import forecaster
from stationbook.stations.station import Station

FEWEST_FROSTS = 30  # for a station to count in the median
PIECES = 4  # of 18 months, from each record, starting in four different seasons


def frosts(record: Station) -> tuple[pd.DataFrame, pd.Series]:
    """The backtest of the last six years, with its chances, and their verification."""
    data = record.data.drop(columns=running_early(record.data, "tmin"))
    plan = plan_for(record, "tmin", f"{data.index[-1].year - 5}-01-01")
    rows = replay(forecaster, recent_weather(data, "tmin"), plan, days=1)
    rows = rows[(rows["model"] == "blend") & (rows["date"] >= plan.test_start)]
    return rows.assign(below_0=chance(rows, below=0)), verify(rows, data["tmin"], below=0).iloc[0]


def short(record: Station, piece: int) -> pd.DataFrame | None:
    """Months 13 to 18 of a record that is cut to begin some years before its end."""
    start = record.data.index[-1] - pd.DateOffset(months=19 + 15 * piece)
    data = record.data.loc[start : start + pd.DateOffset(months=18)].dropna(axis=1, how="all")
    since = start + pd.DateOffset(months=12)
    try:
        return stationbook.forecast(replace(record, data=data), "tmin", 1, since=since).past
    except CannotRun:  # The piece fell in a long gap.
        return None


def read(folder: Path) -> dict[str, Station]:
    names = (folder / "stations.txt").read_text(encoding="utf-8").split()
    records = {name: stationbook.load(folder / "records" / f"{name}.csv") for name in names}
    return {name: record for name, record in records.items() if "tmin" in record.data}


def report_short(records: dict[str, Station]) -> None:
    gains = {}
    for name, record in records.items():
        past = pd.concat([short(record, piece) for piece in range(PIECES)])
        scores, ours = score(past), past[past["model"] == "forecast"]
        gain = 1 - scores.loc["forecast", ["rmse", "mae"]] / scores.loc["persistence"]
        inside = ours["observed"].between(ours["lower"], ours["upper"]).mean()
        gains[name] = {"rmse": gain["rmse"], "mae": gain["mae"], "coverage": inside}
    table = pd.DataFrame(gains).T
    print("With 12 to 18 months: gain on persistence, and coverage")
    print(pd.concat([table, table.agg(["median", "mean"])]).round(3).to_string(), flush=True)


def report_frosts(records: dict[str, Station]) -> None:
    rows, scores = zip(*map(frosts, records.values()), strict=True)
    table = pd.DataFrame(scores, list(records))
    frosty = table[table["events"] >= FEWEST_FROSTS]
    print(f"\nFrost\n{table.round(3).to_string()}")
    print(f"Median Brier skill of {len(frosty)} stations: {frosty['brier_skill'].median():.3f}")
    pooled = pd.concat(rows, ignore_index=True).assign(frost=lambda rows: rows["observed"] < 0)
    fifths = pooled.groupby(np.minimum(pooled["below_0"] * 5 // 1, 4))
    print(fifths[["below_0", "frost"]].mean().assign(n=fifths.size()).round(3).to_string())


if __name__ == "__main__":
    stations = read(Path(sys.argv[1]))
    report_short(stations)
    report_frosts(stations)
