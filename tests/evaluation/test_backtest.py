import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import (
    KFold,
    RepeatedKFold,
    TimeSeriesSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from stationbook.errors import InputError
from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.splits import Holdout, InSample, RollingOrigin, WalkForward
from stationbook.features.lags import lags
from stationbook.models.baselines import Climatology, DampedPersistence, Persistence

DATES = pd.date_range("2000-01-01", "2003-12-31")
Y = pd.Series(np.random.default_rng(0).normal(size=len(DATES)).cumsum(), DATES, name="tmean")
X = lags(Y, [1, 2])
BASELINES = {
    "persistence": Persistence(),
    "climatology": Climatology(trend=True),
    "damped_persistence": DampedPersistence(),
}


def unchanged_by_the_future(features, split, day, horizon=1):
    """Whether predictions up to `day` + `horizon` survive a change to every later value."""
    models = {"scaled": make_pipeline(StandardScaler(), Ridge()), "ridge": Ridge()}
    runs = []
    for y in (Y, Y.mask(Y.index > day, 100 - 3 * Y)):
        table = backtest(
            models, features(y), y, split=split, horizon=horizon, baselines=BASELINES, n_jobs=1
        )
        runs.append(table.loc[table["date"] <= day + pd.Timedelta(days=horizon), "predicted"])
    assert len(runs[0]) > 0
    return runs[0].equals(runs[1])


@pytest.mark.parametrize(
    "split", [Holdout("2002-01-01"), WalkForward("2002-01-01", 200), RollingOrigin(2)]
)
@pytest.mark.parametrize("day", pd.to_datetime(["2001-12-31", "2002-07-19", "2003-03-03"]))
def test_day_ahead_predictions_ignore_the_future_and_a_leak_is_caught(split, day):
    assert unchanged_by_the_future(lambda y: lags(y, [1, 2]), split, day)
    assert not unchanged_by_the_future(lambda y: lags(y.rolling(3, center=True).mean()), split, day)


def test_a_long_horizon_trains_only_on_targets_known_at_the_origin():
    day = pd.Timestamp("2001-12-25")
    assert unchanged_by_the_future(lambda y: lags(y, 7), Holdout("2002-01-01"), day, horizon=7)


def test_shuffled_folds_give_scikit_learns_predictions():
    split, rows = KFold(5, shuffle=True, random_state=1), X.dropna()
    table = backtest({"ridge": Ridge()}, X, Y, split=split, n_jobs=1).sort_values("date")
    expected = cross_val_predict(Ridge(), rows, Y[rows.index], cv=split)
    np.testing.assert_allclose(table["predicted"], expected)


def test_daily_refits_match_a_plain_loop():
    table = backtest({"ridge": Ridge()}, X, Y, split=WalkForward("2003-09-01"), horizon=1)
    assert table["fold"].nunique() == len(table) == 122
    for row in table.iloc[::40].itertuples():
        past = X.dropna().loc[: row.date].iloc[:-1]
        expected = Ridge().fit(past, Y[past.index]).predict(X.loc[[row.date]])
        assert row.predicted == pytest.approx(expected[0])


def test_our_splits_serve_scikit_learn_too():
    rows = X.dropna()
    assert len(cross_val_score(Ridge(), rows, Y[rows.index], cv=RollingOrigin(1))) == 3
    assert len(backtest({"ridge": Ridge()}, X, Y, split=InSample())) == len(rows)


def test_models_and_baselines_share_test_rows_but_models_keep_their_training_rows():
    y = Y.mask(Y.index.day == 9)
    same_day = pd.DataFrame({"x": Y * 2})
    table, found = backtest(
        {"linear": LinearRegression()},
        same_day,
        y,
        split=Holdout("2003"),
        baselines=BASELINES,
        history=lags(y),
        inspect=lambda fit: len(fit.X_train),
        n_jobs=1,
    )
    assert set(table.groupby("model").size()) == {365 - 24}
    assert not table["date"].dt.day.isin([9, 10]).any()
    assert found == {"linear": [y[:"2002"].count()]}


def test_the_number_of_workers_changes_nothing():
    models = {"forest": RandomForestRegressor(5, random_state=0), "ridge": Ridge()}
    split = RepeatedKFold(n_splits=2, n_repeats=2, random_state=0)
    one, two = (backtest(models, X, Y, split=split, n_jobs=n) for n in (1, 2))
    pd.testing.assert_frame_equal(one, two, check_exact=True)


def test_a_store_spares_finished_folds_and_tells_lambdas_apart():
    def run(function, store):
        model = make_pipeline(FunctionTransformer(function), Ridge())
        return backtest({"m": model}, X, Y, split=RollingOrigin(1), store=store, n_jobs=1)

    store = {}
    first = run(lambda x: x * 2, store)
    finished = dict(store)
    store.popitem()
    pd.testing.assert_frame_equal(run(lambda x: x * 2, store), first)
    assert sum(store[key] is finished[key] for key in finished) == 2
    assert not run(lambda x: x * 0, store).equals(first)


def test_a_digest_is_the_same_in_another_process():
    code = (
        "import pandas; from stationbook.evaluation.own_code import digest;"
        "print(digest(lambda x: x in {'a', 'b', 'c'}, pandas.DataFrame({'a': [1.0]}), slice(3)))"
    )
    assert len({subprocess.check_output([sys.executable, "-c", code]) for _ in range(2)}) == 1


@pytest.mark.parametrize(("start", "lacking"), [("1999", "train"), ("2010", "test")])
def test_a_split_outside_the_record_is_refused(start, lacking):
    with pytest.raises(InputError, match=f"no rows to {lacking}"):
        backtest({"ridge": Ridge()}, X, Y, split=Holdout(start))


@pytest.mark.parametrize("seed", range(4))
def test_no_table_can_give_persistence_another_variable_or_horizon(seed):
    random = np.random.default_rng(seed)
    horizon = int(random.integers(1, 8))
    wide = lags(
        pd.DataFrame({"humidity": -Y, "tmin": Y - 4, "tmean": Y}), [horizon + 2, horizon + 1]
    )
    wide = wide[random.permutation(wide.columns)]
    for where in ({"baselines": BASELINES}, {"baselines": BASELINES, "history": wide.iloc[:, :1]}):
        table = backtest(
            {"p": Persistence()}, wide, Y, split=Holdout("2003"), horizon=horizon, **where
        )
        both = table.pivot(index="date", columns="model", values="predicted")
        np.testing.assert_array_equal(both["p"], Y.shift(horizon)["2003":])
        np.testing.assert_array_equal(both["persistence"], both["p"])
    for column in wide:
        with pytest.raises(InputError, match=column):
            backtest(
                {"p": DampedPersistence(column)}, wide, Y, split=Holdout("2003"), horizon=horizon
            )


def test_a_lag_shorter_than_the_horizon_is_refused():
    with pytest.raises(InputError, match="tmean_lag1 is not known 3 steps ahead"):
        backtest({"ridge": Ridge()}, X, Y, split=Holdout("2003"), horizon=3)


def test_scikit_learns_time_split_leaves_the_gap_too():
    def gap(fit):
        return (fit.X_test.index[0] - fit.X_train.index[-1]).days

    options = {"split": TimeSeriesSplit(3), "horizon": 7, "inspect": gap}
    assert backtest({"ridge": Ridge()}, lags(Y, 7), Y, **options)[1] == {"ridge": [7, 7, 7]}


def test_testing_fewer_blocks_changes_no_prediction():
    splits = WalkForward("2003", 30), WalkForward("2003", 30, every=4)
    whole, fewer = (backtest({"r": Ridge()}, X, Y, split=s).set_index("date") for s in splits)
    assert len(fewer) == 3 * 30 + 5
    pd.testing.assert_series_equal(fewer["predicted"], whole["predicted"][fewer.index])
