"""Friedman's test and Dunn's post-hoc test: do some columns rank higher than others, row by row?

Both take the rows to be independent, which stations far apart may be and consecutive days are not.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from stationbook.errors import InputError


class Friedman(NamedTuple):
    """The chi-squared ``statistic``, corrected for ties, and its ``p_value``."""

    statistic: float
    p_value: float


def _ranks(table: pd.DataFrame) -> pd.DataFrame:
    complete = table.dropna()
    if complete.shape[1] < 2 or len(complete) < 2:
        raise InputError(
            "A test of ranks needs at least two columns and two complete rows; there are "
            f"{complete.shape[1]} and {len(complete)}."
        )
    # Two ways to the same number may differ in the last bit, which is still a tie.
    return complete.round(9).rank(axis="columns")


def friedman(table: pd.DataFrame) -> Friedman:
    """Test whether every column has the same mean rank within the rows.

    Parameters
    ----------
    table : pandas.DataFrame
        A column for each treatment (such as a model) and a row for each block (such as a station).
        Incomplete rows are left out.
    """
    ranks = _ranks(table).to_numpy()
    # Written out, since SciPy's refuses two columns, where this is the sign test.
    centred, freedom = ranks - ranks.mean(), ranks.shape[1] - 1
    if not centred.any():
        return Friedman(0.0, 1.0)
    statistic = float(freedom * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum())
    return Friedman(statistic, float(stats.chi2.sf(statistic, freedom)))


def dunn(table: pd.DataFrame) -> pd.DataFrame:
    """Compare every pair of columns by their sums of Friedman ranks.

    With n rows and k columns, a difference of rank sums has the standard error √(nk(k + 1)/6).

    Parameters
    ----------
    table : pandas.DataFrame
        As for `friedman`.

    Returns
    -------
    pandas.DataFrame
        Indexed by the ``first`` and ``second`` of each pair: ``rank_sum_difference`` (negative
        where the first tends to be lower), ``z``, and the two-sided ``p_value``, multiplied by the
        number of pairs (Bonferroni).

    References
    ----------
    Dunn (1964). Multiple comparisons using rank sums. Technometrics 6(3), 241-252.
    """
    ranks = _ranks(table)
    (n, k), sums = ranks.shape, ranks.sum()
    pairs = pd.MultiIndex.from_tuples(combinations(ranks.columns, 2), names=["first", "second"])
    difference = np.array([sums[first] - sums[second] for first, second in pairs])
    z = difference / np.sqrt(n * k * (k + 1) / 6)
    p_value = np.minimum(2 * stats.norm.sf(np.abs(z)) * len(pairs), 1)
    return pd.DataFrame({"rank_sum_difference": difference, "z": z, "p_value": p_value}, pairs)
