"""Rendering executed notebooks and prose pages with Jupyter Book."""

import io
import os
import re
import shutil
import signal
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from stationbook.errors import NO_ROOM, InputError
from stationbook.paths import book_folder
from stationbook.results.files import RUN
from stationbook.running import processes

# Sphinx's themes hold on to each site that they have built, so a worker retires after this many.
SITES_PER_WORKER = 20


class RenderError(RuntimeError):
    """Jupyter Book reported an error."""


@dataclass
class _Worker:
    process: ProcessPoolExecutor
    sites: int = 0


class Renderer:
    """Processes that have Sphinx imported, which takes longer than rendering a report does.

    Any thread may call ``render``. There are as many processes as calls were ever made at once.
    """

    def __init__(self) -> None:
        self._idle: list[_Worker] = []

    def render(self, source: Path, html: Path, **settings: Any) -> list[str]:
        """Build the book in ``source`` into ``html``, executing nothing, and return its warnings.

        ``settings`` override those of ``_config.yml``.
        """
        config = _config(settings)
        if (html / RUN).exists():  # A report: its pages show and link the files beside them.
            config["sphinx"]["config"]["stationbook_results"] = str(html.resolve())
        (source / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")
        worker = self._worker()
        built, said = worker.process.submit(_build, source).result()
        worker.sites += 1
        if worker.sites < SITES_PER_WORKER and built:
            self._idle.append(worker)
        else:
            worker.process.shutdown()
        if not built:
            raise RenderError(f"Jupyter Book could not render the pages:\n{said[-3000:]}")
        hidden = shutil.ignore_patterns(".*", "*.map", "locales")
        site = source / "_build" / "html"
        shutil.copytree(site, html, ignore=hidden, copy_function=shutil.move, dirs_exist_ok=True)
        return said.splitlines()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().process.shutdown()

    def _worker(self) -> _Worker:
        with suppress(IndexError):
            return self._idle.pop()
        return _Worker(ProcessPoolExecutor(1, processes.context(), _become_worker))


def _config(settings: dict[str, Any]) -> dict[str, Any]:
    file = book_folder() / "_config.yml"
    try:
        config = yaml.safe_load(file.read_bytes()) | settings
    except yaml.YAMLError as error:
        raise InputError(f"{file} is not valid YAML: {' '.join(str(error).split())}") from None
    config.setdefault("execute", {})["execute_notebooks"] = "off"
    if not config.get("bibtex_bibfiles"):
        with suppress(KeyError, ValueError):
            config["sphinx"]["config"]["extensions"].remove("sphinxcontrib.bibtex")
    return config


def _become_worker() -> None:
    # After Ctrl-C the command still renders the chapters that have finished.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    processes.end_with_parent()


def _build(source: Path) -> tuple[bool, str]:
    """Run ``jupyter-book build``, and return whether that worked and what it complained of."""
    from jupyter_book.cli.main import main

    stderr, built = io.StringIO(), True
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(stderr):
            main(["build", str(source), "-q"], standalone_mode=False)
    except (Exception, SystemExit) as error:
        for cause in (error, error.__cause__):
            if isinstance(cause, OSError) and cause.errno in NO_ROOM:
                raise cause from None
        built = False
        stderr.write(str(error))
    said = re.sub(r"\x1b\[[\d;]*m", "", stderr.getvalue())
    return built, said.replace(f"{source.resolve()}{os.sep}", "")
