import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from stationbook.errors import InputError
from stationbook.evaluation.residuals import diagnose


def case(n=300):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(n, 2)), pd.date_range("2001", periods=n), ["a", "b"])
    residual = 0.3 + random.normal(size=n) * (1 + 0.1 * X["a"].to_numpy())
    rows = pd.DataFrame({"model": "m", "date": X.index, "observed": 5 + residual, "predicted": 5})
    return rows, X, residual


def test_agrees_with_the_definitions_in_any_row_order():
    rows, X, residual = case()
    explained = sm.OLS(residual**2, sm.add_constant(X)).fit().rsquared
    expected = {
        "residual_mean": residual.mean(),
        "durbin_watson": np.sum(np.diff(residual) ** 2) / np.sum(residual**2),
        "breusch_pagan_p_value": stats.chi2.sf(len(X) * explained, 2),
        "shapiro_wilk_p_value": stats.shapiro(residual).pvalue,
    }
    found = diagnose(rows.sample(frac=1, random_state=0), X.assign(dry=0.0))
    assert found.loc["m"].to_dict() == pytest.approx(expected)


@pytest.mark.filterwarnings("error")
def test_a_long_record_is_tested_for_normality_on_its_latest_rows():
    rows, X, residual = case(6000)
    expected = stats.shapiro(residual[1000:]).pvalue
    assert diagnose(rows, X)["shapiro_wilk_p_value"].item() == pytest.approx(expected)


def test_refusals():
    rows, X, _ = case()
    with pytest.raises(InputError, match="predicted once"):
        diagnose(pd.concat([rows, rows]), X)
    with pytest.raises(InputError, match="complete"):
        diagnose(rows, X[1:])


def test_durbin_watson_pairs_no_days_across_a_gap():
    rows, X, _ = case(280)
    rows["observed"] = 5 + np.repeat(np.tile([1.0, 9, -2, 9], 10), 7)
    assert diagnose(rows[rows["observed"] < 9], X)["durbin_watson"].item() == 0
