"""A study's headline and verdict in words, the same in its chapter and on every front page."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from stationbook.display.words import label

Facts = Mapping[str, Any]
OUTCOMES = {
    "holds": "It holds here.",
    "fails": "It does not hold here.",
    "unclear": "This record cannot tell.",
}
SIDES = {"recipe": "The paper's recipe here", "past_only": "With only past information"}
REHEARSAL = "A rehearsal: quick effort may weaken the models."


def percent(share: float) -> str:
    """With its sign even when it rounds to zero, since the sign of a limit decides a verdict."""
    return f"{share:+,.{1 if abs(share) < 1 else 0}%}".replace("-", "−")


def skill_text(side: Facts) -> str:
    """The skill of a ``standing`` and its 95% interval, as in ``+5.0% (+2.1% to +7.9%)``."""
    if side["identity"]:
        return "none: the baseline is exact"
    if side["lower"] is None:
        return f"{percent(side['skill'])} (unbounded)"
    return f"{percent(side['skill'])} ({percent(side['lower'])} to {percent(side['upper'])})"


def advantages(side: Facts) -> list[str]:
    """What a ``standing`` had that a forecast cannot have."""
    had = {
        "readings from the time that it estimates": side["horizon"] == 0,
        "predictors that read later dates": side["hindsight"],
        "training dates mixed among its test dates": side["shuffled"],
    }
    return [name for name, given in had.items() if given]


def side_name(key: str, side: Facts) -> str:
    return SIDES[key] + (" (with hindsight)" if side["hindsight"] else "")


def headline_table(headline: Facts) -> pd.DataFrame:
    """The paper's score as printed; then each side, followed by its strongest baseline."""
    rows: list[tuple[Any, ...]] = []
    if (paper := headline["paper"])["score"] is not None:
        rows.append(("The paper's own, at its site", paper["model"], f"{paper['score']:g}", None))
    for key in SIDES:
        side = headline[key]
        rows.append((side_name(key, side), side["model"], side["score"], skill_text(side)))
        rows.append(("Its strongest baseline", side["baseline"], side["baseline_score"], None))
    columns = ["Score", "model", label(headline["metric"]), "Skill in MAE (95% interval)"]
    return pd.DataFrame(rows, columns=columns).set_index("Score")
