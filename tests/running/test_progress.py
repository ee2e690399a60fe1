import pytest

from stationbook.running import progress
from stationbook.running.progress import Progress


@pytest.fixture
def clock(monkeypatch):
    now = [0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    monkeypatch.setattr(progress, "usual_seconds", lambda chapter, effort: 10)
    return now


def test_the_estimate_follows_the_pace_of_finished_chapters(clock):
    run = Progress(slots=2)
    for key in "abcde":
        run.add(key, key, key, "quick")
    assert run.describe() == ""
    run.start("a")
    run.start("b")
    assert run.describe() == "Running a, b; 3 waiting; about 25 s left"
    clock[0] = 30
    run.finish("a", seconds=30)
    run.finish("b", seconds=50)
    run.start("c")
    # 90 s for what should take 30, counting the prior: three chapters of 30 s on two cores.
    assert run.describe() == "Running c; 2 waiting; about 45 s left"


def test_nothing_is_promised_at_paper_effort(clock):
    run = Progress(slots=2)
    run.add("a", "a", "a", "paper")
    run.start("a")
    assert run.describe() == "Running a"
