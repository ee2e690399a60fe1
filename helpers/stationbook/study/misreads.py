"""Do these numbers look like predictions of this variable, for these dates, in this unit?"""

import pandas as pd

from stationbook.errors import InputError, listed
from stationbook.stations.station import Station
from stationbook.stations.variables import AIR, VARIABLES

OTHER_UNITS = {
    "°F": lambda values: (values - 32) / 1.8,
    "K": lambda values: values - 273.15,
    "0.1 °C": lambda values: values / 10,
}
FEWEST_TO_TELL = 30


def checked(
    rows: pd.DataFrame, station: Station, target: str, named: bool, notes: list[str]
) -> pd.DataFrame:
    """The rows without any copy of the observations; a table that was misread is refused.

    ``named`` is whether the user said what the target is, in which case that is not doubted.
    """
    y = station.data[target]
    if not rows["date"].isin(y.dropna().index).any():
        first, last = y.dropna().index[[0, -1]]
        raise InputError(
            f"The table and the record have no date in common: the predictions run from "
            f"{rows['date'].min():%Y-%m-%d} to {rows['date'].max():%Y-%m-%d}, and the {target} of "
            f"{station.name} from {first:%Y-%m-%d} to {last:%Y-%m-%d}."
        )
    copies = []
    for (model, horizon), given in rows.groupby(["model", "horizon"], sort=False):
        predicted = given.set_index("date")["predicted"]
        if horizon > 0 and _error(predicted, y) < 0.05 * y.diff().abs().mean():
            copies.append(model)
        elif target in AIR:
            _refuse_misread(model, predicted, horizon, station, target, named)
    if (kept := rows[~rows["model"].isin(copies)]).empty:
        raise InputError(f"{listed(set(copies))} repeats the observations, so it is no forecast.")
    if copies:
        notes.append(f"Left out, as it repeats the observations: {listed(dict.fromkeys(copies))}.")
    return kept


def _error(predicted: pd.Series, observed: pd.Series) -> float:
    return (predicted - observed.reindex(predicted.index)).abs().mean()


def _refuse_misread(
    model: str, predicted: pd.Series, horizon: int, station: Station, target: str, named: bool
) -> None:
    y, known = station.data[target], VARIABLES[target]
    error = _error(predicted, y)
    units = {unit: _error(convert(predicted), y) for unit, convert in OTHER_UNITS.items()}
    unit = min(units, key=units.__getitem__)
    if units[unit] < min(error / 3, 2 * y.std()):
        raise InputError(
            f"The values of {model!r} look like {unit}, not °C: they are {error:.1f} degrees off "
            f"as they stand, and {units[unit]:.1f} once converted. Convert them, or end the "
            f'column\'s header with "({unit})".'
        )
    if len(wild := predicted[~predicted.between(known.low, known.high)]):
        raise InputError(
            f"{model!r} has {wild.iloc[0]:g} on {wild.index[0]:%Y-%m-%d}, which is no temperature "
            "in °C. Convert another unit, blank a missing value, or remove the column."
        )
    if y.reindex(predicted.index).count() < FEWEST_TO_TELL:
        return
    for other in () if named else station.data.columns.intersection(AIR):
        if _error(predicted, station.data[other]) < 0.7 * error:
            raise InputError(
                f"{model!r} is much nearer to {other} than to {target}. Say which it predicts: "
                f"--target {other}, or --target {target}."
            )
    if horizon and _error(predicted, y.shift(-horizon)) < 0.75 * error:
        raise InputError(
            f"{model!r} fits the observations {horizon} {station.step}(s) after its dates much "
            "better than those on them. The column date must be the day predicted, not the day "
            "of issue, whose column is headed issued."
        )
