"""`Tuned` beside `GridSearchCV(n_jobs=-1)`, both on all cores with their workers already up.

python benchmarks/grid_search.py
"""

import time
from collections.abc import Callable
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import ElasticNet, Ridge
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from xgboost import XGBRegressor

import stationbook
from stationbook.evaluation.backtest import backtest
from stationbook.features.lags import lags

SIZES = {"n_estimators": [25, 50, 100]}
SEARCHES = {
    "ridge": (Ridge(), {"alpha": [0.01, 0.1, 1, 10, 100]}),
    "elastic_net": (ElasticNet(), {"alpha": [0.01, 0.1, 1], "l1_ratio": [0.2, 0.8]}),
    "svr": (SVR(), {"C": [1, 10], "gamma": [0.01, 0.1]}),
    "random_forest": (RandomForestRegressor(random_state=0), SIZES | {"max_depth": [4, 8]}),
    "gradient_boosting": (GradientBoostingRegressor(random_state=0), SIZES | {"max_depth": [2, 3]}),
    "xgboost": (XGBRegressor(n_jobs=1), SIZES | {"max_depth": [2, 3]}),
}


def side_by_side(run: Callable[[Any], np.ndarray], cv: Any) -> pd.DataFrame:
    rows = {}
    for name, (model, grid) in SEARCHES.items():
        ours = stationbook.Tuned(model, grid, cv=cv, transformer=StandardScaler())
        whole = Pipeline([("scale", StandardScaler()), ("model", model)])
        named = {f"model__{key}": values for key, values in grid.items()}
        theirs = GridSearchCV(whole, named, cv=cv, scoring=ours.scoring, n_jobs=-1)
        seconds, predicted = {}, []
        for side, search in {"grid_search": theirs, "tuned": ours}.items():
            began = time.perf_counter()
            predicted.append(run(search))
            seconds[side] = time.perf_counter() - began
        rows[name] = seconds | {"gap": np.abs(np.subtract(*predicted)).max()}
    table = pd.DataFrame(rows).T
    table.loc["all"] = table.sum()
    return table.assign(ratio=table["grid_search"] / table["tuned"]).round(2)


def table_of(data: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    rows = (
        lags(data[["tmean", "tmin", "tmax", "humidity", "pressure"]]).join(data["tmean"]).dropna()
    )
    return rows.drop(columns="tmean"), rows["tmean"]


def warm_up() -> None:
    stationbook.Tuned(XGBRegressor(), {"n_estimators": [1, 2]}, cv=2).fit(np.eye(4), np.arange(4))
    time.sleep(1)


if __name__ == "__main__":
    joblib.Parallel(-1)(joblib.delayed(warm_up)() for _ in range(joblib.cpu_count()))
    record = stationbook.load("mokpo", start=2001, end=2020)
    X, y = table_of(record.data)
    print("One search on 20 years of days")
    print(side_by_side(lambda search: search.fit(X, y).predict(X[-365:]), TimeSeriesSplit(5)))
    X, y = table_of(record.monthly().data)
    print("A search at each of 10 yearly origins, on months")
    outer = {"split": stationbook.RollingOrigin(10), "horizon": 1}
    print(
        side_by_side(
            lambda search: backtest({"m": search}, X, y, **outer)["predicted"],
            stationbook.RollingOrigin(5),
        )
    )
