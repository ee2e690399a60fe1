"""Numbers as people and providers write them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from stationbook.stations.files.units import find_unit
from stationbook.stations.variables import VARIABLES

COMPASS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw"
BLANK = re.compile(r"[-–—.?*/ ]*|m|mm|na|n/a|nan|nd|null|none|missing|calm|var|vrb|variable")
NUMBER = re.compile(r"([-+]?[\d.,]*\d[.,]?)[*#$]*\s*([^\d].*)?")
# What people write for no value.
MISSING: tuple[float, ...] = (
    -999999,
    -99999,
    -32768,
    -9999.9,
    -9999,
    -8888,
    -7999,
    -6999,
    -999.99,
    -999.9,
    -999,
)
MISSING += (-888, -99.99, -99.9, -99, 99.99, 999, 999.9, 999.99, 6999, 7999, 8888, 9999, 9999.9)
MISSING += (-888.8, -88.8, 777.7, 888.8, 8888.8, 32766, 32767, 99999, 999999)
THOUSANDS = r"-?[1-9]\d{{0,2}}(\{0}\d{{3}})+(\{1}\d*)?"


def uses_decimal_comma(columns: Iterable[pd.Series], separator: str) -> bool:
    """Tell whether commas mark decimals: some comma cannot be marking thousands."""
    texts = [
        text.strip() for cells in columns for text in cells[:: len(cells) // 2000 + 1].dropna()
    ]
    commas = [text for text in texts if "," in text and NUMBER.fullmatch(text)]
    if separator == ";" and commas and not any("." in text for text in texts):
        return True
    return any(not re.fullmatch(THOUSANDS.format(",", ".") + r"( .*)?", text) for text in commas)


def to_numbers(cells: pd.Series, variable: str, comma: bool) -> tuple[pd.Series, str, pd.Series]:
    """Read a column's cells.

    Returns
    -------
    values : pandas.Series
    unit : str
        The unit written after the numbers, if any. Compass points count as degrees.
    unread : pandas.Series
        The cells that are neither a number nor a usual way to write "missing".
    """
    codes, texts = cells.factorize()
    texts = [*texts, ""]  # A blank cell's code is -1.
    values = pd.to_numeric(pd.Series(texts), errors="coerce").to_numpy(dtype=float, copy=True)
    pointed = [text for text in texts if "." in text] if comma else []
    grouped = comma and all(re.fullmatch(THOUSANDS.format(".", ","), text) for text in pointed)
    units: dict[int, str] = {}
    unread = []
    for at in range(len(texts)) if grouped else np.flatnonzero(~np.isfinite(values)).tolist():
        text = unicodedata.normalize("NFKC", texts[at]).strip().lower()
        values[at], unit = _number(text, variable, comma, grouped)
        if unit:
            units[at] = unit
        if np.isnan(values[at]) and not BLANK.fullmatch(text):
            unread.append(at)
    usual = Counter(units.values()).most_common(1)[0][0] if units else ""
    unread += [at for at, unit in units.items() if unit != usual]
    values[unread] = np.nan
    return pd.Series(values[codes], index=cells.index), usual, cells[np.isin(codes, unread)]


def _number(text: str, variable: str, comma: bool, grouped: bool) -> tuple[float, str]:
    if variable in VARIABLES and VARIABLES[variable].how == "direction":
        point = re.sub(r"orth|outh|ast|est|[ -]", "", text)
        if point in COMPASS.split():
            return 22.5 * COMPASS.split().index(point), "degrees"
    if variable == "precipitation" and text in ("t", "tr", "trace", "ip"):
        return 0, ""
    text = re.sub(r"^[−–](.*)|^(.*\d)-$", r"-\1\2", text)  # other minus signs
    match = NUMBER.fullmatch(re.sub(r"(?<=\d)[ '’](?=\d{3})", "", text))
    unit = find_unit(match[2], variable) if match and match[2] and variable in VARIABLES else None
    if not match or (match[2] and not unit):
        return np.nan, ""
    digits = match[1].replace(".", "") if grouped else match[1]
    comma = comma or not re.fullmatch(THOUSANDS.format(",", "."), digits)
    try:
        return float(digits.replace(",", "." if comma else "")), unit.name if unit else ""
    except ValueError:
        return np.nan, ""


def missing_codes(values: pd.Series, codes: Iterable[float]) -> pd.Series:
    """Mark the numbers that stand for no value.

    A code that lies among the column's other values is a value: -99 can be -9.9 °C in tenths, and
    999.9 a pressure.
    """
    coded = values.isin(codes)
    if not coded.any():
        return coded
    low, high = values[~coded].min(), values[~coded].max()
    margin = (high - low) / 4
    floor = max(low - margin, 0 if low >= 0 else -998)
    return coded & ~values.between(floor, high + margin)
