"""Providers' habits, read from ``providers.toml`` and from the user's own file."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, get_args

import pandas as pd

from stationbook.errors import InputError
from stationbook.stations.files.columns import ROLES, Column, bare_name, split_meaning, stated_unit
from stationbook.stations.files.numbers import MISSING
from stationbook.stations.files.table import Table
from stationbook.stations.files.units import find_unit, squash
from stationbook.stations.station import Kind
from stationbook.stations.variables import VARIABLES

OWN_FILE = "STATIONBOOK_PROVIDERS"


class Flag(NamedTuple):
    """A column, matching `header`, whose cells match `bad` where another's value is not to be used.

    In `header`, ``{}`` is the value column's name. Of several matches, the first to the right of
    the value column counts. With `only`, the flag applies to that one variable.
    """

    header: str
    bad: str
    reason: str = "flagged by the provider"
    only: str = ""


@dataclass(frozen=True)
class Provider:
    """How to recognise and read one provider's tables. The manual describes each key."""

    name: str
    signature: str = ""
    names: Sequence[str] = ()
    credit: str = ""
    kind: Kind = "observations"
    remark: str = ""
    title: str = ""
    header: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    suffix: str = ""
    repeated: Mapping[str, Sequence[str]] = field(default_factory=dict)
    missing: Sequence[float] = MISSING
    codes: Mapping[str, Mapping[float, float]] = field(default_factory=dict)
    flags: Sequence[Flag] = ()
    systems: Sequence[Mapping[str, str]] = ()
    units_by_decimals: bool = False
    trust_legend: bool = False
    lost_thousand: Sequence[str] = ()
    daylight: str = ""
    closes_day: bool = False

    def is_in(self, names: Sequence[str], text: str) -> bool:
        """Tell whether a table has all of this provider's `names`, or its text the signature."""
        if self.names and all(any(re.fullmatch(own, x, re.I) for x in names) for own in self.names):
            return True
        return bool(self.signature and re.search(self.signature, text))

    def column(self, headers: Sequence[str], at: int) -> Column | None:
        """Return what this provider means by one of a table's headers, if it lists it."""
        name = bare_name(headers[at])
        twins = [n for n, other in enumerate(headers) if other == headers[at]]
        if len(twins) == len(self.repeated.get(name, ())):
            role, unit = split_meaning(self.repeated[name][twins.index(at)])
            return Column(role, implied=unit)
        for rank, (pattern, meaning) in enumerate(self.columns.items()):
            spellings = (name, squash(headers[at]), headers[at])
            if any(re.fullmatch(f"({pattern}){self.suffix}", each, re.I) for each in spellings):
                role, unit = split_meaning(meaning)
                return Column(role, stated_unit(headers[at], role), unit, min(rank, 99))
        return None


ANYONE = Provider("a plain table", kind="unknown")


def known() -> list[Provider]:
    """List the user's providers, and then the built-in ones."""
    own = os.environ.get(OWN_FILE)
    return [*(_read(Path(own).expanduser(), check=True) if own else []), *_built_in()]


def identify(table: Table) -> Provider:
    """Recognise a provider from a table's headers, its title and its first rows."""
    rows = table.cells.head(1 if table.named else 100).to_numpy()
    lines = "".join(" ".join(c.strip() for c in row if isinstance(c, str)) + "\n" for row in rows)
    if table.named:
        names = list(filter(None, map(bare_name, table.headers)))
        text = f"{','.join(names)}\n{table.title}\n{lines}"
        return next(
            (each for each in known() if each.is_in([*names, *table.headers], text)), ANYONE
        )
    fitting = (each for each in known() if len(each.header.split(",")) == len(table.headers))
    return next((each for each in fitting if each.is_in([], f"\n{lines}")), ANYONE)


def units_by_decimals(cells: Mapping[str, pd.Series], headers: Sequence[str]) -> dict[str, str]:
    """Tell GHCN's three unlabelled systems apart by the decimals that each one writes."""

    def decimals(*variables: str) -> int | None:
        texts = {t for name in variables if name in cells for t in cells[name].dropna().unique()}
        places = [len(re.sub(r"^[^.,]*.?", "", text.strip())) for text in texts - {"0", "-9999"}]
        return max(places, default=None)

    names = ",".join(map(bare_name, headers))
    rain, air = decimals("precipitation"), decimals("tmax", "tmin", "tmean")
    if rain == 2 or (air == 0 and (rain or (rain is None and names.startswith("station,name")))):
        return {"°C": "°F", "mm": "inch", "m/s": "mph"}
    if rain or air:
        return {"°C": "°C", "mm": "mm", "m/s": "m/s"}
    if rain == 0 or names.startswith("station,date,latitude"):
        return {"°C": "0.1 °C", "mm": "0.1 mm", "m/s": "0.1 m/s"}
    return {}


@cache
def _built_in() -> list[Provider]:
    return _read(Path(__file__).with_name("providers.toml"))


def _read(file: Path, check: bool = False) -> list[Provider]:
    try:
        entries = tomllib.loads(file.read_text(encoding="utf-8-sig")).get("provider")
        if not isinstance(entries, list):
            raise ValueError("each entry starts with the line [[provider]]")
        return [_entry(_checked(entry) if check else entry) for entry in entries]
    except (OSError, ValueError, TypeError, AttributeError, re.error) as error:
        raise InputError(f"The providers in {file} cannot be used: {error}.") from error


def _entry(entry: dict[str, Any]) -> Provider:
    codes = entry.get("codes", {})
    entry["codes"] = {name: {float(k): float(v) for k, v in codes[name].items()} for name in codes}
    entry["flags"] = [Flag(**flag) for flag in entry.get("flags", [])]
    entry["missing"] = [float(code) for code in entry.get("missing", MISSING)]
    return Provider(**entry)


def _checked(entry: dict[str, Any]) -> dict[str, Any]:
    """Name any slip in an entry at once, instead of when some file meets it."""
    if not (entry.get("name") and (entry.get("names") or entry.get("signature"))):
        raise ValueError("each entry needs a name, and names or a signature")
    keys = [each.name for each in fields(Provider)]
    for key, value in entry.items():
        if key not in keys:
            raise ValueError(f"{key!r} is not one of the keys {', '.join(keys)}")
        usual = getattr(ANYONE, key)
        if not isinstance(value, list if isinstance(usual, tuple) else type(usual)):
            raise ValueError(f"{key} cannot be {value!r}")
    if entry.get("kind", "unknown") not in get_args(Kind):
        raise ValueError(f"kind can be {', '.join(get_args(Kind))}")
    columns = entry.get("columns", {})
    flags = [flag.get(key, "") for flag in entry.get("flags", []) for key in ("header", "bad")]
    texts = [entry.get("signature", ""), entry.get("suffix", ""), entry.get("title", "")]
    for pattern in [*texts, *entry.get("names", []), *columns, *flags]:
        re.compile(pattern)
    for meaning in [*columns.values(), *chain(*entry.get("repeated", {}).values())]:
        role, unit = split_meaning(meaning)
        if role not in ROLES or (unit and role in VARIABLES and not find_unit(unit, role)):
            raise ValueError(f"{meaning!r} is not a variable with one of its units")
    if not all("°C" in system for system in entry.get("systems", [])):
        raise ValueError('each of the systems needs the key "°C"')
    return entry
