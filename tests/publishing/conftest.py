"""A project with a book of tiny chapters, which can be run with or without kernels."""

import json
import shutil
import threading
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import stationbook
from stationbook.chapter.contents import chapter
from stationbook.paths import SOURCES
from stationbook.publishing import runs
from stationbook.publishing.site import Renderer
from stationbook.running.kernels import Kernels, Outcome
from stationbook.running.requests import Request

IDS = ("one", "two", "three")
PARAMETERS = "station = 'naha'\neffort = 'quick'\nsize = 1\nneighbours = []"


def write_chapter(book, key, code="1 / size"):
    notebook = new_notebook(
        cells=[
            new_markdown_cell(f"# Chapter {key}"),
            new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]}),
            new_code_cell(code),
        ],
        metadata={"stationbook": {"id": key}},
    )
    (book / "notebooks").mkdir(exist_ok=True)
    nbformat.write(notebook, book / "notebooks" / f"{key}.ipynb")


class Project:
    """Unless ``kernels`` is set, a chapter predicts the last 30 days too warm by its ``size``."""

    def __init__(self, path, monkeypatch):
        self.path, self._patch = path, monkeypatch
        self.kernels, self.interrupt_at, self.said = False, None, []
        path.mkdir()
        shutil.copy(SOURCES / "_config.yml", path)
        toc = {"format": "jb-book", "root": "index"}
        toc["chapters"] = [{"file": f"notebooks/{key}"} for key in IDS]
        (path / "_toc.yml").write_text(json.dumps(toc), encoding="utf-8")
        for key in IDS:
            write_chapter(path, key)
        stationbook.load("naha", start=2019, end=2020).data[["tmean"]].to_csv(path / "here.csv")
        monkeypatch.chdir(path)

    out = property(lambda self: self.path / "out")
    folder = property(lambda self: self.path / "out" / "here")

    def write_chapter(self, key, code):
        write_chapter(self.path, key, code)

    def move(self, name):
        self._patch.chdir(self.path.parent)
        self.path = self.path.rename(self.path.with_name(name))
        self._patch.chdir(self.path)

    def change_a_row(self, row=5):
        data = pd.read_csv(self.path / "here.csv")
        data.loc[row, "tmean"] += 0.5
        data.to_csv(self.path / "here.csv", index=False)

    def run(self, *keys, source="here.csv", force=False, **settings):
        """Run with a stand-in for Sphinx, and return the problems by where they arose."""
        entries = [chapter(key) for key in keys or IDS]
        request = Request(source, entries, list(settings.items()), name="here")
        self.said, self.executed, self.pages = [], [], []
        self._stopped = threading.Event()
        terminal = SimpleNamespace(tell=self.said.append, status=self._status)
        with self._patch.context() as patch:
            patch.setattr(Renderer, "render", self._render)
            if not self.kernels:
                patch.setattr(Kernels, "execute", self._execute)
                patch.setattr(Kernels, "stop", lambda _: self._stopped.set())
            self.problems = runs.run_stations(
                [request], Path("out"), force=force, scheduler="", terminal=terminal
            )
        return self.problems.messages

    def record(self):
        return json.loads((self.folder / "run.json").read_bytes())["chapters"]

    def _status(self, line):
        if self.interrupt_at in self.executed and not self._stopped.is_set():
            raise KeyboardInterrupt

    def _render(self, source, html, **options):
        self.pages.append((source / "index.md").read_text(encoding="utf-8"))
        shutil.copy(source / "index.md", html / "index.html")

    def _execute(self, job, draft):
        self.executed.append(job.chapter)
        if job.chapter == self.interrupt_at:
            assert self._stopped.wait(60)
            return Outcome("stopped")
        size = job.parameters["size"]
        if not size:
            return Outcome("failed", "Division by zero.")
        table = job.inputs.station.data["tmean"].tail(30).rename("observed").reset_index()
        table = table.assign(predicted=table["observed"] + size, chapter=job.chapter)
        table = table.assign(experiment="ahead", target="tmean", model="m", horizon=1, fold=0)
        draft.save_predictions(0, table, "here", job.parameters["effort"])
        draft.save(f"figures/{job.chapter}_size.png", str(size).encode())
        draft.save(job.name, nbformat.writes(job.notebook).encode())
        return Outcome("done", seconds=1)


@pytest.fixture
def project(tmp_path, monkeypatch):
    return Project(tmp_path / "project", monkeypatch)
