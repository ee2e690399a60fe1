"""Forecasts that learn as they go, for when there are no years to spare for a fixed test.

The days of refitting are counted from the first row, so a forecast is the same whether the record
ends on the day of its issue or runs on for years. The backtest is just the earlier forecasts.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import pandas as pd

from stationbook.evaluation.intervals import conformal
from stationbook.forecasting.issuing import OURS, Run, as_rows
from stationbook.forecasting.planning import (
    LEVEL,
    MOST_TEST_YEARS,
    MOST_YEARS,
    YEAR,
    baselines,
)
from stationbook.forecasting.replaying import predictors
from stationbook.models.correction import Correction

SHORTEST_STEP, LONGEST_STEP = 7, 91  # rows between refits; within these, a 30th of the history
SCORED = MOST_TEST_YEARS * YEAR  # rows behind a stated error
QUICK, SLOW = 0.3, 0.05  # the newest value's weight in a running mean


def running(values: Any, weight: float = SLOW) -> Any:
    """The exponential mean of the values so far. It waits through a gap."""
    return values.ewm(alpha=weight, ignore_na=True).mean()


def from_short_record(known: pd.DataFrame, first: pd.Timestamp, horizon: int) -> Run:
    """Issue from every row since ``first``, by a model that needs no normals.

    It corrects persistence by how far the target, and every other predictor, lies from its own
    running mean. The settings were chosen on two-year pieces of the bundled stations.
    """
    y, others = known.iloc[:, 0], known.iloc[:, 1:]
    others = others.drop(columns=others.filter(regex=rf"^{y.name}_mean\d").columns)
    own = {"last": y, "slow": y - running(y), "quick": y - running(y, QUICK), "level": running(y)}
    X = predictors(pd.DataFrame(own).join((others - running(others)).add_prefix("other_")), horizon)
    alpha = [1.0, 1.0, 2.0] + [60.0 * horizon] * others.shape[1]
    model = Correction(alpha, season_alpha=1.0, swing_alpha=300.0 * horizon, patience=30)
    return walk_forward(model, X, y, horizon, first, warm_up=45)


def walk_forward(
    model: Any,
    X: pd.DataFrame,
    y: pd.Series,
    horizon: int,
    first: pd.Timestamp,
    warm_up: int,
    rivals: Mapping[str, pd.Series] | None = None,
) -> Run:
    """Predict every row of ``X`` after the first ``warm_up``, each from what was known by then.

    The run's ``ahead`` holds what was issued from the day ``first`` on. ``rivals`` are further
    baselines, by the date predicted.
    """
    lead = pd.Timedelta(days=horizon)
    opens, row = [], warm_up + horizon
    while row < len(X):
        opens.append(X.index[row])
        row += min(max(row // 30, SHORTEST_STEP), LONGEST_STEP)
    predicted = _walk({OURS: model}, X, y, lead, opens).reindex(columns=[OURS])
    ours = conformal(as_rows(predicted, y, horizon), LEVEL)
    errors = (ours["predicted"] - ours["observed"]).abs().set_axis(ours["date"]).dropna()
    stated = errors.rolling(SCORED, min_periods=1).mean()
    ours["backtest_mae"] = stated.reindex(ours["date"] - lead, method="ffill").to_numpy()

    scored = errors.loc[:first].tail(SCORED).index
    since = scored[0] if len(scored) else first
    simple = _walk(
        baselines("auto"),
        predictors(y.to_frame(), horizon),
        y,
        lead,
        opens[max(pd.DatetimeIndex(opens).searchsorted(since, side="right") - 1, 0) :],
    )
    recent = y.rolling(30, min_periods=1).mean().shift(freq=lead)
    simple = simple.reindex(predicted.index).assign(recent_mean=recent, **rivals or {})
    rows = pd.concat([ours, as_rows(simple, y, horizon)])
    bounded = ours.loc[(ours["date"] >= first + lead) & ours["lower"].notna(), "date"]
    return Run(rows[rows["date"].isin(bounded)], rows[rows["date"].isin(scored)])


def _walk(
    models: Mapping[str, Any],
    X: pd.DataFrame,
    y: pd.Series,
    lead: pd.Timedelta,
    opens: list[pd.Timestamp],
) -> pd.DataFrame:
    """Refit for each block of rows that ``opens``. Unlike a backtest, predict unobserved days."""
    y = y.reindex(X.index)
    train, y = X[y.notna()], y.dropna()
    blocks = []
    for start, stop in pairwise([*X.index.searchsorted(opens), len(X)]):
        block = X.iloc[start:stop]
        if days := y.index.searchsorted(block.index[0] - lead, side="right"):
            rows = slice(max(days - (MOST_YEARS + MOST_TEST_YEARS) * YEAR, 0), days)
            values = {
                name: model.fit(train.iloc[rows], y.iloc[rows]).predict(block)
                for name, model in models.items()
            }
            blocks.append(pd.DataFrame(values, block.index))
    return pd.concat(blocks) if blocks else X.iloc[:0, :0]
