"""`evaluate` beside skforecast: three models at seven horizons, each side in a fresh process.

    python benchmarks/evaluate.py PEER_PYTHON

PEER_PYTHON is the interpreter of an environment made from benchmarks/peers.txt. Both sides fit the
same 21 models on the same rows, issue a forecast on each day of the last year, and add persistence.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge

LAGS, HORIZONS, ISSUES = 8, 7, 365
MODELS = {
    "ridge": Ridge(),
    "boosting": HistGradientBoostingRegressor(early_stopping=False),
    "forest": RandomForestRegressor(50, min_samples_leaf=10, random_state=0),
}


def ours(y: pd.Series) -> dict[str, np.ndarray]:
    from stationbook import evaluate
    from stationbook.features.lags import lags

    # skforecast trains every horizon on the same days of issue, so the rows are given by number.
    first = len(y) - ISSUES - HORIZONS - LAGS + 1
    split = [(np.arange(first - HORIZONS + 1), np.arange(first, first + ISSUES))]
    horizons = range(1, HORIZONS + 1)
    result = evaluate(
        MODELS,
        y.to_frame(),
        horizons=horizons,
        features=lambda d: lags(d, range(LAGS)),
        split=split,
    )
    rows = result.predictions.set_index("model")["predicted"]
    return {"mae": result.summary["mae"]} | {
        n: rows[n].to_numpy().reshape(HORIZONS, -1).T for n in MODELS
    }


def skforecast(y: pd.Series) -> dict[str, np.ndarray]:
    from skforecast.direct import ForecasterDirect
    from skforecast.model_selection import TimeSeriesFold, backtesting_forecaster
    from skforecast.recursive import ForecasterEquivalentDate

    folds = TimeSeriesFold(
        HORIZONS, len(y) - ISSUES - HORIZONS + 1, fold_stride=1, allow_incomplete_fold=False
    )
    rivals = {
        name: ForecasterDirect(model, steps=HORIZONS, lags=LAGS) for name, model in MODELS.items()
    }
    found = {}
    for name, rival in (rivals | {"persistence": ForecasterEquivalentDate(offset=1)}).items():
        _, table = backtesting_forecaster(
            rival, y, folds, "mean_absolute_error", show_progress=False, suppress_warnings=True
        )
        found[name] = table["pred"].to_numpy().reshape(-1, HORIZONS)
    return found


def skforecast_fits(y: pd.Series) -> dict[str, np.ndarray]:
    """Only the fitting, which no way of predicting could avoid."""
    from skforecast.direct import ForecasterDirect

    for model in MODELS.values():
        ForecasterDirect(model, steps=HORIZONS, lags=LAGS).fit(y[: -ISSUES - HORIZONS + 1])
    return {}


def measure(side: str, folder: Path) -> None:
    y = pd.read_csv(folder / "y.csv", index_col=0, parse_dates=True)["tmean"].asfreq("D")
    began = time.perf_counter()
    predicted = globals()[side](y)
    np.savez(folder / side, seconds=time.perf_counter() - began, **predicted)


def main(peer: str) -> None:
    import stationbook

    for _ in range(2):
        began = time.perf_counter()
        _ = stationbook.evaluate({"ridge": Ridge()}, "incheon").summary
        print(f"One ridge, one horizon, 35 years: {time.perf_counter() - began:.2f} s")
    for name, years in (("naha", 5), ("asahikawa", 35)):
        # skforecast takes no gaps, so both sides get the same filled series.
        y = stationbook.load(name).data["tmean"].interpolate().iloc[-years * 365 :]
        sides = {"ours": sys.executable, "skforecast": peer, "skforecast_fits": peer}
        with TemporaryDirectory() as folder:
            y.to_csv(Path(folder, "y.csv"))
            for side, python in sides.items():
                subprocess.run([python, __file__, side, folder], check=True)
            a, b, c = (dict(np.load(Path(folder, f"{side}.npz"))) for side in sides)
        gap = max(abs(a[model] - b[model]).max() for model in MODELS)
        print(
            f"{name}, {years} years: {a['seconds']:.1f} s against {b['seconds']:.1f} s, of which "
            f"fitting {c['seconds']:.1f} s; largest difference {gap:.0e} °C"
        )


if __name__ == "__main__":
    measure(sys.argv[1], Path(sys.argv[2])) if len(sys.argv) == 3 else main(sys.argv[1])
