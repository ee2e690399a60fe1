"""The Keosauqua chapter's headline scores, against a plain script."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBRegressor

import stationbook

pytestmark = pytest.mark.slow


def three_scales(table, center):
    def smooth(values, window, passes):
        for _ in range(passes):
            values = values.rolling(window, center=center, min_periods=1).mean()
        return values

    slow, fast = smooth(table, 365, 3), smooth(table, 15, 5)
    return pd.concat([slow, fast - slow, table - fast], axis=1, ignore_index=True)


def test_the_headline_is_that_of_weekly_refits_on_the_whole_records_filter(command, said, tmp_path):
    options = ["--chapter", "keosauqua", "--effort", "quick", "-p", "refit_step", 7]
    command(tmp_path, "run", "busan", *options, "--out", "report")
    folder = tmp_path / "report" / "busan"
    scores = pd.read_csv(folder / "scores.csv").set_index(["experiment", "model"])
    rows = pd.read_csv(folder / "predictions.csv.gz", parse_dates=["date"])
    tested = pd.DatetimeIndex(rows.query("experiment == 'additive'")["date"].unique())
    weeks = tested - pd.to_timedelta((tested - pd.Timestamp("2017-01-01")).days % 7, "D")

    data = stationbook.load("busan").data
    weather, y = data[["radiation", "wind", "humidity", "precipitation"]], data["tmean"]
    angles = np.outer(2 * np.pi * data.index.day_of_year / 365.25, [1, 2, 3])
    waves = pd.DataFrame(np.hstack([np.sin(angles), np.cos(angles)]), data.index)
    yesterday = pd.concat([three_scales(weather, False), y, waves], axis=1, ignore_index=True)
    boosting = XGBRegressor(n_estimators=15, max_bin=64, n_jobs=1, random_state=0)
    cases = {
        ("additive", "xgboost"): (three_scales(weather, True), boosting),
        ("day_ahead", "ridge"): (yesterday.shift(), make_pipeline(StandardScaler(), Ridge())),
    }
    for key, (X, model) in cases.items():
        X = X[y.notna()].dropna().loc["2009":]
        if key[0] == "day_ahead":  # The study's temperature starts in 2009.
            X = X.loc["2009-01-02":]
        predicted = []
        for week in weeks.unique():
            past = X[X.index < week]
            predicted += list(model.fit(past, y[past.index]).predict(X.loc[tested[weeks == week]]))
        expected = [metrics.mean_absolute_error(y[tested], predicted)]
        expected += [metrics.r2_score(y[tested], predicted)]
        assert scores.loc[key, ["mae", "r2"]].tolist() == pytest.approx(expected, abs=1e-4), key

    words = said(folder / "keosauqua_kz_walk_forward.ipynb")
    assert "The paper's claim" in words and "rehearsal" in words
    assert "epochs" not in (folder / "tables" / "keosauqua_models.csv").read_text(encoding="utf-8")
