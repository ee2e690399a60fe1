import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import sync_playwright

import stationbook
from stationbook.chapter.contents import chapter, tags


@pytest.fixture(scope="session")
def command():
    """Run an installed program in a folder, and insist on its exit status."""

    def run(folder, *arguments, program="stationbook", status=0):
        line = [Path(sys.executable).with_name(program), *map(str, arguments)]
        done = subprocess.run(line, cwd=folder, capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stdout[-2000:] + done.stderr[-4000:]
        return done

    return run


@pytest.fixture(scope="session")
def said():
    """All that an executed notebook says, once it is known to hold no warning."""

    def read(path):
        outputs = [o for cell in nbformat.read(path, 4).cells for o in cell.get("outputs", [])]
        assert not [o.text for o in outputs if o.get("name") == "stderr"], path.name
        return "\n".join(o.get("data", {}).get("text/markdown", "") for o in outputs)

    return read


@pytest.fixture(scope="session")
def awkward():
    """Sixteen years of Mokpo, with a two-year hole and radiation in the last five only."""
    data = stationbook.load("mokpo", start=2001, end=2016).data.copy()
    data.loc[:"2011", "radiation"] = float("nan")
    return data.drop(data.loc["2006":"2007"].index)


@contextmanager
def _served(root):
    handler = type("Quiet", (SimpleHTTPRequestHandler,), {"log_message": lambda *_: None})
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def _page_at(home, width=390):
    """A page that may ask for nothing outside ``home``, and the faults that it meets.

    A phone gets the dark theme and a desktop the light one, so that both themes are tried.
    """
    faults = []

    def only_home(route):
        if route.request.url.startswith(home):
            return route.continue_()
        faults.append(f"outside request: {route.request.url}")
        return route.abort()

    program = shutil.which(os.environ.get("STATIONBOOK_CHROMIUM", "chromium"))
    assert program, "Install Chromium, or name a browser in STATIONBOOK_CHROMIUM."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        page = browser.new_page(
            base_url=home,
            viewport={"width": width, "height": 800},
            color_scheme="dark" if width < 600 else "light",
        )
        page.route("**/*", only_home)
        page.on("response", lambda r: r.status >= 400 and faults.append(f"{r.status}: {r.url}"))
        page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
        page.on("dialog", lambda dialog: (faults.append("a script ran"), dialog.dismiss()))
        yield page, home, faults
        browser.close()


@pytest.fixture(scope="session")
def page_at():
    return _page_at


@pytest.fixture(scope="session")
def browsing():
    """Open a folder of pages in Chromium, from a server on loopback or from ``file://``."""

    @contextmanager
    def browse(root, width=390, served=True):
        with _served(root) as address:
            home = address if served else f"{root.resolve().as_uri()}/"
            with _page_at(home, width) as opened:
                yield opened

    return browse


@pytest.fixture
def execute(tmp_path):
    """Run a chapter at quick effort, with ``edit`` added to its models, and return its outputs."""

    def run(chapter_id, edit="", **parameters):
        notebook = nbformat.read(chapter(chapter_id).path, 4)
        settings = "".join(f"\n{k} = {v!r}" for k, v in ({"effort": "quick"} | parameters).items())
        for cell in notebook.cells:
            if "parameters" in tags(cell):
                cell.source += settings
            if "models" in tags(cell):
                cell.source += f"\n{edit}"
        NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        assert not [output.text for output in outputs if output.get("name") == "stderr"]
        return outputs

    return run


@pytest.fixture
def findings_of(execute):
    """The headline and the verdict that a chapter gives the findings page."""

    def run(*arguments, **parameters):
        marks = [output.get("metadata", {}) for output in execute(*arguments, **parameters)]
        return {key: value for mark in marks for key, value in mark.get("findings", {}).items()}

    return run
