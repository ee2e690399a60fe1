"""`evaluate`, `judge`, `check` and a guided `forecast` on 2, 35 and 350 years, from a cold start.

    python benchmarks/lengths.py

The long record repeats Incheon's years, and the predictions and guidance are its own values with
noise, for the last fifth of it. They serve for timing only.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import stationbook

COMMAND = [sys.executable, "-c", "from stationbook.cli import main; main()"]
RIDGE = "from sklearn.linear_model import Ridge; from stationbook import evaluate; "
JOBS = {
    "evaluate": [sys.executable, "-c", RIDGE + "evaluate({'r': Ridge()}, 'record.csv').verdict"],
    "judge": [*COMMAND, "judge", "record.csv", "table.csv"],
    "check": [*COMMAND, "check", "record.csv"],
    "forecast": [*COMMAND, "forecast", "record.csv", "--guidance", "table.csv"],
}


def write(folder: Path, years: int) -> None:
    source = stationbook.load("incheon", start=1989, end=2020).data
    dates = pd.date_range(f"{2021 - years}", "2020-12-31", name="date")
    record = source.iloc[np.arange(-len(dates), 0) % len(source)].set_axis(dates)
    record.to_csv(folder / "record.csv")
    recent = record["tmean"].tail(len(dates) // 5).dropna()
    ahead = pd.Series(recent.iloc[-1], pd.date_range("2021", periods=7, name="date"))
    values, random = pd.concat([recent, ahead]), np.random.default_rng(0)
    tables = [
        pd.DataFrame({"horizon": n, "tmean": values + random.normal(0, 1 + n / 4, len(values))})
        for n in range(1, 8)
    ]
    pd.concat(tables).round(1).to_csv(folder / "table.csv")


if __name__ == "__main__":
    seconds = {}
    for years in (2, 35, 350):
        with TemporaryDirectory() as folder:
            write(Path(folder), years)
            for name, command in JOBS.items():
                began = time.perf_counter()
                subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
                seconds[name, years] = time.perf_counter() - began
    print(pd.Series(seconds).unstack().round(1))
