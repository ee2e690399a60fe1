"""The Weka learners against predictions recorded from Weka itself: see weka/README.md."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error as rmse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import LinearSVR
from sklearn.utils.estimator_checks import check_estimator

import stationbook
from stationbook.errors import InputError
from stationbook.features.lags import lags
from stationbook.models.additive import AdditiveRegression
from stationbook.models.m5p import M5P
from stationbook.models.subspace import RandomSubspace, REPTree
from stationbook.models.weka_linear import WekaLinearRegression

HERE = Path(__file__).parent
RECORDS = [f"{s}_{t}" for s in ("tunis", "busan", "champion") for t in ("tmin", "tmax")]


@pytest.fixture(params=RECORDS)
def recorded(request):
    with np.load(HERE / "weka" / f"{request.param}.npz") as file:
        return dict(file)


@pytest.fixture(scope="module")
def learners():
    """The very dictionary that the chapter shows."""
    source = (HERE.parents[1] / "notebooks" / "gharbia_lag_subsets.py").read_text(encoding="utf-8")
    cell = next(cell for cell in source.split("\n# %%") if "\nmodels = {" in cell)
    parts = [TransformedTargetRegressor, AdditiveRegression, make_pipeline, MinMaxScaler]
    parts += [LinearSVR, M5P, RandomSubspace, WekaLinearRegression]
    names = {part.__name__: part for part in parts} | {"seed": 0}
    exec(cell.partition("\n")[2], names)
    return names["models"]


def predict(model, recorded):
    train, test = recorded["train"], recorded["test"]
    return model.fit(train[:, :-1], train[:, -1]).predict(test[:, :-1])


@pytest.mark.parametrize(
    ("ours", "wekas"),
    [("m5p", "M5P"), ("linear", "LinearRegression"), ("additive_regression", "AdditiveRegression")],
)
def test_agrees_with_weka_on_every_day(learners, recorded, ours, wekas):
    assert np.abs(predict(learners[ours], recorded) - recorded[wekas]).max() < 0.002


def test_a_value_on_a_stumps_threshold_goes_wekas_way(learners):
    # Lag 1 is 2.85 on these days, and a threshold 2.8499999999999996. Weka prints 9.048 for each.
    tmin = stationbook.load("champion").data["tmin"]
    X = lags(tmin, [1, 3, 4, 5, 6, 7, 8])[tmin.notna()].dropna()
    train = X[: len(X) * 3 // 4]
    model = learners["additive_regression"].fit(train, tmin[train.index])
    predicted = model.predict(X.loc[["2012-09-17", "2013-10-01", "2013-10-11"]])
    np.testing.assert_allclose(predicted, 9.048, atol=0.001)


def test_unsmoothed_m5p_agrees_with_weka_on_every_day(recorded):
    assert np.abs(predict(M5P(smoothing=0), recorded) - recorded["M5P_unsmoothed"]).max() < 0.002


def test_linear_svr_has_the_error_of_smoreg(learners, recorded):
    observed = recorded["test"][:, -1]
    ours = rmse(observed, predict(learners["svr"], recorded))
    assert ours == pytest.approx(rmse(observed, recorded["SMOreg"]), abs=0.005)


@pytest.mark.slow
def test_random_subspace_has_wekas_mean_error_over_thirty_seeds(recorded):
    observed = recorded["test"][:, -1]
    ours = [rmse(observed, predict(RandomSubspace(random_state=s), recorded)) for s in range(30)]
    assert np.mean(ours) == pytest.approx(recorded["RandomSubSpace_rmse"].mean(), rel=0.01)


@pytest.mark.parametrize(
    "model",
    [M5P(), WekaLinearRegression(), REPTree(), RandomSubspace(3), AdditiveRegression()],
    ids=repr,
)
def test_follows_scikit_learns_conventions(model):
    check_estimator(model, on_skip=None)


def kinked(seed, n=600):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.uniform(-5, 5, (n, 3)).round(1), columns=["a", "b", "c"])
    return X, np.where(X["a"] > 0, 20 + 2 * X["b"], -X["b"]) + random.normal(0, 0.3, n)


def follow_rules(text, row):
    """Predict as a reader would, from the printed text alone."""
    rules, equations = text.split("\n\n")
    depth = 0
    for line in rules.splitlines():
        condition, _, leaf = line.replace("|   ", "").partition(":")
        if line.count("|") == depth and eval(condition, dict(row)):
            if leaf:
                return eval(re.search(rf"{leaf.split()[0]} = (.*)", equations)[1], dict(row))
            depth += 1
    raise AssertionError("no rule applies")


@pytest.mark.parametrize("seed", range(3))
def test_printed_rules_give_the_predictions(seed):
    X, y = kinked(seed)
    model = M5P().fit(X, y)
    text = model.export_text(decimals=8)
    by_hand = [follow_rules(text, row) for _, row in X[:50].iterrows()]
    np.testing.assert_allclose(by_hand, model.predict(X[:50]), atol=1e-6)
    rows = [int(count) for count in re.findall(r"\((\d+) rows\)", text)]
    assert len(rows) == model.n_leaves_ > 1
    assert sum(rows) == len(X)
    assert text.startswith("a <= 0.05")


@pytest.mark.parametrize("seed", range(3))
def test_m5p_does_not_depend_on_row_order_or_origin(seed):
    X, y = kinked(seed)
    order = np.random.default_rng(seed).permutation(len(y))
    moved = M5P().fit(X.iloc[order] + 273.15, y[order] + 273.15).predict(X + 273.15) - 273.15
    np.testing.assert_allclose(moved, M5P().fit(X, y).predict(X), atol=1e-6)


def test_m5p_prunes_an_exact_line_to_one_equation():
    X, _ = kinked(0)
    text = M5P().fit(X, 1 + 2 * X["a"] - X["c"]).export_text(decimals=2)
    assert text == "always: LM1 (600 rows)\n\nLM1 = 1.00 + 2.00 * a - 1.00 * c"


@pytest.mark.parametrize("model", [M5P(), WekaLinearRegression(), AdditiveRegression()], ids=repr)
def test_nothing_to_learn_gives_the_mean(model):
    X, y = kinked(0)
    np.testing.assert_allclose(model.fit(X, np.full(len(X), 0.1)).predict(X), 0.1)
    np.testing.assert_allclose(model.fit(X * 0 + 0.1, y).predict(X), y.mean())


@pytest.mark.parametrize("seed", range(3))
def test_additive_regression_is_scikit_learns_boosting_away_from_thresholds(seed):
    X, y = kinked(seed)
    theirs = GradientBoostingRegressor(n_estimators=30, learning_rate=0.3, max_depth=1).fit(X, y)
    ours = AdditiveRegression(30, 0.3).fit(X, y)
    np.testing.assert_allclose(ours.predict(X + 0.001), theirs.predict(X + 0.001), atol=1e-9)


def test_linear_regression_is_least_squares_on_what_it_keeps():
    X, _ = kinked(1)
    y = X["a"] - X["b"] + np.random.default_rng(1).normal(size=len(X))
    X["c"] = X["c"] - LinearRegression().fit(X[["a", "b"]].assign(y=y), X["c"]).predict(
        X[["a", "b"]].assign(y=y)
    )
    model, plain = WekaLinearRegression().fit(X, y), LinearRegression().fit(X[["a", "b"]], y)
    np.testing.assert_allclose(model.coef_, [*plain.coef_, 0])
    assert eval(model.export_text(9), dict(X.iloc[0])) == pytest.approx(model.predict(X[:1])[0])


def test_linear_regression_drops_a_collinear_predictor_however_useful():
    a, small = np.random.default_rng(0).normal(size=(2, 500))
    X = np.column_stack([a, a + small / 10])
    assert np.count_nonzero(WekaLinearRegression().fit(X, a + small).coef_) == 1


@pytest.mark.parametrize(("predictors", "seen"), [(1, 1), (2, 1), (5, 3), (7, 4), (8, 4)])
def test_each_tree_sees_half_the_predictors_rounded_up(predictors, seen):
    X = np.random.default_rng(0).normal(size=(30, predictors))
    chosen = RandomSubspace(random_state=0).fit(X, X[:, 0]).ensemble_.estimators_features_
    assert [len(set(columns)) for columns in chosen] == [seen] * 10


def test_reptree_refills_its_leaves_from_all_rows_and_sends_ties_up():
    x = np.repeat([0.0, 1.0], 30)
    y = 10 * x + np.random.default_rng(0).normal(size=60)
    predicted = REPTree(random_state=0).fit(x[:, None], y).predict([[0], [0.5], [1]])
    np.testing.assert_allclose(predicted, [y[:30].mean(), y[30:].mean(), y[30:].mean()])


@pytest.mark.parametrize(
    "model", [M5P(3), M5P(smoothing=-1), RandomSubspace(share=0), AdditiveRegression(0)], ids=repr
)
def test_impossible_settings_are_refused(model):
    with pytest.raises(InputError):
        model.fit(*kinked(0))
