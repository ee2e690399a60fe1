"""Fair tests of machine learning on a weather station's record. Start with ``evaluate``."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stationbook.bulletins import forecast as forecast
    from stationbook.errors import InputError as InputError
    from stationbook.evaluation.look_ahead import look_ahead as look_ahead
    from stationbook.evaluation.splits import Holdout as Holdout
    from stationbook.evaluation.splits import InSample as InSample
    from stationbook.evaluation.splits import RollingOrigin as RollingOrigin
    from stationbook.evaluation.splits import WalkForward as WalkForward
    from stationbook.evaluation.tuning import Tuned as Tuned
    from stationbook.stations.loading import load as load
    from stationbook.study.evaluating import evaluate as evaluate
    from stationbook.study.judging import judge as judge
    from stationbook.study.outcome import Evaluation as Evaluation

_HOMES = {
    "load": "stations.loading",
    "evaluate": "study.evaluating",
    "judge": "study.judging",
    "Evaluation": "study.outcome",
    "forecast": "bulletins",
    "look_ahead": "evaluation.look_ahead",
    "Holdout": "evaluation.splits",
    "WalkForward": "evaluation.splits",
    "RollingOrigin": "evaluation.splits",
    "InSample": "evaluation.splits",
    "Tuned": "evaluation.tuning",
    "InputError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `stationbook --help` does not wait for pandas.
    if name not in _HOMES:
        raise AttributeError(f"module 'stationbook' has no attribute {name!r}")
    return getattr(import_module(f"stationbook.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
