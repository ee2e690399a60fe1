"""One chapter from file to report, against a plain scikit-learn script."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def test_a_report_on_my_file_has_scikit_learns_scores(command, said, awkward, tmp_path):
    awkward.rename(columns={"pressure": "sea_level_pressure"}).to_csv(tmp_path / "03772.csv")
    options = ["--chapter", "lisbon", "--effort", "quick", "-p", "test_start", "2014-01-01"]
    command(tmp_path, "run", "03772.csv", *options, "--out", "report")
    folder = tmp_path / "report" / "03772"

    scores = pd.read_csv(folder / "scores.csv", dtype={"station": str})
    assert set(scores["station"]) == {"03772"}
    scores = scores.set_index(["experiment", "model"])
    data = awkward.asfreq("D")
    y, angle = data["tmean"], 2 * np.pi * data.index.day_of_year / 365.25
    X = data[["tmax", "tmin", "humidity", "dewpoint", "precipitation", "wind"]]
    X = X.join(data[["pressure", "sunshine"]]).assign(sin=np.sin(angle), cos=np.cos(angle))
    past = X.join(y).shift()
    test = (data.index >= "2014") & X.join(y).notna().all(axis=1) & past.notna().all(axis=1)
    models = {
        "linear": LinearRegression(),
        "knn": make_pipeline(StandardScaler(), KNeighborsRegressor()),
        "random_forest": RandomForestRegressor(10, random_state=0),
    }
    for experiment, features in {"published": X, "day_ahead": past}.items():
        train = (data.index < "2014") & features.notna().all(axis=1) & y.notna()
        for name, model in models.items():
            predicted = model.fit(features[train], y[train]).predict(features[test])
            expected = [test.sum(), metrics.mean_absolute_error(y[test], predicted)]
            expected += [metrics.r2_score(y[test], predicted)]
            found = scores.loc[(experiment, name), ["n", "mae", "r2"]].tolist()
            assert found == pytest.approx(expected, abs=1e-5), (experiment, name)

    g = 17.625 * X["dewpoint"] / (243.04 + X["dewpoint"]) - np.log(X["humidity"] / 100)
    magnus = (243.04 * g / (17.625 - g) - y)[test].abs().mean()
    assert scores.loc[("published", "magnus"), "mae"] == pytest.approx(magnus, abs=1e-5)
    assert ("day_ahead", "damped_persistence") in scores.index

    predictions = pd.read_csv(folder / "predictions.csv.gz")
    errors = (predictions["predicted"] - predictions["observed"]).abs()
    pooled = errors.groupby([predictions["experiment"], predictions["model"]]).mean()
    np.testing.assert_allclose(pooled[scores.index], scores["mae"])

    assert "too patchy: solar radiation" in said(folder / "lisbon_split.ipynb")
    assert "sea-level pressure and sunshine" in said(folder / "lisbon_split.ipynb")
    page = (folder / "notebooks" / "lisbon_split.html").read_text(encoding="utf-8")
    assert "03772" in page and "jeju" not in page.lower() and str(tmp_path) not in page
    assert (folder / "figures" / "lisbon_day_ahead.pdf").stat().st_size > 1000
    assert "reused" in command(tmp_path, "run", "03772.csv", *options, "--out", "report").stdout
