"""Comparing a student's answer with the right one, and saying how it differs."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

# Room for another solver or processor, but not for another calculation.
TOLERANCE = 1e-4
# Less than any rounding to three figures may be out by, as from dividing by n and not n - 1.
NEAR = 5e-4
ENOUGH_DIGITS = range(3, 16)
FEW_DIGITS = (1, 2)


def plain(value: Any) -> Any:
    """An answer as built-in values: a dict if it has labels, a tuple if its order matters.

    A list of names or whole numbers is compared in any order; so is an index or a set.
    """
    if isinstance(value, np.generic | np.ndarray) and value.dtype.kind == "M":
        return plain(pd.to_datetime(value))
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
        return tuple(map(plain, value)) if isinstance(value, list) else value
    if value is pd.NA or value is pd.NaT:
        return math.nan
    if isinstance(value, datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, pd.DataFrame | pd.Series | Mapping):
        pairs = [(_label(key), plain(item)) for key, item in value.items()]
        # Labels that repeat cannot tell the values apart, so only their order can.
        return dict(pairs) if len(dict(pairs)) == len(pairs) else tuple(item for _, item in pairs)
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, list | set | frozenset | range | pd.Index):
        return [plain(item) for item in value]
    if value is None or isinstance(value, bool | int | float | str):
        return value
    return str(value)


def _label(key: Any) -> str:
    return str(int(key) if isinstance(key, float) and key.is_integer() else plain(key))


def is_empty(answer: Any) -> bool:
    """Whether a solution gave nothing: None, NaN, or a collection of only those."""
    if isinstance(answer, dict | list | tuple):
        return all(map(is_empty, answer.values() if isinstance(answer, dict) else answer))
    return answer is None or (isinstance(answer, float) and math.isnan(answer))


def agrees(given: Any, right: Any, tolerance: float = TOLERANCE) -> bool:
    """Whether two plain answers are the same, as they stand or rounded to three figures or more."""
    return not misshapen(given, right) and all(
        _same(ours, theirs, tolerance, ENOUGH_DIGITS) for ours, theirs in _pairs(given, right)
    )


def is_rough(given: Any, right: Any, tolerance: float = TOLERANCE) -> bool:
    """Whether ``given`` is the right answer rounded to any number of figures, even one."""
    digits = (*FEW_DIGITS, *ENOUGH_DIGITS)
    return not misshapen(given, right) and all(
        _same(ours, theirs, tolerance, digits) for ours, theirs in _pairs(given, right)
    )


def misshapen(given: Any, right: Any) -> str:
    """How ``given`` is the wrong kind of thing, in words that follow its name; else nothing."""
    if _kind(given) != _kind(right):
        return f"should be {_kind(right)}, but it holds {_described(given)}"
    if isinstance(right, dict):
        if _by_label(given).keys() != _by_label(right).keys():
            return f"should have the labels {_some(right)}, but it has {_some(given)}"
        return next(filter(None, (misshapen(*pair) for pair in _level(given, right))), "")
    if isinstance(right, list | tuple):
        # How many names a set holds is part of the answer, not of its shape.
        if len(given) != len(right) and not _is_set(right):
            return f"should hold {len(right)} values, but it holds {len(given)}"
        if given and right and _kind(given[0]) != _kind(right[0]):
            return f"should have {_kind(right[0])} in each place, not {_kind(given[0])}"
    return ""


def hint(given: Any, right: Any) -> str:
    """What can be said of a wrong value of the right shape, without giving the answer away."""
    if _is_number(right):
        for factor, words in [
            (-1, "The size is right, but the sign is not."),
            (100, "It is 100 times too large: give a share, not a percentage."),
            (0.01, "It is 100 times too small: give a percentage, not a share."),
        ]:
            if agrees(given, right * factor):
                return words
        if math.isnan(given):
            return "It is NaN: look for missing values, or for labels that do not line up."
        side = "high" if given > right else "low"
        if right and math.isclose(given, right, rel_tol=0.02):
            return (
                f"It is only {abs(given / right - 1):.2%} too {side}: check the days and details."
            )
        return f"It is too {side}."
    if _is_set(right):
        ours, theirs = Counter(_sorted(given)), Counter(_sorted(right))
        return f"It lacks {(theirs - ours).total()} and has {(ours - theirs).total()} too many."
    if isinstance(right, dict | list | tuple):
        pairs = list(_pairs(given, right))
        return f"{sum(agrees(*pair) for pair in pairs)} of its {len(pairs)} values are right."
    return ""


def _pairs(given: Any, right: Any) -> Iterator[tuple[Any, Any]]:
    """The single values of two answers of one shape, side by side."""
    if _is_set(right):
        yield _sorted(given), _sorted(right)
    elif isinstance(right, dict | list | tuple):
        for pair in _level(given, right):
            yield from _pairs(*pair)
    else:
        yield given, right


def _sorted(items: Iterable[Any]) -> list[str]:
    return sorted(repr(_folded(item)) for item in items)


def _level(given: Any, right: Any) -> list[tuple[Any, Any]]:
    if isinstance(right, dict):
        return [(_by_label(given)[key], value) for key, value in _by_label(right).items()]
    return list(zip(given, right, strict=True))


def _same(given: Any, right: Any, tolerance: float, digits: Iterable[int]) -> bool:
    if not (isinstance(right, float) and _is_number(given)):
        return bool(_folded(given) == _folded(right))
    if math.isnan(right):
        return math.isnan(given)
    rounded = (float(f"{right:.{n}g}") for n in digits)
    return math.isclose(given, right, rel_tol=tolerance, abs_tol=1e-9) or given in rounded


def _folded(value: Any) -> Any:
    if isinstance(value, float) and round(value, 9).is_integer():
        return round(value)
    return value.strip().casefold() if isinstance(value, str) else value


def _by_label(answer: dict[str, Any]) -> dict[str, Any]:
    return {_folded(key): value for key, value in answer.items()}


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_set(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, int | str) for item in value)


def _kind(value: Any) -> str:
    if isinstance(value, dict):
        nested = any(isinstance(item, dict) for item in value.values())
        return "a table" if nested else "a Series of labelled values"
    if isinstance(value, list | tuple):
        return "a list or array"
    if isinstance(value, bool):
        return "True or False"
    return "a single number" if _is_number(value) else "text"


def _described(value: Any) -> str:
    if not isinstance(value, dict | list | tuple) or _kind(value) == "a table":
        return _kind(value)
    advice = "; take the value out, as `.item()` does" if len(value) == 1 else ""
    return f"{_kind(value)} of length {len(value)}{advice}"


def _some(labelled: dict[str, Any]) -> str:
    labels = [f"`{key.replace('`', '')}`" for key in labelled]
    return ", ".join(labels[:6] + ["…"] if len(labels) > 6 else labels) or "none"
