import datetime
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest

import stationbook
from stationbook import bulletins, load
from stationbook.bulletins import forecast
from stationbook.errors import CannotRun, InputError
from stationbook.evaluation.scores import score, skill
from stationbook.features.recent import recent_weather
from stationbook.forecasting import issue, plan_for, replay
from stationbook.models.anomalies import OnAnomalies
from stationbook.models.blend import Blend, forecaster
from stationbook.stations.neighbours import neighbour_sources


def ridge_only(horizon):
    return OnAnomalies(Blend(50.0 * horizon**2, trees=0, networks=0))


def changed_after(record, date):
    data = record.data.copy()
    later = data.index > date
    data[later] += np.random.default_rng(0).uniform(1, 3, data[later].shape)
    return replace(record, data=data)


def blank(record, since, *variables):
    data = record.data.copy()
    data.loc[since:, list(variables or data)] = np.nan
    return replace(record, data=data)


def save(record, path):
    path.parent.mkdir(exist_ok=True)
    record.data.to_csv(path)
    return path


def test_the_plan_counts_observed_days_and_bounds_a_long_record():
    record = load("asahikawa")
    y, plan = record.data["tmean"].dropna(), plan_for(record, "tmean")
    edges = y.index.searchsorted([plan.start, plan.calibration_start, plan.test_start])
    assert np.diff([*edges, len(y)]) == pytest.approx([40 * 365, 365, 6 * 365], abs=1)
    assert plan.trend


def test_one_year_works_and_less_is_refused(busan):
    table = forecast(replace(busan, data=busan.data["2022":]), days=14).table
    assert len(table) == 14 and table.notna().all().all()
    with pytest.raises(CannotRun, match="a year of record.* 334 values of tmean in 334 days"):
        forecast(replace(busan, data=busan.data["2022-02":]))


@pytest.mark.parametrize("start", ["2018-01", "2019-07"])
def test_a_short_record_beats_persistence_inside_honest_intervals(start):
    first = pd.Timestamp(start)
    record = load("seoul", start=start, end=f"{first + pd.DateOffset(months=20):%Y-%m}")
    rows = forecast(record, "tmin", 1, since=first + pd.DateOffset(years=1)).table.dropna()
    errors = rows[["predicted", "persistence"]].sub(rows["observed"], axis=0).pow(2).mean() ** 0.5
    assert errors["predicted"] < 0.82 * errors["persistence"]
    assert 0.85 < rows["observed"].between(rows["lower"], rows["upper"]).mean() < 0.96


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "humidity"}, "must be one of"),
        ({"test_start": "2018-01-01"}, "choose 2019-01-02 to 2022-10-03"),
        ({"test_start": "2022-12-01"}, "choose 2019-01-02 to 2022-10-03"),
        ({"test_start": "soon"}, "must be a date"),
    ],
)
def test_a_bad_plan_is_refused(busan, options, message):
    with pytest.raises(InputError, match=message):
        plan_for(busan, **{"target": "tmean"} | options)


@pytest.mark.parametrize(
    "model_for", [ridge_only, pytest.param(forecaster, marks=pytest.mark.slow)]
)
def test_later_values_change_no_forecast_or_interval_already_issued(busan, mokpo, model_for):
    cut = pd.Timestamp("2022-03-15")
    plan = plan_for(busan, "tmean", "2021-07-01")
    before, after = (
        replay(model_for, recent_weather(own.data, "tmean", [other.data]), plan, days=4)
        for own, other in [(busan, mokpo), (changed_after(busan, cut), changed_after(mokpo, cut))]
    )
    issued = before["date"] - pd.to_timedelta(before["horizon"], unit="D")
    values = ["predicted", "lower", "upper"]
    pd.testing.assert_frame_equal(before[issued <= cut][values], after[issued <= cut][values])
    next_day = (issued == cut + pd.Timedelta(days=1)) & (before["model"] == "blend")
    assert (before[next_day][values] != after[next_day][values]).all().all()


def test_every_test_day_has_a_forecast_and_an_interval(busan):
    plan = plan_for(busan, "tmax", "2021-07-01")
    table = replay(ridge_only, recent_weather(busan.data, "tmax"), plan, days=14)
    ours = table.query("model == 'blend' and date >= '2021-07-01'").dropna()
    # Of 549 days, 2021-12-31 was not observed: nothing is scored on it or issued from it.
    assert ours.groupby("horizon").size().to_dict() == dict.fromkeys(range(1, 15), 547)
    inside = ours["observed"].between(ours["lower"], ours["upper"])
    assert inside.mean() == pytest.approx(0.9, abs=0.04)
    last = table.query("model == 'persistence' and horizon == 9").set_index("date")
    assert last.loc["2022-05-10", "predicted"] == busan.data.loc["2022-05-01", "tmax"]


