"""What a header says: its variable, or its part of the date, and its unit."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from stationbook.stations.files.units import find_unit, squash
from stationbook.stations.variables import VARIABLES

NAMES = tomllib.loads(Path(__file__).with_name("names.toml").read_text(encoding="utf-8"))
KEYS: dict[str, str] = NAMES["keys"]
TAGS = {
    squash(word): frozenset(tags.split())
    for tags, words in NAMES["words"].items()
    for word in words.split()
}
IGNORE = "ignore"
ROLES = [*VARIABLES, *KEYS, IGNORE]

# Ranks: of two columns for one variable, the lower is read. A provider's names rank from 0 to 99.
USER, OWN_NAME, SYNONYM, VAGUE, BARE = -1, 100, 101, 102, 103
MEANINGS = {
    frozenset(tags.split()): (role, rank)
    for tags, role, rank in [
        ("temperature max", "tmax", SYNONYM),
        ("temperature min", "tmin", SYNONYM),
        ("temperature mean", "tmean", SYNONYM),
        ("temperature", "tmean", VAGUE),
        ("max", "tmax", BARE),
        ("min", "tmin", BARE),
        ("mean", "tmean", BARE),
        ("temperature dewpoint", "dewpoint", SYNONYM),
        ("rain", "precipitation", VAGUE),
        ("wind max", "wind_max", SYNONYM),
        ("wind direction", "wind_direction", SYNONYM),
        ("pressure sea", "sea_level_pressure", SYNONYM),
        *((f"gust {more}", "gust", SYNONYM) for more in ("wind", "max", "wind max")),
        *(
            (f"gust direction {more}", "gust_direction", SYNONYM)
            for more in ("", "wind", "max", "wind max")
        ),
        *((name, name, SYNONYM) for name in VARIABLES),
    ]
}
BRACKETS = re.compile(r"[(\[（]([^()\[\]（）]*)[)\]）]?")
HEIGHT = re.compile(r"(?i)(?<![\d.])(1[.,]?5|2|10) ?m(et(er|re)s?)?(?![a-z])")
GLUED_UNIT = re.compile(
    r"(?i)(temp|tmp|temperature|\bair ?t|t ?max|t ?min|t ?mean|t ?avg)(?=[cf]\b)"
    r"|(rain|precip|prcp)(?=(mm|in)\b)"
)


class Column(NamedTuple):
    """The meaning of a header.

    Attributes
    ----------
    role : str
        One of ``ROLES``.
    stated, implied : str
        The unit that the header or the user gives, and the one that goes with the name.
    rank : int
        Of two columns for one variable, the lower is read.
    """

    role: str
    stated: str = ""
    implied: str = ""
    rank: int = 0


def bare_name(header: str) -> str:
    """Return a header's name without its unit, squashed."""
    return squash(re.split(r"[(\[（]", header, maxsplit=1)[0])


def having(columns: Mapping[int, Column], role: str) -> list[int]:
    """List the positions of the columns with this role."""
    return [at for at, column in columns.items() if column.role == role]


def split_meaning(text: str) -> tuple[str, str]:
    """Split ``variable[unit]``."""
    role, _, unit = text.strip().partition("[")
    return role.strip().lower(), unit.removesuffix("]").strip()


def stated_unit(header: str, role: str) -> str:
    """Return the unit of `role` that a header states in brackets or after a comma, if any."""
    texts = [*BRACKETS.findall(header), *BRACKETS.sub("", header).split(",")[1:]]
    if role not in VARIABLES:
        return texts[-1].strip() if texts else ""
    texts = [re.sub(r"^in (?=\S)", "", text.strip()) for text in texts]
    return next((text for text in texts if text and find_unit(text, role)), "")


@lru_cache(maxsize=4096)
def recognise(header: str) -> Column | None:
    """Work out what a header means, from the usual words in several languages."""
    header = header[:200]
    name = bare_name(header)
    if name == "hr" and "%" in header:  # humedad relativa, humidité relative
        return Column("humidity", "%", rank=SYNONYM)
    measured = re.search(r"[(\[] *(%|°[CF]?) *[)\]]", header)  # "DD (°)" is no day.
    for role, pattern in KEYS.items():
        if re.fullmatch(pattern, name) and not measured:
            return Column(role, stated_unit(header, role), rank=OWN_NAME)
    for words, unit in _without_a_unit(_words(BRACKETS.sub(" ", header))):
        column = _from_words(words, unit, header)
        if column and (not unit or find_unit(unit, column.role)):
            return column
    return None


