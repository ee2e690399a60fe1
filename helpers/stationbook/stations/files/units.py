"""Units: their spellings and conversion."""

import re
import unicodedata
from typing import NamedTuple

import pandas as pd

from stationbook.stations.variables import VARIABLES


class Unit(NamedTuple):
    """A unit whose values become standard as ``value * factor + offset``."""

    name: str
    spellings: str
    factor: float = 1
    offset: float = 0


# Keyed by the standard unit. Spellings are patterns for what `_spelling` leaves of a unit.
UNITS: dict[str, list[Unit]] = {
    "°C": [
        Unit("°C", "a?o?[cс]|(gra[a-z]+)?(celsius|c)|centigrade"),
        Unit("°F", "a?o?f|fahrenheit", 5 / 9, -160 / 9),
        Unit("K", "k|kelvin", 1, -273.15),
    ],
    "%": [
        Unit("%", "percent(rh)?|pct|perc"),
        Unit("fraction", "fraction|1", 100),
        Unit("oktas", "o[kc]tas?|eighths", 12.5),
        Unit("tenths", "tenths|de?cimos|10分比|110", 10),
    ],
    "mm": [
        Unit("mm", "mm(h|hr|hour|month)?|millimet(re|er)s?|[lk]g?m|мм"),
        Unit("mm/day", "mm(d|day)1?"),
        Unit("inch", "in|inch(es)?", 25.4),
        Unit("cm", "cm", 10),
        Unit("m", "m", 1000),
    ],
    "m/s": [
        Unit("m/s", "m(s|ps|sec|s1)|met(re|er)ssecond|мс"),
        Unit("km/h", "km(h|ph|hr|h1)|kph", 1 / 3.6),
        Unit("mph", "mph|mih|mileshour", 0.44704),
        Unit("km/day", "km(d|day)", 1 / 86.4),
        Unit("knots", "kn|kts?|knots?", 1852 / 3600),
    ],
    "degrees": [Unit("degrees", "|gr|true|compass"), Unit("10s deg", "10s|tens", 10)],
    "hPa": [
        Unit("hPa", "hpa|гпа|mb|mbar|millibars?"),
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
        Unit("kW/m²", "kwm", 86.4),
        Unit("kJ/m²", "kjm(day|d)?", 0.001),
        Unit("J/cm²", "jcm(sq)?", 0.01),
        Unit("J/m²", "jm", 1e-6),
        Unit("langleys", "lys?|langleys?|calcm", 0.04184),
    ],
    "hours": [
        Unit("hours", "h|hrs?|hours?|horas|jam|時間"),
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
RATES = {"W/m²", "kW/m²", "mm/day"}
PLAIN_LETTERS = str.maketrans("ıøæłđ", "ioald")
TENTHS = re.compile(r"^(01|110|tenths(of)?(?=.))|x?10$")


def squash(text: str) -> str:
    """Keep only the letters and digits of a name, in lower case and without accents."""
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", letters).translate(PLAIN_LETTERS)


def _spelling(text: str) -> str:
    text = squash(re.sub("[%％]", "percent", re.sub(r"\bper\b", "", text)))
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