def test_the_forecast_is_a_plain_fit_on_every_day(busan):
    found = forecast(busan, "tmin", days=3)
    known = recent_weather(busan.data, "tmin").shift(3, freq="D").dropna(subset="tmin")
    y = busan.data["tmin"].reindex(known.index).dropna()
    expected = ridge_only(3).fit(known.loc[y.index], y).predict(known.tail(1))
    table = found.table
    assert table["date"].tolist() == list(pd.date_range("2023-01-01", periods=3))
    assert table.loc[3, "predicted"] == pytest.approx(expected.item())
    assert (table["persistence"] == busan.data["tmin"].iloc[-1]).all()
    assert ((table["lower"] < table["predicted"]) & (table["predicted"] < table["upper"])).all()


def test_the_chapter_and_the_command_issue_the_same_forecast(busan, mokpo):
    plan = plan_for(busan, "tmean")
    known = recent_weather(busan.data, "tmean", [mokpo.data])
    past = replay(ridge_only, known, plan, days=2)
    table = forecast(busan, days=2, neighbours=[mokpo]).table
    pd.testing.assert_frame_equal(issue(ridge_only, known, plan, days=2, past=past), table)
    rows = past.query("model == 'blend' and horizon == 2 and date >= @plan.test_start")
    mae = (rows["predicted"] - rows["observed"]).abs().mean()
    assert table.loc[2, "backtest_mae"] == pytest.approx(mae)


def test_a_late_neighbour_gives_the_forecast_and_the_error_without_it(busan, mokpo):
    alone, helped, late = (
        forecast(busan, days=1, neighbours=near)
        for near in ([], [mokpo], [blank(mokpo, "2022-12-31")])
    )
    pd.testing.assert_frame_equal(late.table, alone.table)
    assert "Neighbour mokpo has nothing for 2022-12-31: not used." in late.notes
    assert helped.table.loc[1, "backtest_mae"] < 0.95 * alone.table.loc[1, "backtest_mae"]


def test_gaps_in_the_last_days(busan):
    data = blank(blank(busan, "2022-12-30", "tmean"), "2022-12-20", "dewpoint", "pressure").data
    data.loc["2022-12-26":"2022-12-28"] = np.nan
    found = forecast(replace(busan, data=data), days=2)
    assert found.issued == pd.Timestamp("2022-12-29")
    assert found.table["date"].iloc[0] == pd.Timestamp("2022-12-30")
    assert found.table.notna().all().all()
    assert "Not used, having no value on 2022-12-29: dewpoint, pressure." in found.notes
    whole = forecast(blank(busan, "2022-12-30"), days=2).table
    assert found.table.loc[1, "backtest_mae"] > whole.loc[1, "backtest_mae"]


def test_one_column_and_a_two_year_hole_are_enough(busan):
    data = busan.data[["tmax"]].copy()
    data.loc["2019":"2020"] = np.nan
    found = forecast(replace(busan, data=data), "tmax", days=1)
    assert found.table.notna().all().all()
    assert skill(found.past, "climatology")["forecast"] > 0.1


def test_it_says_when_persistence_won_the_backtest(busan):
    assert not any("did better" in note for note in forecast(busan, days=1).notes)
    stuck_at_last = blank(busan, "2022-01-01").data[["tmean"]].ffill()
    notes = forecast(replace(busan, data=stuck_at_last), days=2).notes
    assert "repeating the last value did better on days 1 and 2" in notes[-1]


def test_skill_is_against_the_strongest_baseline(busan):
    found = forecast(busan, days=6)
    errors = (found.past["predicted"] - found.past["observed"]).abs()
    mae = errors.groupby([found.past["horizon"], found.past["model"]]).mean().unstack()
    ours = mae.pop("forecast")
    assert found.table["baseline"].tolist() == mae.idxmin(axis=1).tolist()
    np.testing.assert_allclose(found.table["backtest_skill"], 1 - ours / mae.min(axis=1))
    assert found.table.loc[1, "baseline"] == "damped_persistence"


@pytest.mark.parametrize("start", ["2017", "2021"])
def test_what_is_too_new_for_the_backtest_changes_nothing(busan, mokpo, start):
    own = replace(busan, data=busan.data.loc[start:, ["tmean", "tmin", "tmax"]])
    alone = forecast(own, days=1).table
    recent = mokpo.data["2021-09" if start == "2017" else "2022-06" :]
    helped = forecast(own, days=1, neighbours=[replace(mokpo, data=recent)])
    pd.testing.assert_frame_equal(helped.table, alone)
    assert any("mokpo has too little record" in note for note in helped.notes)
    sensor = forecast(replace(own, data=own.data.assign(wind=recent["wind"])), days=1)
    pd.testing.assert_frame_equal(sensor.table, alone)
    assert "Not used, having too little record for the backtest to try: wind." in sensor.notes


