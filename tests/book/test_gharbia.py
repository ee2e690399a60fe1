"""The Gharbia chapter's headline, against a script that uses nothing of the package."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import KFold, cross_val_predict

from stationbook.paths import SOURCES

# M5P is checked against Weka itself. In its place here stands a model that any script can fit.
PLAIN = 'models = {"line": LinearRegression()}'


@pytest.mark.slow
def test_the_headline_is_a_plain_scripts(findings_of):
    years = {"start": "1995", "end": "2000", "test_start": "1999-07-01"}
    found = findings_of("gharbia", PLAIN, station="tunis", max_lag=5, **years)["headline"]

    table = pd.read_csv(SOURCES / "data" / "tunis.csv.gz", index_col="date", parse_dates=True)
    y = table["tmax"].asfreq("D")["1995":"1999-06-30"]
    X = pd.DataFrame({k: y.shift(k) for k in range(1, 6)})

    def fit(subset):
        return sm.OLS(y[5:], sm.add_constant(X[5:][list(subset)])).fit()

    variance = fit(X).mse_resid
    subsets = [subset for size in range(1, 6) for subset in combinations(X, size)]
    chosen = min(subsets, key=lambda subset: fit(subset).ssr / variance + 2 * len(subset))
    X = X[list(chosen)].dropna()
    folds = KFold(3, shuffle=True, random_state=0)
    predicted = cross_val_predict(LinearRegression(), X.to_numpy(), y[X.index], cv=folds)

    assert found["recipe"]["score"] == pytest.approx(root_mean_squared_error(y[X.index], predicted))
    assert found["paper"]["score"] == 2.7696
    assert (found["past_only"]["first"], found["past_only"]["n"]) == ("1999-07-01", 550)
    assert np.isclose(found["past_only"]["score"], found["past_only"]["baseline_score"], rtol=0.03)
