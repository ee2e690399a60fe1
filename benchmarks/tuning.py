"""The Zonguldak chapter's standard grids beside the paper's, at Busan (about 20 minutes).

    python benchmarks/tuning.py

The table, the models and the grids are the chapter's own: its cells tagged "recipe" are executed.
Finished folds are kept in `_build/`; delete them to fit afresh.
"""

import shelve
from pathlib import Path
from types import SimpleNamespace

import jupytext
import pandas as pd
from sklearn.model_selection import RepeatedKFold
from threadpoolctl import threadpool_limits

import stationbook
from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.scores import score

ROOT = Path(__file__).parents[1]
NOTEBOOK = ROOT / "notebooks" / "zonguldak_ablation.py"
OUTER = RepeatedKFold(n_splits=5, n_repeats=1, random_state=42)


def recipe() -> SimpleNamespace:
    names = {"record": stationbook.load("busan"), "monthly_extremes": True}
    for cell in jupytext.read(NOTEBOOK).cells:
        if "recipe" in cell.metadata.get("tags", []):
            exec(cell.source, names)
    return SimpleNamespace(**names)


def grids(study: SimpleNamespace) -> None:
    (ROOT / "_build").mkdir(exist_ok=True)
    mae = {}
    with shelve.open(str(ROOT / "_build" / "tuning-benchmark")) as store:
        for scenario in ("full", "non_thermal"):
            X = study.scenarios[scenario]
            for effort in ("paper", "standard"):
                models = study.tuned(getattr(study, f"{effort}_grids"), X, study.inner)
                options = {"split": OUTER, "allow_missing": True, "store": store, "n_jobs": 1}
                by_fold = score(backtest(models, X, study.y, **options), by="fold")
                mae[scenario, effort] = by_fold["mae"].groupby("model", sort=False).mean()
            mae[scenario, "difference"] = mae[scenario, "standard"] - mae[scenario, "paper"]
    print(pd.DataFrame(mae).round(3).to_string())


if __name__ == "__main__":
    with threadpool_limits(1):
        grids(recipe())
