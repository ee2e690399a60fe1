"""The user's options for reading a source."""

import codecs
import datetime
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from stationbook.errors import InputError, listed
from stationbook.stations.files.columns import ROLES, USER, Column, split_meaning
from stationbook.stations.files.units import UNITS, find_unit
from stationbook.stations.variables import VARIABLES


@dataclass
class Hints:
    """The options that bear on reading, and what the sources have made of them so far.

    Attributes
    ----------
    columns, keep : dict
        ``--column`` and ``--keep``, by the header as the user typed it.
    select, header, encoding, drop, first, last
        The other options.
    used : set of (str, str)
        Each option, with its header if it names one, that some source has had a use for.
    headers : list of list of str
        Those of each table that was read.
    unnamed_air : list of InputError
        What to raise of columns that look like a temperature, if no source turns out to have one.
    """

    columns: dict[str, Column] = field(default_factory=dict)
    select: str = ""
    keep: dict[str, str] = field(default_factory=dict)
    header: str = ""
    encoding: str = ""
    drop: Sequence[str] = ()
    first: datetime.date | None = None
    last: datetime.date | None = None
    used: set[tuple[str, str]] = field(default_factory=set)
    headers: list[list[str]] = field(default_factory=list)
    unnamed_air: list[InputError] = field(default_factory=list)

    def __post_init__(self) -> None:
        if len(set(self.keep.values())) < len(self.keep):
            raise InputError("--keep gives two columns the same name.")
        try:
            codecs.encode("", self.encoding or "utf-8").decode(self.encoding or "utf-8")
        except (LookupError, TypeError, AttributeError, ValueError):
            raise InputError(
                f"--encoding {self.encoding!r} is not known. Some that are: utf-8, cp1252 "
                "(Western), cp1251 (Cyrillic), cp1254 (Turkish), cp932 (Japanese), cp949 (Korean), "
                "gbk (Chinese)."
            ) from None

    def afresh(self, columns: Iterable[str] = (), select: str = "") -> Self:
        """Return the options for a new reading, with these added after them."""
        added = dict(map(parse_column, columns))
        earlier = {header: self.columns[header] for header in self.columns if header not in added}
        fresh = replace(self, used=set(), headers=[], unnamed_air=[])
        return replace(fresh, columns=earlier | added, select=select or self.select)

    def check_used(self) -> None:
        """Refuse an option that no source has had a use for."""
        headers = list(dict.fromkeys(name for table in self.headers for name in table if name))
        shown = f" The headers are {listed(headers, 40)}." if headers else ""
        for option, named in [("column", [*self.columns]), ("keep", [*self.keep])]:
            if unused := [each for each in named if (option, each) not in self.used]:
                if not "".join(unused).isascii() and not self.encoding:
                    shown += " If their letters look wrong, see --encoding."
                raise InputError(
                    f"--{option} names {listed(unused)}, which is not in the source.{shown}"
                )
        if self.select and ("select", "") not in self.used:
            raise InputError(f"--select names {self.select!r}, which is not in the source.")
        if self.header and ("header", "") not in self.used:
            raise InputError(f"--header is for a file whose columns have no names.{shown}")


def parse_column(option: str) -> tuple[str, Column]:
    """Read ``HEADER=variable[unit]``, as given to ``--column``."""
    header, equals, meaning = option.rpartition("=")
    role, unit = split_meaning(meaning)
    if not equals or role not in ROLES:
        raise InputError(
            f'--column {option!r} should look like "HEADER=variable[unit]", where the variable is '
            f"one of {', '.join(ROLES)}. For any other, see --keep."
        )
    if unit and role in VARIABLES and not find_unit(unit, role):
        known = ", ".join(each.name for each in UNITS[VARIABLES[role].unit])
        raise InputError(f"--column {option!r}: the unit of {role} can be {known}.")
    return header, Column(role, unit, rank=USER)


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


def plain(name: str) -> str:
    """Reduce a name to what stays the same however it is typed."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def named_by(typed: str, headers: Sequence[str]) -> list[int]:
    """Find the columns that the user means: by header, by header less its unit, or as ``#3``."""
    if headers.count(typed) == 1:
        return [headers.index(typed)]
    wanted = plain(typed)
    bare = [re.split(r"[(\[]", header)[0] for header in headers]
    for names in (headers, bare, [f"#{at + 1}" for at in range(len(headers))]):
        if found := [at for at, name in enumerate(names) if plain(name) == wanted]:
            return found
    return []


def looks_garbled(header: str) -> bool:
    """Tell a header that has been decoded as Western text, and is not."""
    return not header.isprintable() or bool(re.search("[\xa1-\xff]{4}|\ufffd", header))


def handle(headers: Sequence[str], at: int) -> str:
    """Return what names one column alone, and is safe between double quotes in any shell."""
    header = headers[at]
    safe = not (looks_garbled(header) or re.search(r'^$|^-|["$`\\!“”„]|%.*%', header))
    return header if safe and named_by(header, headers) == [at] else f"#{at + 1}"
