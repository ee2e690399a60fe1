"""Units: their spellings and conversion, and what a record says about an unstated one."""

import re
import unicodedata
from typing import NamedTuple

import pandas as pd

from stationbook.stations.quality import impossible
from stationbook.stations.variables import VARIABLES, Step


class Unit(NamedTuple):
    """A unit whose values become standard as ``value * factor + offset``."""

    name: str
    spellings: str
    factor: float = 1
    offset: float = 0


# Keyed by the standard unit. Spellings are patterns for what `_spelling` leaves of a unit.
UNITS: dict[str, list[Unit]] = {
    "°C": [
        Unit("°C", "o?c|celsius|centigrade"),
        Unit("°F", "o?f|fahrenheit", 5 / 9, -160 / 9),
        Unit("K", "k|kelvin", 1, -273.15),
    ],
    "%": [
        Unit("%", "percent(rh)?|pct"),
        Unit("fraction", "fraction|1", 100),
        Unit("oktas", "o[kc]tas?|eighths", 12.5),
        Unit("tenths", "tenths|de?cimos", 10),
    ],
    "mm": [
        Unit("mm", "mm(h|hr|hour|month)?|millimet(re|er)s?|[lk]g?m"),
        Unit("mm/day", "mm(d|day)"),
        Unit("inch", "in|inch(es)?", 25.4),
        Unit("cm", "cm", 10),
        Unit("m", "m", 1000),
    ],
    "m/s": [
        Unit("m/s", "m(s|ps|sec|s1)|met(re|er)ssecond"),
        Unit("km/h", "km(h|ph|hr|h1)|kph", 1 / 3.6),
        Unit("mph", "mph|mih|mileshour", 0.44704),
        Unit("knots", "kn|kts?|knots?", 1852 / 3600),
    ],
    "degrees": [Unit("degrees", "|gr|true|compass"), Unit("10s deg", "10s|tens", 10)],
    "hPa": [
        Unit("hPa", "hpa|mb|mbar|millibars?"),
        Unit("kPa", "kpa", 10),
        Unit("Pa", "pa", 0.01),
        Unit("inHg", "in|inhg|inches", 33.8639),
        Unit("mmHg", "mmhg|torr", 1.333224),
    ],
    "MJ/m² a day": [
        Unit("MJ/m²", "mj(m|mm)?(a?day|d|hr|hour)?1?"),
        Unit("kWh/m²", "kwhr?m(day|d)?", 3.6),
        Unit("Wh/m²", "whr?m(day|d)?", 0.0036),
        Unit("W/m²", "wm", 0.0864),
        Unit("kJ/m²", "kjm(day|d)?", 0.001),
        Unit("J/cm²", "jcm", 0.01),
        Unit("J/m²", "jm", 1e-6),
        Unit("langleys", "lys?|langleys?|calcm", 0.04184),
    ],
    "hours": [
        Unit("hours", "h|hrs?|hours?"),
        Unit("minutes", "mins?|minutes?", 1 / 60),
        Unit("seconds", "s|secs?|seconds?", 1 / 3600),
    ],
    "fraction": [Unit("fraction", "fraction|1|mm|"), Unit("%", "percent", 0.01)],
    "m³/s": [
        Unit("m³/s", "ms|cms|cumecs?"),
        Unit("ft³/s", "fts|cfs|cusecs?", 0.028316846592),
        Unit("L/s", "ls", 0.001),
    ],
    "m": [Unit("m", "m|met(re|er)s?"), Unit("ft", "ft|feet", 0.3048), Unit("cm", "cm", 0.01)],
    "WMO category": [Unit("WMO code", "wmo(code|category)?|code")],
}
# These say how fast, not how much: they are averaged over a day's readings, never added.
RATES = {"W/m²", "mm/day"}
TENTHS = re.compile(r"^(01|110|tenths(of)?(?=.))|x?10$")

