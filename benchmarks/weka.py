"""Our five learners beside Weka's own command (Debian's ``weka`` package).

python benchmarks/weka.py agree [STATION]...  largest differences on whole records
python benchmarks/weka.py time                fit and predict on 36 years of days
python benchmarks/weka.py record              rewrite the fixtures in tests/models/weka/
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.metrics import root_mean_squared_error as rmse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import LinearSVR

import stationbook
from stationbook.features.lags import lags
from stationbook.features.subsets import best_subsets
from stationbook.models.additive import AdditiveRegression
from stationbook.models.m5p import M5P
from stationbook.models.subspace import RandomSubspace
from stationbook.models.weka_linear import WekaLinearRegression
from stationbook.stations.bundled import catalogue

FIXTURES = Path(__file__).parents[1] / "tests" / "models" / "weka"
LAGS = {"tmin": [1, 3, 4, 5, 6, 7, 8], "tmax": [1, 2, 3, 4, 5, 6, 8]}
SVR = LinearSVR(epsilon=0.001, tol=1e-6, max_iter=1_000_000, random_state=0)
LEARNERS = {
    "trees.M5P": M5P(),
    "functions.LinearRegression": WekaLinearRegression(),
    "meta.AdditiveRegression": AdditiveRegression(),
    "functions.SMOreg": TransformedTargetRegressor(
        make_pipeline(MinMaxScaler((-0.5, 0.5)), SVR), transformer=MinMaxScaler((-0.5, 0.5))
    ),
    "meta.RandomSubSpace": RandomSubspace(random_state=0),
}
BY_ROW = list(LEARNERS)[:4]


def split(series: pd.Series) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The first 75% of the complete rows and the rest, with the target in the last column."""
    rows = lags(series, LAGS[str(series.name)]).join(series).dropna()
    return rows[: len(rows) * 3 // 4], rows[len(rows) * 3 // 4 :]


def ours(learner: str, train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
    return LEARNERS[learner].fit(train.iloc[:, :-1], train.iloc[:, -1]).predict(test.iloc[:, :-1])


def weka(learner: str, train: pd.DataFrame, test: pd.DataFrame, *options: str) -> np.ndarray:
    """Weka's predictions for the test rows, to the three decimals that it prints."""
    with tempfile.TemporaryDirectory() as folder:
        header = "".join(f"@attribute {name} numeric\n" for name in train)
        for name, rows in ("train.arff", train), ("test.arff", test):
            text = f"@relation lags\n{header}@data\n{rows.to_csv(header=False, index=False)}"
            Path(folder, name).write_text(text, encoding="utf-8")
        command = ["weka", "-m", "1g", "-c", f"weka.classifiers.{learner}", "--"]
        command += ["-t", "train.arff", "-T", "test.arff", "-p", "0", *options]
        printed = subprocess.check_output(
            command, cwd=folder, encoding="utf-8", stderr=subprocess.PIPE
        )
    lines = printed.partition("error")[2].split("\n")
    return np.array([float(line.split()[2]) for line in lines if line.strip()])


def seconds(work: Callable[[], object], repeats: int = 3) -> pd.Series:
    """The least wall time and the least CPU time, a child process's included, of a few runs."""
    times = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), cpu_time()
        work()
        times.append({"wall": time.perf_counter() - wall, "cpu": cpu_time() - cpu})
    return pd.DataFrame(times).min()


def cpu_time() -> float:
    return time.process_time() + os.times().children_user + os.times().children_system


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("stations", nargs=-1)
@click.option("--learner", "learners", multiple=True, default=BY_ROW, type=click.Choice(BY_ROW))
def agree(stations: tuple[str, ...], learners: tuple[str, ...]) -> None:
    """Compare the predictions day by day."""
    print("station,target,learner,days,largest difference,days over 0.002,RMSE,Weka's RMSE")
    for station, target, learner in product(stations or ["tunis"], LAGS, learners):
        train, test = split(stationbook.load(station).data[target])
        mine, theirs = ours(learner, train, test), weka(learner, train, test)
        gap = np.abs(mine - theirs)
        print(
            f"{station},{target},{learner},{len(gap)},{gap.max():.4f},{(gap > 0.002).sum()},"
            f"{rmse(test[target], mine):.4f},{rmse(test[target], theirs):.4f}",
            flush=True,
        )


@main.command("time")
def time_() -> None:
    """Time both sides, then M5P on ten times the rows, then best subsets."""
    series = stationbook.load("champion", start=1983, end=2018).data["tmax"]
    train, test = split(series)
    mine = pd.DataFrame({name: seconds(partial(ours, name, train, test)) for name in LEARNERS}).T
    theirs = pd.DataFrame(
        {n: seconds(partial(weka, n, train, test), 1 if "SMO" in n else 3) for n in LEARNERS}
    ).T
    mine.loc["all five"], theirs.loc["all five"] = mine.sum(), theirs.sum()
    print(f"Seconds to fit {len(train)} rows and predict {len(test)}")
    print(pd.concat({"ours": mine, "weka": theirs, "ratio": theirs / mine}, axis=1).round(3))

    names = catalogue().index
    pooled = pd.concat([pd.concat(split(stationbook.load(n).data["tmax"])) for n in names])
    pooled = pooled.sample(frac=1, random_state=0)
    for rows in 13_000, 130_000:
        taken = seconds(partial(ours, "trees.M5P", pooled[:rows], pooled[:rows]))
        print(
            f"M5P on {len(pooled[:rows])} rows of the bundled stations: {taken.round(3).to_dict()}"
        )
    for count in 15, 20:
        taken = seconds(partial(best_subsets, lags(series, range(1, count + 1)), series))
        print(f"Best subsets of {count} lags: {taken.round(3).to_dict()}")


@main.command()
def record() -> None:
    """Save the rows that Weka was given and what it predicted."""
    FIXTURES.mkdir(exist_ok=True)
    for station, target in product(["tunis", "busan", "champion"], LAGS):
        train, test = split(stationbook.load(station, start=1991, end=2000).data[target])
        by_seed = [weka("meta.RandomSubSpace", train, test, "-S", str(s)) for s in range(1, 31)]
        np.savez_compressed(
            FIXTURES / f"{station}_{target}.npz",
            train=train,
            test=test,
            **{learner.split(".")[1]: weka(learner, train, test) for learner in BY_ROW},
            M5P_unsmoothed=weka("trees.M5P", train, test, "-U"),
            RandomSubSpace_rmse=[rmse(test[target], predicted) for predicted in by_seed],
        )


if __name__ == "__main__":
    main()