@lru_cache(maxsize=4096)
def leaning(header: str) -> frozenset[str]:
    """Return the tags that some word of a header carries, whatever its other words are."""
    text, words = squash(header), set(map(squash, _words(header)))
    # Three letters turn up by chance inside other words, but are worth the risk for a kind.
    inside = {word for word in TAGS if len(word.encode()) > 3} | {"max", "min", "avg", "tmp", "dew"}
    found = [TAGS[word] for word in TAGS if word in words or (word in inside and word in text)]
    return frozenset().union(*found)


def kind_of(text: str) -> str:
    """Return the one of ``tmin``, ``tmean`` and ``tmax`` that a text's words say, if just one."""
    tags = set().union(*(_tags([word]) or () for word in _words(text)[:200]))
    kinds = tags & {"min", "max"} or tags & {"mean"}
    return f"t{kinds.pop()}" if len(kinds) == 1 else ""


def names_another_thing(header: str) -> bool:
    """Tell whether a header says that it is not the temperature of the air."""
    text, words = squash(header), set(map(squash, _words(header)))
    other, tags = NAMES["other"], leaning(header)
    parts = other["parts"].split()
    if not stated_unit(header, "tmean"):
        parts += other["without_unit"].split()
        if "temperature" not in tags and tags - {"max", "min", "mean", "out"}:
            return True
    found = any(part in text for part in parts) or words & set(other["words"].split())
    indoors = "in" in words and len(_words(BRACKETS.sub("", header))) == 2
    return bool(found) or indoors or "dewpoint" in tags


def _words(text: str) -> list[str]:
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|[_°º]", " ", text.replace("%", " % "))
    text = GLUED_UNIT.sub(r"\g<0> ", HEIGHT.sub(" ", text))
    return [word for word in re.split(r"[\s,.:;()\[\]-]+", text) if squash(word) or word == "%"]


def _without_a_unit(words: list[str]) -> Iterator[tuple[list[str], str]]:
    """Yield the words as they are, and then without each run of them that could be a unit."""
    yield words, ""
    for start in range(1, min(len(words), 10)):
        for stop in range(min(start + 4, len(words)), start, -1):
            before = words[:start]
            if len(before) > 1 and before[-1].lower() in ("in", "en", "em"):
                before.pop()
            yield before + words[stop:], " ".join(words[start:stop])


def _from_words(words: list[str], unit: str, header: str) -> Column | None:
    if "%" in words or (tags := _tags(words)) is None:
        return None
    unknown = ""
    plain = _meaning(tags)
    for text in filter(squash, BRACKETS.findall(header)):
        if plain and stated_unit(f"({text})", plain[0]):
            continue
        if (more := _tags(_words(text))) is not None:  # as in "Temperature (max)"
            tags |= more
        elif "temperature" in tags and names_another_thing(text):
            return None
        else:
            unknown = text.strip()
    if not (meaning := _meaning(tags)):
        return None
    role, rank = meaning
    own = squash("".join(words)) == squash(role)
    stated = unit or stated_unit(header, role) or unknown
    if rank == BARE and stated and not find_unit(stated, role):
        return None
    return Column(role, stated, VARIABLES[role].unit if own else "", OWN_NAME if own else rank)


def _meaning(tags: frozenset[str]) -> tuple[str, int] | None:
    if "radiation" not in tags:  # "Out" is outdoors, except of radiation.
        tags -= {"out"}
    return MEANINGS.get(tags) or MEANINGS.get(tags - {"mean"})


def _short(word: str) -> bool:
    return len(word) < 3 and word.isascii()


def _tags(words: list[str]) -> frozenset[str] | None:
    """Cut the words into known ones, which may be run together, and return all their tags."""
    text, edges = "", {0}
    for word in words:
        text += squash(word)
        edges.add(len(text))
    # From each place in the text, the tags of what follows it.
    rest: dict[int, frozenset[str]] = {len(text): frozenset()}
    for start in reversed(range(len(text))):
        for stop in rest:
            word = text[start:stop]
            # Two letters are a word only on their own; "t" may also begin or end one.
            alone = len(edges & {start, stop}) >= (1 if word == "t" else 2)
            if word in TAGS and (alone or not _short(word)):
                rest[start] = TAGS[word] | rest[stop]
                break
    return rest.get(0)
