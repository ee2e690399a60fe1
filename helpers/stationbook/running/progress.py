"""What is running, and about how long is left."""

import csv
import statistics
import threading
import time
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache

from stationbook.paths import DATA

NAMES_SHOWN = 3
# The pace of this machine on this record is trusted once about this many seconds show it.
PRIOR_SECONDS = 10


@cache
def usual_seconds(chapter: str, effort: str) -> float:
    """How long a chapter takes on one core and 35 years; for a new one, what most others take."""
    with (DATA / "chapter_seconds.csv").open(encoding="utf-8") as file:
        column = "quick" if effort == "quick" else "standard"
        seconds = {row["chapter"]: float(row[column]) for row in csv.DictReader(file)}
    return seconds.get(chapter, statistics.median(seconds.values()))


@dataclass
class _Task:
    name: str
    seconds: float
    predictable: bool
    began: float | None = None


class Progress:
    """The unfinished chapters of a run. Any thread may report to it."""

    def __init__(self, slots: int) -> None:
        self._slots = slots
        self._tasks: dict[Hashable, _Task] = {}
        self._taken = self._expected = float(PRIOR_SECONDS)
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._tasks)

    def add(self, key: Hashable, name: str, chapter: str, effort: str) -> None:
        # The papers' protocols differ a thousandfold, and their backtests show their own bars.
        self._tasks[key] = _Task(name, usual_seconds(chapter, effort), effort != "paper")

    def start(self, key: Hashable) -> None:
        self._tasks[key].began = time.monotonic()

    def finish(self, key: Hashable, seconds: float = 0) -> None:
        """Drop a chapter. The ``seconds`` of one that ran to its end correct the estimate."""
        with self._lock:
            task = self._tasks.pop(key, None)
            if task and seconds and task.predictable:
                self._taken += seconds
                self._expected += task.seconds

    def seconds_left(self) -> float:
        now, pace, left = time.monotonic(), self._taken / self._expected, [0.0]
        for task in self._snapshot():
            spent = 0 if task.began is None else now - task.began
            # A chapter that is overdue is taken to be four fifths done.
            left.append(max(task.seconds * pace - spent, spent / 4))
        return max(sum(left) / self._slots, max(left) / 1.5)

    def describe(self) -> str:
        """One line for the terminal; empty while nothing runs."""
        tasks = self._snapshot()
        names = [task.name for task in tasks if task.began is not None]
        if not names:
            return ""
        line = f"Running {', '.join(names[:NAMES_SHOWN])}"
        if len(names) > NAMES_SHOWN:
            line += f" and {len(names) - NAMES_SHOWN} more"
        if len(tasks) > len(names):
            line += f"; {len(tasks) - len(names)} waiting"
        if all(task.predictable for task in tasks):
            line += f"; about {_roughly(self.seconds_left())} left"
        return line

    def _snapshot(self) -> list[_Task]:
        with self._lock:
            return list(self._tasks.values())


def _roughly(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
