"""A model's settings in words, read from the estimator itself."""

import inspect
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from stationbook.evaluation.fitting import Result

MOST_LISTED = 8


def settings_of(
    models: Mapping[str, Any], results: Mapping[int, Mapping[str, list[Result]]]
) -> pd.DataFrame:
    """By model: its ``settings``, and what a search ``chose`` at each horizon, if any searches."""
    table = pd.DataFrame(index=pd.Index(list(models), name="model"))
    table["settings"] = [describe(model) for model in models.values()]
    chose = []
    for name in models:
        texts = {horizon: _chosen(fits[name]) for horizon, fits in results.items()}
        alike = set(texts.values())
        each = "; ".join(f"{text} at horizon {horizon}" for horizon, text in texts.items())
        chose.append(alike.pop() if len(alike) == 1 else each)
    return table.assign(chose=chose) if any(chose) else table


def _chosen(folds: list[Result]) -> str:
    if not (choices := [_arguments(fold.chosen) for fold in folds if fold.chosen]):
        return ""
    ((text, count),) = Counter(choices).most_common(1)
    return text if count == len(choices) else f"{text} in {count} of {len(choices)} fits"


def describe(value: Any) -> str:
    """As it would be written in Python, leaving out what is at its default."""
    if isinstance(steps := getattr(value, "steps", None), list):
        return " then ".join(describe(step) for _, step in steps)
    if isinstance(value, type) or inspect.isroutine(value):
        return value.__name__
    if isinstance(value, slice):
        ends = [value.start, value.stop, *([value.step] if value.step else [])]
        return f"[{':'.join('' if end is None else str(end) for end in ends)}]"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {describe(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple | np.ndarray):
        if len(value) > (2 if any(isinstance(each, Mapping) for each in value) else MOST_LISTED):
            return f"{len(value)} choices"
        return f"[{', '.join(map(describe, value))}]"
    if isinstance(value, float | np.number):
        return f"{value:.4g}" if isinstance(value, float | np.floating) else str(value)
    if hasattr(value, "fit") or hasattr(value, "get_n_splits"):
        return f"{type(value).__name__}({_arguments(_changed(value))})"
    return type(value).__name__ if " at 0x" in repr(value) else repr(value)


def _arguments(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={describe(value)}" for key, value in settings.items())


def _changed(model: Any) -> dict[str, Any]:
    """The arguments that differ from the defaults of the class, or of those that it extends."""
    defaults: dict[str, Any] = {}
    for kind in reversed(type(model).__mro__[:-1]):
        parameters = inspect.signature(kind.__init__).parameters  # type: ignore[misc]
        defaults |= {key: parameter.default for key, parameter in parameters.items()}
    if hasattr(model, "get_params"):
        settings = model.get_params(deep=False)
    else:
        own = inspect.signature(type(model)).parameters
        settings = {key: value for key, value in vars(model).items() if key in own}
    return {
        key: value
        for key, value in settings.items()
        if key not in ("n_jobs", "verbose", "memory") and repr(value) != repr(defaults.get(key))
    }
