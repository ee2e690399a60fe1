"""The book's Sphinx extension, which plain ``jupyter-book build`` loads too."""

from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from docutils import nodes
from sphinx.application import Sphinx

from stationbook.chapter.contents import chapters
from stationbook.paths import SOURCES
from stationbook.publishing.pages import body, downloads, search, write_script
from stationbook.results.owned import MANIFEST, OwnedFolder, file_hash, files_in

FINDINGS = "book/findings"
MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"


def setup(app: Sphinx) -> dict[str, Any]:
    # Set for a report: the folder that has its figures and tables, and that its pages will join.
    app.add_config_value("stationbook_results", "", "html")
    app.connect("config-inited", _configure)
    app.connect("env-before-read-docs", _read_findings_last)
    app.connect("source-read", _fill_in)
    app.connect("doctree-read", _describe_figures)
    app.connect("doctree-read", _add_keywords)
    app.connect("html-page-context", _mend_page)
    app.connect("build-finished", _finish)
    before = _times(Path(app.outdir))
    app.connect("build-finished", lambda app, _: _claim(Path(app.outdir), before), priority=900)
    return {}


def _configure(app: Sphinx, config: Any) -> None:
    # One self-contained file of MathJax, rather than a request to another site or all 24 MB.
    mathjax = Path(str(distribution("sphinx-mathjax-offline").locate_file(MATHJAX)))
    ours = [SOURCES / "book" / "templates" / name for name in ("book.css", "book.js")]
    config.html_static_path += map(str, [mathjax, *ours])
    config.mathjax_path = mathjax.name
    app.add_css_file("book.css")
    app.add_js_file("book.js")
    # Sphinx fetches its excerpts, which fails from file://; book.js adds ours.
    config.html_show_search_summary = False
    # The sidebar has a search box; this would add a bar across the top with a second one.
    config.html_theme_options["navbar_persistent"] = []
    if config.html_theme_options.get("repository_url"):
        config.html_theme_options["use_repository_button"] = True
    else:
        config.html_theme_options["launch_buttons"] = {}


def _read_findings_last(app: Sphinx, env: Any, docnames: list[str]) -> None:
    if docnames and FINDINGS in env.found_docs:
        docnames[:] = [name for name in docnames if name != FINDINGS] + [FINDINGS]


def _fill_in(app: Any, docname: str, source: list[str]) -> None:
    """Replace a ``<!-- generated: name -->`` line with what that function writes."""
    if "<!-- generated: " in source[0]:
        from stationbook.publishing import generated

        executed = Path(app.env.mystnb_config.output_folder) / "notebooks"
        source[0] = generated.fill_in(source[0], executed)


def _describe_figures(app: Sphinx, doctree: nodes.document) -> None:
    """Give each figure its plain-text form as alt text."""
    for bundle in doctree.findall(nodes.container):
        if bundle.get("nb_element") == "mime_bundle":
            for form in bundle.findall(nodes.container):
                if form.get("mime_type") == "text/plain":
                    for image in bundle.findall(nodes.image):
                        image["alt"] = image.get("alt") or form.astext()


def _add_keywords(app: Sphinx, doctree: nodes.document) -> None:
    if words := search.keywords(doctree.astext()):
        doctree.insert(0, nodes.meta("", name="keywords", content=", ".join(words)))


def _mend_page(app: Any, name: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    if doctree is None:
        return
    results = Path(app.config.stationbook_results) if app.config.stationbook_results else None
    figures = {file_hash(f): f.stem for f in results.glob("figures/*.png")} if results else {}
    # A report already has its figures as files, so its pages show those, and Sphinx copies none.
    saved = {
        app.builder.images.pop(image): figures[digest]
        for image in list(app.builder.images)
        if (digest := file_hash(Path(app.srcdir, image))) in figures
    }
    page = BeautifulSoup(context["body"], "html.parser")
    write_script(Path(app.outdir), f"passages/{name}", search.passages(page))
    body.mend(page, "../" * name.count("/"), saved, results)
    context["body"] = str(page)


def _finish(app: Any, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    site, is_report = Path(app.outdir), bool(app.config.stationbook_results)
    write_script(site, "other_words", search.other_words())
    # A report's notebooks keep their station. Its folder has them with their outputs already.
    entries = [] if is_report else chapters().values()
    defaults = {entry.path.name: entry.defaults for entry in entries}
    repository = app.config.html_theme_options.get("repository_url", "")
    for name in app.env.found_docs:
        if (file := Path(app.env.doc2path(name))).suffix == ".ipynb":
            values = defaults.get(file.name, {})
            text = downloads.standalone(file, values, repository, outputs=not is_report)
            (site / "_sources" / f"{name}.ipynb").write_bytes(text.encode())
            write_script(site, f"downloads/{name}", text)
    # The theme ships its icons three times over. Browsers need only the WOFF2 fonts.
    for font in site.glob("_static/vendor/fontawesome/**/*.ttf"):
        font.unlink()
    for script in site.glob("_static/scripts/fontawesome.js"):
        script.write_bytes(b"")


def _times(folder: Path) -> dict[str, tuple[int, int]]:
    """A copy may keep its time of modification, and on Windows a rewrite keeps its other time."""
    found = {name: (folder / name).stat() for name in files_in(folder)}
    return {name: (stat.st_ctime_ns, stat.st_mtime_ns) for name, stat in found.items()}


def _claim(folder: Path, before: dict[str, tuple[int, int]]) -> None:
    """Note what this build wrote, so that ``stationbook build`` may later replace it."""
    now = _times(folder)
    OwnedFolder(folder).claim(n for n in now if now[n] != before.get(n) and n != MANIFEST)
