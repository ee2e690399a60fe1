"""Scores and figures of tables that no backtest wrote."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from stationbook.display import figures, style
from stationbook.errors import InputError
from stationbook.evaluation.scores import score, skill
from stationbook.evaluation.significance import compare

DATES = pd.date_range("2020", periods=100)
OBSERVED = np.linspace(0, 30, 100)


def rows(model, error, **more):
    values = {"date": DATES, "observed": OBSERVED, "predicted": OBSERVED + error}
    return pd.DataFrame({"model": model, "target": "tmean"} | values | more)


def test_r2_is_of_the_rows_that_have_a_prediction():
    table = rows("a", np.where(OBSERVED < 15, 1, np.nan))
    assert score(table).loc["a", "r2"] == pytest.approx(r2_score(OBSERVED[:50], OBSERVED[:50] + 1))


def test_text_dates_and_missing_folds_still_match():
    table = pd.concat([rows("a", 1, date=DATES.strftime("%Y-%m-%d")), rows("b", 4, fold=0)])
    assert skill(table, "b")["a"] == pytest.approx(0.75)
    assert skill(table.drop(columns="fold"), "b")["a"] == pytest.approx(0.75)
    assert compare(table, "b").loc["a", "difference"] == pytest.approx(-3)


@pytest.mark.parametrize("function", [skill, compare])
def test_two_truths_for_one_date_are_refused(function):
    with pytest.raises(InputError, match="different observed values on 2020-01-01"):
        function(pd.concat([rows("a", 1, observed=OBSERVED + 1), rows("b", 4)]), "b")


def test_figures_keep_horizons_models_and_stations_apart():
    table = pd.concat([rows("a", 1, horizon=1), rows("a", 3, horizon=2)])
    for draw, models in ((figures.series, ["a"]), (figures.scatter, "a")):
        with pytest.raises(InputError, match="one horizon at a time"):
            draw(table, models)
    figures.score_bars(score(table), ["mae"])
    assert [text.get_text() for text in plt.gca().get_yticklabels()] == [
        "horizon 1, A",
        "horizon 2, A",
    ]
    figures.name_rows(plt.gca(), pd.Index(["tree"], name="station"))
    assert plt.gca().get_yticklabels()[0].get_text() == "tree"
    plt.close("all")
    assert len(set(style.colours([*"abcdefghijkl", "xgboost"]))) == 13