@pytest.mark.parametrize(("name", "days"), [("busan", 1), ("mokpo", 1), ("mokpo", 3)])
def test_a_neighbour_whose_dates_run_early_is_refused(request, busan, name, days):
    other = request.getfixturevalue(name)
    early = replace(other, data=other.data.shift(-days, freq="D"))
    with pytest.raises(InputError, match=f"seem to run (a day|{days} days) early"):
        forecast(busan, days=1, neighbours=[early])


def test_a_mean_that_runs_into_the_next_morning_is_not_used(busan):
    data = busan.data[["tmin", "tmax"]]
    late = data.assign(tmean=(data["tmax"] + data["tmin"].shift(-1).ffill()) / 2)
    found, without = (forecast(replace(busan, data=each), "tmin", 1) for each in (late, data))
    pd.testing.assert_frame_equal(found.table, without.table)
    assert any("after the next tmin is reached: tmean" in note for note in found.notes)


@pytest.mark.parametrize("start", ["2008", "2019"])
def test_a_season_never_observed_gets_no_value(start):
    record = load("seoul", start=start, end="2020-09")
    summers = record.data[["tmean"]].where(record.data.index.to_series().dt.month.between(5, 9))
    found = forecast(replace(record, data=summers), days=14)
    assert found.table.index.tolist() == [1, 2, 3]
    assert "No forecast for days 4 to 14: tmean had never been observed" in str(found)
    assert len(forecast(replace(record, data=summers), days=14, as_of="2020-08-01").table) == 14


def test_no_minimum_is_forecast_above_its_maximum(run, tmp_path):
    data = load("busan", start=2019, end="2023-01-13").data[["tmin", "tmax"]]
    data.loc["2023-01-10":, "tmax"] = np.nan
    data.to_csv(file := tmp_path / "late.csv")
    result = run(file, "--target", "tmax", "--target", "tmin", "--above", 9, "--csv")
    rows = pd.DataFrame(result.rows).astype({"predicted": float, "above_9": float})
    wide = rows.pivot(index="date", columns="target", values="predicted").dropna()
    assert len(wide) == 3 and (wide["tmin"] <= wide["tmax"]).all()
    assert ((rows["predicted"] > 9) == (rows["above_9"] > 0.5)).all()
    assert "to keep the minimum, mean and maximum in order" in result.stderr


def test_the_notes_of_the_record_are_shown(run, busan, tmp_path):
    data = busan.data[["tmean"]].copy()
    data.iloc[-1] = 80
    data.to_csv(file := tmp_path / "spike.csv")
    text = run(file, "--days", 1).stdout
    assert "issued from 2022-12-30" in text and "The tmean of 2022-12-31, 80, was masked" in text
    assert all(note in text for note in load(file).notes)


def test_python_takes_a_name_a_file_or_a_frame(busan, mokpo, tmp_path):
    expected = forecast(busan, days=1, neighbours=[mokpo], as_of="2022-06-30").table
    for own, other in [("busan", "mokpo"), (save(busan, tmp_path / "a.csv"), mokpo.data)]:
        found = stationbook.forecast(own, days=1, neighbours=other, as_of="2022-06-30", start=2017)
        pd.testing.assert_frame_equal(found.table, expected)
    with pytest.raises(InputError, match="give start to load"):
        forecast(busan, start=2020)


def test_nearby_is_only_for_bundled_stations(busan, tmp_path):
    assert neighbour_sources("Seoul", ["nearby", "busan", "seoul"]) == [
        *["busan", "jeju", "mokpo", "gangneung", "pohang", "incheon", "ulleungdo"]
    ]
    assert neighbour_sources("tunis", "nearby") == []
    file = str(save(busan, tmp_path / "busan.csv"))
    assert neighbour_sources(file, ["nearby", file, "jeju"]) == ["jeju"]


def test_csv_has_a_row_for_each_station_target_and_day(run):
    targets = ["--target", "tmin", "--target", "tmax"]
    result = run("tunis", "champion", *targets, "--days", 2, "--start", 1997, "--csv")
    assert result.exit_code == 0
    assert result.stdout.splitlines()[0] == (
        "station,target,issued,date,horizon,predicted,lower,upper,persistence,climatology,"
        "backtest_mae"
    )
    rows = result.rows
    assert len(rows) == 8
    assert list(rows[3].values())[:5] == ["tunis", "tmax", "2002-05-31", "2002-06-02", "2"]
    assert "tunis: The last tmin is of 2002-05-31" in result.stderr


