"""evaluate against plain scikit-learn, and the properties that make its test fair."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
from sklearn.model_selection import GridSearchCV, KFold, RepeatedKFold, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from stationbook import Holdout, InputError, InSample, RollingOrigin, Tuned, WalkForward, evaluate
from stationbook.evaluation.significance import diebold_mariano

SPLIT = Holdout("2016-01-01")
RIDGE = {"ridge": Ridge()}


def features(data):
    return data[["humidity", "tmin", "tmax"]].assign(change=data["tmin"].diff())


def predicted(result, model, horizon):
    rows = result.predictions.query("model == @model and horizon == @horizon")
    return rows.set_index("date")["predicted"]


@pytest.mark.parametrize("horizon", [1, 3])
def test_the_numbers_are_a_plain_scripts(record, horizon):
    models = RIDGE | {"forest": RandomForestRegressor(5, random_state=0)}
    result = evaluate(
        models, record, target="tmin", horizons=[1, 3], features=features, split=SPLIT
    )
    rows = features(record.data).shift(horizon).assign(y=record.data["tmin"]).dropna()
    test = rows["2016":]
    train = rows[: test.index[0] - pd.Timedelta(days=horizon)]
    expected = {
        name: model.fit(train.drop(columns="y"), train["y"]).predict(test.drop(columns="y"))
        for name, model in models.items()
    }
    for name, values in (expected | {"persistence": test["tmin"]}).items():
        row = result.summary.loc[horizon, name]
        assert row["n"] == len(test)
        assert row["mae"] == pytest.approx(mean_absolute_error(test["y"], values))
        assert row["rmse"] == pytest.approx(root_mean_squared_error(test["y"], values))
        assert row["r2"] == pytest.approx(r2_score(test["y"], values))
        assert row["bias"] == pytest.approx(np.mean(values - test["y"]))
    table = result.summary.loc[horizon]
    simple = table.drop(list(models))["mae"]
    assert set(table["baseline"]) == {simple.idxmin()}
    np.testing.assert_allclose(table["skill"], 1 - table["mae"] / simple.min())
    assert list(table) == [
        "n",
        "mae",
        "rmse",
        "r2",
        "bias",
        "baseline",
        "skill",
        "lower",
        "upper",
        "p_value",
    ]


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_columns_changes_nothing_and_persistence_is_the_targets(record, seed):
    random = np.random.default_rng(seed)
    target, horizon = random.choice(["tmin", "tmax", "tmean"]), int(random.integers(1, 9))
    shuffled = replace(record, data=record.data[random.permutation(record.data.columns)])
    options = {"target": target, "horizons": horizon}
    one, other = (evaluate(RIDGE, each, **options) for each in (record, shuffled))
    pd.testing.assert_frame_equal(one.summary, other.summary)
    names = ["humidity", "tmin", "tmax"]
    one, other = (evaluate(RIDGE, record, features=f, **options) for f in (names, names[::-1]))
    pd.testing.assert_frame_equal(one.summary, other.summary)
    last = predicted(one, "persistence", horizon)
    np.testing.assert_array_equal(last, record.data[target].shift(horizon)[last.index])


@pytest.mark.parametrize(
    "split",
    [
        SPLIT,
        WalkForward("2016-01-01", 100, every=2),
        RollingOrigin(8),
        TimeSeriesSplit(2, test_size=400),
    ],
)
def test_changing_the_future_moves_no_earlier_prediction(record, split):
    models = {"tuned": Tuned(Ridge(), {"alpha": [1, 1e4]}, cv=TimeSeriesSplit(2))}
    before = evaluate(models, record, horizons=[1, 7], split=split).predictions
    # The worst day to try: the one on which a fold's first prediction is made.
    day = before.query("horizon == 7 and fold == fold.max()")["date"].min() - pd.Timedelta(days=7)
    changed = record.data.copy()
    changed[changed.index > day] += 9
    after = evaluate(
        models, replace(record, data=changed), horizons=[1, 7], split=split
    ).predictions
    made = before["date"] - pd.to_timedelta(before["horizon"], "D") <= day
    pd.testing.assert_series_equal(before["predicted"][made], after["predicted"][made])
    assert not before["predicted"][~made].equals(after["predicted"][~made])


@pytest.mark.parametrize(
    "model",
    [
        Tuned(Ridge(), {"alpha": [1, 2]}, cv=TimeSeriesSplit(3)),
        GridSearchCV(Ridge(), {"alpha": [1, 2]}, cv=TimeSeriesSplit(3)),
        GridSearchCV(Ridge(), {"alpha": [1, 2]}, cv=RollingOrigin(6)),
        make_pipeline(StandardScaler(), RidgeCV(cv=TimeSeriesSplit(3))),
    ],
)
def test_inner_splits_leave_the_gap(record, model):
    def gaps(fit):
        cv = (fit.model[-1] if hasattr(fit.model, "steps") else fit.model).cv
        dates = fit.X_train.index
        return [(dates[test[0]] - dates[train[-1]]).days for train, test in cv.split(fit.X_train)]

    result = evaluate({"m": model}, record, horizons=7, features=features, inspect=gaps)
    assert min(result.found["m"][0]) == 7


def elsewhere(record):
    smooth = record.data["tmin"].rolling(5, center=True).mean()
    return {
        "joined": lambda data: smooth.reindex(data.index),
        "mixed": lambda data: data["tmin"] - smooth,
        "padded": lambda data: smooth.reindex(data.index).ffill(),
        "pasted": lambda data: smooth.to_numpy(),
    }


LEAKS = {
    "centred": lambda data: data["tmin"].rolling(3, center=True).mean(),
    "scaled": lambda data: StandardScaler().fit_transform(data[["tmax"]])[:, 0],
    "anomaly": lambda data: data["tmin"] - data["tmin"].groupby(data.index.month).transform("mean"),
    "interpolated": lambda data: data["humidity"].interpolate(limit=2),
    "backfilled": lambda data: data["humidity"].bfill(),
    "monthly": lambda data: data["tmin"].resample("MS").transform("mean"),
    "frost_tomorrow": lambda data: data["tmin"].shift(-1) < 0,
}


@pytest.mark.parametrize("name", [*LEAKS, "joined", "mixed", "padded", "pasted"])
def test_a_leak_is_refused_by_name_unless_it_is_owned_up_to(record, name, tmp_path):
    data = record.data.interpolate()
    data.loc["2009-05-05", "humidity"] = np.nan  # The one gap lies among the training years.
    holed, leak = replace(record, data=data), (LEAKS | elsewhere(record))[name]

    def leaky(data):
        return data[["tmin"]].assign(**{name: leak(data)})

    with pytest.raises(InputError, match=f"'{name}'") as refusal:
        evaluate(RIDGE, holed, horizons=3, features=leaky)
    assert "'tmin'" not in str(refusal.value)
    result = evaluate(RIDGE, holed, horizons=3, features=leaky, hindsight=True)
    assert result.summary["hindsight"].all() and result.predictions["hindsight"].all()
    for words in (result.verdict, result.compare(), result.methods, repr(result)):
        assert "hindsight" in words


def test_days_cannot_be_chosen_by_what_followed_them(record):
    with pytest.raises(InputError, match="reads the future"):
        evaluate(RIDGE, record, features=lambda d: d[["tmin"]][d["tmin"].diff(-1).abs() < 5])


def test_a_column_dated_a_day_early_is_refused_or_by_default_left_out(record):
    early = replace(record, data=record.data.assign(tmean=record.data["tmean"].shift(-1)))
    with pytest.raises(InputError, match="'tmean' holds part of the answer"):
        evaluate(RIDGE, early, target="tmin", features=["tmin", "tmean"])
    assert "tmean" not in evaluate(RIDGE, early, target="tmin").features


def test_honest_features_pass(record):
    def honest(data):
        normal = data["tmin"]["2009":"2015"].groupby(lambda day: day.month).mean()
        days = (data.index - pd.Timestamp("2000")).days
        more = {
            "anomaly": data["tmin"] - normal[data.index.month].to_numpy(),
            "filled": data["humidity"].ffill(),
            "root": np.sqrt(data["tmax"] - data["tmin"]),
            "wave": np.sin(days / 58.13),
            "weekday": data.index.day_of_week,
            "long_ago": data["tmin"].shift(800),
        }
        return pd.get_dummies(data["cloud"].round(-1), prefix="sky").assign(**more).dropna()

    result = evaluate(RIDGE, record, horizons=[1, 14], features=honest, split=SPLIT)
    assert result.summary["n"].min() > 700


@pytest.mark.parametrize(
    "own",
    [
        lambda data: data["tmean"],
        lambda data: data["tmean"].diff(),
        lambda data: data["tmax"] - data["tmean"],
        lambda data: data["tmean"].rolling(7).mean(),
        lambda data: data["fahrenheit"],
    ],
)
@pytest.mark.parametrize("hindsight", [False, True])
def test_a_same_day_estimate_cannot_read_its_target(record, own, hindsight):
    both = replace(
        record, data=record.data.assign(fahrenheit=(record.data["tmean"] * 1.8 + 32).round(1))
    )
    with pytest.raises(InputError, match="'mine'"):
        evaluate(
            RIDGE,
            both,
            horizons=0,
            hindsight=hindsight,
            features=lambda d: d[["tmin"]].assign(mine=own(d)),
        )


def test_a_mean_that_is_the_midpoint_cannot_estimate_an_extreme(record):
    extremes = record.data[["tmin", "tmax"]]
    with pytest.raises(InputError, match="'tmean'"):
        evaluate(RIDGE, extremes, target="tmin", horizons=0, features=["tmean", "tmax"])
    assert "midpoint" in evaluate(RIDGE, extremes, horizons=0, features=["tmin", "tmax"]).sample


def test_formulas_join_where_the_features_hold_their_inputs(record):
    def rivals(features):
        result = evaluate(RIDGE, record, horizons=0, features=features)
        return result, set(result.scores().index) & {"midpoint", "magnus"}

    assert rivals(["tmin", "humidity"])[1] == set()
    assert rivals(lambda data: data[["tmin", "tmax"]].shift())[1] == set()
    assert rivals(lambda d: {"low": d["tmin"], "range": d["tmax"] - d["tmin"]})[1] == {"midpoint"}
    result, found = rivals(["tmin", "tmax", "dewpoint", "humidity"])
    assert found == {"midpoint", "magnus"}
    day = record.data.loc[result.test_days[0]]
    assert predicted(result, "midpoint", 0).iloc[0] == (day["tmin"] + day["tmax"]) / 2
    assert predicted(result, "persistence", 0).iloc[0] == record.data["tmean"].shift()[day.name]
    # The answer's saturation pressure, times the humidity, is the dew point's.
    t = np.array([predicted(result, "magnus", 0).iloc[0], day["dewpoint"]])
    air, vapour = np.exp(17.625 * t / (243.04 + t))
    assert 100 * vapour / air == pytest.approx(day["humidity"])


class Plain:
    def fit(self, X, y):
        self.offset = (y - X["tmin"]).mean()

    def predict(self, X):
        return list(X["tmin"] + self.offset)


def test_any_model_with_fit_and_predict_will_do(record):
    by_name = make_column_transformer((StandardScaler(), ["tmin", "change"]))
    models = {
        "LightGBM": LGBMRegressor(n_estimators=30, verbose=-1),
        "named": make_pipeline(by_name, Ridge()),
        "monotone": HistGradientBoostingRegressor(max_iter=30, monotonic_cst={"tmin": 1}),
        "plain": Plain(),
    }
    result = evaluate(models, record, target="tmin", features=features)
    assert (result.scores().loc[list(models), "mae"] < 2).all()
    assert result.settings.loc["LightGBM", "settings"] == "LGBMRegressor(n_estimators=30)"
    assert "monotonic_cst={tmin: 1}" in result.methods and "Plain()" in result.methods


def test_lost_test_days_are_put_down_to_their_predictor_and_season(record):
    data = record.data.interpolate()
    data.loc[(data.index.year > 2015) & data.index.month.isin([6, 7, 8]), "humidity"] = np.nan
    (note,) = evaluate(RIDGE, replace(record, data=data), features=features, split=SPLIT).notes
    assert "184 of the 730" in note and "'humidity' on 184" in note and "Jun–Aug" in note


@pytest.mark.parametrize("step", ["weekly", "monthly"])
def test_horizons_count_the_records_own_steps(record, step):
    coarse = getattr(record, step)()
    last = predicted(evaluate(RIDGE, coarse, horizons=2), "persistence", 2)
    np.testing.assert_array_equal(last, coarse.data["tmean"].shift(2)[last.index])


def test_a_derived_target_has_its_own_baselines_and_is_checked(record):
    spread = (record.data["tmax"] - record.data["tmin"]).rename("range")
    last = predicted(evaluate(RIDGE, record, target=spread, features=["range"]), "persistence", 1)
    np.testing.assert_array_equal(last, spread.shift()[last.index])
    with pytest.raises(InputError, match="derived_tmean"):
        evaluate(RIDGE, record, target=lambda data: data["tmean"].rolling(9, center=True).mean())


@pytest.mark.parametrize(
    ("split", "words"),
    [
        (KFold(3, shuffle=True, random_state=0), "mixes earlier and later"),
        (RepeatedKFold(n_splits=2, n_repeats=2, random_state=0), "mixes earlier and later"),
        (InSample(), "own training rows"),
    ],
)
def test_a_split_that_is_no_forecast_says_so(record, split, words):
    assert words in evaluate(RIDGE, record, features=features, split=split).verdict


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "snow"}, "no 'snow' to predict"),
        ({"horizons": [1.5]}, "whole numbers"),
        ({"horizons": -1}, "whole numbers"),
        ({"split": "2016"}, "Holdout"),
        ({"split": Holdout("01/02/2016")}, "2018-01-01"),
        ({"split": Holdout("2030")}, "no rows to test"),
        ({"features": ["snow"]}, "keep="),
        ({"features": pd.DataFrame()}, "not the table itself"),
        ({"features": lambda data: 1 / data[["precipitation"]]}, "'precipitation' is infinite"),
        ({"features": lambda data: data[["tmin"]].assign(x=np.nan)}, r"'x' \(0\)"),
        ({"models": {"ridge": Ridge}}, r"Ridge\(\)"),
        ({"models": {"scaler": StandardScaler()}}, "predict"),
        ({"models": {"persistence": Ridge()}}, "rename"),
        ({"horizon": 3}, "horizons"),
    ],
)
def test_mistakes_get_a_message(record, arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate(**{"models": RIDGE, "record": record} | arguments)


def test_a_contrast_in_rmse_tests_the_squared_errors(record):
    result = evaluate(RIDGE, record, target="tmin", features=features, split=SPLIT)
    y = record.data["tmin"][result.test_days]
    ours, theirs = (
        root_mean_squared_error(y, predicted(result, name, 1)) for name in ("ridge", "persistence")
    )
    found = result.contrast("ridge", "persistence", metric="rmse")
    assert found["lower"] < found["skill"] == pytest.approx(1 - ours / theirs)
    assert found["skill"] < found["upper"]
    test = diebold_mariano(result.predictions, "ridge", "persistence", "rmse")
    assert found["p_value"] == pytest.approx(test.p_value)
    words = result.compare("ridge", "persistence", metric="rmse")
    assert f"RMSE {ours:.2f} against {theirs:.2f}" in words
