"""The book and a report as people read them: offline, on a phone, by keyboard and aloud."""

import re

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from stationbook.paths import SOURCES

pytestmark = pytest.mark.slow

CHAPTER = "notebooks/lisbon_split.html"
PHONE, DESKTOP = 390, 1280

# Anything wider than its box must be a table or an equation, with a sign above it.
CUT_OFF = """() => [...document.querySelectorAll('article *:not(mjx-container *)')]
    .filter(box => box.checkVisibility() && box.scrollWidth > box.clientWidth + 1)
    .filter(box => getComputedStyle(box).overflowX != 'visible')
    .filter(box => !box.previousElementSibling?.matches('.sb-scroll-sign:not([hidden])'))
    .map(box => box.outerHTML.slice(0, 200))"""
NAMES_OUT_OF_VIEW = """() => [...document.querySelectorAll('article table')].filter(table => {
    if (!table.checkVisibility()) return false;
    table.parentNode.scrollLeft = 10000;
    const [name, box] = [table.querySelector('tbody th'), table.parentNode]
        .map(each => each.getBoundingClientRect());
    return name.left < box.left - 2 || name.width > 0.7 * box.width && table.parentNode.scrollLeft;
}).map(table => table.innerText.slice(0, 80))"""
FOCUS = """() => {
    const style = getComputedStyle(document.activeElement);
    return [document.activeElement.outerHTML.slice(0, 150), style.outlineStyle != 'none'];
}"""


