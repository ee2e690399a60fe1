"""The forecaster beside its peers, on stations that nothing was tuned on.

    python data/extract.py wheels --others OTHERS
    python benchmarks/forecast.py prepare OTHERS FOLDER [NAME=SOURCE]...  export the stations
    python benchmarks/forecast.py run FOLDER [PEERS_PYTHON]  every forecast not yet in FOLDER
    python benchmarks/forecast.py report FOLDER           the manual's tables
    python benchmarks/forecast.py time FOLDER PEERS_PYTHON  the command beside AutoARIMA's fit

The stations are fixed by a rule: of those with 35 years' worth of days that span 1989-2023, in
the order of their ids, ten evenly spaced Korean ones (many variables) and three Japanese ones
(temperatures only). Each NAME=SOURCE adds a record from elsewhere. A record is cut to its last 35
whole years, and the last six are the test: 2018-2023 in East Asia. The Korean stations'
neighbours are the eight bundled Korean ones and the two islands furthest west in the Yellow Sea.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import pandas as pd

import stationbook
from stationbook.evaluation.intervals import coverage
from stationbook.evaluation.scores import score
from stationbook.evaluation.significance import block_bootstrap
from stationbook.features.calendar import season
from stationbook.features.recent import recent_weather
from stationbook.forecasting import plan_for, replay
from stationbook.models.blend import forecaster
from stationbook.stations.bundled import catalogue

CHOSEN = {"South Korea": 10, "Japan": 3}
ISLANDS = ["백령도", "흑산도"]  # Baengnyeongdo and Heuksando
PEERS_SCRIPT = Path(__file__).with_name("forecast_peers.py")
folder_argument = click.argument("folder", type=click.Path(path_type=Path))


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("others", type=click.Path(exists=True, path_type=Path))
@folder_argument
@click.argument("elsewhere", nargs=-1)
def prepare(others: Path, folder: Path, elsewhere: tuple[str, ...]) -> None:
    index = pd.read_csv(others / "index.tsv", sep="\t", index_col="id", encoding="utf-8")
    long = index.query("first <= '1989-01-01' and last >= '2023-12-31' and years >= 35")
    stations = []
    for country, n in CHOSEN.items():
        ids = long.index[long["country"] == country]
        stations += list(ids[(2 * np.arange(n) + 1) * len(ids) // (2 * n)])
    bundled = list(catalogue().query("country == 'South Korea'").index)
    neighbours = bundled + list(index.index[index["place"].isin(ISLANDS)])
    (folder / "records").mkdir(parents=True, exist_ok=True)
    for name in stations + neighbours:
        source = name if name in bundled else others / f"{name}.csv"
        record = stationbook.load(source, start=1989, end=2023)
        record.data.to_csv(folder / "records" / f"{name}.csv")
    for name, source in (each.split("=", 1) for each in elsewhere):
        data = stationbook.load(source).data
        last = (data["tmean"].last_valid_index() + pd.Timedelta(days=1)).year - 1
        stations.append(f"elsewhere_{name}")
        data = data.loc[str(last - 34) : str(last)].dropna(axis="columns", how="all")
        data.to_csv(folder / "records" / f"{stations[-1]}.csv")
    for name, ids in {"stations": stations, "neighbours": neighbours}.items():
        (folder / f"{name}.txt").write_text("\n".join(ids), encoding="utf-8")


def listed(folder: Path, what: str) -> list[str]:
    return (folder / f"{what}.txt").read_text(encoding="utf-8").split()


def ours(folder: Path, station: str, experiment: str) -> pd.DataFrame:
    """The test rows of ``own_station`` at 14 horizons, or of ``with_neighbours`` at day 1."""
    path = folder / experiment / f"{station}.csv.gz"
    if not path.exists():
        alone = experiment == "own_station"
        names = [] if alone else [name for name in listed(folder, "neighbours") if name != station]
        record, *near = (
            stationbook.load(folder / "records" / f"{n}.csv") for n in [station, *names]
        )
        known = recent_weather(record.data, "tmean", [other.data for other in near])
        first = f"{record.data.index[-1].year - 5}-01-01"
        table = replay(forecaster, known, plan_for(record, "tmean", first), 14 if alone else 1)
        path.parent.mkdir(exist_ok=True)
        table[table["date"] >= first].to_csv(path, index=False, float_format="%.4f")
    return pd.read_csv(path, parse_dates=["date"]).assign(station=station)


@main.command()
@folder_argument
@click.argument("peers_python", required=False)
def run(folder: Path, peers_python: str | None) -> None:
    stations = listed(folder, "stations")
    korean = [name for name in stations if name.startswith("korea")]
    for station in stations:
        for experiment in ["own_station", "with_neighbours"][: 1 + (station in korean)]:
            ours(folder, station, experiment)
    if not peers_python:
        return
    work = dict.fromkeys(["auto_arima", "mlforecast_lags", "mlforecast_best"], stations)
    for peer, names in (work | {"mlforecast_neighbours": korean, "chronos": korean[:2]}).items():
        subprocess.run([peers_python, PEERS_SCRIPT, peer, folder, *names], check=True)


def day_one_errors(folder: Path, station: str) -> pd.DataFrame:
    """A column of errors for every forecaster that has been run, on the days that ours issues."""
    rows = ours(folder, station, "own_station").query("horizon == 1")
    wide = rows.pivot(index="date", columns="model", values="predicted")[["persistence", "blend"]]
    if (folder / "with_neighbours" / f"{station}.csv.gz").exists():
        near = ours(folder, station, "with_neighbours").query("model == 'blend'")
        wide["blend_neighbours"] = near.set_index("date")["predicted"]
    for path in sorted(folder.glob(f"*/{station}.csv")):
        if path.parent.name != "records":
            wide[path.parent.name] = pd.read_csv(path, index_col=0, parse_dates=True)["predicted"]
    return wide.sub(rows.groupby("date")["observed"].first(), axis=0)


def show(title: str, table: pd.DataFrame, digits: int = 3) -> None:
    click.echo(f"\n{title}\n{table.round(digits).to_string()}")


def with_medians(table: pd.DataFrame) -> pd.DataFrame:
    by_country = table.groupby(lambda name: f"median, {name.split('_')[0]}", sort=False).median()
    return pd.concat([table, by_country, table.median().to_frame("median, all").T])


@main.command()
@folder_argument
def report(folder: Path) -> None:
    errors = {name: day_one_errors(folder, name) for name in listed(folder, "stations")}
    mse = pd.DataFrame({name: (table**2).mean() for name, table in errors.items()}).T
    rmse = mse.drop(columns="chronos", errors="ignore") ** 0.5
    show("Day-1 RMSE (°C)", rmse)
    peers = rmse.filter(["auto_arima", "mlforecast_lags", "mlforecast_best"])
    show("Blend's RMSE below (%)", with_medians(100 - peers.rdiv(100 * rmse["blend"], axis=0)), 1)
    near = mse.filter(like="neighbours").dropna()
    if "auto_arima" in mse:
        show("MSE over AutoARIMA's", with_medians(near.div(mse["auto_arima"], axis=0).dropna()))
    for name, table in errors.items():
        if "chronos" in table:
            squared = table.dropna(subset="chronos") ** 2
            # The days are a fortnight apart, so each is resampled alone.
            draws = pd.concat([squared.mean().to_frame().T, block_bootstrap(squared, block=1)])
            gain = 1 - (draws["blend"] / draws["chronos"]) ** 0.5
            show(
                f"RMSE at {name} on Chronos-2's {len(squared)} days; ours is {gain.iloc[0]:.1%} "
                f"below it (95% interval {gain.quantile(0.025):.1%} to {gain.quantile(0.975):.1%})",
                draws.head(1) ** 0.5,
            )

    table = pd.concat([ours(folder, name, "own_station") for name in errors], ignore_index=True)
    scores = score(table, by=["station", "horizon"])["rmse"].unstack("model")
    gains = 100 - scores[["climatology", "damped_persistence"]].rdiv(100 * scores["blend"], axis=0)
    pooled = table.query("model == 'blend'").drop(columns="station")
    by_season = coverage(pooled.assign(season=season(pooled["date"])), by=["horizon", "season"])
    covered = by_season["coverage"].unstack("season").droplevel("model")
    covered.insert(0, "all", coverage(pooled, by="horizon")["coverage"].droplevel("model"))
    late = pooled[pooled["horizon"] >= 4].assign(horizon=4)
    by_month = coverage(late.assign(month=late["date"].dt.month), by="month")["coverage"]
    show("Coverage at days 4 to 14 (%)", 100 * by_month.unstack("month"), 1)
    show("Blend's RMSE below (%)", gains.groupby("horizon").agg(["median", "min"]), 1)
    show(f"Coverage (%); {pooled['lower'].isna().sum()} rows lack an interval", 100 * covered, 1)


@main.command("time")
@folder_argument
@click.argument("peers_python")
def timing(folder: Path, peers_python: str) -> None:
    """Wall time of the whole command on Busan's 35 years, then of AutoARIMA's fit on 29 of them."""
    command = [shutil.which("stationbook", path=Path(sys.executable).parent) or "stationbook"]
    for more in ([], ["--neighbour", "nearby"]):
        began = time.perf_counter()
        arguments = ["forecast", "busan", "--days", "14", *more]
        subprocess.run(command + arguments, check=True, capture_output=True)
        click.echo(f"{' '.join(arguments)}: {time.perf_counter() - began:.1f} s")
    with tempfile.TemporaryDirectory() as fresh:
        shutil.copytree(folder / "records", Path(fresh) / "records")
        subprocess.run([peers_python, PEERS_SCRIPT, "auto_arima", fresh, "busan"], check=True)


if __name__ == "__main__":
    main()
