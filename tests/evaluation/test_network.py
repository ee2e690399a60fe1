import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from stationbook.display import network_words
from stationbook.errors import InputError
from stationbook.evaluation.network import (
    Question,
    choose_years,
    compare_stations,
    effective_stations,
    on_shared_period,
    shared_days,
    station_losses,
)


def station(name, start="2001-01-01", **errors):
    n = len(next(iter(errors.values())))
    rows = pd.DataFrame(errors, pd.date_range(start, periods=n, name="date"), dtype=float)
    rows = rows.melt(var_name="model", value_name="predicted", ignore_index=False).reset_index()
    return rows.assign(station=name, observed=0.0, horizon=1)


def network(shared, seed, stations=9, n=400):
    """Two equally good models, whose errors at the stations have the correlation ``shared``."""
    random = np.random.default_rng(seed)
    common = np.sqrt(shared) * random.normal(size=(2, n))
    errors = common + np.sqrt(1 - shared) * random.normal(size=(stations, 2, n))
    return pd.concat(station(f"s{k}", new=new, old=old) for k, (new, old) in enumerate(errors))


def test_skills_and_ranks_by_arithmetic():
    one = np.ones(30)
    rows = pd.concat(
        [
            station("z", old=2 * one, new=one, other=-3 * one, lone=0 * one),
            station("a", old=4 * one, new=3 * one, other=2 * one),
        ]
    )
    by_station, overall = compare_stations(rows[rows["date"] != "2001-01-09"], "old")
    assert by_station.loc["new", "skill"].to_dict() == {"z": 0.5, "a": 0.25}
    assert by_station.loc["other", "place"].to_dict() == {"z": 2, "a": 1}
    assert overall["rank"].to_dict() == {"new": 1.5, "other": 2, "old": 2.5}
    assert_allclose(overall["skill"], [0.375, 0, 0])
    assert_allclose(overall["skill_lower"], overall["skill_upper"])
    assert overall["first"].tolist() == [1, 0, 0]


@pytest.mark.parametrize(("shared", "ratio"), [(1, 3), (0, 1)])
def test_nine_copies_of_a_station_count_as_one(shared, ratio):
    def width(jointly):
        row = compare_stations(network(shared, 0), "old", jointly=jointly).overall.loc["new"]
        return row["skill_upper"] - row["skill_lower"]

    assert width(True) / width(False) == pytest.approx(ratio, rel=0.3)


def test_the_joint_interval_covers_the_truth_among_neighbours():
    rows = [
        compare_stations(network(0.9, seed, 4), "old", resamples=300).overall.loc["new"]
        for seed in range(40)
    ]
    assert np.mean([row["skill_lower"] < 0 < row["skill_upper"] for row in rows]) >= 0.85


def test_the_period_is_the_one_that_most_stations_share():
    starts = {"a": "2001-01-01", "b": "2001-07-01", "c": "2001-03-01", "late": "2004-06-01"}
    rows = pd.concat(station(name, start, m=np.ones(1095)) for name, start in starts.items())
    kept = on_shared_period(rows)
    assert set(kept["station"]) == {"a", "b", "c"}
    assert kept["date"].agg(["min", "max"]).tolist() == list(
        pd.to_datetime(["2001-07-01", "2003-12-31"])
    )


def test_stations_are_compared_on_the_very_same_dates_and_steps():
    year = pd.date_range("2020-01-01", "2021-12-31")
    tested = {
        "whole": year,
        "gappy": year[year.month != 3],
        "only_march": year[(year.month == 3) | (year.day_of_year % 60 == 1)],
        "monthly": year[year.is_month_start],
        "weekly": year[year.day_of_week == 0],
    }
    members, dates = shared_days(tested)
    assert members == ["whole", "gappy"]
    assert dates.equals(tested["gappy"])
    assert shared_days({"a": tested["monthly"], "b": tested["monthly"][3:], "c": year})[0] == [
        "a",
        "b",
    ]


@pytest.mark.parametrize("shared", [0, 0.3, 0.8])
def test_the_interval_for_what_stations_are_worth_holds_the_true_number(shared):
    def interval(seed, stations=8, n=1800):
        random = np.random.default_rng(seed)
        gains = np.sqrt(shared) * random.normal(size=(n, 1))
        gains = gains + np.sqrt(1 - shared) * random.normal(size=(n, stations))
        loss = {"new": pd.DataFrame(10 + gains), "old": pd.DataFrame(np.full_like(gains, 10))}
        return effective_stations(pd.concat(loss, axis=1), "new", "old")

    truth = 8 / (1 + 7 * shared)
    assert np.mean([low < truth < high for low, high in map(interval, range(40))]) >= 0.85


def test_the_test_years_are_those_that_most_stations_share_and_then_the_latest():
    days = pd.DataFrame(365, range(1990, 2021), ["own", "ended", "whole"])
    days.loc[2011:, "ended"] = 0
    assert choose_years(days, "own") == (2006, 2010, ["own", "ended", "whole"])
    assert choose_years(days, "own", 2016).members == ["own", "whole"]
    with pytest.raises(InputError, match="test_year must be one of 1994, "):
        choose_years(days, "own", 2017)


def test_a_station_named_like_a_model_keeps_its_name():
    rows = network(0.5, 0, stations=2).replace({"s0": "tree", "s1": "mlp", "old": "persistence"})
    found = compare_stations(rows, "persistence", resamples=100)
    loss = station_losses(rows)
    assert found.leader == "new"
    said = network_words.at_each(Question("Lags", rows, "persistence"), found, "tree")
    assert "At tree, the skill" in said
    assert "tree and mlp" in network_words.alike((loss["persistence"] - loss["new"]).corr())


def test_refusals():
    apart = pd.concat([station("a", m=np.ones(400)), station("b", "2005", m=np.ones(400))])
    with pytest.raises(InputError, match="No two stations"):
        on_shared_period(apart)
    with pytest.raises(InputError, match="Not every station"):
        compare_stations(network(0, 0), "absent")
    with pytest.raises(InputError, match="more than once"):
        compare_stations(pd.concat([network(0, 0)] * 2), "old")
    with pytest.raises(InputError, match="no error"):
        compare_stations(station("a", old=np.zeros(30), new=np.ones(30)), "old")
