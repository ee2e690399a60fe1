"""A nested search whose process dies goes on from where it was, to the same numbers."""

import subprocess
import sys

import pandas as pd
import pytest

SCRIPT = """
import os, sys
from pathlib import Path
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import RepeatedKFold
import stationbook
from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.splits import RollingOrigin
from stationbook.evaluation.tuning import Tuned
from stationbook.results.drafts import FoldStore

folder, last = Path(sys.argv[1]), int(sys.argv[2])
os.environ["FITS"], os.environ["LAST"] = "", "." * last if last > 0 else "never"

class Mortal(BaseEstimator):
    def __init__(self, depth=1):
        self.depth = depth
    def fit(self, X, y):
        if os.environ["FITS"] == os.environ["LAST"]:
            os._exit(9)
        os.environ["FITS"] += "."
        self.forest_ = RandomForestRegressor(2, max_depth=self.depth, random_state=0).fit(X, y)
        return self
    def predict(self, X):
        return self.forest_.predict(X)

data = stationbook.load("busan", start=2000, end=2009).monthly().data
store, grid = FoldStore(folder), {"depth": [2, 5]}
runs = [
    (Tuned(Mortal(), grid, cv=2), RepeatedKFold(n_splits=3, n_repeats=2, random_state=0)),
    (Tuned(Mortal(), grid, cv=RollingOrigin(3), memory=str(folder)), RollingOrigin(5)),
]
pd.concat(
    backtest({"m": model}, data[["tmin"]], data["tmean"], split=split, store=store, n_jobs=1)
    for model, split in runs
).to_pickle(folder / "predictions.pickle")
print(len(os.environ["FITS"]))
"""


@pytest.mark.slow
def test_a_killed_search_resumes(tmp_path):
    def run(folder, dies_after=-1):
        command = [sys.executable, "-c", SCRIPT, str(tmp_path / folder), str(dies_after)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)

    # Six random folds of 2 x 2 + 1 fits; then six windows of 2 fits, and five refits.
    assert int(run("whole").stdout) == 30 + 12 + 5
    # It dies in the fourth random fold, then does the last three and dies after four windows.
    assert run("broken", dies_after=17).returncode == 9
    assert run("broken", dies_after=15 + 8 + 3).returncode == 9
    assert int(run("broken").stdout) == 4 + 5
    whole, broken = (
        pd.read_pickle(tmp_path / name / "predictions.pickle") for name in ("whole", "broken")
    )
    pd.testing.assert_frame_equal(whole, broken, check_exact=True)
