"""A page's figures, tables and folds."""

from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from bs4 import BeautifulSoup, Tag

SENTENCE = 50  # A cell with more letters than this is not squeezed to a word a line.


def mend(page: BeautifulSoup, root: str, saved: Mapping[str, str], results: Path | None) -> None:
    """Edit the body of a page, from which ``root`` leads to the top of the site.

    In a report, ``results`` is the folder with the figures and tables as files, and ``saved`` has
    the name there of each image that Sphinx would otherwise copy.
    """
    if results:
        up = {"This station's report": f"{root}index.html"} if root else {}
        page.insert(0, _links(page, {"All stations": f"{root}../index.html", **up}))
    for image in page.select("img"):
        if not image.find_parent("a"):
            _enlargeable(page, image, root, saved.get(str(image["src"]).rpartition("/")[2]))
    for table in page.select("table"):
        _readable(page, table)
        name = f"tables/{table.get('data-file')}.csv"
        if results and (results / name).is_file() and table.parent:
            table.parent.insert_after(_links(page, {"This table as CSV": root + quote(name)}))
    for summary in page.select("div.cell > details.hide > summary"):
        _name_fold(summary)
    for references in page.select(".citation-list[role]"):
        del references["role"]  # It claims to be a list, but has no list items.


def _enlargeable(page: BeautifulSoup, image: Tag, root: str, saved: str | None) -> None:
    files = {}
    if saved:
        image["src"] = files["PNG"] = f"{root}figures/{quote(saved)}.png"
        files["PDF"] = f"{root}figures/{quote(saved)}.pdf"
    link = image.wrap(page.new_tag("a", href=str(image["src"]), attrs={"class": "sb-enlarge"}))
    links = _links(page, {"Enlarge": str(image["src"]), **files})
    links.select("a")[0]["class"] = "sb-enlarge"
    # The words below do the same, so the keyboard need not stop twice.
    link["tabindex"] = "-1"
    link.insert_after(links)


def _links(page: BeautifulSoup, targets: Mapping[str, str]) -> Tag:
    line = page.new_tag("span", attrs={"class": "sb-links"})
    for words, target in targets.items():
        line.append(page.new_tag("a", href=target, string=words))
    return line


def _readable(page: BeautifulSoup, table: Tag) -> None:
    """Headers for its rows and columns, and a box of its own to scroll in."""
    for cell in table.select("thead th"):
        cell["scope"] = "col"
        if not cell.get_text(strip=True):
            cell.name = "td"
            del cell["scope"]
    for cell in table.select("tbody tr > td:first-child"):
        cell.name, cell["scope"] = "th", "row"
    for cell in table.select("tbody td"):
        if len(cell.get_text()) > SENTENCE:
            cell["class"] = "sb-sentence"
    if not table.find_parent(class_="pst-scrollable-table-container"):
        table.wrap(page.new_tag("div", attrs={"class": "pst-scrollable-table-container"}))


def _name_fold(summary: Tag) -> None:
    del summary["aria-label"]  # The same for every fold; without it, the words are read out.
    what = _folded(summary.find_parents("details")[0])
    for state, verb in [("collapsed", "Show"), ("expanded", "Hide")]:
        for words in summary.select(f".{state}"):
            words.string = f"{verb} the {what}"


def _folded(fold: Tag) -> str:
    """What a fold holds, in a word or three."""
    if fold.find_parent(class_="tag_solution"):
        return "solution"
    counts = {"figure": len(fold("img")), "table": len(fold("table"))}
    shown = [name if count == 1 else f"{name}s" for name, count in counts.items() if count]
    return " and ".join(shown) or ("code" if fold.select(".cell_input") else "output")
