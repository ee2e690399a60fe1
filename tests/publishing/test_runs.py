"""Reuse, replacement, failure and repair."""

import errno
import json
import random
import shutil
from contextlib import suppress

import pandas as pd
import pytest

from stationbook.chapter.contents import Entry, chapter
from stationbook.errors import InputError
from stationbook.results import read_predictions, read_scores
from stationbook.results.owned import OwnedFolder, file_hash, files_in
from stationbook.results.units import Unit
from stationbook.running.jobs import Job
from stationbook.running.requests import Request


def hashes(folder):
    return {name: file_hash(folder / name) for name in files_in(folder)}


def sizes(project):
    """Each chapter's size, from the units."""
    return read_scores(project.out).set_index("chapter")["mae"].round(6).to_dict()


def assert_views_show(project, expected):
    folder = project.folder
    scores = pd.read_csv(folder / "scores.csv").set_index("chapter")["mae"].round(6)
    rows = pd.read_csv(folder / "predictions.csv.gz")
    errors = (rows["predicted"] - rows["observed"]).groupby(rows["chapter"])
    assert scores.to_dict() == errors.mean().round(6).to_dict() == expected
    assert set(errors.size()) == {30}
    finished = {key: each for key, each in project.record().items() if "files" in each}
    assert {key: each["parameters"]["size"] for key, each in finished.items()} == expected
    for key, size in expected.items():
        assert (folder / "figures" / f"{key}_size.png").read_bytes() == str(size).encode()
        notebook = json.loads((folder / f"{key}.ipynb").read_bytes())
        assert Entry(folder, notebook).defaults["size"] == size
        assert f"notebooks/{key}.ipynb" in (folder / "index.html").read_text(encoding="utf-8")
    for page in (folder / "index.html", project.out / "index.html"):
        assert "http-equiv" not in page.read_text(encoding="utf-8")


@pytest.mark.parametrize("seed", range(4))
def test_no_sequence_of_mishaps_loses_a_result(project, seed):
    rng, expected, edits = random.Random(seed), {}, []
    for step in range(1, 16):
        mishap = rng.choice(["delete", "damage", "damage", "move", "change", "none"])
        views = [n for n in files_in(project.out) if "units/" not in n and "lock" not in n]
        if mishap in ("delete", "damage"):
            for name in rng.sample(views, min(len(views), rng.choice([1, 3, 99]))):
                (project.out / name).unlink()
                if mishap == "damage":
                    (project.out / name).write_bytes(f"edit {step} of {name}".encode())
                    edits += [] if ".stationbook" in name else [(project.out / name).read_bytes()]
            held = {(project.out / name).read_bytes() for name in files_in(project.out)}
            edits = [edit for edit in edits if edit in held]
        elif mishap == "move":
            project.move(f"moved {step}")
        elif mishap == "change":
            project.change_a_row(step)
        assert not expected or sizes(project) == expected

        keys = rng.sample(["one", "two", "three"], rng.randint(1, 3))
        size = rng.choice([0, step, step, step])
        project.interrupt_at = rng.choice([None, None, keys[-1]])
        with suppress(KeyboardInterrupt):
            problems = project.run(*keys, size=str(size), force=rng.random() < 0.3)
            assert set(problems) == {f"here, {key}" for key in keys if not size}
        finished = [key for key in project.executed if size and key != project.interrupt_at]
        expected |= dict.fromkeys(finished, size)
        if expected:
            assert sizes(project) == expected
            if finished or not project.interrupt_at:
                assert_views_show(project, expected)
        assert set(edits) <= {(project.out / name).read_bytes() for name in files_in(project.out)}


def test_a_result_is_reused_only_while_nothing_has_changed(project):
    project.run("one")
    before = hashes(project.out)
    project.run("one")
    assert not project.executed and not project.pages and hashes(project.out) == before
    for settings in [{"size": "2"}, {"size": "2", "end": "2020-11-30"}]:
        project.run("one", **settings)
        assert project.executed == ["one"]


def test_a_change_to_a_module_of_the_users_own_is_noticed(project):
    project.write_chapter("one", "import my_model")
    for text in ("a = 1", "a = 2"):
        (project.path / "my_model.py").write_text(text, encoding="utf-8")
        project.run("one")
        assert project.executed == ["one"]


