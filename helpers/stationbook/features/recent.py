"""What is known at the end of each day, at a station and at its neighbours.

Nothing here is learned from data, and no row reads a later one. Most columns are differences,
so that a missing one can be taken as "nothing unusual" without contradicting the rest.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from stationbook.features.calendar import circular

TEMPERATURES = ["tmean", "tmin", "tmax", "dewpoint"]
PRESSURES = ["pressure", "sea_level_pressure"]
DIRECTIONS = ["wind_direction", "gust_direction"]
NOT_AMOUNTS_OF_WEATHER = ["weather_code", "streamflow", "groundwater_depth"]
SPELLS = (7, 30, 90)


def recent_weather(
    data: pd.DataFrame, target: str, neighbours: Iterable[pd.DataFrame] = ()
) -> pd.DataFrame:
    """Describe the last few days, in a row for each day on which a forecast could be issued.

    Parameters
    ----------
    data : pandas.DataFrame
        Daily variables under their standard names, indexed by date.
    target : str
        The temperature to be forecast. It is the first column of the result.
    neighbours : iterable of pandas.DataFrame
        Other stations' daily variables. They may cover any dates.

    Returns
    -------
    pandas.DataFrame
        ======================= ==========================================================
        ``<variable>``          Today's value; another temperature is given less the target
        ``<variable>_change``   Today's value less yesterday's
        ``<variable>_earlier``  Yesterday's change, for the target and the pressure
        ``shape``, ``night``    The mean less the midpoint; the minimum less the dew point
        ``<target>_mean<days>`` The mean of the last 7, 30 and 90 days
        ``neighbour<k>_...``    A neighbour's value less ours, and the change in that gap
        ======================= ==========================================================

        Rain is on a logarithmic scale, a direction is a sine and a cosine, and pressure is counted
        from its mean over the last 60 days.
    """
    own = _amounts(data.asfreq("D"))
    y, change = own[target], own.diff()
    others = own.drop(columns=target)
    others[_among(others, TEMPERATURES)] = others[_among(others, TEMPERATURES)].sub(y, axis=0)
    parts = [y, others, change.add_suffix("_change")]
    parts.append(change[_among(own, [target, *PRESSURES])].shift().add_suffix("_earlier"))
    # How the extremes sit round the mean hints at how the day ended, which no column records.
    if {"tmean", "tmin", "tmax"} <= set(own):
        parts.append((own["tmean"] - (own["tmin"] + own["tmax"]) / 2).rename("shape"))
    if {"tmin", "dewpoint"} <= set(own):
        parts.append((own["tmin"] - own["dewpoint"]).rename("night"))
    parts += [y.rolling(n, n - n // 15 - 1).mean().rename(f"{target}_mean{n}") for n in SPELLS]
    for number, neighbour in enumerate(neighbours, 1):
        theirs = _amounts(neighbour.reindex(own.index))
        ours = own.reindex(columns=theirs.columns, fill_value=0.0)
        gap = theirs - ours
        moving = gap[_among(gap, TEMPERATURES + PRESSURES)].diff().add_suffix("_change")
        parts.append(gap.join(moving).add_prefix(f"neighbour{number}_"))
    known = pd.concat(parts, axis=1)
    return known.loc[:, ~known.columns.duplicated()]  # A kept column may have any name.


def _among(frame: pd.DataFrame, names: list[str]) -> list[str]:
    return [name for name in names if name in frame]


def _amounts(data: pd.DataFrame) -> pd.DataFrame:
    """The variables on scales where a difference means something."""
    angles = [circular(data[name], 360) for name in _among(data, DIRECTIONS)]
    amounts = data.drop(columns=_among(data, DIRECTIONS + NOT_AMOUNTS_OF_WEATHER))
    if "precipitation" in amounts:
        amounts["precipitation"] = np.log1p(amounts["precipitation"].clip(lower=0))
    # Moving a barometer 100 m down adds 12 hPa for ever, which must not pass for weather.
    for name in _among(amounts, PRESSURES):
        amounts[name] -= amounts[name].rolling(60, min_periods=20).mean()
    return pd.concat([amounts, *angles], axis=1)
