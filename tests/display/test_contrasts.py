import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from stationbook.display import contrasts, predictors


@pytest.fixture(autouse=True)
def headless():
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.fixture
def table():
    rows = {
        "ridge": [1.0, 2.0, 0.5, 0.4, 0.6, 0.001],
        "lasso": [3.0, 2.0, -0.5, -np.inf, -0.1, 0.01],
        "mine": [1.9, 2.0, 0.05, -0.3, 0.35, 0.39],
    }
    return pd.DataFrame(rows, ["mae", "against_mae", "skill", "lower", "upper", "p_value"]).T


def test_a_change_can_come_out_three_ways_and_doubt_states_its_size(table):
    assert contrasts.outcomes(table).tolist() == ["better", "worse", "unclear"]
    words = contrasts.changes(table, "With it,")
    assert "With it, ridge clearly gains: MAE from 2.00 to 1.00 °C" in words
    assert "Lasso clearly loses" in words and "interval unbounded" in words
    assert "The test cannot tell whether mine gains" in words and "−30.0% to +35.0%" in words


@pytest.mark.parametrize(
    ("differences", "finding"),
    [
        ([-0.10, -0.11, -0.12], "supported"),
        ([0.020, 0.021, 0.022], "supported"),
        ([-0.02, 0.03, 0.05], "this record cannot tell"),
        ([-0.30, -0.10, -0.05], "this record cannot tell"),
        ([0.10, 0.11, 0.12], "not supported"),
    ],
)
def test_a_difference_that_is_not_significant_supports_nothing(differences, finding):
    words = contrasts.within_margin(pd.Series(differences), 0.05)
    lower, upper = stats.ttest_1samp(differences, 0).confidence_interval()
    assert words.startswith(finding) and f"{lower:+.3f} to {upper:+.3f}" in words


def test_an_unbounded_interval_is_still_drawn(table):
    contrasts.skill_intervals({"Does it help?": table})
    ends = [segment[:, 0].tolist() for segment in plt.gca().collections[0].get_segments()]
    assert ends == [[0.4, 0.6], [-1.5, -0.1], [-0.3, 0.35]]


def test_each_box_is_its_own_models():
    scores = pd.DataFrame({("mae", "b"): [4, 5, 9], ("mae", "a"): [1, 2, 3]})
    contrasts.fold_boxes(scores)
    medians = [line.get_xdata()[0] for line in plt.gca().lines if line.get_color() == "white"]
    assert medians == [5, 2]
    assert [tick.get_text() for tick in plt.gca().get_yticklabels()] == ["B", "A"]


def test_signed_and_unsigned_weights_have_a_scale_each():
    means = {("coefficient", "ridge"): [-1.5, 0.2], ("importance", "xgboost"): [0.9, 0.1]}
    predictors.weights({"raw": pd.DataFrame(means, ["wind", "radiation"])})
    images = [image for ax in plt.gcf().axes for image in ax.images]
    assert [image.get_clim() for image in images] == [(-1.5, 1.5), (0, 1)]
    assert all(image.colorbar for image in images)