def test_an_edited_notebook_is_set_aside_and_never_published(project):
    project.run("one")
    (project.folder / "one.ipynb").write_bytes(b"my edit")
    project.run("two")
    assert (project.folder / "one.set-aside-1.ipynb").read_bytes() == b"my edit"
    assert any("one.set-aside-1.ipynb" in line for line in project.said)
    assert_views_show(project, {"one": 1, "two": 1})


def test_an_interruption_records_no_failure(project):
    project.run()
    before = hashes(project.out)
    project.interrupt_at = "one"
    with pytest.raises(KeyboardInterrupt):
        project.run("one", size="2")
    assert hashes(project.out) == before


def test_the_front_page_appears_while_chapters_still_run(project, monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    project.interrupt_at = "two"

    def interrupt_once_it_can_be_opened(line):
        if (project.out / "index.html").exists() and not project._stopped.is_set():
            assert "Running" in (project.folder / "index.html").read_text(encoding="utf-8")
            raise KeyboardInterrupt

    monkeypatch.setattr(project, "_status", interrupt_once_it_can_be_opened)
    with pytest.raises(KeyboardInterrupt):
        project.run("one", "two")
    assert_views_show(project, {"one": 1})


def test_higher_effort_needs_force(project):
    project.run("one", effort="standard")
    before = hashes(project.out)
    assert "standard effort" in project.run("one")["here"]
    assert hashes(project.out) == before
    assert not project.run("one", force=True)


def test_force_replaces_only_the_chapters_asked_for(project):
    project.run("one", "two")
    assert "another source" in project.run("three", source="busan")["here"]
    assert not project.run("two", source="busan", force=True, size="2")
    assert_views_show(project, {"one": 1, "two": 2})
    assert [each.get("other_source") for each in project.record().values()] == [True, None]
    assert not project.run("three", source="busan")
    assert "another source" in project.run("one", source="busan")["here"]


def test_a_record_may_be_renamed_and_then_changed(project):
    project.run("one")
    shutil.copy("here.csv", "old.csv")
    project.change_a_row()
    assert not project.run("two")
    shutil.copy("here.csv", "new.csv")
    assert not project.run("two", source="new.csv")
    project.change_a_row()
    shutil.copy("here.csv", "new.csv")
    assert not project.run("one", source="new.csv")


def test_another_station_of_the_same_file_is_another_source(project):
    days = pd.date_range("2020", "2021-12-31", name="date")
    both = {key: pd.DataFrame({"tmean": days.day / n}, days) for n, key in [(1, "a"), (2, "b")]}
    pd.concat(both, names=["station"]).to_csv("here.csv")
    assert not project.run("one", select="a")
    assert "another source" in project.run("one", select="b")["here"]


@pytest.mark.parametrize("harm", ["cut", "flipped", "all deleted"])
def test_a_lost_unit_is_made_again_from_the_views(project, harm):
    project.run("one", "two", size="3")
    before = read_predictions(project.out)
    unit = project.out / "_units" / "here" / "one.zip"
    content = unit.read_bytes()
    middle = content.index(b"predictions.csv") + 100
    flipped = content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]
    unit.write_bytes(content[:middle] if harm == "cut" else flipped)
    if harm == "all deleted":
        shutil.rmtree(unit.parent)
    pd.testing.assert_frame_equal(read_predictions(project.out), before)
    project.run("one", "two", size="3")
    assert not project.executed and Unit.open(unit, verify=True)
    assert_views_show(project, {"one": 3, "two": 3})


def test_a_chapter_that_left_the_book_keeps_its_result(project):
    project.run("one", "two", size="3")
    file = project.path / "notebooks" / "one.ipynb"
    file.write_bytes(file.read_bytes().replace(b'"id": "one"', b'"id": "first"'))
    project.run("first")
    assert sizes(project) == {"one": 3, "two": 3, "first": 1}
    assert (project.folder / "one-one.ipynb").exists()


def test_a_copied_station_folder_goes_by_its_own_name(project):
    project.run("one")
    shutil.copytree(project.folder, project.out / "here copy")
    assert list(read_scores(project.out)["station"]) == ["here", "here copy"]


