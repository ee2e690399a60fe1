"""The Zonguldak chapter's headline scores, against a plain script."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import RepeatedKFold, cross_val_predict

import stationbook

pytestmark = pytest.mark.slow


def test_the_headline_is_least_squares_on_monthly_extremes(command, said, tmp_path):
    command(tmp_path, "run", "naha", "--chapter", "zonguldak", "--effort", "quick", "--out", "out")
    folder = tmp_path / "out" / "naha"
    mae = pd.read_csv(folder / "scores.csv").set_index(["experiment", "model"])["mae"]

    days = stationbook.load("naha").data.loc["2000":"2022"]
    months = days.resample("MS").agg({"tmean": "mean", "tmin": "min", "tmax": "max"})
    y, angle = months["tmean"], 2 * np.pi * months.index.month / 12
    X = months[["tmin", "tmax"]].assign(sin=np.sin(angle), cos=np.cos(angle))
    folds = RepeatedKFold(n_splits=3, n_repeats=1, random_state=42)
    errors = (cross_val_predict(LinearRegression(), X, y, cv=folds) - y).abs()
    # The first month is not tested, since persistence has no month before it.
    assert mae["full", "linear"] == pytest.approx(errors.iloc[1:].mean(), abs=1e-5)

    levels = pd.get_dummies(months.index.month).set_axis(months.index).add_prefix("month")
    known, ahead = months.shift().join(levels).dropna(), []
    for first, last in [(2005, 2013), (2014, 2022)]:
        past, test = known.loc[: str(first - 1)], known.loc[str(first) : str(last)]
        ahead += list(LinearRegression().fit(past, y[past.index]).predict(test) - y[test.index])
    assert mae["month_ahead", "linear"] == pytest.approx(np.abs(ahead).mean(), abs=1e-5)
    assert "no other weather" in said(folder / "zonguldak_ablation.ipynb")
