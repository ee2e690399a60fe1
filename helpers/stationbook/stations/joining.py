"""Several sources as one record: end to end, or side by side."""

from dataclasses import replace

import pandas as pd

from stationbook.errors import InputError, all_of, listed
from stationbook.stations.files.parts import span_of
from stationbook.stations.station import Station
from stationbook.stations.variables import ADJECTIVES, AIR, STEPS_PER_YEAR, VARIABLES

ONLY = "Only files with the same columns and no date in common join end to end."


def end_to_end(parts: list[Station], one_station: bool = False) -> list[Station]:
    """Join the files that have the same variables and no date in common.

    Files that are said to be of `one_station`, as those of a folder are, may also gain or lose a
    variable, and overlap where they agree. An overlap in which they disagree is refused.
    """
    chains: list[list[Station]] = []
    for part in parts:
        chain = next((each for each in chains if _continues(each, part, one_station)), None)
        if chain:
            chain.append(part)
        else:
            chains.append([part])
    return [_chained(chain) if len(chain) > 1 else chain[0] for chain in chains]


def _continues(chain: list[Station], part: Station, one_station: bool) -> bool:
    own, others = set(part.data), [set(each.data) for each in chain]
    if not one_station:
        days = part.data.dropna(how="all").index
        return all(
            own == set(each.data)
            and part.data.index.freq == each.data.index.freq
            and days.intersection(each.data.dropna(how="all").index).empty
            for each in chain
        )
    if not any(own & columns for columns in others):
        return False
    for each in chain:
        if part.data.index.freq != each.data.index.freq:
            raise _other_steps([each, part])
        if (differs := ((part.data - each.data).abs() > 0.051).any(axis=1)).any():
            raise InputError(
                f"{each.source} and {part.source} have different values on {differs.sum():,} of "
                f"their dates, the first being {differs.idxmax().date()}. Are they of one station? "
                "Name the files to read with a pattern, or with + to prefer the first."
            )
    return True


def _chained(chain: list[Station]) -> Station:
    data = pd.concat([each.data for each in chain]).groupby(level=0).first()
    names = [each.source for each in chain]
    return replace(
        chain[0],
        data=data.asfreq(chain[0].data.index.freq),
        source=span_of(names),
        credit=_credit(chain),
        notes=(f"Joined end to end: {listed(names)}.", *(n for each in chain for n in each.notes)),
        masked=pd.concat([each.masked for each in chain]),
    )


def on_one_step(parts: list[Station]) -> list[Station]:
    """Lay the kept columns of weekly and monthly sources on the dates of a finer one."""
    finest = max(parts, key=lambda part: STEPS_PER_YEAR[part.step])
    return [
        _once_ended(part, finest) if part.kept and part.step != finest.step else part
        for part in parts
    ]


def _once_ended(part: Station, finer: Station) -> Station:
    """Give each of the finer dates the value of the last week or month that ended before it."""
    known = part.data[part.kept].reindex(part.data.index.union(part.data.index.shift(1)))
    known = known.shift(1, freq=part.data.index.freq)
    note = (
        f"A {part.step}'s {all_of(part.kept)} is known only once it has ended, so it stands on "
        f"the dates of the next {part.step}."
    )
    if others := [name for name in part.data.columns if name in VARIABLES]:
        note += f" Its {ADJECTIVES[part.step]} {all_of(others)} cannot be joined."
    data = known.reindex(finer.data.index, method="ffill")
    if not data.count().any():
        raise InputError(f"{part.source} has no date in common with {finer.source}.")
    return replace(part, data=data, step=finer.step, notes=(*part.notes, note))


def side_by_side(parts: list[Station]) -> Station:
    """Take each variable whole from the first source that has it."""
    if len(parts) == 1:
        return parts[0]
    if len({part.data.index.freq for part in parts}) > 1:
        raise _other_steps(parts)
    columns: dict[str, pd.Series] = {}
    notes, masked, used = [], [], []
    for part in parts:
        new = [name for name in part.data if name not in columns]
        notes.append(f"From {part.source}: {', '.join(new) or 'nothing'}.")
        old = pd.DataFrame({name: columns[name] for name in part.data if name in columns})
        if len(old) and (lost := part.data[old.columns].dropna(how="all").index).size:
            lost = lost.difference(old.dropna(how="all").index)
            notes.append(
                f"Its {all_of(list(old))} came from an earlier source"
                + (f", which lacks {len(lost):,} of its dates. {ONLY}" if len(lost) else ".")
            )
        if new:
            columns |= {name: part.data[name] for name in new}
            notes += part.notes
            masked.append(part.masked[part.masked["variable"].isin(new)])
            used.append(part)
    thermometer = next((part for name in AIR for part in used if name in part.data), parts[0])
    return replace(
        parts[0],
        data=pd.DataFrame(columns).sort_index().asfreq(parts[0].data.index.freq),
        source=" + ".join(part.source for part in parts),
        credit=_credit(used),
        kind=thermometer.kind,
        notes=tuple(notes),
        masked=pd.concat(masked or [parts[0].masked]),
    )


def _credit(parts: list[Station]) -> str:
    return " ".join(dict.fromkeys(part.credit for part in parts if part.credit))


def _other_steps(parts: list[Station]) -> InputError:
    steps = ", ".join(f"{part.source} is {ADJECTIVES[part.step]}" for part in parts)
    return InputError(f"Joined sources must have the same step, on the same days: {steps}.")
