"""What a header means: its variable, or its part of the date, and its unit."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from stationbook.errors import InputError
from stationbook.stations.files.providers import ANYONE, PROVIDERS, Provider
from stationbook.stations.files.units import UNITS, find_unit, squash
from stationbook.stations.variables import VARIABLES

# Patterns for a squashed header, the best first.
KEYS = {
    "date": "(local|obs|observation|report|valid)?(date|datetime|time(stamp)?)(local|utc|lst|gmt)?"
    "|yyyymm(dd)?|yearmonth|week(start(ing)?)?|datum|fecha|data(medicao)?|tarih|ds|dt",
    "year": "(local)?year|yyyy|yr|jahr|ano|annee",
    "month": "(local)?month|mm|mo|mon|monat|mes|mois",
    "day": "(local)?day|dayofmonth|dd|dy|tag|dia|jour",
    "doy": "doy|dayofyear|julianday|jday|yday",
    "hour": "(hour|hora)(utc|cst|lst)?|hh|hr|heure|uhrzeit",
    "minute": "minutes?",
    "station": "(station|site|location|climate)s?(name|id|no|number|code|identifier)?|stn|staid"
    "|city|monitoringlocationid",
}
MAX, MIN = "(max(imum|ima|imale)?|high(est)?|hi|peak)", "(min(imum|ima|imale)?|low(est)?|lo)"
MEAN, AIR = "(mean|ave?|avg|average|med(ia)?|moy(enne)?|mittel)", "(air)?(t|temp|temperatur[ea]?)"
WIND = "(wind(speed|spd)?|ws|wspd)"
SYNONYMS = [
    ("tmax", f"{MEAN}?{MAX}{AIR}?|{AIR}{MAX}|tx|tasmax"),
    ("tmin", f"{MEAN}?{MIN}{AIR}?|{AIR}{MIN}|tn|tasmin"),
    ("tmean", f"{MEAN}{AIR}?|{AIR}{MEAN}|tg|tm"),
    ("tmean", f"{AIR}|tair|tas|t2m"),
    *(
        (variable, f"{MEAN}?({names}){MEAN}?")
        for variable, names in [
            ("dewpoint", "dew(point|pt)?(temp|temperature)?|dewp|dwpt|td|tdew"),
            ("humidity", "(rel|relative)?hum(id|idity)?|rh|rhum"),
            ("cloud", "cloud(s|cover|iness)?"),
            ("precipitation", "precip(itation|itacion)?|prcp|prec|ppt|niederschlag"),
            ("precipitation", "rain(fall)?|rr"),
            ("wind", WIND),
            ("wind_direction", "(prevailing)?wind(dir|direction|bearing)|wdir|wd"),
            ("pressure", "(station|surface|air|atmospheric|baro(metric)?)?press?(ure)?"),
            ("sea_level_pressure", "(sealevel|msl)press(ure)?|pressure(sealevel|msl)|m?slp"),
            ("radiation", "(global|solar|shortwave)*(rad|radiation|irradiance)|solar|srad"),
            ("sunshine", "sun(shine)?(hours|duration)?"),
            ("soil_moisture", "soilmoisture"),
            ("streamflow", "(stream|river)?(flow|discharge)"),
            ("groundwater_depth", "groundwaterdepth|depthto(ground)?water"),
            ("weather_code", "(weather|wmo)code"),
        ]
    ),
    ("wind_max", f"{MAX}{WIND}|{WIND}{MAX}"),
    ("gust", f"(speed)?{MAX}?(wind)?gusts?(speed)?{MAX}?"),
    ("gust_direction", f"(wind)?gustdir(ection)?|direction{MAX}(wind)?gust"),
]
FILLER = r"(?i)\b(daily|weekly|monthly|hourly|total|sum|amount|of|in|at|the|outdoor|(2|10) ?m)\b"


class Column(NamedTuple):
    """The meaning of a header.

    Attributes
    ----------
    role : str
        A variable, or a key of ``KEYS``.
    stated, implied : str
        The unit that the header or the user gives, and the one that goes with the name.
    rank : int
        Of two columns for one variable, the lower is read. The user's word ranks below zero.
    """

    role: str
    stated: str = ""
    implied: str = ""
    rank: int = 0


def name_of(header: str) -> str:
    """Return a header's name without its unit, squashed."""
    return squash(re.split(r"[(\[（]", header, maxsplit=1)[0])


