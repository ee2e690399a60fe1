"""The guidance here is made up: a real record, plus errors whose make-up the tests know."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from stationbook import forecast
from stationbook.errors import InputError
from stationbook.evaluation.scores import score
from stationbook.forecasting import corrected, read_guidance

VALUES = ["date", "predicted", "lower", "upper", "backtest_mae"]


def guidance_for(record, horizons=(1, 2), noise=1.0):
    """It runs 2 °C cold, and errs by a further 1.5 °C for each unit of its column ``haze``."""
    y, random = record.data["tmean"].interpolate(), np.random.default_rng(0)
    tables = []
    for horizon in horizons:
        haze, error = random.normal(size=(2, len(y)))
        model = y - 2 + 1.5 * haze + noise * horizon**0.5 * error
        tables.append(pd.DataFrame({"horizon": horizon, "tmean": model, "haze": haze}))
    return pd.concat(tables).reset_index()


def since(record, start):
    return replace(record, data=record.data[start:])


def test_it_removes_the_bias_and_what_a_further_column_explains(busan):
    y, table = busan.data["tmean"], guidance_for(busan, [1])
    rows = corrected(read_guidance(table, y), y).query("date >= '2019'")
    rmse = score(rows)["rmse"]
    assert rmse["guidance"] == pytest.approx((2**2 + 1.5**2 + 1) ** 0.5, rel=0.05)
    assert rmse["forecast"] < 1.08

    model = table.set_index("date")["tmean"]
    bias = (y - model).dropna().ewm(alpha=0.05).mean()
    running = rows.query("model == 'running_bias'").set_index("date")["predicted"]
    assert running["2020-05-10"] == pytest.approx(model["2020-05-10"] + bias["2020-05-09"])


def test_a_day_without_guidance_is_the_stations_own_forecast(busan):
    asked = {"days": 3, "as_of": "2022-06-30", "above": 25}
    table = guidance_for(busan, [1, 2, 3])
    table = table[(table["horizon"] != 2) | (table["date"] != "2022-07-02")]
    guided, own = forecast(busan, guidance=table, **asked), forecast(busan, **asked).table
    assert_frame_equal(guided.table.loc[[2], list(own)], own.loc[[2]])
    assert guided.table["guidance"].notna().tolist() == [True, False, True]
    assert guided.table.loc[3, "baseline"] == "running_bias"
    assert guided.table.loc[3, "backtest_mae"] < own.loc[3, "backtest_mae"]
    assert "No usable guidance for day 2: the station's own forecast stands in." in guided.notes
    stated = f"On day 1, the MAE was {guided.table.loc[1, 'backtest_mae']:.2f} °C for this forecast"
    assert stated in " ".join(str(guided).split())


def test_a_column_missing_on_the_day_gives_the_forecast_and_the_error_without_it(busan):
    table = guidance_for(busan, [1])
    late = table.assign(haze=table["haze"].mask(table["date"] == "2022-07-01"))
    new = table.assign(haze=table["haze"].mask(table["date"] < "2022"))
    whole, without, *others = (
        forecast(busan, days=1, guidance=each, as_of="2022-06-30").table
        for each in (table, table.drop(columns="haze"), late, new)
    )
    for other in others:
        assert_frame_equal(other, without)
    assert whole.loc[1, "backtest_mae"] < 0.8 * without.loc[1, "backtest_mae"]


def test_two_months_are_enough_and_one_is_not(busan):
    asked = {"guidance": guidance_for(busan, range(1, 8)), "as_of": "2022-06-29", "days": 8}
    found = forecast(since(busan, "2022-05-01"), **asked)
    assert found.table.index.tolist() == [1, 2, 3, 4, 5, 6, 7]
    assert found.table[VALUES].notna().all().all()
    assert found.table["climatology"].isna().all()
    assert any(note.startswith("No forecast for day 8: too little") for note in found.notes)
    with pytest.raises(InputError, match="shares 29 days with the record"):
        forecast(since(busan, "2022-06-01"), **asked)


def test_a_column_of_observations_is_never_used(busan):
    table, y = guidance_for(busan, [1]), busan.data["tmean"]
    for name in ("observed", "Observed (°C)", "obs", "actual"):
        told = table.assign(**{name: table["date"].map(y)})
        assert_frame_equal(read_guidance(told, y).table, read_guidance(table, y).table)


def spoiled(table, y):
    truth, noise = table["date"].map(y), np.random.default_rng(1).normal(size=len(table))
    first = table.query("horizon == 1")
    return {
        "too good": [
            table.assign(tmean=truth),
            table.assign(tmean=truth - 1.5 + 0.4 * noise),
            table.assign(era5=truth + 0.3 * noise),
            table.assign(haze=table["tmean"] - truth),
            first.assign(horizon=7, tmean=truth + noise),
            pd.concat([first, first.assign(horizon=2)]),
        ],
        "in °C": [table.assign(tmean=table["tmean"] * 1.8 + 32), table.assign(tmean=truth + 273)],
        "day predicted": [first.assign(date=first["date"] - pd.Timedelta(days=1))],
        "named tmean": [table.rename(columns={"tmean": "tmax"})],
        "several rows": [pd.concat([table.assign(model="a"), table.assign(model="b")])],
        "no forecast": [first.assign(horizon=0)],
    }


def test_what_is_no_forecast_of_this_target_is_refused(busan):
    y = busan.data["tmean"]["2022":]
    for message, tables in spoiled(guidance_for(since(busan, "2022")), y).items():
        for table in tables:
            with pytest.raises(InputError, match=message):
                read_guidance(table, y)


def test_an_impossible_value_is_no_guidance(busan):
    table = guidance_for(busan, [1])
    table.loc[table["date"].isin(pd.to_datetime(["2022-06-20", "2022-07-01"])), "tmean"] = -888
    found = forecast(busan, days=1, guidance=table, as_of="2022-06-30").table
    assert np.isnan(found.loc[1, "guidance"]) and 20 < found.loc[1, "predicted"] < 28


@pytest.mark.parametrize(
    ("start", "guided"),
    [
        ("2017", False),
        pytest.param("2019-06", False, marks=pytest.mark.slow),
        pytest.param("2021", True, marks=pytest.mark.slow),
    ],
)
def test_since_reads_nothing_later_and_agrees_with_as_of(busan, mokpo, start, guided):
    own, cut = since(busan, start), pd.Timestamp("2022-03-15")
    table = guidance_for(own).sample(frac=0.9, random_state=0) if guided else None
    asked = {"days": 2, "below": 5}
    found = forecast(own, neighbours=[mokpo], guidance=table, since="2021-09-10", **asked)
    rows = found.rows()
    assert rows["date"].min() == pd.Timestamp("2021-09-10")
    assert rows["observed"].equals(rows["date"].map(own.data["tmean"]))

    def changed(record):
        noise = np.random.default_rng(0).uniform(1, 3, record.data.shape)
        return replace(record, data=record.data + noise * (record.data.index > cut)[:, None])

    later = table
    if guided:
        made = table["date"] - pd.to_timedelta(table["horizon"], unit="D")
        later = table.assign(tmean=table["tmean"] + 3 * (made > cut))
    after = forecast(
        changed(own), neighbours=[changed(mokpo)], guidance=later, since="2021-09-10", **asked
    ).rows()
    early = rows["issued"] <= cut
    assert_frame_equal(*(each[early].drop(columns="observed") for each in (rows, after)))
    assert (rows.loc[~early, "predicted"] != after.loc[~early, "predicted"]).all()

    refits = next(note for note in found.notes if "every 365 days" in note)
    for day in refits.rstrip(".").split(": on ")[1].split(", "):
        live = forecast(own, neighbours=[mokpo], guidance=table, as_of=day, **asked).rows()
        live = live[live["date"] >= "2021-09-10"].reset_index(drop=True)
        same = rows[rows["issued"] == day].drop(columns="observed").reset_index(drop=True)
        assert_frame_equal(same, live, check_dtype=False)


def test_since_leaves_out_days_with_too_little_history(run, busan, tmp_path):
    busan.data["2021-06":].to_csv(own := tmp_path / "own.csv")
    guidance_for(busan, [1]).to_csv(table := tmp_path / "model.csv", index=False, sep=";")
    alone = run(own, "--since", "2010-01-01", "--days", 1, "--csv")
    assert (
        alone.rows[0]["issued"] == "2022-05-24" and "left out: too little history" in alone.stderr
    )
    guided = run(
        own, "--since", "2010-01-01", "--days", 1, "--csv", "--guidance", table, "--above", 5
    )
    assert guided.rows[0]["issued"] == "2021-07-20"
    assert list(guided.rows[0])[-4:] == ["backtest_mae", "guidance", "above_5", "observed"]
    assert (guided.rows[-1]["date"], guided.rows[-1]["observed"]) == ("2023-01-01", "")
    assert "No forecast reaches 2024-01-01" in run(own, "--since", "2024-01-01").stderr


def test_a_gap_before_a_refit_does_not_cost_a_year_of_predictors(busan):
    # The day before 2022-01-01 was not observed, so that day has no changes.
    notes = forecast(busan, days=1, since="2022-01-02").notes
    assert "on 2022-01-01, 2022-01-02, 2022-01-03." in notes[-1]
