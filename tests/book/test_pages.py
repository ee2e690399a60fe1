"""Every page of the built book and of a report, in a real browser."""

import re
import sys
from urllib.parse import unquote, urlsplit

import pandas as pd
import pytest

from stationbook.chapter.contents import chapters
from stationbook.paths import SOURCES

pytestmark = pytest.mark.slow

BOOK = SOURCES / "_build" / "html"
NAME = "<script>alert(1)</script>{{ x }} ../$a$ =1+1"
DEBRIS = r"Traceback|\w+Warning\b|\dit/s|fit/s|%\||\*\*|```|:::|\]\(|\$\$|\\[a-z]{3}|\bnan\b"
PROSE = """() => {
    const copy = (document.querySelector('article') ?? document.body).cloneNode(true);
    const code = '.cell_input, code, dt.sig, div[class*=highlight-]:not(.output)';
    copy.querySelectorAll(code + ', mjx-container, script, style').forEach(node => node.remove());
    return copy.textContent;
}"""


def faults_in(root, browsing):
    pages = [path for path in root.rglob("*.html") if "_static" not in path.parts]
    assert len(pages) > 8
    with browsing(root) as (page, home, faults):
        for path in pages:
            name = path.relative_to(root).as_posix()
            page.goto(name, wait_until="networkidle")
            if page.locator(".math").count():
                page.wait_for_function("!document.querySelector('.math:not(:has(svg))')")
            found = re.findall(rf".{{0,30}}(?:{DEBRIS}).{{0,30}}", page.evaluate(PROSE))
            found += ["bad equation"] * page.locator("[data-mjx-error]").count()
            html = path.read_text(encoding="utf-8")
            found += [p for p in map(str, (SOURCES, sys.prefix, root.parent)) if p in html]
            found += page.eval_on_selector_all(
                "article img",
                "all => all.filter(i => !i.naturalWidth || !i.alt.includes(' ')).map(i => i.src)",
            )
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                found.append("wider than a phone")
            for link in set(page.eval_on_selector_all("a[href]", "all => all.map(a => a.href)")):
                if link.startswith(home) and not resolves(root, link):
                    found.append(f"broken link: {link}")
            faults += [f"{name}: {fault}" for fault in found]
    return faults


def resolves(root, link):
    address = urlsplit(link)
    target = root / unquote(address.path[1:])
    anchor = f'id="{address.fragment}"'.encode()
    return target.is_file() and (not address.fragment or anchor in target.read_bytes())


def test_the_book(said, browsing):
    assert (BOOK / "index.html").exists(), "Run `make book` first."
    assert not (faults := faults_in(BOOK, browsing)), "\n".join(faults)
    for entry in chapters().values():
        assert "This page ran on" in said(BOOK / "_sources" / "notebooks" / entry.path.name)
        page = (BOOK / "notebooks" / f"{entry.path.stem}.html").read_text(encoding="utf-8")
        assert page.count("../_images/") >= 3 and f"_sources/notebooks/{entry.path.name}" in page
        assert "mybinder" not in page
    with browsing(BOOK) as (page, _, faults):
        page.goto("search.html?q=Magnus")
        page.wait_for_selector("#search-results a[href*='lisbon_split']")
        page.goto("book/findings.html")
        assert page.inner_text("article").count(", the claim ") == 5
        page.locator(".primary-toggle:visible").click()
        page.get_by_role("link", name="Glossary").click()
        page.wait_for_url("**/glossary.html")
    assert faults == []


def test_reports_on_several_stations_one_failing_and_one_with_a_hostile_name(
    command, browsing, tmp_path
):
    stations = {NAME: "seoul", "=1+1": "naha", "old": "tunis", "lost": "nowhere.csv"}
    pd.Series(stations, name="source").rename_axis("name").to_csv(tmp_path / "list.csv")
    command(tmp_path, "run", "--stations", "list.csv", "--chapter", "explore", status=2)
    out = tmp_path / "results"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["list.csv", "results"]
    assert not (faults := faults_in(out, browsing)), "\n".join(faults)
    with browsing(out) as (page, _, faults):
        page.goto("index.html")
        text = page.inner_text("body")
        assert "Not tested on those dates: old (" in text and "nowhere.csv" in text
        page.get_by_role("link", name=NAME).click()
        assert NAME in page.inner_text("article")
    comparison = pd.read_csv(out / "comparison.csv")
    assert set(comparison["station"]) == {NAME, "'=1+1"}
    assert comparison[["first", "last"]].nunique().tolist() == [1, 1]