# For an unstated unit: those that people use, and the range of a record's mean (daily, in the
# standard unit) anywhere on Earth. Temperature has its own rule.
USUAL: dict[str, tuple[list[str], float, float]] = {
    "humidity": (["%", "fraction"], 5, 100),
    "cloud": (["%", "oktas", "tenths", "fraction"], 5, 100),
    "precipitation": (["mm", "inch", "0.1 mm"], 0, 35),
    **dict.fromkeys(["wind", "wind_max", "gust"], (["m/s", "km/h", "mph", "knots"], 0, 50)),
    **dict.fromkeys(["wind_direction", "gust_direction"], (["degrees", "10s deg"], 0, 360)),
    **dict.fromkeys(
        ["pressure", "sea_level_pressure"],
        (["hPa", "kPa", "Pa", "inHg", "mmHg", "0.1 hPa"], 500, 1060),
    ),
    "radiation": (["MJ/m²", "kWh/m²", "W/m²", "J/cm²", "kJ/m²", "langleys"], 4, 35),
    "sunshine": (["hours", "minutes", "seconds"], 1, 16),
    "soil_moisture": (["fraction", "%"], 0.02, 1),
    "streamflow": (["m³/s", "ft³/s"], -1e9, 1e9),
    "groundwater_depth": (["m", "ft"], -1e9, 1e9),
    "weather_code": (["WMO code"], 0, 99),
}


def squash(text: str) -> str:
    """Keep only the letters and digits of a name, in lower case and without accents."""
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKD", text).lower())


def _spelling(text: str) -> str:
    text = squash(re.sub(r"\bper\b", "", text).replace("%", "percent"))
    return re.sub(r"deg(rees?)?|(?<=m)[23]|(?<=ft)3", "", text)


def find_unit(text: str, variable: str) -> Unit | None:
    """Return the unit of `variable` that `text` spells, if any; ``0.1 mm`` is tenths of a mm."""
    spelling = _spelling(text)
    for candidate in (spelling, TENTHS.sub("", spelling)):
        for unit in UNITS[VARIABLES[variable].unit]:
            if re.fullmatch(unit.spellings, candidate):
                tenths = unit._replace(name=f"0.1 {unit.name}", factor=unit.factor / 10)
                return unit if candidate == spelling else tenths
    return None


def convert(values: pd.Series, unit: Unit) -> pd.Series:
    """Convert values to the standard unit."""
    return (values * unit.factor + unit.offset).round(6)


def fits(values: pd.Series, variable: str, unit: Unit, step: Step | None) -> bool:
    """Tell whether values can be in `unit`: a few impossible ones are faults, many are not."""
    wrong = values[impossible(convert(values, unit), variable, step)]
    systematic = len(wrong) > 0.02 * values.count() and wrong.nunique() >= 8
    return not systematic and len(wrong) <= values.count() / 2


def readings(record: dict[str, pd.Series], step: Step | None) -> list[Unit]:
    """List the units that a whole record can be in.

    Parameters
    ----------
    record : dict of pandas.Series
        Values by variable, on a date index: one variable, or temperatures that share a unit.
    step : {"day", "week", "month"} or None
        None for several readings a day.
    """
    variable, values = next(iter(record.items()))
    names = USUAL[variable][0] if variable in USUAL else ["°C", "°F", "K", "0.1 °C"]
    whole = all((series.dropna() % 1 == 0).all() for series in record.values())
    units = [
        unit
        for name in names
        if (unit := find_unit(name, variable)) and (whole or not name.startswith("0.1"))
        if all(fits(series, each, unit, step) for each, series in record.items())
    ]
    if variable in USUAL:
        days = {None: 1 / 24, "day": 1, "week": 7, "month": 30}[step]
        mean = values[values <= values.quantile(0.999, interpolation="higher")].mean()
        mean /= days if VARIABLES[variable].how == "sum" else 1
        _, low, high = USUAL[variable]
        return [unit for unit in units if low <= mean * unit.factor <= high]
    if {"tmin", "tmax"} <= set(record) and step != "month":
        # No climate swings this much on an ordinary day: the two columns differ in their unit.
        swing = record["tmax"].median() - record["tmin"].median()
        units = [unit for unit in units if swing * unit.factor < 24]
    if len(units) > 1 and values.dropna().index.month.nunique() == 12:
        return [unit for unit in units if _has_summer(record, unit)] or units
    return units


def _has_summer(record: dict[str, pd.Series], unit: Unit) -> bool:
    """Off the ice sheets, the warmest days of a year pass 10 °C but stay short of the records."""
    warm = {}
    for name, values in record.items():
        celsius = convert(values, unit)
        warm[name] = celsius[~impossible(celsius, name, "day")].quantile(0.995)
    # Whole degrees Fahrenheit, read as tenths, can reach 13 °C.
    floor = 14 if unit.name.startswith("0.1") else 10
    return max(warm.values()) >= floor and all(warm[n] <= VARIABLES[n].high - 8 for n in warm)
