import numpy as np
import pandas as pd
import pytest
from sklearn import inspection
from sklearn.compose import TransformedTargetRegressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from stationbook.errors import InputError
from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.importance import mean_weights, permutation_importance, vip, weights
from stationbook.evaluation.splits import WalkForward
from stationbook.models.normal_interval import NormalInterval


def rows(seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(200, 4)), columns=list("abcd"))
    X["b"] += X["a"]
    return X, 2 * X["a"] - X["b"] + 0.5 * X["c"] + rng.normal(scale=0.1, size=200)


def test_single_importances_agree_with_scikit_learn():
    X, y = rows()
    model = LinearRegression().fit(X, y)
    theirs = inspection.permutation_importance(model, X, y, n_repeats=60, random_state=0)
    ours = permutation_importance(model, X, y, repeats=200)
    np.testing.assert_allclose(ours, theirs.importances_mean, rtol=0.04, atol=1e-3)


def test_a_group_moves_as_one():
    """Shuffling one term of an exact sum costs twice that term's variance."""
    X, _ = rows()
    pair = 2 * X["a"] - X["b"]
    y = pair + X["c"]
    groups = {"pair": ["a", "b", "absent"], "idle": ["d"], "none": ["absent"]}
    falls = permutation_importance(LinearRegression().fit(X, y), X, y, groups, repeats=200)
    expected = {"pair": 2 * pair.var() / y.var(), "idle": 0}
    assert falls.to_dict() == pytest.approx(expected, rel=0.02, abs=1e-9)


def test_a_constant_target_is_refused():
    X, y = rows()
    with pytest.raises(InputError, match="varies"):
        permutation_importance(LinearRegression().fit(X, y), X, 0 * y)


@pytest.mark.parametrize("components", [1, 2, 3, 4])
def test_vip_follows_its_definition_and_its_squares_average_one(components):
    X, y = rows(components)
    fits = [PLSRegression(n).fit(X, y) for n in range(1, components + 1)]
    gains = np.diff([0, *(fit.score(X, y) for fit in fits)])
    expected = np.sqrt(4 * fits[-1].x_weights_ ** 2 @ gains / gains.sum())
    np.testing.assert_allclose(vip(fits[-1]), expected)
    assert np.mean(vip(fits[-1]) ** 2) == pytest.approx(1)


def test_with_one_component_vip_is_proportional_to_correlation():
    X, y = rows()
    r = X.corrwith(y).abs()
    np.testing.assert_allclose(vip(PLSRegression(1).fit(X, y)), r / np.sqrt((r**2).mean()))


def test_weights_are_read_through_scalers_and_a_model_without_any_is_left_out():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["a", "b"])
    X.index = pd.date_range("2001", periods=60)
    line = make_pipeline(StandardScaler(), LinearRegression())
    models = {
        "line": NormalInterval(TransformedTargetRegressor(line, transformer=StandardScaler())),
        "tree": DecisionTreeRegressor(max_depth=1),
        "knn": KNeighborsRegressor(),
    }
    split = WalkForward("2001-02-10", 10)
    _, found = backtest(models, X, -7 * X["b"], split=split, inspect=weights, n_jobs=1)
    table = mean_weights(found)
    assert list(table) == [("coefficient", "line"), ("importance", "tree")]
    np.testing.assert_allclose(table, [[0, 0], [-1, 1]], atol=1e-9)