@pytest.mark.parametrize("end", [[], ["--end", "2021"], ["--end", "2022-02-01"]])
def test_as_of_reads_nothing_later(run, busan, mokpo, tmp_path, end):
    outputs = []
    for folder, alter in [("a", lambda r: r), ("b", lambda r: changed_after(r, "2021-08-10"))]:
        own, other = (save(alter(r), tmp_path / folder / f"{r.name}.csv") for r in (busan, mokpo))
        outputs.append(run(own, "--neighbour", other, "--as-of", "2021-08-10", "--days", 1, *end))
    assert outputs[0].output == outputs[1].output
    assert "issued from 2021-08-10" in outputs[0].stdout
    assert "not from now" not in outputs[0].output


def test_max_age_counts_from_today_or_as_of(run, busan, tmp_path):
    age = (datetime.date.today() - datetime.date(2022, 12, 31)).days
    assert f"{age:,} days before" in forecast(busan, days=1).notes[0]
    arguments = ["busan", "--start", 2017, "--end", 2022, "--days", 1, "--as-of", "2023-01-03"]
    assert run(*arguments, "--max-age", 3).exit_code == 0
    stale = run(*arguments, "--max-age", 2)
    assert (stale.exit_code, stale.stdout) == (2, "")
    assert "3 days before 2023-01-03; --max-age allows 2" in stale.stderr


def test_a_record_that_ends_in_the_future_is_refused(busan):
    with pytest.raises(InputError, match="2022-12-31, which is after 2022-12-29"):
        forecast(busan, today=datetime.date(2022, 12, 29), max_age=1)


def test_a_station_that_fails_does_not_stop_the_others(run, busan, tmp_path):
    monthly = save(busan.monthly(), tmp_path / "monthly.csv")
    result = run("nowhere", monthly, "naha", "--start", 2018, "--days", 1, "--csv")
    assert result.exit_code == 2
    assert [row["station"] for row in result.rows] == ["naha"]
    assert result.stderr.count("Error:") == 2
    assert "needs daily values" in result.stderr


def test_a_fault_of_ours_exits_with_1(run, monkeypatch):
    monkeypatch.setattr(bulletins, "forecaster", lambda horizon: 1 / 0)
    result = run("naha", "tunis", "--days", 1)
    assert result.exit_code == 1
    assert result.stderr.count("ZeroDivisionError") == 2


def test_a_missing_neighbour_is_a_warning_and_a_station_is_not_its_own(run):
    common = ["naha", "--start", 2020, "--days", 1]
    result = run(*common, "--neighbour", "gone.csv", "--neighbour", "naha")
    assert (result.exit_code, result.stdout) == (0, run(*common).stdout)
    assert "without the neighbour gone.csv" in result.stderr


def test_named_columns_serve_the_neighbours_that_have_them(run, busan, mokpo, tmp_path):
    for record in (busan, mokpo):
        record.data["tmean"].rename("probe").to_csv(tmp_path / f"{record.name}.csv")
    near = ["--neighbour", tmp_path / "mokpo.csv", "--neighbour", "seoul"]
    result = run(tmp_path / "busan.csv", *near, "--column", "probe=tmean[C]", "--days", 1)
    assert (result.exit_code, result.stderr) == (0, "")


def test_names_stay_text_and_stay_apart(run, busan, tmp_path):
    first, second = (save(busan, tmp_path / folder / "=1-1.csv") for folder in "ab")
    rows = run(first, second, "--days", 1, "--csv").rows
    assert [row["station"] for row in rows] == ["'=1-1", str(second)]


def test_a_service_is_forecast_from_its_newest_day(run, services):
    result = run("open-meteo:37.57,126.97", "--start", services.newest.year - 5, "--csv")
    assert result.exit_code == 0
    assert [row["issued"] for row in result.rows] == [f"{services.newest:%Y-%m-%d}"] * 7


@pytest.mark.slow
def test_the_real_forecaster_keeps_its_accuracy_on_any_number_of_workers():
    record = load("busan", end=2023)
    arguments = forecaster, recent_weather(record.data, "tmean"), plan_for(record, "tmean", "2018")
    table = replay(*arguments, days=2)
    with joblib.parallel_config(backend="loky"):
        pd.testing.assert_frame_equal(replay(*arguments, days=2), table, check_exact=True)
    rmse = score(table.query("horizon == 1 and date >= '2018'"))["rmse"]
    # statsforecast's AutoARIMA has 1.892 on these days.
    assert rmse["blend"] < 0.85 * 1.892
