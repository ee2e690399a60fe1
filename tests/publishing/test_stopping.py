"""The real command, with real kernels and pages, when it is stopped or has company."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from stationbook.results import read_scores
from stationbook.results.owned import file_hash, files_in

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="sends signals")]

RUN = [Path(sys.executable).with_name("stationbook"), "run", "here.csv", "--out", "out"]
QUICK = """
from stationbook import evaluate
from stationbook.chapter import Chapter
from sklearn.linear_model import Ridge
chapter = Chapter("one", globals())
chapter.keep(ahead=evaluate({"ridge": Ridge()}, chapter.read_station()))
"""
UNTIL_TOLD = """
import joblib, pathlib, time
def wait():
    pathlib.Path("began").touch()
    while not pathlib.Path("go").exists():
        time.sleep(0.05)
joblib.Parallel(2)(joblib.delayed(wait)() for _ in range(2))
"""


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def start(project):
    project.write_chapter("one", QUICK)
    project.write_chapter("two", UNTIL_TOLD)
    started = []

    def start(*keys, **options):
        line = [*RUN, *(word for key in keys for word in ("--chapter", key))]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        started.append(psutil.Popen(line, start_new_session=True, **pipes, **options))
        return started[-1]

    yield start
    (project.path / "go").touch()
    for process in started:
        process.communicate(timeout=180)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_loses_nothing_records_no_failure_and_leaves_no_process(project, start, name):
    number = getattr(signal, name)
    # A shell starts its background jobs deaf to Ctrl-C.
    run = start("one", "two", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_for(lambda: (project.path / "began").exists() and (project.out / "index.html").exists())
    family = run.children(recursive=True)
    assert len(family) >= 5
    # A terminal sends Ctrl-C to the whole group.
    (os.killpg if name == "SIGINT" else os.kill)(run.pid, number)
    said = run.communicate(timeout=120)[0]
    wait_for(lambda: not any(map(alive, family)), 10)
    assert "ridge" in set(read_scores(project.out)["model"])
    assert {key: each["outcome"] for key, each in project.record().items()} == {"one": "done"}
    if name != "SIGKILL":
        assert run.returncode == 128 + number and said.endswith("Stopped.\n"), said
        assert "Traceback" not in said
        assert "Running" not in (project.folder / "index.html").read_text(encoding="utf-8")


def test_a_second_run_waits_for_the_first(project, start):
    first = start("two")
    wait_for((project.path / "began").exists)
    second = start("one")
    assert any("Waiting for it" in line for line in second.stdout)
    (project.path / "go").touch()
    assert first.wait(180) == second.wait(180) == 0
    assert [each["outcome"] for each in project.record().values()] == ["done", "done"]


def test_a_disk_with_no_room_gets_one_message(project, start):
    import resource

    assert start("one").wait(180) == 0
    before = {name: file_hash(project.folder / name) for name in files_in(project.folder)}
    project.change_a_row()
    run = start("one", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (15000, 15000)))
    said = run.communicate(timeout=180)[0]
    assert run.returncode == 1 and said.count("Error") == 1 and "no room" in said, said
    assert before == {name: file_hash(project.folder / name) for name in files_in(project.folder)}
