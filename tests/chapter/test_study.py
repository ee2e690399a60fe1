"""What a study's headline and verdict show, and record for the front pages."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold

import stationbook
from stationbook.chapter import Chapter
from stationbook.errors import InputError
from stationbook.study.standing import standing

SHORT = {"station": "naha", "start": "2010", "end": "2014"}


@pytest.fixture(scope="module")
def results():
    record = stationbook.load("naha", start="2010", end="2014")
    common = {"models": {"mlp": LinearRegression()}, "record": record, "n_jobs": 1}
    shuffled = KFold(3, shuffle=True, random_state=0)
    return {
        "published": stationbook.evaluate(
            **common, horizons=0, features=["tmin", "tmax"], split=shuffled, hindsight=True
        ),
        "day_ahead": stationbook.evaluate(**common, features=["tmean", "tmin"]),
    }


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    for module in ("notebook", "study"):
        monkeypatch.setattr(
            f"stationbook.chapter.{module}.display",
            lambda what, metadata=None, **_: outputs.append((what, metadata)),
        )
    return outputs


@pytest.mark.parametrize("plain", [False, True], ids=["evaluations", "tables"])
def test_the_headline_records_the_skill_that_the_evaluation_gives(results, shown, plain):
    chapter = Chapter("lisbon", SHORT | {"effort": "quick"})
    chapter.keep(**{key: each.predictions if plain else each for key, each in results.items()})
    chapter.headline("mae", recipe=("published", "mlp"), past_only=("day_ahead", "mlp"))
    table, metadata = shown[-1]
    assert "0.1535" in table["text/html"], "The paper's figure is given as it was printed."
    assert metadata["findings"]["rehearsal"]
    recipe, past_only = map(metadata["findings"]["headline"].get, ["recipe", "past_only"])
    contrast = results["day_ahead"].contrast("mlp")
    for key in ("skill", "lower", "upper"):
        assert past_only[key] == pytest.approx(contrast[key])
    assert past_only["baseline"] == contrast["against"]
    assert past_only["reads"] == ([] if plain else ["tmean", "tmin"])
    assert [recipe[key] for key in ("horizon", "hindsight", "shuffled")] == [0, True, True]
    assert [past_only[key] for key in ("horizon", "hindsight", "shuffled")] == [1, False, False]


def test_the_best_model_stands_in_for_one_that_was_removed(results):
    assert standing(results["day_ahead"].predictions, "xgboost")["model"] == "mlp"


@pytest.mark.parametrize(("is_midpoint", "identity"), [(True, True), (False, False)])
def test_a_rounded_midpoint_is_an_identity_only_where_the_mean_is_one(is_midpoint, identity):
    rows = pd.DataFrame({"date": pd.date_range("2020", periods=40), "observed": np.arange(40.0)})
    errors = {"midpoint": np.tile([0, 0.05], 20), "linear": np.tile([0.02, 0.04], 20)}
    table = pd.concat(
        rows.assign(model=name, predicted=rows["observed"] + error, horizon=0, fold=0)
        for name, error in errors.items()
    )
    found = standing(table, "linear", is_midpoint=is_midpoint)
    assert found["identity"] is identity
    assert found["skill"] == pytest.approx(1 - 0.03 / 0.025)


def test_a_verdict_is_recorded_and_an_unknown_outcome_refused(shown):
    chapter = Chapter("mine", SHORT)
    chapter.conclude("It works.", "a forecast", "worse", "It lost.")
    assert shown[-1][1]["findings"]["verdict"]["outcome"] == "fails"
    with pytest.raises(InputError, match="holds, fails, unclear"):
        chapter.conclude("It works.", "a forecast", "maybe", "")
