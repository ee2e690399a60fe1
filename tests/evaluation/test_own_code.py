"""Changed code never gets an earlier call's result, from a store, a folder or a worker."""

import subprocess
import sys

import pytest

MODEL = """
OFFSET = 0
class Model:
    def fit(self, X, y):
        import time; time.sleep(0.1)
    def predict(self, X):
        return [OFFSET + {}] * len(X)
"""
SCRIPT = f"""
import importlib, pathlib, joblib, numpy as np, pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.tuning import Tuned

y = pd.Series(np.random.default_rng(0).normal(size=90).cumsum(), pd.date_range("2000", periods=90))
X, store = y.shift().bfill().to_frame("x"), {{}}
joblib.Parallel(2)(joblib.delayed(abs)(n) for n in range(2))  # The workers are up.

def value(model):
    table = backtest({{"m": model}}, X, y, split=KFold(4), store=store, n_jobs=2)
    (only,) = set(table["predicted"])
    return only

for own in (1, 2):
    exec({MODEL!r}.format(own))
    assert value(Model()) == own
OFFSET = 10
assert value(Model()) == 12
assert len(store) == 12 and value(Model()) == 12 and len(store) == 12

pathlib.Path("mine.py").write_text({MODEL!r}.format(3))
import mine
assert value(mine.Model()) == 3
mine.OFFSET = 20
assert value(mine.Model()) == 23
pathlib.Path("mine.py").write_text({MODEL!r}.format(400))
assert value(importlib.reload(mine).Model()) == 400

for POWER in (1, 2):
    prepare, grid = FunctionTransformer(lambda x: x**POWER), [1, 9]
    ours = Tuned(Ridge(), {{"alpha": grid}}, transformer=prepare, memory="cache").fit(X, y)
    whole = make_pipeline(prepare, Ridge())
    theirs = GridSearchCV(whole, {{"ridge__alpha": grid}}, scoring=ours.scoring)
    np.testing.assert_allclose(
        ours.cv_results_["mean_test_score"], theirs.fit(X, y).cv_results_["mean_test_score"]
    )
"""


@pytest.mark.slow
def test_redefined_classes_and_changed_globals(tmp_path):
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, check=True)
