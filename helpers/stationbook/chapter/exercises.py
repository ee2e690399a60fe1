"""Marking an exercise: its solution is run on the student's own data, out of sight."""

from collections.abc import Mapping, Sized
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.utils.capture import capture_output

from stationbook.chapter.contents import Entry, source

# Room for an answer rounded to three figures, and no more.
TOLERANCE = 0.005


def solutions(entry: Entry) -> dict[str, str]:
    """The code of each solution, by the name of the variable that holds its answer."""
    coded = [cell for cell in entry.cells("solution") if "answer" in cell["metadata"]]
    return {cell["metadata"]["answer"]: source(cell) for cell in coded}


def mark(entry: Entry, name: str, namespace: Mapping[str, Any]) -> str:
    """Say whether the variable ``name`` holds what the solution gives."""
    given = namespace.get(name)
    if given is None or given is ...:
        return f"**Not answered yet.** Put your answer in `{name}` and run both cells again."
    scratch = dict(namespace)
    with capture_output():
        exec(solutions(entry)[name], scratch)
        plt.close("all")
    if agrees(given, scratch[name]):
        return f"**Right.** `{name}` agrees with the solution."
    return f"**Not yet.** `{name}` should be {_kind(scratch[name])}, and yours differs from it."


def agrees(given: Any, expected: Any) -> bool:
    """Equal, allowing for rounding, letter case and the order of labelled values."""
    if isinstance(expected, pd.DataFrame | pd.Series | dict):
        if not isinstance(given, pd.DataFrame | pd.Series | dict):
            return False
        ours, theirs = dict(expected.items()), dict(given.items())
        return ours.keys() == theirs.keys() and all(agrees(theirs[k], ours[k]) for k in ours)
    if isinstance(expected, list | tuple | np.ndarray | pd.Index):
        same_length = isinstance(given, Sized) and len(given) == len(expected)
        return same_length and all(map(agrees, given, expected))
    if isinstance(expected, float | np.floating):
        number = isinstance(given, int | float | np.number)
        return number and bool(np.isclose(given, expected, TOLERANCE, 1e-6, equal_nan=True))
    if isinstance(expected, str):
        return isinstance(given, str) and given.strip().casefold() == expected.casefold()
    return np.ndim(given) == 0 and bool(given == expected)


def _kind(answer: Any) -> str:
    if isinstance(answer, str):
        return "a name"
    if isinstance(answer, Sized):
        return f"a {type(answer).__name__} of length {len(answer)}"
    return "a single value"
