import numpy as np
import pandas as pd
import pytest

from stationbook.evaluation.splits import WalkForward


@pytest.mark.parametrize("years", [1, 2, 4, 7, 8, 12])
@pytest.mark.parametrize("folds", [8, 30])
def test_a_thinned_walk_keeps_its_step_and_visits_every_season(years, folds):
    days = pd.DataFrame(index=pd.date_range("2000", f"{2000 + years}-12-31"))
    tests = [test for _, test in WalkForward("2001", 7).at_most(folds, days.index).split(days)]
    assert 0.7 * folds <= len(tests) <= folds
    assert {len(test) for test in tests[:-1]} == {7}
    assert days.index[np.concatenate(tests)].quarter.nunique() == 4


def test_a_walk_with_few_blocks_is_left_whole():
    walk = WalkForward("2001", 365)
    assert walk.at_most(30, pd.date_range("2000", "2005")) == walk
