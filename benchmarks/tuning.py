"""The Zonguldak chapter's standard grids beside the paper's, at Busan.

    python benchmarks/tuning.py             both (about 20 minutes)
    python benchmarks/tuning.py standard    one set of grids

The table, the models and the grids are the chapter's own: its cells are executed as far as the
one that defines `inner`. Finished folds are kept in `_build/`; delete them to fit afresh.
"""

import io
import shelve
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import jupytext
import pandas as pd
from sklearn.model_selection import RepeatedKFold

from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.scores import score

ROOT = Path(__file__).parents[1]
NOTEBOOK = ROOT / "notebooks" / "zonguldak_ablation.py"
OUTER = RepeatedKFold(n_splits=5, n_repeats=1, random_state=42)


def recipe() -> dict[str, Any]:
    names: dict[str, Any] = {}
    for cell in jupytext.read(NOTEBOOK).cells:
        wanted = cell.cell_type == "code" and "aside" not in cell.metadata.get("tags", [])
        if wanted and "inner" not in names:
            with redirect_stdout(io.StringIO()):
                exec(cell.source, names)
    return names


def main(efforts: list[str]) -> None:
    (ROOT / "_build").mkdir(exist_ok=True)
    study, mae = recipe(), {}
    scenarios = {"full": study["X"], "non_thermal": study["X"].drop(columns=["tmin", "tmax"])}
    with shelve.open(str(ROOT / "_build" / "tuning-benchmark")) as store:
        for scenario, X in scenarios.items():
            for effort in efforts:
                study["grids"] = study[f"{effort}_grids"]
                models = {
                    name: study["tuned"](name, X.shape[1], study["inner"])
                    for name in study["models"]
                }
                rows = backtest(models, X, study["y"], split=OUTER, allow_missing=True, store=store)
                by_fold = score(rows, by="fold")["mae"]
                mae[scenario, effort] = by_fold.groupby("model", sort=False).mean()
    print(pd.DataFrame(mae).round(3).to_string())


if __name__ == "__main__":
    main(sys.argv[1:] or ["paper", "standard"])
