import re

from stationbook.chapter.contents import chapters, source
from stationbook.display import words
from stationbook.paths import SOURCES

# Code, equations, addresses and lists of references are not prose.
NOT_PROSE = r"```.*?```|`[^`]*`|\$\$.*?\$\$|\$[^$\n]*\$|\]\([^)]*\)|https?:\S+|## References.*"
ABBREVIATION = r"(?<![\w°&-])[A-Z][A-Z\d&]*[A-Z](?=s?\b)"
# Numerals, and names that nobody spells out.
NAMES = {"II", "III", "IV", "AMD", "ARM", "EPYC", "MATLAB", "MIT", "UK", "US"}


def test_every_abbreviation_is_in_the_glossary():
    glossary = (SOURCES / "book" / "glossary.md").read_text(encoding="utf-8")
    terms = re.findall(r"^(\S.*)\n(?=(?:\S.*\n)*  \S)", glossary, re.MULTILINE)
    texts = [page.read_text(encoding="utf-8") for page in (SOURCES / "book").rglob("*.md")]
    for entry in chapters().values():
        prose = [source(c) for c in entry.notebook["cells"] if c["cell_type"] == "markdown"]
        texts.append("\n".join(prose))
    texts += [glossary.replace("```", ""), *words.NAMES.values(), *words.METRICS.values()]
    used = {
        found
        for text in texts
        for found in re.findall(ABBREVIATION, re.sub(NOT_PROSE, " ", text, flags=re.DOTALL))
    }
    assert len(used) > 20
    missing = used - NAMES - set(re.findall(ABBREVIATION, " ".join(terms)))
    assert not missing, " ".join(sorted(missing))
