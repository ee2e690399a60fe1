"""Day-1 forecasts of tmean by other libraries. Run it with the Python of ``peers.txt``.

    python benchmarks/forecast_peers.py PEER FOLDER STATION...

FOLDER is what ``forecast.py prepare`` wrote. Each result is saved there and is not made twice.
"""

import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

CHRONOS_EVERY, CHRONOS_CONTEXT = 15, 1096


def read(folder: Path, station: str) -> pd.DataFrame:
    return pd.read_csv(folder / "records" / f"{station}.csv", index_col="date", parse_dates=True)


def test_start(dates: pd.DatetimeIndex) -> pd.Timestamp:
    """A record's last six calendar years are its test."""
    return pd.Timestamp(dates[-1].year - 5, 1, 1)


def harmonics(dates: pd.DatetimeIndex) -> pd.DataFrame:
    angle = 2 * np.pi * dates.dayofyear / 365.25
    waves = {f"{f.__name__}{k}": f(k * angle) for k in (1, 2, 3) for f in (np.sin, np.cos)}
    return pd.DataFrame(waves, index=dates)


def auto_arima(folder: Path, station: str) -> pd.Series:
    """Chosen and fitted on the training years with three annual harmonics, then run forward."""
    from statsforecast.models import AutoARIMA

    tmean = read(folder, station)["tmean"].ffill().dropna()
    first = test_start(tmean.index)
    y, X, n = tmean.to_numpy(), harmonics(tmean.index).to_numpy(), (tmean.index < first).sum()
    began = time.perf_counter()
    model = AutoARIMA().fit(y[:n], X[:n])
    print(f"fit: {time.perf_counter() - began:.1f} s")
    one_step = model.forward(y, h=1, X=X, X_future=X[-1:], fitted=True)["fitted"]
    return pd.Series(one_step, tmean.index)[first:]


def chronos(folder: Path, station: str) -> pd.Series:
    """Zero-shot, from three years of every variable; only some days, as each takes seconds."""
    from chronos import Chronos2Pipeline

    data = read(folder, station)
    pipeline = Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")
    dates = data.loc[test_start(data.index) :].index[::CHRONOS_EVERY]
    contexts = [data[data.index < date].tail(CHRONOS_CONTEXT).to_numpy("f4").T for date in dates]
    _, means = pipeline.predict_quantiles(contexts, prediction_length=1, batch_size=32)
    return pd.Series([float(mean[data.columns.get_loc("tmean"), 0]) for mean in means], dates)


def _mlforecast(model: object, y: pd.Series, known: pd.DataFrame) -> pd.Series:
    """``model`` on the differenced target, its last three changes, the season and ``known``."""
    from mlforecast import MLForecast
    from mlforecast.target_transforms import Differences

    y = y.loc[y.first_valid_index() :]
    rows = known.shift().loc[y.index].join(harmonics(y.index).iloc[:, :2])
    rows = rows.assign(unique_id=0, y=y.ffill()).reset_index(names="ds")
    peer = MLForecast(
        {"model": model},
        freq="D",
        lags=[1, 2, 3],
        date_features=["dayofyear"],
        target_transforms=[Differences([1])],
    )
    # The library's own features for every day at once: one step ahead needs no recursion.
    table = peer.preprocess(rows, static_features=[], dropna=False).set_index("ds")
    table = table.loc[y.diff().dropna().index]
    X, train = table[peer.ts.features_order_], table.index < test_start(y.index)
    peer.fit_models(X[train], table["y"][train].to_numpy())
    return y.shift()[X.index[~train]] + peer.models_["model"].predict(X[~train])


def mlforecast_lags(folder: Path, station: str) -> pd.Series:
    """XGBoost with three days of every variable: what a careful user of the library would do."""
    from xgboost import XGBRegressor

    data = read(folder, station)
    known = pd.concat([data.shift(k).add_suffix(f"_{k}") for k in range(3)], axis=1)
    model = XGBRegressor(
        n_estimators=500,
        learning_rate=0.03,
        max_depth=6,
        min_child_weight=10,
        subsample=0.7,
        colsample_bytree=0.6,
        max_bin=64,
    )
    return _mlforecast(model, data["tmean"], known)


def mlforecast_best(folder: Path, station: str, neighbours: Sequence[str] = ()) -> pd.Series:
    """The best set-up found on Busan and Seoul: LightGBM, given derived features like ours."""
    from lightgbm import LGBMRegressor

    data = _level_pressure(read(folder, station))
    y, air = data["tmean"], data.reindex(columns=["tmin", "tmax", "dewpoint"])
    wider = data.assign(
        above=air["tmax"] - y,
        below=y - air["tmin"],
        shape=y - (air["tmin"] + air["tmax"]) / 2,
        night=air["tmin"] - air["dewpoint"],
    )
    anomalies = _anomalies(data)
    parts = [wider, wider.diff(), data.diff().shift(), anomalies]
    parts += [y - y.rolling(days, min_periods=1).mean() for days in (7, 30)]
    parts.append(anomalies["tmean"].rolling(30, min_periods=1).mean())
    for name in neighbours:
        theirs = _anomalies(_level_pressure(read(folder, name).reindex(data.index)))
        gap = theirs - anomalies.reindex(columns=theirs.columns, fill_value=0.0)
        parts += [gap, gap.filter(["tmean", "tmin", "tmax", "dewpoint", "pressure"]).diff()]
    model = LGBMRegressor(
        n_estimators=900,
        learning_rate=0.025,
        extra_trees=True,
        colsample_bytree=0.6,
        subsample=0.8,
        subsample_freq=1,
        max_bin=63,
        verbose=-1,
    )
    return _mlforecast(model, y, pd.concat(parts, axis=1, ignore_index=True).add_prefix("x"))


def mlforecast_neighbours(folder: Path, station: str) -> pd.Series:
    names = (folder / "neighbours.txt").read_text(encoding="utf-8").split()
    return mlforecast_best(folder, station, [name for name in names if name != station])


def _level_pressure(data: pd.DataFrame) -> pd.DataFrame:
    pressure = data.filter(["pressure"])
    return data.assign(**pressure - pressure.rolling(60, min_periods=20).mean())


def _anomalies(data: pd.DataFrame) -> pd.DataFrame:
    """Each column less its harmonics and trend in the training years, if it has a year of them."""
    terms = harmonics(data.index).assign(level=1.0, trend=np.linspace(0, 1, len(data)))
    fitted = {}
    for name, values in data[data.index < test_start(data.index)].items():
        if len(values := values.dropna()) >= 365:
            fitted[name] = data[name] - terms @ np.linalg.lstsq(terms.loc[values.index], values)[0]
    return pd.DataFrame(fitted)


PEERS = {
    peer.__name__: peer
    for peer in (auto_arima, chronos, mlforecast_lags, mlforecast_best, mlforecast_neighbours)
}

if __name__ == "__main__":
    peer, folder, stations = sys.argv[1], Path(sys.argv[2]), sys.argv[3:]
    (folder / peer).mkdir(exist_ok=True)
    for station in stations:
        if not (path := folder / peer / f"{station}.csv").exists():
            PEERS[peer](folder, station).rename("predicted").rename_axis("date").to_csv(path)
            print(peer, station, f"{time.process_time():.0f} CPU s so far", flush=True)
