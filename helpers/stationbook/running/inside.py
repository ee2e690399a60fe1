"""What a run does inside a chapter's kernel, beside the notebook's own cells."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from stationbook.running.processes import end_with_parent

# A file that holds how many cores the chapter may use just now, and a Dask scheduler for its folds.
CORES_VARIABLE, SCHEDULER_VARIABLE = "STATIONBOOK_CORES", "STATIONBOOK_SCHEDULER"
# The notebook's own folder, from which it could import in JupyterLab.
FOLDER_VARIABLE = "STATIONBOOK_NOTEBOOK_FOLDER"


def load_ipython_extension(shell: Any) -> None:
    """Let the notebook find its own modules, and tell joblib where parallel work is to go."""
    sys.path.append(os.environ[FOLDER_VARIABLE])
    if address := os.environ.get(SCHEDULER_VARIABLE):
        import joblib
        from distributed import Client

        shell.push({"_dask_client": Client(address)}, interactive=False)
        joblib.parallel_config(backend="dask")
    _take_share_of_cores()
    threading.Thread(target=_follow_share_of_cores, daemon=True).start()


def _follow_share_of_cores() -> None:
    with suppress(OSError):  # The file goes when the run ends.
        while True:
            time.sleep(0.5)
            _take_share_of_cores()


def _take_share_of_cores() -> None:
    cores = Path(os.environ[CORES_VARIABLE]).read_text(encoding="ascii")
    if cores and cores != os.environ.get("LOKY_MAX_CPU_COUNT"):
        os.environ["LOKY_MAX_CPU_COUNT"] = cores


def become_kernel(arguments: list[str], environment: Mapping[str, str]) -> None:
    """Turn a fork of the server into what ``python -m ipykernel`` would have started."""
    import numpy as np
    from ipykernel.kernelapp import IPKernelApp

    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.environ.clear()
    os.environ.update(environment)
    np.random.seed()
    multiprocessing.set_start_method(None, force=True)
    end_with_parent()
    app = IPKernelApp.instance(parent_handle=os.getppid())
    app.initialize(arguments)
    app.start()
    # A fork ends abruptly, so first let the notebook's open files close.
    if app.shell:
        app.shell.reset(new_session=False)
