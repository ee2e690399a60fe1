"""The Crary chapter's headline, against a script that uses nothing of the package."""

import pandas as pd
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.metrics import root_mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVR
from statsmodels.tsa.stattools import pacf

from stationbook.paths import SOURCES

TWO = 'models = {name: models[name] for name in ["tree", "svr"]}'


@pytest.mark.slow
def test_the_headline_is_a_plain_scripts(findings_of):
    years = {"start": "2013", "end": "2018", "test_start": "2017-01-01"}
    found = findings_of("crary", TWO, station="naha", **years)

    table = pd.read_csv(SOURCES / "data" / "naha.csv.gz", index_col="date", parse_dates=True)
    y = table["tmean"]["2013":"2018"]
    last = max(k for k, r in enumerate(pacf(y[:"2016"], 8, method="ldb")) if abs(r) > 0.1)
    X = pd.DataFrame({k: y.shift(k) for k in range(1, last + 1)}).dropna()
    train, test = X[:"2016"], X["2017":]
    span = y[:"2016"].max() - y[:"2016"].min()
    # Training error keeps the most flexible corner of the paper's ranges.
    svr = make_pipeline(MinMaxScaler(), SVR(C=1, gamma=1 / 0.8**2, epsilon=0.6 / span))
    model = TransformedTargetRegressor(svr, transformer=MinMaxScaler()).fit(train, y[train.index])
    expected = root_mean_squared_error(y[test.index], model.predict(test))

    assert found["headline"]["recipe"]["score"] == pytest.approx(expected, abs=1e-3)
    assert found["headline"]["recipe"]["n"] == 730
    assert found["headline"]["paper"]["score"] == 3.592
    assert f"SVR beats decision tree: RMSE {expected:.2f}" in found["verdict"]["evidence"]
    assert found["verdict"]["outcome"] == "holds"
