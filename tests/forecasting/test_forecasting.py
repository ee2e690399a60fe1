import csv
import datetime
import io
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from stationbook import bulletins, load
from stationbook.bulletins import forecast
from stationbook.cli import main
from stationbook.errors import CannotRun, InputError
from stationbook.evaluation.scores import score
from stationbook.features.recent import recent_weather
from stationbook.forecasting import issue, plan_for, replay
from stationbook.models.anomalies import OnAnomalies
from stationbook.models.blend import Blend, forecaster
from stationbook.stations.neighbours import neighbour_sources


def ridge_only(horizon):
    return OnAnomalies(Blend(50.0 * horizon**2, trees=0, networks=0))


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    """The networks and the worker processes take seconds; the slow tests ask for them by name."""
    monkeypatch.setattr(bulletins, "forecaster", ridge_only)
    with joblib.parallel_config(backend="sequential"):
        yield


@pytest.fixture(scope="module")
def busan():
    return load("busan", start=2017, end=2022)


@pytest.fixture(scope="module")
def mokpo():
    return load("mokpo", start=2017, end=2022)


def changed_after(record, date):
    data = record.data.copy()
    later = data.index > date
    data[later] += np.random.default_rng(0).uniform(1, 3, data[later].shape)
    return replace(record, data=data)


def blank(record, since, *variables):
    data = record.data.copy()
    data.loc[since:, list(variables or data)] = np.nan
    return replace(record, data=data)


def run(*arguments):
    return CliRunner().invoke(main, ["forecast", *map(str, arguments)])


def rows_of(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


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


def test_three_years_work_and_fewer_are_refused():
    table = forecast(load("naha", start=2023), days=2).table
    assert table.notna().all().all()
    with pytest.raises(CannotRun, match="needs 3 years of tmean, but naha has 2"):
        forecast(load("naha", start=2024))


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
    table = forecast(replace(busan, data=data), "tmax", days=1).table
    assert table.notna().all().all()
    assert table.loc[1, "backtest_skill"] > 0.1


def test_it_says_when_persistence_won_the_backtest(busan):
    assert not any("did better" in note for note in forecast(busan, days=1).notes)
    stuck_at_last = blank(busan, "2022-01-01").data[["tmean"]].ffill()
    notes = forecast(replace(busan, data=stuck_at_last), days=2).notes
    assert "repeating the last value did better on day 1, 2" in notes[-1]


def test_nearby_is_only_for_bundled_stations(busan, tmp_path):
    assert neighbour_sources("Seoul", ["nearby", "busan", "seoul"]) == [
        *["busan", "jeju", "mokpo", "gangneung", "pohang", "incheon", "ulleungdo"]
    ]
    assert neighbour_sources("tunis", "nearby") == []
    file = str(save(busan, tmp_path / "busan.csv"))
    assert neighbour_sources(file, ["nearby", file, "jeju"]) == ["jeju"]


def test_csv_has_a_row_for_each_station_target_and_day():
    targets = ["--target", "tmin", "--target", "tmax"]
    result = run("tunis", "champion", *targets, "--days", 2, "--start", 1997, "--csv")
    assert result.exit_code == 0
    assert result.stdout.splitlines()[0] == (
        "station,target,issued,date,horizon,predicted,lower,upper,persistence,climatology,"
        "backtest_mae"
    )
    rows = rows_of(result)
    assert len(rows) == 8
    assert list(rows[3].values())[:5] == ["tunis", "tmax", "2002-05-31", "2002-06-02", "2"]
    assert "tunis: The last tmin is of 2002-05-31" in result.stderr


@pytest.mark.parametrize("end", [[], ["--end", "2021"], ["--end", "2022-02-01"]])
def test_as_of_reads_nothing_later(busan, mokpo, tmp_path, end):
    outputs = []
    for folder, alter in [("a", lambda r: r), ("b", lambda r: changed_after(r, "2021-08-10"))]:
        own, other = (save(alter(r), tmp_path / folder / f"{r.name}.csv") for r in (busan, mokpo))
        outputs.append(run(own, "--neighbour", other, "--as-of", "2021-08-10", "--days", 1, *end))
    assert outputs[0].output == outputs[1].output
    assert "issued from 2021-08-10" in outputs[0].stdout
    assert "not from now" not in outputs[0].output


def test_max_age_counts_from_today_or_as_of(busan, tmp_path):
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


def test_a_station_that_fails_does_not_stop_the_others(busan, tmp_path):
    monthly = save(busan.monthly(), tmp_path / "monthly.csv")
    result = run("nowhere", monthly, "naha", "--start", 2018, "--days", 1, "--csv")
    assert result.exit_code == 2
    assert [row["station"] for row in rows_of(result)] == ["naha"]
    assert result.stderr.count("Error:") == 2
    assert "needs daily values" in result.stderr


def test_a_fault_of_ours_exits_with_1(monkeypatch):
    monkeypatch.setattr(bulletins, "forecaster", lambda horizon: 1 / 0)
    result = run("naha", "tunis", "--days", 1)
    assert result.exit_code == 1
    assert result.stderr.count("ZeroDivisionError") == 2


def test_a_missing_neighbour_is_a_warning_and_a_station_is_not_its_own():
    common = ["naha", "--start", 2020, "--days", 1]
    result = run(*common, "--neighbour", "gone.csv", "--neighbour", "naha")
    assert (result.exit_code, result.stdout) == (0, run(*common).stdout)
    assert "without the neighbour gone.csv" in result.stderr


def test_named_columns_serve_the_neighbours_that_have_them(busan, mokpo, tmp_path):
    for record in (busan, mokpo):
        record.data["tmean"].rename("probe").to_csv(tmp_path / f"{record.name}.csv")
    near = ["--neighbour", tmp_path / "mokpo.csv", "--neighbour", "seoul"]
    result = run(tmp_path / "busan.csv", *near, "--column", "probe=tmean[C]", "--days", 1)
    assert (result.exit_code, result.stderr) == (0, "")


def test_names_stay_text_and_stay_apart(busan, tmp_path):
    first, second = (save(busan, tmp_path / folder / "=1-1.csv") for folder in "ab")
    rows = rows_of(run(first, second, "--days", 1, "--csv"))
    assert [row["station"] for row in rows] == ["'=1-1", str(second)]


def test_a_service_is_forecast_from_its_newest_day(services):
    result = run("open-meteo:37.57,126.97", "--start", services.newest.year - 5, "--csv")
    assert result.exit_code == 0
    assert [row["issued"] for row in rows_of(result)] == [f"{services.newest:%Y-%m-%d}"] * 7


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
