"""The processes that a run starts, and making sure that none outlives it.

On Linux one server imports the scientific libraries, once, and every kernel and renderer is a
fork of it. Elsewhere a fork is not safe, and each starts afresh.
"""

import multiprocessing
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil

FORKS = sys.platform == "linux"

# Every chapter's sums are then the same on any number of cores.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
KERNEL_ENVIRONMENT = ONE_THREAD | {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PYDEVD_DISABLE_FILE_VALIDATION": "1",
    # When the kernel ends, joblib tidies up after its workers and would say so.
    "PYTHONWARNINGS": "ignore:resource_tracker",
}


def context() -> Any:
    """The ``multiprocessing`` context to start processes with."""
    if not FORKS:
        return multiprocessing.get_context("spawn")
    forks = multiprocessing.get_context("forkserver")
    forks.set_forkserver_preload(["stationbook.running.preload"])
    return forks


@contextmanager
def warmed_up() -> Iterator[None]:
    """Let the server do its imports while the command does its own; at the end, leave nothing."""
    others = set(psutil.Process().children(recursive=True))
    try:
        if FORKS:
            from multiprocessing import forkserver

            context()
            forkserver.ensure_running()
        yield
    finally:
        _kill(set(psutil.Process().children(recursive=True)) - others)


def kill_family(pid: int) -> None:
    """End a process and those that it started, the process itself last."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        _kill([*process.children(recursive=True), process])


def _kill(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            # A tracker frees the shared memory of the others, and then ends by itself.
            if "resource_tracker" not in " ".join(process.cmdline()):
                process.kill()


def end_with_parent() -> None:
    """In a child: do not outlive the command, even if that is killed outright."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            kill_family(os.getpid())

    threading.Thread(target=watch, daemon=True).start()
