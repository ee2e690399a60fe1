import numpy as np
import pandas as pd
import pytest

from stationbook.errors import InputError
from stationbook.features.collinearity import condition_number, variance_inflation


def correlated(seed=0):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(80, 4)) @ rng.normal(size=(4, 4)) * [1, 10, 100, 1] + 20
    return pd.DataFrame(values, columns=list("abcd"))


@pytest.mark.parametrize("seed", range(5))
def test_vif_is_the_inverse_correlations_diagonal_on_the_complete_rows(seed):
    X = correlated(seed)
    X.loc[:9, "b"] = np.nan
    expected = np.diag(np.linalg.inv(X.dropna().corr()))
    np.testing.assert_allclose(variance_inflation(X), expected, rtol=1e-8)


def test_an_exact_sum_is_infinite_and_a_lone_predictor_is_one():
    X = correlated().eval("e = a + b")
    assert np.isinf(variance_inflation(X)).tolist() == [True, True, False, False, True]
    assert variance_inflation(X[["a"]])["a"] == pytest.approx(1)


def test_condition_number_of_two_predictors_follows_from_their_correlation():
    X = correlated()[["a", "c"]]
    r = abs(X["a"].corr(X["c"]))
    assert condition_number(X) == pytest.approx(np.sqrt((1 + r) / (1 - r)))


def test_constants_and_too_few_rows_are_refused():
    with pytest.raises(InputError, match="constant"):
        variance_inflation(correlated().assign(e=1))
    with pytest.raises(InputError, match="complete rows"):
        condition_number(correlated().head(4))
