import numpy as np
import pandas as pd
import pytest
from scipy import stats

from stationbook.errors import InputError
from stationbook.evaluation.paired import across, bootstrap_mean, wilcoxon_holm


def test_the_interval_agrees_with_scipy():
    scores = np.random.default_rng(0).gamma(2, size=75)
    theirs = stats.bootstrap([scores], np.mean, method="percentile", rng=0).confidence_interval
    ours = bootstrap_mean(pd.DataFrame({"m": scores})).loc["m"]
    np.testing.assert_allclose(ours, [scores.mean(), *theirs], atol=0.02)


def test_exact_p_values_with_holms_steps():
    """Of the 256 patterns of eight signs, 2 are all alike and 4 differ at most in the smallest."""
    gap = np.arange(1, 9) / 10
    errors = pd.DataFrame({"ref": 2.0, "always": 2 - gap, "once": 2 + gap, "same": 2 + 1e-15})
    errors.loc[0, "once"] = 1.9
    table = wilcoxon_holm(errors, "ref")
    np.testing.assert_allclose(table["p_value"], [3 * 2 / 256, 2 * 4 / 256, 1])
    assert table["won"].tolist() == [8, 1, 0]
    np.testing.assert_allclose(table["difference"], [-0.45, 0.425, 0])
    np.testing.assert_allclose(table["median"], [-0.45, 0.45, 0])


@pytest.mark.parametrize(("years", "significant"), [(8, False), (9, True)])
def test_ten_comparisons_need_nine_years(years, significant):
    errors = pd.DataFrame({f"m{k}": k * np.arange(1.0, years + 1) for k in range(11)})
    assert (wilcoxon_holm(errors, "m0")["p_value"] < 0.05).any() == significant


def test_an_unknown_reference_is_refused():
    with pytest.raises(InputError, match="'ols'"):
        wilcoxon_holm(pd.DataFrame({"a": [1, 2], "b": [2, 3]}), "ols")


def experiment(errors, first="2001-01-01", target="tmean"):
    dates = pd.date_range(first, periods=len(errors))
    rows = errors.set_axis(dates).rename_axis("date").reset_index()
    rows = rows.melt("date", var_name="model", value_name="predicted")
    return rows.assign(observed=0.0, horizon=0, target=target)


def test_two_experiments_are_compared_on_their_shared_dates():
    errors = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["a", "b"])
    new = experiment((errors * [0.5, 1]).iloc[100:], "2001-04-11")
    table = across(new, experiment(errors), ["a", "b"])
    np.testing.assert_allclose(table["against_mae"], errors.iloc[100:].abs().mean())
    np.testing.assert_allclose(table["skill"], [0.5, 0])
    assert table["p_value"].round(6).tolist() == [0, 1]
    with pytest.raises(InputError, match="one target"):
        across(new, experiment(errors, target="tmin"), ["a"])
    with pytest.raises(InputError, match="shared dates"):
        across(new, experiment(errors, "1990"), ["a"])
