"""The trend's slope against least squares, and its interval's level by simulation."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import signal, special, stats

from stationbook.evaluation.trends import CORRELATIONS, trend, trends

RECORDS = 400


def noise(years, correlation, seed=0):
    shocks = np.random.default_rng(seed).normal(size=(RECORDS, years + 50))
    return signal.lfilter([1], [1, -correlation], shocks)[:, 50:]


def found_in(records, years):
    """The share of records whose interval leaves out zero."""
    fits = pd.DataFrame([trend(pd.Series(values, years)) for values in records])
    return (fits["lower"] * fits["upper"] > 0).mean()


@pytest.mark.parametrize(
    ("years", "correlation"), [(10, 0), (10, 0.3), (15, 0.5), (35, 0.3), (70, 0), (70, 0.7)]
)
def test_noise_alone_gives_a_trend_about_one_time_in_twenty_at_most(years, correlation):
    # 7.5% is two standard errors above 5% with this many records.
    assert 0 < found_in(noise(years, correlation), range(1950, 1950 + years)) <= 0.075


def test_the_level_holds_for_counts_with_years_missing():
    years = np.r_[0:8, 14:20, 22:30]
    counts = np.random.default_rng(1).poisson(np.exp(1.5 + 0.5 * noise(30, 0.4)))
    assert found_in(counts[:, years], 1990 + years) <= 0.075


def test_a_usual_rate_of_warming_is_found():
    assert found_in(0.4 * noise(35, 0.1)[:100] + 0.035 * np.arange(35), range(35)) > 0.85


def test_the_slope_and_interval_are_those_of_a_plain_calculation():
    years = np.r_[1990:1997, 2000:2012]
    values = noise(len(years), 0.3)[0] + 0.05 * years
    found, X = trend(pd.Series(values, years)), sm.add_constant(years - 2000.0)
    assert found["slope"] == pytest.approx(10 * np.polyfit(years, values, 1)[0])

    weights, likelihoods, errors = np.linalg.pinv(X)[1], [], []
    for correlation in CORRELATIONS.ravel():
        sigma = correlation ** np.abs(years - years[:, None])
        fit = sm.GLS(values, X, sigma).fit()
        determinants = np.linalg.det(sigma) / np.linalg.det(fit.normalized_cov_params)
        likelihoods.append(-(np.log(determinants) + fit.df_resid * np.log(fit.ssr)) / 2)
        errors.append(np.sqrt(fit.scale * weights @ sigma @ weights))
    half = (found["upper"] - found["slope"]) / 10
    below = stats.t.cdf(half / np.array(errors), len(years) - 2)
    assert special.softmax(likelihoods) @ below == pytest.approx(0.975)


def test_ten_years_are_needed_and_an_exact_line_has_no_doubt():
    line = pd.Series(np.arange(10.0), range(2000, 2010))
    table = trends(pd.DataFrame({"ten": line, "nine": line[1:]}))
    assert table.to_dict("index") == {
        "ten": pytest.approx({"slope": 10, "lower": 10, "upper": 10, "years": 10})
    }
    assert trends(pd.DataFrame()).empty
