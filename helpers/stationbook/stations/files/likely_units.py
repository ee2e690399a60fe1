"""Which units a column's values allow, and which of those they favour."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from stationbook.stations.files.habits import Habit, humidity_error
from stationbook.stations.files.units import Unit, convert, find_unit
from stationbook.stations.quality import impossible
from stationbook.stations.variables import VARIABLES

# Off the ice sheets, a year's warmest days lie between these, in °C.
SUMMER = {"tmin": (-1, 40), "tmean": (1, 45), "tmax": (5, 55)}
ABOVE_MEAN = {"tmin": -4, "tmean": 0, "tmax": 4}

# The units that people use, and the range of a record's daily mean anywhere on Earth.
USUAL: dict[str, tuple[list[str], float, float]] = {
    "dewpoint": (["°C", "°F", "K", "0.1 °C"], -80, 30),
    "humidity": (["%", "fraction"], 5, 100),
    "cloud": (["%", "oktas", "tenths", "fraction"], 5, 100),
    "precipitation": (["mm", "inch", "0.1 mm"], 0, 35),
    "wind": (["m/s", "km/h", "mph", "knots"], 0, 25),
    **dict.fromkeys(["wind_max", "gust"], (["m/s", "km/h", "mph", "knots"], 0, 50)),
    **dict.fromkeys(["wind_direction", "gust_direction"], (["degrees", "10s deg"], 0, 360)),
    **dict.fromkeys(
        ["pressure", "sea_level_pressure"],
        (["hPa", "kPa", "Pa", "inHg", "mmHg", "0.1 hPa"], 500, 1060),
    ),
    "radiation": (["MJ/m²", "kWh/m²", "W/m²", "J/cm²", "kJ/m²", "langleys"], 4, 35),
    "sunshine": (["hours", "minutes", "seconds", "0.1 hours"], 1, 16),
    "soil_moisture": (["fraction", "%"], 0.02, 1),
    "streamflow": (["m³/s", "ft³/s"], -1e9, 1e9),
    "groundwater_depth": (["m", "ft"], -1e9, 1e9),
    "weather_code": (["WMO code"], 0, 99),
}
# The units that go with each scale of temperature.
SYSTEMS = {"°C": {"mm", "m/s", "km/h"}, "°F": {"inch", "mph", "inHg"}}
# The highest value of a year shows which scale a share is on.
TOPS = {"%": (10.5, 110), "oktas": (6, 9), "tenths": (9.01, 10), "fraction": (0, 1.1)}


class Company(NamedTuple):
    """What the rest of a file says about the unit of its temperatures."""

    system: str = ""  # "°C" or "°F", if its title or its other units are all of that system
    lowland: bool = False
    tenths: bool = True  # whether whole numbers may be tenths
    dewpoint: Habit | None = None
    humidity: Habit | None = None


class Ranking(NamedTuple):
    """The units that could be; and, if there is one, the unit that must be or that is likely."""

    candidates: list[Unit]
    certain: Unit | None = None
    likely: Unit | None = None


def fits(habit: Habit, variable: str, unit: Unit) -> bool:
    """Tell whether values can be in `unit`.

    A few impossible values are faults, and so are many in a minority of the years.
    """
    values = habit.readings
    wrong = impossible(convert(values, unit), variable, habit.step)
    if not wrong.any() or values[wrong].nunique() < 8:
        return bool(wrong.mean() <= 0.5)
    by_year = wrong.groupby(values.index.year).transform("mean")
    return bool((by_year > 0.02).mean() <= 0.5 and wrong.mean() <= 1 / 3)


def is_climate(air: Mapping[str, Habit], unit: Unit) -> bool:
    """Tell whether temperatures in `unit` could be those of some place off the ice sheets."""
    tenths = unit.factor == 0.1
    if {"tmin", "tmax"} <= set(air) and air["tmin"].step != "month":
        swing = abs(air["tmax"].median - air["tmin"].median) * unit.factor
        if swing >= 24 or (tenths and swing < 2.5):
            return False
    if _level(air, unit) > 32 and _change(air, unit) > 3.5:  # Hot weather is steady.
        return False
    whole = {n: h.warmest * unit.factor + unit.offset for n, h in air.items() if h.has_summer}
    if not whole:
        return True
    thaws = np.mean([whole[name] - SUMMER[name][0] for name in whole]) >= 0
    # Whole degrees Fahrenheit, read as tenths, can reach 13 °C.
    return bool(
        thaws
        and all(whole[name] <= SUMMER[name][1] for name in whole)
        and not (tenths and max(whole.values()) < 14)
    )


def rank_temperatures(air: Mapping[str, Habit], company: Company) -> Ranking:
    """Rank the units of temperatures that share one."""
    tenths = company.tenths and all(habit.whole_numbers for habit in air.values())
    names = ["°C", "°F", "K", "0.1 °C"] if tenths else ["°C", "°F", "K"]
    units = [unit for name in names if (unit := find_unit(name, "tmean"))]
    possible = [unit for unit in units if all(fits(air[name], name, unit) for name in air)]
    units = [unit for unit in possible if is_climate(air, unit)]
    summer = any(habit.has_summer for habit in air.values())
    if len(units) == 1 and (summer or len(possible) == 1):
        return Ranking(units, units[0], units[0])
    if not units:
        kelvin = possible[0] if [unit.name for unit in possible] == ["K"] else None
        return Ranking(possible, kelvin, kelvin)
    if "tmean" in air and company.dewpoint and company.humidity:
        errors = [
            humidity_error(air["tmean"], company.dewpoint, company.humidity, u) for u in units
        ]
        close = [u for u, error in zip(units, errors, strict=True) if error < 2 * min(errors) + 1]
        if min(errors) < 3 and len(close) == 1:
            return Ranking(close, close[0], close[0])
    lively = [unit for unit in units if _is_lively(air, unit)]
    agreed = [unit for unit in lively if unit.name == company.system]
    # A mountain's year in °F and a hot plain's in °C are too alike for one column to settle.
    enough = not summer or len(air) > 1 or company.lowland
    if len(lively) == 1 and enough and company.system in ("", lively[0].name[-2:]):
        agreed = lively
    return Ranking(units, likely=agreed[0] if agreed else None)


def _level(air: Mapping[str, Habit], unit: Unit) -> float:
    levels = [h.median * unit.factor + unit.offset - ABOVE_MEAN[name] for name, h in air.items()]
    return float(np.mean(levels))


def _change(air: Mapping[str, Habit], unit: Unit) -> float:
    return float(np.mean([habit.change for habit in air.values()])) * unit.factor


def _is_lively(air: Mapping[str, Habit], unit: Unit) -> bool:
    """Tell whether the change from day to day suits the level: cold weather is restless."""
    level, change = _level(air, unit), _change(air, unit)
    least = 0.9 if level < 0 else 0.7 if level < 12 else 0
    return not (change < least or change > (3.5 if level > 27 else 6) or level > 41)


def usual_units(habit: Habit, variable: str, fahrenheit: bool | None = None) -> list[Unit]:
    """List the units in which another variable than the air's temperature makes a climate.

    `fahrenheit` is whether the file's temperatures are in °F, if it has any.
    """
    units = [unit for name in USUAL[variable][0] if (unit := find_unit(name, variable))]
    units = [unit for unit in units if habit.whole_numbers or not unit.name.startswith("0.1")]
    units = [u for u in units if fits(habit, variable, u) and is_usual(habit, variable, u)]
    if variable == "precipitation" and (habit.sound > 0).sum() >= 5:
        days = habit.sound.groupby(habit.sound.index.normalize()).sum()
        wettest, wet = days.max(), days[days > 0].mean()
        climate = habit.whole_year and habit.step in ("day", None)
        hundredths = ((habit.sound * 10).round(4) % 1 > 0).any()
        unlikely = {
            "mm": (climate and wet > 30) or (fahrenheit and hundredths and wettest < 15),
            "inch": wettest > 40 or (fahrenheit is False and (wettest > 8 or not hundredths)),
            "0.1 mm": climate and wet < 15,
        }
        units = [unit for unit in units if not unlikely[unit.name]]
    return units


def is_usual(habit: Habit, variable: str, unit: Unit) -> bool:
    """Tell whether the mean, and for a share the highest value, are those of some climate."""
    values = habit.sound
    top = values.quantile(0.999, interpolation="higher")
    if variable in ("cloud", "humidity") and len(habit.days) >= 60:
        low, high = TOPS.get(unit.name, (0, np.inf))
        if not low <= top <= high:
            return False
    if variable.endswith("direction") and len(habit.days) >= 60:
        return bool(top * unit.factor > 100)
    mean = values[values <= top].mean() * unit.factor + unit.offset
    if VARIABLES[variable].how == "sum":
        days = {None: len(habit.days) / len(values), "day": 1, "week": 7, "month": 30}[habit.step]
        mean /= days
    _, low, high = USUAL[variable]
    return bool(low <= mean <= (28 if variable == "radiation" and habit.whole_year else high))
