import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.signal import lfilter
from sklearn.linear_model import Lasso, Ridge

from stationbook import Holdout, InputError, evaluate, judge
from stationbook.cli import main
from stationbook.evaluation.significance import skill_test


@pytest.fixture(scope="module")
def result(record):
    models = {"ridge": Ridge(), "lasso": Lasso(0.1)}
    return evaluate(models, record, target="tmin", horizons=[1, 3], split=Holdout("2016"))


@pytest.fixture
def table(result):
    rows = result.predictions.query("model == 'ridge' and horizon == 1")
    return rows[["date", "horizon", "predicted"]].round({"predicted": 2})


def test_its_own_predictions_give_evaluates_summary(record, result, tmp_path):
    result.predictions.assign(observed=0).to_csv(tmp_path / "p.csv")
    pd.testing.assert_frame_equal(judge(record, tmp_path / "p.csv").summary, result.summary)


FORMS = {
    "issued": lambda t: (
        t.assign(issued=t["date"] - pd.Timedelta(days=1))
        .drop(columns="horizon")
        .to_csv(index=False)
    ),
    "issued alone": lambda t: t.assign(issued=t.pop("date") - pd.Timedelta(days=1)).to_csv(),
    "r": lambda t: t.to_csv(quoting=1),
    "german": lambda t: (
        "Vorhersage\n\n" + t.to_csv(sep=";", decimal=",", date_format="%d.%m.%Y", index=False)
    ),
    "capitals": lambda t: t.rename(columns=str.upper)[::-1].to_csv(sep="\t", index=False),
    "doubled": lambda t: pd.concat([t, t]).to_csv(index=False),
    "as a variable": lambda t: t.rename(columns={"predicted": "Tmin"}).to_csv(index=False),
    "fahrenheit": lambda t: t.assign(**{"predicted (°F)": t.pop("predicted") * 1.8 + 32}).to_csv(
        index=False
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_as_people_save_it(record, table, form, tmp_path):
    expected = judge(record, table, target="tmin").summary
    (tmp_path / "p.csv").write_text(FORMS[form](table), encoding="utf-8")
    found = judge(record, tmp_path / "p.csv", target="tmin").summary
    pd.testing.assert_frame_equal(found, expected)


def test_a_column_a_model_and_never_the_observations(record, table):
    truth = record.data["tmin"][table["date"]].to_numpy()
    wide = table.rename(columns={"predicted": "mine"}).assign(
        obs=0.0,
        Nr=range(len(table)),
        Fout=truth - table["predicted"],
        station_t=truth,
        theirs=truth + 1,
    )
    found = judge(record, wide.drop(columns="horizon"), target="tmin", horizon=1)
    assert found.models == ["mine", "theirs"]
    assert found.scores().loc["theirs", "mae"] == pytest.approx(1)


def test_a_weather_models_other_variables_are_no_predictions(record, table):
    noise = np.random.default_rng(0).uniform(40, 100, len(table))
    guidance = table.rename(columns={"predicted": "tmin"}).assign(
        rhmin=noise, tmax=table["predicted"] + 8
    )
    assert judge(record, guidance, target="tmin").models == ["forecast"]


@pytest.mark.parametrize("code", [-999, -888, -99.99, 32767])
def test_a_missing_value_code_is_a_blank(record, table, code):
    coded = table.assign(predicted=[code, *table["predicted"][1:]])
    found, expected = (judge(record, each, target="tmin") for each in (coded, table[1:]))
    pd.testing.assert_frame_equal(found.summary, expected.summary)


def test_baselines_learn_nothing_from_the_predicted_period(record, table):
    changed = record.data.copy()
    changed.loc["2016":, ["tmin", "tmean", "tmax"]] += 1
    one, other = (judge(r, table, target="tmin").predictions for r in (record.data, changed))
    normals = one["model"].isin(["climatology", "calendar"])
    np.testing.assert_allclose(one["predicted"][normals], other["predicted"][normals])


def test_a_record_that_starts_with_the_predictions_has_persistence_alone(record, table):
    found = judge(record.data["2016":], table, target="tmin")
    assert set(found.scores().index) == {"forecast", "persistence"}


BAD = {
    "no date in common": lambda t: t.assign(date=t["date"] + pd.Timedelta(days=3000)),
    "repeats a date": lambda t: pd.concat([t, t.tail(1).assign(predicted=3)]),
    "no horizon": lambda t: t.drop(columns="horizon"),
    "look like °F": lambda t: t.assign(predicted=t["predicted"] * 1.8 + 32),
    "look like K": lambda t: t.assign(predicted=t["predicted"] + 273.15),
    "look like 0.1 °C": lambda t: t.assign(predicted=t["predicted"] * 10),
    "disagree": lambda t: t.assign(issued=t["date"]),
    "whole number": lambda t: t.assign(horizon=-1),
    "no predictions": lambda t: t.rename(columns={"predicted": "observed"}),
    "is no number": lambda t: t.assign(predicted=["#REF!", *t["predicted"][1:]]),
    "needs 10 dates": lambda t: t.head(5),
    "column named date": lambda t: t.rename(columns={"date": "when"}),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_table_gets_its_cause(record, table, cause):
    with pytest.raises(InputError, match=cause):
        judge(record, BAD[cause](table), target="tmin")


def test_another_variable_or_the_day_of_issue_is_noticed(record, table, result):
    with pytest.raises(InputError, match="--target tmin"):
        judge(record, table)
    good = record.data["tmin"]["2016":] + np.random.default_rng(0).normal(size=730)
    early = pd.DataFrame({"date": good.index - pd.Timedelta(days=2), "predicted": good.to_numpy()})
    with pytest.raises(InputError, match="not the day of issue"):
        judge(record, early, target="tmin", horizon=2)


def test_predictions_dated_by_the_day_they_were_made_draw_a_caution(record, table):
    made = table.assign(date=table["date"] - pd.Timedelta(days=1))
    assert "headed issued" in judge(record, made, target="tmin").sample
    assert "headed issued" not in judge(record, table, target="tmin").sample


def test_the_command(table, tmp_path):
    table.to_csv(tmp_path / "p.csv", index=False)
    command = ["judge", "busan", str(tmp_path / "p.csv"), "--target", "tmin"]
    printed = CliRunner().invoke(main, [*command, "--csv"]).stdout
    expected = judge("busan", table, target="tmin").summary
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(printed), index_col=[0, 1]), expected)
    assert "beats damped persistence" in CliRunner().invoke(main, command).stdout
    assert CliRunner().invoke(main, [*command, "--horizon", "2"]).exit_code == 2
    assert CliRunner().invoke(main, [*command, "--horizon", "2", "--horizon", "1"]).exit_code == 2


@pytest.mark.parametrize(("days", "horizon", "memory"), [(365, 1, 0.3), (730, 7, 0.85)])
def test_equally_good_forecasts_get_a_winner_one_time_in_twenty(days, horizon, memory):
    random, claims, covered = np.random.default_rng(0), [], []
    for _ in range(600):
        shared, *own = lfilter([1], [1, -memory], random.normal(size=(3, days)))
        one, other = (pd.Series(abs(shared + each)) for each in own)
        test = skill_test(one, other, horizon)
        claims.append(test["p_value"] < 0.05)
        assert claims[-1] == (test["lower"] * test["upper"] > 0)
        test = skill_test(0.8 * one, other, horizon)
        covered.append(test["lower"] < 0.2 < test["upper"])
    assert 0.03 < np.mean(claims) < 0.075
    assert 0.925 < np.mean(covered) < 0.97