@pytest.fixture(scope="module")
def report(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reading")
    options = ["--start", 2012, "--effort", "quick", "--chapter", "lisbon"]
    command(folder, "run", "jeju", *options)
    return folder / "results" / "jeju"


@pytest.fixture(params=["book", "report"])
def site(request):
    if request.param == "report":
        return request.getfixturevalue("report")
    assert (SOURCES / "_build" / "html" / "index.html").exists(), "Run `make book` first."
    return SOURCES / "_build" / "html"


def pages_of(site):
    """All but a page that only sends the reader on."""
    pages = [path for path in site.rglob("*.html") if "_static" not in path.parts]
    pages = [path for path in pages if b'http-equiv="Refresh"' not in path.read_bytes()]
    return sorted(path.relative_to(site).as_posix() for path in pages)


def serious(page):
    found = Axe().run(page).response["violations"]
    return [
        f"{page.url}: {fault['id']}: {node['html'][:150]} {node['failureSummary'][:250]}"
        for fault in found
        if fault["impact"] in ("serious", "critical")
        for node in fault["nodes"][:2]
    ]


@pytest.mark.parametrize("served", [False, True], ids=["file", "server"])
@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_a_reader_can_search_download_enlarge_and_use_the_keyboard(browsing, site, width, served):
    with browsing(site, width, served) as (page, _, faults):
        page.goto(CHAPTER)
        search_finds_the_words_that_people_type(page)
        page.goto(CHAPTER)
        every_stop_of_the_keyboard_shows(page)
        the_notebook_downloads(page, site)
        figures_enlarge_and_folds_are_named(page)
        assert page.evaluate(CUT_OFF) == page.evaluate(NAMES_OUT_OF_VIEW) == []
        if width == PHONE:
            expect(
                page.get_by_text("Scroll sideways").locator("visible=true").first
            ).to_be_visible()
            page.get_by_role("button", name="On this page").click()
            page.locator("dialog[open]").get_by_role("link", name="Exercises").click()
            expect(page.locator("dialog[open]")).to_have_count(0)
            expect(page.get_by_role("heading", name="Exercises")).to_be_in_viewport()
    assert faults == []


def search_finds_the_words_that_people_type(page):
    for typed, found in [("Magnus", "Magnus"), ("celsius", "°C"), ("--baselines", "aseline")]:
        page.keyboard.press("Control+k")
        page.keyboard.type(typed)
        page.keyboard.press("Enter")
        page.wait_for_url(f"**/search.html?q={typed.lstrip('-')}")
        hit = page.locator("#search-results li:has(a[href*='lisbon_split'])").first
        expect(hit.locator("mark").first).to_contain_text(found, timeout=30_000)
        page.goto(CHAPTER)


def every_stop_of_the_keyboard_shows(page):
    stops = {}
    for _ in range(70):
        page.keyboard.press("Tab")
        element, ringed = page.evaluate(FOCUS)
        stops[element] = ringed or element.startswith("<body")
    assert any("dropdown-toggle" in element for element in stops)
    assert [element for element in stops if not stops[element]] == []


def the_notebook_downloads(page, site):
    page.get_by_role("button", name="Download this page").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the notebook").click()
    assert download.value.suggested_filename == "lisbon_split.ipynb"
    notebook = nbformat.read(download.value.path(), 4)
    nbformat.validate(notebook)
    text = "\n".join(cell.source for cell in notebook.cells)
    assert "pip install" in text and "def wrong_" not in text
    headings = {title.replace(" ", "-") for title in re.findall(r"^#+ (.+)", text, re.M)}
    links = [link for link in re.findall(r"\]\((\S+?)\)", text) if not link.startswith("http")]
    assert links and {link.removeprefix("#") for link in links} <= headings
    assert bool(re.search("effort = .standard", text)) == (site.name == "html")


def figures_enlarge_and_folds_are_named(page):
    page.get_by_role("link", name="Enlarge", exact=True).first.focus()
    page.keyboard.press("Enter")
    assert page.locator("dialog[open] img").evaluate("image => image.width") >= 900
    page.keyboard.press("Escape")
    expect(page.locator("dialog[open]")).to_have_count(0)
    fold = page.locator("summary:has-text('Show the solution')").first
    assert fold.get_attribute("aria-label") is None
    fold.press("Enter")
    expect(page.get_by_text("Hide the solution").first).to_be_visible()


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_no_page_hides_anything_or_fails_an_accessibility_check(browsing, site, width):
    with browsing(site, width, served=False) as (page, _, faults):
        for name in pages_of(site):
            page.goto(name + "?q=skill" * (name == "search.html"))
            page.wait_for_function("!document.querySelector('.math:not(:has(svg))')")
            page.evaluate("document.querySelectorAll('article details').forEach(d => d.open = 1)")
            page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 50)))")
            found = page.evaluate(CUT_OFF) + page.evaluate(NAMES_OUT_OF_VIEW)
            faults += [f"{name}: {fault}" for fault in found] + serious(page)
    assert not faults, "\n".join(faults)


def test_a_kits_guides_fit_a_phone_and_pass_an_accessibility_check(browsing, command, tmp_path):
    command(tmp_path, "workshop", "kit")
    with browsing(tmp_path / "kit", PHONE, served=False) as (page, _, faults):
        for role in ("student", "instructor"):
            page.goto(f"{role}/README.html")
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            faults += serious(page)
    assert not faults, "\n".join(faults)


def test_the_book_knows_fahrenheit(browsing):
    with browsing(SOURCES / "_build" / "html", served=False) as (page, _, _):
        page.goto("search.html?q=Fahrenheit")
        expect(page.locator("#search-results a[href*='your_station']").first).to_be_visible()


def test_a_reports_pages_hold_no_second_copy_of_its_figures(report):
    page = (report / CHAPTER).read_text(encoding="utf-8")
    front = (report / "index.html").read_text(encoding="utf-8")
    for file in [*report.glob("figures/*"), *report.glob("tables/*")]:
        link = f"{file.parent.name}/{file.name}"
        assert f"../{link}" in page if file.name.startswith("lisbon_") else link in front
    assert not list(report.glob("_images/*"))
    assert b"image/png" not in (report / "_sources/notebooks/lisbon_split.ipynb").read_bytes()