def test_a_report_moved_in_from_elsewhere_is_not_overwritten_by_older_units(project):
    project.run("one", size="3")
    project.out.rename("first")
    project.run("one", "two")
    shutil.rmtree(project.folder)
    shutil.move("first/here", project.folder)
    assert sizes(project) == {"one": 3, "two": 1}
    project.run("three")
    assert_views_show(project, {"one": 3, "two": 1, "three": 1})
    assert (project.out / "_units" / "here" / "one.set-aside-1.zip").exists()


def test_views_that_a_killed_run_left_behind_give_way_to_its_units(project):
    project.run("one")
    shutil.copytree(project.folder, "stale")
    project.run("one", size="2")
    shutil.copytree("stale", project.folder, dirs_exist_ok=True)
    assert sizes(project) == {"one": 2}


def test_a_kits_folder_is_not_taken_for_results(project):
    (project.path / "kit").mkdir()
    (project.path / "kit" / "station.csv").touch()
    OwnedFolder(project.out).publish(project.path / "kit")
    with pytest.raises(InputError, match="another Stationbook command"):
        project.run("one")


def test_chapters_go_on_and_numbers_go_out_when_the_pages_fail(project, monkeypatch):
    monkeypatch.setattr(project, "_render", lambda *_, **__: 1 / 0)
    assert "ZeroDivisionError" in project.run()["here"]
    assert len(pd.read_csv(project.folder / "scores.csv")) == 3


def test_a_full_disk_stops_the_run_and_spoils_nothing(project, monkeypatch):
    project.run("one")

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="one.zip"):
        patch.setattr("os.fsync", full)
        project.run("one", size="2")
    assert_views_show(project, {"one": 1})
    project.run("one", size="2")
    assert not project.executed and sizes(project) == {"one": 2}


def test_a_missing_neighbour_stops_only_its_own_chapter(project):
    project.run("two")
    message = project.run("one", neighbours="gone.csv")["here, one"]
    assert message.startswith("A neighbour cannot be used.") and "gone.csv" in message
    assert not project.problems.ours and project.record()["two"]["outcome"] == "done"


def test_a_script_out_of_step_is_refused(project):
    (project.path / "notebooks" / "one.py").write_text("# %%\n1", encoding="utf-8")
    assert project.run("one")["here, one"].startswith("one.py and its .ipynb differ")


@pytest.mark.parametrize("forks", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_real_kernels_failure_leaves_the_earlier_result(project, monkeypatch, forks):
    if not forks:  # As on Windows and macOS.
        monkeypatch.setattr("stationbook.running.processes.FORKS", False)
    project.kernels = True
    project.move("a {b} é")
    project.write_chapter("one", "import mine, matplotlib.pyplot as plt\nplt.plot([1 / size]);")
    (project.path / "notebooks" / "mine.py").touch()
    assert not project.run("one")
    before = (project.folder / "one.ipynb").read_bytes()
    assert "image/png" in json.loads(before)["cells"][-1]["outputs"][0]["data"]
    assert "ZeroDivisionError" in project.run("one", size="0")["here, one"]
    assert project.problems.ours and project.record()["one"]["outcome"] == "failed"
    assert (project.folder / "one.ipynb").read_bytes() == before
    assert not project.run("one") and project.record()["one"]["outcome"] == "done"


def test_neighbours_are_read_with_the_stations_options():
    entry = chapter("forecast")
    request = Request("busan", [entry], [("neighbours", "jeju"), ("end", "2010"), ("drop", "wind")])
    (jeju,) = Job.prepare(entry, request.load(), request.parameters(entry)).inputs.neighbours
    assert jeju.data.index[-1].year == 2010 and "wind" not in jeju.data


def test_a_reports_notebook_asks_for_nearby_stations_and_not_for_those_that_were_found():
    entry = chapter("forecast")
    request = Request("busan", [entry])
    job = Job.prepare(entry, request.load(), request.parameters(entry))
    assert job.inputs.neighbours
    assert Entry(entry.path, job.notebook).defaults["neighbours"] == ["nearby"]
