import numpy as np
import pandas as pd
import pytest

from stationbook.errors import InputError
from stationbook.evaluation.ranks import dunn, friedman

TABLE = pd.DataFrame({"a": [1, 2, 3, 1, 5], "b": [2, 4, 3, 5, 6], "c": [3, 3, 7, 9, 8]})


def test_friedman_agrees_with_r():
    # friedman.test(cbind(c(1, 2, 3, 1, 5), c(2, 4, 3, 5, 6), c(3, 3, 7, 9, 8)))
    assert friedman(TABLE) == pytest.approx((7.68421053, 0.0214483993))


def test_dunn_uses_sums_of_ranks_within_rows():
    # The rank sums are 5.5, 10.5 and 14, and the standard error is the root of 5 * 3 * 4 / 6.
    result = dunn(TABLE)
    assert result["rank_sum_difference"].to_dict() == {
        ("a", "b"): -5,
        ("a", "c"): -8.5,
        ("b", "c"): -3.5,
    }
    np.testing.assert_allclose(result["z"], np.array([-5, -8.5, -3.5]) / 10**0.5)


def test_dunn_reproduces_a_published_row():
    # Elbeltagi et al. (2025), Table 7: six columns, 10,219 rows, a difference of -7055.
    table = pd.DataFrame(np.tile(np.arange(6.0), (10_219, 1)))
    table.loc[: (10_219 - 7055) // 2 - 1, [0, 1]] = [1.0, 0.0]
    difference, z, p_value = dunn(table).loc[(0, 1)]
    assert (difference, round(z, 5), f"{p_value:.2e}") == (-7055, -26.37812, "3.66e-152")


def test_equal_columns_are_rejected_at_about_the_nominal_rate():
    tables = [pd.DataFrame(t) for t in np.random.default_rng(0).normal(size=(300, 30, 4))]
    assert 0.02 < np.mean([friedman(table).p_value < 0.05 for table in tables]) < 0.08
    assert 0.01 < np.mean([dunn(table)["p_value"].min() < 0.05 for table in tables]) < 0.07


def test_identical_columns_show_no_difference():
    same = TABLE.assign(b=TABLE["a"], c=TABLE["a"])
    assert friedman(same) == (0, 1)
    assert (dunn(same)["p_value"] == 1).all()


def test_incomplete_rows_are_left_out():
    assert friedman(pd.concat([TABLE, pd.DataFrame({"a": [9], "b": [1]})])) == friedman(TABLE)


@pytest.mark.parametrize("test", [friedman, dunn])
def test_too_small_a_table_is_refused(test):
    with pytest.raises(InputError, match="two columns"):
        test(TABLE[["a"]])


def test_two_columns_give_the_sign_test():
    # Four rows favour b and one is tied: (4 - 0)² / 4.
    assert friedman(TABLE[["a", "b"]]) == pytest.approx((4, 0.0455003), abs=1e-7)


def test_a_difference_in_the_last_bit_is_a_tie():
    twins = TABLE.assign(b=np.nextafter(TABLE["a"].astype(float), 99))
    assert dunn(twins).loc[("a", "b"), "rank_sum_difference"] == 0
