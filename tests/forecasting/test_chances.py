import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

from stationbook import forecast, load
from stationbook.errors import InputError
from stationbook.forecasting import chance, verify

ROW = pd.DataFrame({"predicted": [2.0], "lower": [-1.0], "upper": [5.0]})


def test_a_chance_agrees_with_the_interval():
    found = [chance(ROW, below=limit).item() for limit in (-1, 2, 5)]
    assert found == pytest.approx([0.05, 0.5, 0.95])
    # Student's table, six degrees of freedom: 1.943 leaves 5% beyond it, and 0.718 leaves 25%.
    assert chance(ROW, above=2 + 3 * 0.718 / 1.943).item() == pytest.approx(0.25, abs=0.001)
    with pytest.raises(InputError, match="one threshold"):
        chance(ROW, below=0, above=3)


def test_verification_by_arithmetic():
    days = pd.date_range("2001-01-01", "2010-12-31")
    y = pd.Series(np.where(days.year <= 2002, -3.0, 3.0), days)  # frost in a fifth of the years
    predicted = np.array([-1, -1, 1, 1, 1, 1.0])
    rows = pd.DataFrame({"date": days[100:106], "horizon": 1, "predicted": predicted})
    rows = rows.assign(lower=predicted - 1, upper=predicted + 1, observed=[-2, 1, -2, 0, 3, None])
    found = verify(rows, y, below=0).loc[1]
    assert found[["n", "events", "hits", "misses", "false_alarms"]].tolist() == [5, 2, 1, 1, 1]
    assert found["event_bias"] == 2
    brier = (3 * 0.05**2 + 2 * 0.95**2) / 5
    assert found["brier_skill"] == pytest.approx(1 - brier / ((2 * 0.8**2 + 3 * 0.2**2) / 5))
    assert np.isnan(verify(rows, y, below=-50).loc[1, "brier_skill"])


def test_chances_of_frost_are_calibrated_and_skilful():
    found = forecast(load("seoul", start=2000), "tmin", 1, below=0, since="2020-07-01")
    rows = found.table.dropna()
    groups = rows.assign(frost=rows["observed"] < 0).groupby(rows["below_0"] // 0.34)
    np.testing.assert_allclose(groups["frost"].mean(), groups["below_0"].mean(), atol=0.1)
    assert found.verification["below_0"].loc[1, "brier_skill"] > 0.4


def test_columns_are_named_as_typed_and_follow_the_others(run):
    limits = ["--below", "0", "--below", "-2.50", "--above", "0"]
    result = run(
        "seoul", "--start", 2018, "--as-of", "2023-11-30", "--target", "tmin", *limits, "--csv"
    )
    rows = pd.DataFrame(result.rows).loc[:, "backtest_mae":].astype(float)
    assert list(rows) == ["backtest_mae", "below_0", "below_-2.50", "above_0"]
    np.testing.assert_allclose(rows["below_0"] + rows["above_0"], 1, atol=0.011)
    assert (rows["below_-2.50"] < rows["below_0"]).all()
    assert "false alarms" in result.stderr


@pytest.mark.parametrize("typed", ["frost", "nan", "inf", "273", "0,5", ""])
def test_a_threshold_that_is_no_temperature_is_refused(run, typed):
    result = run("seoul", "--below", typed)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "--below takes a temperature in °C" in result.stderr


def test_a_forecast_of_the_minimum_says_how_many_frosts_it_missed(busan):
    found = forecast(busan, "tmin", 1)
    frosts = found.past.query("model == 'forecast' and observed < 0")
    assert f"before {(frosts['predicted'] < 0).sum()} of {len(frosts)} frosts" in found.notes[-1]


def test_the_picture_names_what_it_shows(run, busan, tmp_path):
    busan.data.to_csv(file := tmp_path / "$a_$ hill.csv")
    common = [file, "--days", 2, "--below", 0, "--target", "tmin", "--target", "tmax", "--plot"]
    assert run(*common, tmp_path / "a.svg").exit_code == 0
    text = (tmp_path / "a.svg").read_text(encoding="utf-8")
    for words in ["$a_$ hill", "Minimum temperature, issued Sat 31 Dec 2022", "Maximum", "Normal"]:
        assert words in text
    assert text.count("Observed") == 2  # one legend for each
    forecast(busan, days=1, plot=tmp_path / "a.png")
    assert imread(tmp_path / "a.png").shape[1] == 1080


@pytest.mark.parametrize("name", ["station.csv", "nowhere/a.png"])
def test_a_picture_that_cannot_be_saved_is_refused_at_once(run, tmp_path, name):
    result = run("busan", "--plot", tmp_path / name)
    assert (result.exit_code, result.stdout, list(tmp_path.iterdir())) == (2, "", [])
