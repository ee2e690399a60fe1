"""One exercise, typed into a real JupyterLab."""

import json
import os
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

from stationbook.chapter.contents import chapters
from stationbook.chapter.exercises import exercises_in

pytestmark = pytest.mark.slow

PATIENCE = 300_000


@pytest.fixture
def lab(command, tmp_path):
    """A student's kit, and the address and token of a JupyterLab on loopback that serves it."""
    command(tmp_path, "workshop", "kit")
    kit, home = tmp_path / "kit" / "student", tmp_path / "jupyter"
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    options = [
        *["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"],
        # These would ask the internet for news, updates and extensions.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options],
        cwd=kit,
        env=os.environ | dict.fromkeys(folders, str(home)),
        stderr=subprocess.DEVNULL,
    )
    try:
        deadline = time.monotonic() + 120
        while not list(home.glob("jpserver-*-open.html")):
            assert server.poll() is None and time.monotonic() < deadline
            time.sleep(0.2)
        (about,) = (json.loads(file.read_bytes()) for file in home.glob("jpserver-*.json"))
        yield kit, about["url"], about["token"]
    finally:
        server.terminate()
        server.wait(60)


def test_a_student_works_an_exercise(lab, page_at):
    kit, address, token = lab
    entry = chapters()["explore"]
    exercise = next(iter(exercises_in(entry.notebook["cells"]).values()))
    # JupyterLab draws only the cells in view, so the notebook ends with this exercise.
    notebook = nbformat.read(kit / entry.path.name, 4)
    sources = [cell.source for cell in notebook.cells]
    del notebook.cells[sources.index(f'chapter.check("{exercise.name}")') + 1 :]
    nbformat.write(notebook, kit / entry.path.name)

    with page_at(address, 1280) as (page, _, _):
        page.set_default_timeout(60_000)
        page.goto(f"lab/tree/{entry.path.name}?token={token}")
        page.get_by_text("| Idle").wait_for()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
        page.get_by_text("Not answered yet.").wait_for(timeout=PATIENCE)
        answer = page.locator(".jp-CodeCell .cm-content").nth(-2)
        spoiled = f"_kept = {exercise.name}; {exercise.name} = [[], []]; y = score = pd = None"
        for working, mark in [
            (f"{exercise.solution}\n{spoiled}", "The shape is wrong"),
            (f"{exercise.name} = _kept", "agrees with the solution"),
        ]:
            answer.click()
            page.keyboard.press("Control+a")
            page.keyboard.insert_text(working)
            page.keyboard.press("Shift+Enter")
            page.keyboard.press("Control+Enter")
            expect(page.get_by_text(mark)).to_be_visible(timeout=PATIENCE)
        expect(page.get_by_text("Right.", exact=True)).to_be_visible()
