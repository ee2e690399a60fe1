import numpy as np
import pandas as pd
import pytest

from stationbook.models.correction import Correction


def rows(n, seed):
    """A guess whose error is the small difference between two predictors that move together."""
    guess, first, gap = np.random.default_rng(seed).normal(size=(3, n))
    columns = {"guess": guess, "first": 10 * first, "second": 10 * first + gap, "flat": 1.0}
    X = pd.DataFrame(columns, pd.date_range("2001-01-01", periods=n))
    return X, X["guess"] + gap


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_what_a_predictor_adds_to_the_first(seed):
    model, (X, y) = Correction(alpha=10).fit(*rows(2000, seed)), rows(200, 9)
    np.testing.assert_allclose(model.predict(X), y, atol=0.1)


def test_with_few_rows_it_keeps_to_the_guess():
    X, y = rows(10, 0)
    np.testing.assert_allclose(Correction().fit(X, y).predict(X), X["guess"], atol=0.02)


def test_a_missing_or_wild_predictor_does_bounded_harm():
    model, (X, _) = Correction(alpha=10).fit(*rows(2000, 0)), rows(50, 1)
    np.testing.assert_allclose(model.predict(X.assign(second=np.nan)), X["guess"], atol=0.2)
    np.testing.assert_allclose(model.predict(X.assign(second=1e6)), X["guess"] + 5, atol=0.4)
