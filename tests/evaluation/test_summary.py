import numpy as np
import pandas as pd
from statsmodels.stats.multitest import multipletests

from stationbook.evaluation.summary import holm


def test_holm_is_statsmodels_and_a_missing_value_is_no_test():
    p_values = pd.Series([0.04, np.nan, 0.001, 0.04, 0.9, 0.012, 0.6])
    expected = multipletests(p_values.dropna(), method="holm")[1]
    np.testing.assert_allclose(holm(p_values), np.insert(expected, 1, np.nan))
