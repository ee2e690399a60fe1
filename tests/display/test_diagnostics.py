import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from stationbook.display import diagnostics
from stationbook.features.kz import decompose

DATES = pd.date_range("2001-01-01", periods=5, name="date")


@pytest.fixture(autouse=True)
def headless():
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.fixture
def predictions():
    rows = {"target": "tmean", "model": "linear", "date": DATES, "observed": [1, 5, 2, -4, 0]}
    return pd.DataFrame(rows).assign(predicted=1.0, lower=-1.0, upper=3.0)


def test_the_three_panels_add_up_to_the_first():
    series = pd.Series([3.0, 1, 4, 1, 5], DATES, name="tmean")
    diagnostics.components(series, decompose(series, (5, 1), (3, 1)))
    whole, *parts = (ax.lines[0].get_ydata() for ax in plt.gcf().axes)
    assert_allclose(whole, series)
    assert_allclose(np.sum(parts, axis=0), series)


def test_residuals_are_observed_less_predicted(predictions):
    diagnostics.residual_panels(predictions, "linear")
    fitted, _, normal, time = plt.gcf().axes
    for ax in (fitted, time):
        assert_allclose(ax.collections[0].get_offsets()[:, 1], [0, 4, 1, -5, -1])
    assert_allclose(normal.collections[0].get_offsets()[:, 1], [-5, -1, 0, 1, 4])


def test_only_misses_are_marked_and_a_gap_breaks_the_band(predictions):
    band, missed = diagnostics.interval_band(predictions.drop(2), "linear").collections
    assert_allclose(missed.get_offsets()[:, 1], [5, -4])
    assert len(band.get_paths()) == 2


def test_the_long_term_part_is_dotted_only_where_its_window_was_cut_short():
    series = pd.Series(np.arange(30.0), pd.date_range("2001", periods=30), name="tmean")
    diagnostics.components(series, decompose(series, (5, 2), (3, 1)), slice("2001-01-10", None), 4)
    dotted, solid = plt.gcf().axes[1].lines
    assert len(dotted.get_ydata()) == 21
    assert_allclose(solid.get_ydata(), [*range(9, 26), *[np.nan] * 4])


def test_tested_days_stand_end_to_end_with_a_break_between_stretches(predictions):
    dates = DATES.where(DATES < "2001-01-04", DATES + pd.Timedelta(days=40))
    diagnostics.tested_days({"raw": predictions.assign(date=dates)}, ["linear"])
    assert_allclose(plt.gcf().axes[0].lines[-1].get_ydata(), [np.nan, 1, 5, 2, np.nan, -4, 0])
