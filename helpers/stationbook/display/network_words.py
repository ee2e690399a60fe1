"""One experiment at many stations, in plain sentences and labelled tables."""

import math

import numpy as np
import pandas as pd

from stationbook.display.verdicts import percent
from stationbook.display.words import Words, label, listing, name_of
from stationbook.errors import all_of
from stationbook.evaluation.network import Question, Standings, Years

HEADINGS = {
    "skill": "Mean skill (%)",
    "skill_lower": "Skill from (%)",
    "skill_upper": "Skill to (%)",
    "rank": "Mean rank",
    "rank_lower": "Rank from",
    "rank_upper": "Rank to",
    "first": "Resamples led (%)",
}


def labelled(overall: pd.DataFrame) -> pd.DataFrame:
    """Columns of a ``Standings.overall`` under their headings, the shares as percentages."""
    table = overall.rename(columns=HEADINGS)
    return table * [100 if heading.endswith("(%)") else 1 for heading in table]


def by_station(standings: Standings) -> pd.DataFrame:
    """The leader's skill at each station, the highest first, and every model's MAE."""
    skill = standings.by_station.loc[standings.leader, "skill"].sort_values(ascending=False)
    mae = standings.by_station["mae"].unstack("model")[standings.overall.index]
    mae.columns = [f"{label(model)}, MAE (°C)" for model in mae]
    return (100 * skill).to_frame("Leader's skill (%)").join(mae)


def years(days: pd.DataFrame, chosen: Years) -> Words:
    left_out = all_of(list(days.columns.drop(chosen.members))) or "none"
    return Words(
        f"The test years are {chosen.first}–{chosen.last}, which {len(chosen.members)} of the "
        f"{days.shape[1]} stations share. Left out: {left_out}."
    )


def predictors(used: dict[str, list[str]]) -> Words:
    """A paragraph for each set of predictors, which names the stations that have it."""
    kinds = pd.Series({station: listing(names) for station, names in used.items()})
    lines = [f"At {all_of(list(group.index))}: {kind}." for kind, group in kinds.groupby(kinds)]
    return Words("\n\n".join(lines))


def _skill(row: pd.Series) -> str:
    return (
        f"{percent(row['skill'])} ({percent(row['skill_lower'])} to {percent(row['skill_upper'])})"
    )


def overall(question: Question, standings: Standings) -> Words:
    """The leading model against the reference, over the whole network."""
    table, leader = standings.overall, standings.leader
    row = table.loc[leader]
    way = "beats" if row["skill_lower"] > 0 else "cannot be told from"
    way = "loses to" if row["skill_upper"] < 0 else way
    text = (
        f"{question.title}: over the network, {name_of(leader)} leads, and {way} "
        f"{name_of(question.reference)}. Its mean skill is {_skill(row)}."
    )
    first = table.index[0]
    if first not in (leader, question.reference):
        return Words(
            f"{text} But a baseline, {name_of(first)}, ranks above it, with a mean skill of "
            f"{_skill(table.loc[first])}."
        )
    is_open = ", so first place is open" if table["first"].max() < 0.95 else ""
    return Words(f"{text} It ranks first in {row['first']:.0%} of the resamples{is_open}.")


def at_each(question: Question, standings: Standings, own: str) -> Words:
    """At how many stations the leader is clearly better, and how it does at the station ``own``."""
    rows = standings.by_station.loc[standings.leader]
    text = (
        f"{question.title}: {name_of(standings.leader)} is clearly better than "
        f"{name_of(question.reference)} at {(rows['skill_lower'] > 0).sum()} of {len(rows)} "
        f"stations, and clearly worse at {(rows['skill_upper'] < 0).sum() or 'none'}."
    )
    if own not in rows.index:
        return Words(f"{text} Your station is not in this comparison.")
    place, best, worst = rows.loc[own, ["place", "place_lower", "place_upper"]]
    unsure = f", or {best:g} to {worst:g} in the resamples" if best < worst else ""
    return Words(
        f"{text} At {own}, the skill is {_skill(rows.loc[own])}. That is place {place:g}{unsure}."
    )


def alike(correlations: pd.DataFrame) -> Words:
    above_diagonal = np.triu(np.ones(correlations.shape, bool), 1)
    pairs = correlations.rename_axis(columns=None).where(above_diagonal).stack().dropna()
    return Words(
        f"The most alike are {all_of(pairs.idxmax())}, with a correlation of {pairs.max():z.2f}. "
        f"The mean over all pairs is {pairs.mean():z.2f}."
    )


def worth(stations: int, low: float, high: float) -> Words:
    """The interval of ``effective_stations``, rounded outwards to whole stations."""
    if not high < stations:
        least = (
            f", though they may be worth as few as {max(math.floor(low), 1)}"
            if low < stations
            else ""
        )
        return Words(f"For this question, the {stations} stations could be independent{least}.")
    fewest, most = max(math.floor(low), 1), math.ceil(round(high, 6))
    between = f"between {fewest} and {most}" if most > fewest else str(most)
    return Words(f"For this question, {stations} stations are worth {between} independent ones.")
