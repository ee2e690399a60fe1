"""Spreading independent pieces of work over the cores."""

import multiprocessing
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from importlib import import_module
from typing import Any, TypeVar

import joblib
import sklearn
from threadpoolctl import ThreadpoolController

T = TypeVar("T")

# Worker processes take seconds to start, so they are sent for only when the work outlasts this.
PATIENCE_SECONDS = 0.7


def run_tasks(tasks: Sequence[Callable[[], T]], n_jobs: int = -1) -> Iterator[T]:
    """Each task's result as it finishes. Every task has one thread, so its sums never vary.

    Give the cheap tasks first. They are done in this process until workers are ready, and the
    workers begin at the costly end.
    """
    waiting, ready, starter = deque(tasks), threading.Event(), None
    try:
        while waiting:
            # Asked before each task, since a run hands a chapter more cores as others end.
            if not starter and len(waiting) > 1 and _has_spare_cores(n_jobs):
                if multiprocessing.active_children():  # An earlier call's workers are still up.
                    break
                pool = joblib.Parallel(n_jobs)
                starter = threading.Timer(PATIENCE_SECONDS, _start, (pool, ready))
                starter.daemon = True
                starter.start()
            if ready.is_set() and len(waiting) > 1:
                break
            with _one_thread():
                result = waiting.popleft()()
            yield result
    finally:
        if starter:
            starter.cancel()
    if waiting:
        work = joblib.delayed(_on_one_thread)
        pool = joblib.Parallel(n_jobs, return_as="generator_unordered")
        with warnings.catch_warnings():
            # joblib replaces a worker that has grown by 300 MB, as by importing PyTorch. No task
            # is lost, and a worker that really dies raises an error.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            yield from pool(work(task, sklearn.get_config()) for task in reversed(waiting))


def in_worker() -> bool:
    """Whether this process is one of several that already share the cores."""
    return multiprocessing.current_process().name != "MainProcess"


def _has_spare_cores(n_jobs: int) -> bool:
    return not in_worker() and joblib.effective_n_jobs(n_jobs) > 1


def _one_thread() -> Any:
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding the libraries can take longer than a fit, and only an import brings another."""
    return ThreadpoolController()


def _start(pool: joblib.Parallel, ready: threading.Event) -> None:
    try:
        pool(joblib.delayed(_import)() for _ in range(joblib.effective_n_jobs(pool.n_jobs)))
    except RuntimeError:  # Python is closing: the work ended before the workers were up.
        return
    ready.set()


def _import() -> None:
    import_module("sklearn.ensemble")


def _on_one_thread(task: Callable[[], T], config: dict[str, Any]) -> T:
    with _one_thread(), sklearn.config_context(**config):
        return task()
