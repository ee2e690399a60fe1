"""Help for Sphinx's search: the words that people type, and excerpts that need no server."""

import re

import yaml
from bs4 import BeautifulSoup

from stationbook.paths import SOURCES

TEXT = "p, li, dt, dd, tr, pre, img"


def other_words() -> dict[str, str]:
    """For a word that people type, a pattern for what the book says instead."""
    groups = yaml.safe_load((SOURCES / "book" / "templates" / "search_words.yml").read_bytes())
    return {word: pattern for pattern, words in groups.items() for word in words.split()}


def keywords(text: str) -> list[str]:
    """The words that should find this text, though it may not hold them."""
    return [word for word, pattern in other_words().items() if re.search(pattern, text, re.I)]


def passages(page: BeautifulSoup) -> list[tuple[str, str]]:
    """The page's prose and then its code, a paragraph at a time, each with its section's id."""
    found = []
    for block in sorted(page.select(TEXT), key=lambda block: block.name == "pre"):
        if block.name != "tr" and (block.find(["p", "li"]) or block.find_parent(["tr", "summary"])):
            continue
        parts = block.select("th, td") or [block]
        text = str(block.get("alt", "")) or " · ".join(part.get_text() for part in parts)
        section = block.find_parent("section")
        found.append((str(section.get("id", "")) if section else "", " ".join(text.split())))
    return found
