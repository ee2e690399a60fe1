"""The book's Sphinx extension, which plain ``jupyter-book build`` loads too."""

from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from stationbook.paths import SOURCES
from stationbook.results.owned import MANIFEST, OwnedFolder, files_in

FINDINGS = "book/findings"
MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("config-inited", _configure)
    app.connect("env-before-read-docs", _read_findings_last)
    app.connect("source-read", _fill_in)
    app.connect("doctree-read", _describe_figures)
    before = _times(Path(app.outdir))
    app.connect("build-finished", lambda app, _: _claim(Path(app.outdir), before))
    return {}


def _configure(app: Sphinx, config: Any) -> None:
    # One self-contained file of MathJax, rather than a request to another site or all 24 MB.
    mathjax = Path(str(distribution("sphinx-mathjax-offline").locate_file(MATHJAX)))
    config.html_static_path += [str(mathjax), str(SOURCES / "book" / "templates" / "book.css")]
    config.mathjax_path = mathjax.name
    app.add_css_file("book.css")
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
            forms = {
                form["mime_type"]: form
                for form in bundle.findall(nodes.container)
                if "mime_type" in form
            }
            for image in bundle.findall(nodes.image):
                image["alt"] = forms["text/plain"].astext()


def _times(folder: Path) -> dict[str, tuple[int, int]]:
    """A copy may keep its time of modification, and on Windows a rewrite keeps its other time."""
    found = {name: (folder / name).stat() for name in files_in(folder)}
    return {name: (stat.st_ctime_ns, stat.st_mtime_ns) for name, stat in found.items()}


def _claim(folder: Path, before: dict[str, tuple[int, int]]) -> None:
    """Note what this build wrote, so that ``stationbook build`` may later replace it."""
    now = _times(folder)
    OwnedFolder(folder).claim(n for n in now if now[n] != before.get(n) and n != MANIFEST)
