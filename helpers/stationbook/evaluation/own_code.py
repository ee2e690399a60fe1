"""Code that a user can change between two calls, and what follows for reusing work."""

import io
import site
import sys
import sysconfig
import uuid
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import joblib

from stationbook.paths import PACKAGE


def digest(*things: Any) -> str:
    """A hash that is the same in every process, and changes with anything that ``things`` use.

    It follows a user's own classes and functions into their code and the globals that they name.
    What cannot be hashed gets a name that never recurs.
    """
    try:
        return joblib.hash(_contents(things, []))
    except Exception:
        return uuid.uuid4().hex


def can_travel(*things: Any) -> bool:
    """Whether a worker process would see ``things`` just as they are here.

    A notebook's or a script's own definitions travel whole. A user's module does not: a worker
    imports it from disk, once, and misses every later change.
    """
    modules: set[str] = set()

    class Inspector(cloudpickle.Pickler):
        def reducer_override(self, thing: Any) -> Any:
            if isinstance(thing, type | FunctionType | ModuleType):
                modules.add(_home(thing))
            return super().reducer_override(thing)

    try:
        Inspector(io.BytesIO()).dump(things)
    except Exception:
        return False
    return not any(_is_own(name) for name in modules - {"__main__"} if name in sys.modules)


def _home(thing: type | FunctionType | ModuleType) -> str:
    return thing.__name__ if isinstance(thing, ModuleType) else str(thing.__module__)


def _is_own(module: str) -> bool:
    """Whether a module is the user's, rather than part of Python or of an installed library."""
    if module == "__main__" or module not in sys.modules:
        return True
    file = getattr(sys.modules[module], "__file__", None)
    libraries = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return file is not None and not any(
        Path(file).is_relative_to(each) for each in [*libraries, str(PACKAGE)]
    )


def _contents(thing: Any, within: list[Any]) -> Any:
    """``thing`` as plain values; ``within`` holds what is being unfolded, to end a cycle."""
    if any(thing is outer for outer in within):
        return "itself"
    inner = partial(_contents, within=[*within, thing])
    if isinstance(thing, type | FunctionType | ModuleType):
        name = [_home(thing), getattr(thing, "__qualname__", "")]
        return [*name, inner(_definition(thing))] if _is_own(_home(thing)) else name
    if isinstance(thing, dict):
        return [inner(item) for item in thing.items()]
    if isinstance(thing, list | tuple):
        return [inner(item) for item in thing]
    if isinstance(thing, set | frozenset):
        return sorted(joblib.hash(inner(item)) for item in thing)
    if isinstance(thing, partial):
        return inner((thing.func, thing.args, thing.keywords))
    if isinstance(thing, staticmethod | classmethod):
        return inner(thing.__func__)
    if isinstance(thing, property):
        return inner(thing.fget)
    if isinstance(thing, CodeType):
        return inner((thing.co_code, thing.co_names, thing.co_consts))
    own = _is_own(_home(type(thing)))
    if hasattr(thing, "get_params") and not own:
        return inner((type(thing), thing.get_params(deep=False)))
    # Hashed alone, since a pickle of several things depends on which of them are one object.
    return inner((type(thing), vars(thing))) if own else joblib.hash(thing)


def _definition(thing: type | FunctionType | ModuleType) -> Any:
    if isinstance(thing, FunctionType):
        named = {key: thing.__globals__.get(key) for key in _names(thing.__code__)}
        closure = [cell.cell_contents for cell in thing.__closure__ or ()]
        return thing.__code__, thing.__defaults__, thing.__kwdefaults__, closure, named
    # Left out is what Python, abc and scikit-learn add to every class or module.
    members = {
        key: value
        for key, value in vars(thing).items()
        if isinstance(value, FunctionType) or not key.startswith(("__", "_abc_"))
        if not (key.startswith("set_") and key.endswith("_request"))
    }
    return getattr(thing, "__bases__", ()), members


def _names(code: CodeType) -> list[str]:
    nested = [
        name for part in code.co_consts if isinstance(part, CodeType) for name in _names(part)
    ]
    return [*code.co_names, *nested]