def identify(headers: Iterable[str], text: str) -> Provider:
    """Recognise a provider from a table's headers and the text at the top of its file."""
    text = ",".join(filter(None, map(name_of, headers))) + "\n" + text
    return next((each for each in PROVIDERS if re.search(each.signature, text)), ANYONE)


def recognise(header: str, provider: Provider = ANYONE) -> Column | None:
    """Work out what a header means, from the provider's names and then from the usual ones."""
    header = header[:200]
    name, brackets = name_of(header), re.findall(r"[(\[（]([^()\[\]（）]*)", header)
    for rank, (pattern, meaning) in enumerate(provider.columns.items()):
        if re.fullmatch(pattern, name):
            role, implied = _meaning(meaning)
            return Column(role, _stated(brackets, role), implied, rank)
    for role, pattern in KEYS.items():
        if re.fullmatch(pattern, name):
            return Column(role, _stated(brackets, role), rank=100)
    # The unit, if there is one, is in the last brackets or in the last few words.
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|[_°º]", " ", header)
    with_unit, without, unknown = [], [], []
    for cut in re.finditer(r"$|[\s,(\[（%]+", words):
        stem = squash(re.sub(FILLER, "", words[: cut.start()]))
        tail = words[cut.start() :].strip(" ,()[]（）")
        for rank, (role, pattern) in enumerate(SYNONYMS):
            if re.fullmatch(pattern, stem):
                own = stem == squash(role)
                implied = VARIABLES[role].unit if own else ""
                column = Column(role, tail, implied, 100 if own else 101 + rank)
                if not tail:
                    without.append(column)
                elif find_unit(tail, role):
                    with_unit.append(column)
                elif brackets and squash(words[: cut.start()]) == name:
                    unknown.append(column)
                # Other words, as in "Max Temp Flag", make it another thing altogether.
    return next(iter(with_unit + without + unknown), None)


def parse_option(option: str) -> tuple[str, Column]:
    """Read ``HEADER=variable[unit]``, as given to ``--column``."""
    header, equals, meaning = option.rpartition("=")
    role, unit = _meaning(meaning)
    if not equals or role not in (*VARIABLES, *KEYS):
        raise InputError(
            f'--column {option!r} should look like "HEADER=variable[unit]", where the variable is '
            f"one of {', '.join([*VARIABLES, *KEYS])}."
        )
    if unit and role in VARIABLES and not find_unit(unit, role):
        known = ", ".join(each.name for each in UNITS[VARIABLES[role].unit])
        raise InputError(f"--column {option!r}: the unit of {role} can be {known}.")
    return header, Column(role, unit, rank=-1)


def parse_keep(option: str) -> tuple[str, str]:
    """Read ``HEADER[=name]``, as given to ``--keep``."""
    header, name = (part.strip() for part in (option.rsplit("=", 1) * 2)[:2])
    if not (header and name):
        raise InputError(f'--keep {option!r} should look like "HEADER" or "HEADER=name".')
    if name in (*VARIABLES, "date"):
        raise InputError(
            f"--keep {option!r}: {name} is a standard name. Choose another, as in --keep "
            f'"{header}=my_{name}", or read the column as that variable with --column.'
        )
    return header, name


def _meaning(text: str) -> tuple[str, str]:
    role, _, unit = text.strip().partition("[")
    return role.strip().lower(), unit.removesuffix("]").strip()


def _stated(brackets: list[str], role: str) -> str:
    known = [text for text in brackets if role in VARIABLES and find_unit(text, role)]
    return (known or brackets or [""])[-1].strip()


def having(columns: Mapping[int, Column], role: str) -> list[int]:
    """List the positions of the columns with this role."""
    return [at for at, column in columns.items() if column.role == role]
