"""Corrected guidance beside the running bias and mlforecast.

    python benchmarks/guidance.py FOLDER [PEERS_PYTHON]

FOLDER holds magdeburg.csv with magdeburg_ecmwf.csv, and seoul/aws01.csv to aws15.csv with
aws01_ldaps.csv and so on: observations, and tables of forecasts. The manual names their sources.
Settings were chosen on Magdeburg and on Seoul's first eight stations.
"""

import io
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd

import stationbook
from stationbook.evaluation.scores import score
from stationbook.stations.forecasts import read_forecasts

MODELS = ["persistence", "guidance", "running_bias", "forecast"]
SCORED_DAYS = 60  # after a short overlap is reached
PEER = Path(__file__).with_name("guidance_peer.py")


def replayed(
    files: tuple[Path, Path], target: str, horizon: int, since: str, period: slice = slice(None)
) -> pd.DataFrame:
    """The guided forecasts at one horizon, with their baselines, from ``period`` of the record."""
    record = stationbook.load(files[0])
    record = replace(record, data=record.data.loc[period])
    guidance = read_forecasts(files[1])
    past = stationbook.forecast(record, target, horizon, guidance=guidance, since=since).past
    past = past[past["horizon"] == horizon]
    guided = past["date"].isin(past.loc[past["model"] == "guidance", "date"])
    return past[guided & past["model"].isin(MODELS)]


def with_peer(rows: pd.DataFrame, python: str, files: tuple[Path, Path]) -> pd.DataFrame:
    ours = rows[rows["model"] == "forecast"]
    about = [ours["target"].iloc[0], str(ours["horizon"].iloc[0]), f"{ours['date'].min():%Y-%m-%d}"]
    text = subprocess.run([python, PEER, *files, *about], check=True, stdout=subprocess.PIPE).stdout
    theirs = pd.read_csv(io.BytesIO(text), index_col=0, parse_dates=True)
    more = [ours.assign(model=name, predicted=ours["date"].map(theirs[name])) for name in theirs]
    return pd.concat([rows, *more])


def summary(rows: pd.DataFrame) -> pd.Series:
    rmse, ours = score(rows)["rmse"], rows[rows["model"] == "forecast"]
    inside = ours["observed"].between(ours["lower"], ours["upper"]).mean()
    ratio = rmse["forecast"] / rmse["running_bias"]
    return pd.Series({"n": len(ours), **rmse, "over_running_bias": ratio, "coverage": inside})


def after_overlap(files: tuple[Path, Path], target: str, start: str, days: int) -> pd.DataFrame:
    """The next forecasts once a record that begins at ``start`` has ``days`` of observations."""
    observed = stationbook.load(files[0], start=start).data[target].dropna().index
    period = slice(start, observed[: days + SCORED_DAYS][-1])
    return replayed(files, target, 1, f"{observed[days]:%Y-%m-%d}", period)


def main(folder: Path, python: str = "") -> None:
    magdeburg = [(folder / "magdeburg.csv", folder / "magdeburg_ecmwf.csv")]
    seoul = [
        (folder / "seoul" / f"aws{n:02}.csv", folder / "seoul" / f"aws{n:02}_ldaps.csv")
        for n in range(9, 16)
    ]
    cases = {f"Magdeburg, day {day}": (magdeburg, "tmean", day, "2010-01-01") for day in (1, 2)}
    cases |= {f"Seoul 9-15, {name}": (seoul, name, 1, "2015-01-01") for name in ("tmax", "tmin")}
    found = {}
    for name, (pairs, *settings) in cases.items():
        tables = {files: replayed(files, *settings) for files in pairs}
        parts = [with_peer(rows, python, key) if python else rows for key, rows in tables.items()]
        found[name] = summary(pd.concat(parts))
    print(pd.DataFrame(found).T.round(3).to_string(), flush=True)

    starts = [f"{day:%Y-%m-%d}" for day in pd.date_range("2002-02", "2012-12", freq="9MS")]
    cases = {f"Magdeburg, {n} days": (magdeburg, "tmean", starts, n) for n in (60, 180, 365)}
    for name in ("tmax", "tmin"):
        cases[f"Seoul 9-15, {name}, 60 days"] = (seoul, name, ["2013", "2014", "2015", "2016"], 60)
        cases[f"Seoul 9-15, {name}, 180 days"] = (seoul, name, ["2013", "2014"], 180)
    found = {}
    for name, (pairs, target, starts, days) in cases.items():
        parts = [after_overlap(files, target, start, days) for files in pairs for start in starts]
        ratios = pd.Series([summary(part)["over_running_bias"] for part in parts])
        spells = {"spells": len(parts), "over_2%": (ratios > 1.02).sum(), "worst": ratios.max()}
        found[name] = pd.concat([summary(pd.concat(parts)), pd.Series(spells)])
    print(f"\nThe {SCORED_DAYS} days after a short overlap")
    print(pd.DataFrame(found).T.round(3).to_string())


def timing(folder: Path) -> None:
    command = shutil.which("stationbook", path=Path(sys.executable).parent) or "stationbook"
    files = [folder / "magdeburg.csv", "--guidance", folder / "magdeburg_ecmwf.csv"]
    began = time.perf_counter()
    subprocess.run(
        [command, "forecast", *files, "--as-of", "2014-03-01"], check=True, capture_output=True
    )
    print(f"A guided 7-day forecast: {time.perf_counter() - began:.1f} s", flush=True)


if __name__ == "__main__":
    timing(Path(sys.argv[1]))
    main(Path(sys.argv[1]), *sys.argv[2:])
