"""The tuner against GridSearchCV over the equivalent pipeline."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import loguniform
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import ElasticNet, HuberRegressor, Lasso, LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, ParameterSampler
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks
from xgboost import XGBRegressor

from stationbook.errors import InputError
from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.splits import Holdout, InSample, RollingOrigin
from stationbook.evaluation.tuning import Tuned
from stationbook.features.imputation import MonthMedianImputer
from stationbook.models.normal_interval import NormalInterval

RMSE = "neg_root_mean_squared_error"
FOLDS = KFold(3, shuffle=True, random_state=0)
TEN = {
    "linear": (LinearRegression(), {}),
    "huber": (HuberRegressor(), {"alpha": [0.001, 0.1], "epsilon": [1.2, 1.5]}),
    "pls": (PLSRegression(), {"n_components": [1, 2, 3, 4, 5]}),
    "ridge": (Ridge(), {"alpha": [0.01, 1, 100]}),
    "lasso": (Lasso(), {"alpha": [10, 0.001, 0.1, 1]}),
    "elastic_net": (ElasticNet(), {"alpha": [0.01, 0.1], "l1_ratio": [0.2, 0.8]}),
    "svr": (SVR(), {"C": [1, 10], "gamma": ["scale", 0.01]}),
    "random_forest": (
        RandomForestRegressor(random_state=1),
        {"n_estimators": [4, 9], "max_depth": [None, 3, 8], "min_samples_leaf": [1, 3]},
    ),
    "gradient_boosting": (
        GradientBoostingRegressor(random_state=1, subsample=0.8),
        {"n_estimators": [10, 25], "max_depth": [2, 3]},
    ),
    "xgboost": (
        XGBRegressor(random_state=1, n_jobs=1, colsample_bytree=0.8),
        {"n_estimators": [10, 25], "subsample": [0.8, 1.0], "max_bin": [16, 256]},
    ),
}
UNUSUAL = {
    "unscaled pls": (PLSRegression(scale=False), {"n_components": [1, 3]}),
    "positive ridge": (Ridge(), {"alpha": [0.1, 10], "positive": [False, True]}),
    "warm lasso": (Lasso(warm_start=True), {"alpha": [0.1, 0.001]}),
    "forest of few features": (
        RandomForestRegressor(6, max_features=2, max_samples=0.7, random_state=1),
        [{"max_depth": [2, 7]}, {"n_estimators": [3]}],
    ),
    "boosting that stops early": (
        GradientBoostingRegressor(n_iter_no_change=1, learning_rate=0.9, random_state=1),
        {"n_estimators": [2, 50]},
    ),
    "dart": (
        XGBRegressor(booster="dart", rate_drop=0.5, random_state=1, n_jobs=1),
        {"n_estimators": [3, 8]},
    ),
}


def months(years=10, seed=0):
    rng = np.random.default_rng(seed)
    dates = pd.date_range("2000-01-01", periods=12 * years, freq="MS")
    X = pd.DataFrame(rng.normal(size=(len(dates), 5)), dates, list("abcde")) * [1, 2, 30, 1, 5]
    X["b"] += 2 * X["a"]
    y = 14 + 3 * X["a"] + np.sin(X["b"]) + X["c"] / 30 + rng.normal(size=len(dates))
    return X.assign(c=X["c"].mask(rng.random(len(X)) < 0.2)), y.rename("tmean")


def both(estimator, grid, cv=FOLDS, scoring=RMSE):
    prepare = make_pipeline(MonthMedianImputer(), StandardScaler())
    whole = TransformedTargetRegressor(
        Pipeline([*prepare.steps, ("model", estimator)]), transformer=StandardScaler()
    )
    parts = [grid] if isinstance(grid, dict) else grid
    named = [{f"regressor__model__{key}": part[key] for key in part} for part in parts]
    scalers = {"transformer": prepare, "target_transformer": StandardScaler()}
    return (
        Tuned(estimator, grid, cv=cv, scoring=scoring, **scalers),
        GridSearchCV(whole, named, cv=cv, scoring=scoring),
    )


@pytest.mark.parametrize("name", TEN | UNUSUAL)
def test_same_scores_settings_and_predictions_as_grid_search(name):
    X, y = months()
    ours, theirs = (model.fit(X[:96], y[:96]) for model in both(*(TEN | UNUSUAL)[name]))
    assert ours.best_params_ == {k.split("__")[-1]: v for k, v in theirs.best_params_.items()}
    np.testing.assert_array_equal(ours.predict(X[96:]), theirs.predict(X[96:]))
    if name != "linear":
        for key in ("split0_test_score", "mean_test_score", "rank_test_score"):
            np.testing.assert_allclose(ours.cv_results_[key], theirs.cv_results_[key], rtol=1e-10)


@pytest.mark.parametrize("name", ["random_forest", "xgboost"])
def test_trees_that_take_missing_values_need_no_transformer(name):
    X, y = months()
    ours = Tuned(*TEN[name], cv=2).fit(X, y)
    theirs = GridSearchCV(*TEN[name], cv=2, scoring=RMSE).fit(X, y)
    np.testing.assert_allclose(
        ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"], rtol=1e-6
    )


@pytest.mark.parametrize("scoring", ["neg_mean_absolute_error", "neg_mean_squared_error"])
def test_other_scorings_on_one_held_back_period(scoring):
    X, y = months()
    ours, theirs = (m.fit(X, y) for m in both(*TEN["ridge"], Holdout("2007"), scoring))
    np.testing.assert_allclose(
        ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"]
    )


@pytest.mark.parametrize("name", ["pls", "ridge", "svr"])
def test_rolling_origin_with_a_predictor_missing_for_five_years(name):
    X, y = months(8)
    X.loc[:"2004", "c"] = np.nan
    ours, theirs = both(*TEN[name], RollingOrigin(3))
    models = {"ours": ours, "theirs": theirs}
    table = backtest(models, X, y, split=RollingOrigin(5), allow_missing=True, n_jobs=1)
    predicted = table.pivot(index="date", columns="model", values="predicted")
    np.testing.assert_array_equal(predicted["ours"], predicted["theirs"])
    assert (table["predicted"] - table["observed"]).abs().max() < 10


class Counting(RegressorMixin, BaseEstimator):
    fits = []

    def __init__(self, shift=0):
        self.shift = shift

    def fit(self, X, y):
        self.fits.append((len(X), self.shift))
        self.mean_ = np.mean(y)
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_ + self.shift)


def test_each_window_is_searched_once_along_a_rolling_origin():
    X, y = months()
    Counting.fits.clear()
    model = Tuned(Counting(), {"shift": [0, 50]}, cv=RollingOrigin(3))
    backtest({"m": model}, X, y, split=RollingOrigin(5), allow_missing=True, n_jobs=1)
    assert [rows for rows, shift in Counting.fits if shift == 50] == [36, 48, 60, 72, 84, 96]


def test_changed_rows_or_settings_are_never_served_from_an_earlier_search():
    X, y = months(6)
    X = X.fillna(0)
    rolling = RollingOrigin(3)
    for estimator, rows, target in [
        (Ridge(), X, y),
        (Ridge(), X, y.mask(y.index == "2000-03-01", 99)),
        (Ridge(), X.assign(a=0.0), y),
        (Ridge(fit_intercept=False), X.assign(a=0.0), y),
    ]:
        ours = Tuned(estimator, {"alpha": [1, 10]}, cv=rolling).fit(rows, target)
        theirs = GridSearchCV(estimator, {"alpha": [1, 10]}, cv=rolling, scoring=RMSE)
        np.testing.assert_allclose(
            ours.cv_results_["mean_test_score"],
            theirs.fit(rows, target).cv_results_["mean_test_score"],
        )


def test_sampled_candidates_keep_their_order():
    X, y = months()
    trials = list(
        ParameterSampler({"C": loguniform(0.1, 10), "kernel": ["rbf"]}, 4, random_state=0)
    )
    assert Tuned(SVR(), trials).fit(X.fillna(0), y).cv_results_["params"] == trials


def test_training_error_picks_the_deepest_tree():
    X, y = months()
    model = Tuned(DecisionTreeRegressor(), {"max_depth": [1, None, 3]}, cv=InSample())
    assert model.fit(X.to_numpy(), y.to_list()).best_params_ == {"max_depth": None}
    assert model.cv_results_["mean_test_score"][1] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"param_grid": []}, "no candidate"), ({"param_grid": {}, "scoring": "r2"}, "scoring must")],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        Tuned(Ridge(), **arguments).fit(*months())


def test_a_mistyped_setting_is_refused():
    X, y = months()
    with pytest.raises(ValueError, match="alhpa"):
        Tuned(Ridge(), {"alhpa": [1, 2]}).fit(X.fillna(0), y)


def test_a_stopped_search_goes_on_from_its_folder(tmp_path, monkeypatch):
    X, y = months()
    X, sizes, fit = X.fillna(0), [], SVR.fit
    model = Tuned(SVR(), {"C": [1, 60]}, cv=RollingOrigin(3), memory=str(tmp_path), n_jobs=1)
    model.fit(X[:84], y[:84])
    monkeypatch.setattr(SVR, "fit", lambda self, X, y: sizes.append(len(X)) or fit(self, X, y))
    resumed = model.fit(X, y).cv_results_["mean_test_score"]
    assert sizes == [84, 84, 96, 96, 108, 108, 120]
    whole = GridSearchCV(SVR(), {"C": [1, 60]}, cv=RollingOrigin(3), scoring=RMSE)
    np.testing.assert_allclose(resumed, whole.fit(X, y).cv_results_["mean_test_score"])


@parametrize_with_checks([Tuned(Ridge(), {"alpha": [0.1, 1]}, cv=2), NormalInterval(Ridge())])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_a_model_that_overwrites_its_rows_does_not_spoil_them_for_the_next():
    X, y = months(seed=5)
    both(Ridge(copy_X=False), {"alpha": [1, 2]})[0].set_params(
        transformer__standardscaler=None
    ).fit(X, y)
    ours, theirs = both(Ridge(fit_intercept=False), {"alpha": [1, 2]})
    ours.set_params(transformer__standardscaler=None).fit(X, y)
    theirs.set_params(estimator__regressor__standardscaler=None).fit(X, y)
    np.testing.assert_allclose(
        ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"]
    )
