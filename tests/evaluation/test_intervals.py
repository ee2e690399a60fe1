import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from stationbook.errors import InputError
from stationbook.evaluation.intervals import conformal, coverage
from stationbook.features.calendar import season


def table(errors, horizon=1, model="m", freq="D"):
    dates = pd.date_range("2001-01-01", periods=len(errors), freq=freq)
    columns = {"target": "tmean", "model": model, "horizon": horizon, "fold": 0, "date": dates}
    return pd.DataFrame(columns).assign(
        observed=10 + errors, predicted=10.0, lower=np.nan, upper=np.nan
    )


def noise(n, seed=0):
    return np.random.default_rng(seed).normal(size=n)


@pytest.mark.parametrize(("level", "z"), [(0.5, 0.674), (0.9, 1.645), (0.95, 1.960)])
def test_normal_errors_give_the_normal_width(level, z):
    found = coverage(conformal(table(noise(6000)), level)).loc["m"]
    assert found["coverage"] == pytest.approx(level, abs=0.01)
    assert found["half_width"] == pytest.approx(z, rel=0.06)


@pytest.mark.parametrize("seed", range(5))
def test_holds_in_each_season_while_errors_grow(seed):
    day = np.arange(4000)
    size = (2 + np.cos(2 * np.pi * day / 365.25)) * (1 + day / 2000)
    rows = conformal(table(size * noise(4000, seed)), 0.9)[365:]
    found = coverage(rows.assign(season=season(rows["date"])), by="season")
    assert found["coverage"].between(0.85, 0.95).all()
    assert found["width"]["m", "Dec–Feb"] > 2 * found["width"]["m", "Jun–Aug"]


def test_recovers_from_a_sudden_bias():
    rows = conformal(table(noise(3000) + 4 * (np.arange(3000) > 1500)))
    assert 0.92 < coverage(rows[1500:])["coverage"].item() < 0.98


@pytest.mark.parametrize(("horizon", "freq"), [(0, "D"), (1, "D"), (7, "D"), (2, "MS")])
def test_uses_every_error_known_at_the_origin_and_no_other(horizon, freq):
    rows = table(noise(400), horizon, freq=freq).drop([150, 151, 298])
    changed = rows.assign(observed=rows["observed"] + 50 * (rows.index >= 300))
    before, after = conformal(rows)["upper"], conformal(changed)["upper"]
    first = 300 + max(horizon, 1)
    assert_array_equal(before.loc[: first - 1], after.loc[: first - 1])
    assert after[first] > before[first]


def test_days_still_to_come_get_intervals():
    rows = table(noise(500), horizon=3)
    rows.loc[[100, 497, 498, 499], "observed"] = np.nan
    found = conformal(rows)
    assert found["lower"][:30].isna().all() and found["lower"][35:].notna().all()
    assert rows["lower"].isna().all()


def test_series_are_calibrated_apart_in_any_order():
    parts = [table(noise(300)), table(9 * noise(300, 1), 2), table(noise(300, 2), model="other")]
    order = np.random.default_rng(0).permutation(900)
    together = conformal(pd.concat(parts).iloc[order])
    assert_allclose(together["upper"], pd.concat(map(conformal, parts))["upper"].iloc[order])


def test_a_perfect_model_has_no_width():
    assert conformal(table(np.zeros(100)))["upper"].iloc[-1] == 10


def test_coverage_by_arithmetic():
    rows = table(np.array([0, 1, 3, np.nan, 0])).assign(lower=9, upper=[11, 11, 12, 11, np.nan])
    assert_allclose(coverage(rows).loc["m"], [3, 2 / 3, 7 / 3, 7 / 6])


def test_refusals():
    rows = table(noise(50))
    with pytest.raises(InputError, match="between 0 and 1"):
        conformal(rows, 95)
    with pytest.raises(InputError, match="more than once"):
        conformal(pd.concat([rows, rows]))


def test_without_seasons_one_week_in_seven_gives_the_width_of_all_days():
    spells = np.repeat(noise(210), 7) * 0.8 + noise(1470, seed=1) * 0.6
    rows = table(spells)[np.arange(1470) // 7 % 7 == 0]
    assert coverage(conformal(rows, seasonal=False))["half_width"].item() == pytest.approx(
        2, abs=0.4
    )
