"""The chance of passing a threshold, such as frost, and how well past chances held."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd
from scipy import stats

from stationbook.errors import InputError
from stationbook.forecasting.planning import LEVEL, YEAR
from stationbook.models.baselines import Climatology

TAILS = 6  # degrees of freedom of the errors, chosen on the bundled stations
NORMAL_YEARS = 30
LOWEST, HIGHEST = -95, 60

Limits = float | str | Iterable[float | str] | None


class Threshold(NamedTuple):
    """A ``value`` in °C, and the ``side`` of it that counts: ``below`` or ``above``."""

    side: str
    value: float

    @property
    def as_keyword(self) -> dict[str, float]:
        return {self.side: self.value}

    def __str__(self) -> str:
        return f"{self.side.title()} {self.value:g}"


def thresholds_of(below: Limits, above: Limits) -> dict[str, Threshold]:
    """Each threshold under the name of its column, which keeps the number as it was typed."""
    found = {}
    for side, given in {"below": below, "above": above}.items():
        given = () if given is None else given
        for typed in (
            given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        ):
            value = float(pd.to_numeric(str(typed), errors="coerce"))
            if not LOWEST <= value <= HIGHEST:
                raise InputError(
                    f"--{side} takes a temperature in °C from {LOWEST} to {HIGHEST}, such as 0 or "
                    f"-2.5, not {typed!r}."
                )
            found[f"{side}_{str(typed).strip()}"] = Threshold(side, value)
    return found


def chance(
    forecasts: pd.DataFrame, *, below: float | None = None, above: float | None = None
) -> pd.Series:
    """Each forecast's chance, from 0 to 1, that the value is ``below`` or ``above`` a threshold.

    The error is taken to follow Student's t with six degrees of freedom, stretched to put 90% of
    it in the row's own interval. So a chance follows the season and the horizon as the interval
    does, and never contradicts it.

    Parameters
    ----------
    forecasts : pandas.DataFrame
        With ``predicted``, and a 90% interval in ``lower`` and ``upper``.
    below, above : float
        The threshold in °C. Give one of them.
    """
    side, threshold = _side(below, above)
    scale = (forecasts["upper"] - forecasts["lower"]) / 2 / stats.t.isf((1 - LEVEL) / 2, TAILS)
    margin = side * (forecasts["predicted"] - threshold) / scale.clip(lower=1e-9)
    return pd.Series(stats.t.cdf(margin, TAILS), forecasts.index, name="chance")


def verify(
    forecasts: pd.DataFrame,
    y: pd.Series,
    *,
    below: float | None = None,
    above: float | None = None,
) -> pd.DataFrame:
    """How one model's past chances turned out, by ``horizon``.

    Parameters
    ----------
    forecasts : pandas.DataFrame
        One model's rows of a backtest, with 90% intervals.
    y : pandas.Series
        The record of the target. Its last 30 years give the climatological chance: how often the
        threshold was passed within 10 days of that date, or within 30 on under five years.
    below, above : float
        As for ``chance``.

    Returns
    -------
    pandas.DataFrame
        The days scored (``n``), and the ``events`` among them. Taking a chance over a half as a
        warning: ``hits``, ``misses`` and ``false_alarms``. The forecast's ``event_bias`` in °C on
        the days of an event. The ``brier`` score, and ``brier_skill``, the share of climatology's
        that it removed, which is blank without an event or without a day free of one.
    """
    side, threshold = _side(below, above)
    rows = forecasts.dropna(subset=["observed", "lower"]).reset_index(drop=True)
    passed = (side * (y.dropna() - threshold) > 0).tail(NORMAL_YEARS * YEAR)
    # A narrow window on a few years would all but repeat the outcomes that it is scored on.
    normal = Climatology(window=21 if len(passed) >= 5 * YEAR else 61)
    usual = normal.fit(passed.to_frame(), passed).predict(rows.set_index("date"))
    stated, event = (
        chance(rows, below=below, above=above),
        side * (rows["observed"] - threshold) > 0,
    )
    warned = stated > 0.5
    counts = {"n": 1, "events": event, "hits": warned & event}
    counts |= {"misses": ~warned & event, "false_alarms": warned & ~event}
    errors = {
        "event_bias": (rows["predicted"] - rows["observed"]).where(event),
        "brier": (stated - event) ** 2,
        "usual": (usual - event) ** 2,
    }
    table = pd.DataFrame(counts).groupby(rows["horizon"]).sum()
    table = table.join(pd.DataFrame(errors).groupby(rows["horizon"]).mean())
    reference = table.pop("usual").where(table["events"].between(1, table["n"] - 1))
    return table.assign(brier_skill=1 - table["brier"] / reference.where(reference > 1e-9))


def _side(below: float | None, above: float | None) -> tuple[int, float]:
    if below is not None and above is None:
        return -1, below
    if above is not None and below is None:
        return 1, above
    raise InputError("Give one threshold: either below or above.")
