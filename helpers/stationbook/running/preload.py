"""The start-up script of the server that kernels and renderers are forks of, and for it alone."""

import gc
import importlib
import os
import signal
import sys

from stationbook.running.processes import KERNEL_ENVIRONMENT

# The command decides when its helpers stop: it has results to save first.
signal.signal(signal.SIGINT, signal.SIG_IGN)
signal.signal(signal.SIGTERM, signal.SIG_IGN)
os.environ.update(KERNEL_ENVIRONMENT)
# A user's own statistics.py must not stand in for a library.
sys.path[:] = filter(None, sys.path)

gc.disable()
for module in (
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "matplotlib.backends.backend_agg",
    "matplotlib.backends.backend_pdf",
    "seaborn",
    "sklearn.ensemble",
    "statsmodels.api",
    "jupyter_book.cli.main",
    "jupyter_book.sphinx",
    "myst_nb.sphinx_ext",
    "sphinx.builders.html",
    "sphinx_book_theme",
    "stationbook.cli",
    "stationbook.chapter.study",
    "stationbook.display.figures",
    "stationbook.evaluation.backtest",
    "stationbook.running.inside",
    "stationbook.study.evaluating",
):
    importlib.import_module(module)
# The collector then leaves these objects alone, so the forks go on sharing their memory.
gc.freeze()
gc.enable()
