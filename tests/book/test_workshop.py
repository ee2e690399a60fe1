import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from stationbook.chapter.contents import chapters
from stationbook.chapter.exercises import exercises_in


def solutions(entry):
    return {name: each.solution for name, each in exercises_in(entry.notebook["cells"]).items()}


# A wrong answer of the right shape: another name, or numbers that are a twentieth out.
SPOIL = """
def spoil(answer):
    if isinstance(answer, str):
        return answer + "s"
    if isinstance(answer, list | tuple):
        return [*answer[:-1], spoil(answer[-1])]
    return answer * 1.05 + 0.001 * (answer == 0)
"""


@pytest.fixture(scope="module")
def kit(command, awkward, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workshop")
    awkward.to_csv(folder / "our school.csv")
    command(folder, "workshop", "kit", "--station", "our school.csv")
    return folder / "kit"


def test_students_get_checks_but_no_solutions(kit):
    for entry in chapters().values():
        student, instructor = (
            [cell.source for cell in nbformat.read(kit / role / entry.path.name, 4).cells]
            for role in ("student", "instructor")
        )
        assert "station = 'station/our_school.csv'" in student[1]
        assert "effort = 'quick'" in student[1]
        for name, code in solutions(entry).items():
            assert code in instructor and code not in student
            assert f'chapter.check("{name}")' in student
    guide = (kit / "instructor" / "README.md").read_text(encoding="utf-8")
    assert "| 09:00 | 15 | Set-up check |" in guide


def test_a_students_work_is_never_overwritten(command, tmp_path):
    command(tmp_path, "workshop", "kit")
    work = tmp_path / "kit" / "student" / "lisbon_split.ipynb"
    work.write_bytes(b"my answers")
    assert "left as it is" in command(tmp_path, "workshop", "kit", "--station", "naha").stdout
    assert work.read_bytes() == b"my answers"
    assert b"station = 'naha'" in work.with_name("explore_a_station.ipynb").read_bytes()


def spoken(notebook, kit):
    NotebookClient(notebook, resources={"metadata": {"path": kit / "student"}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output.get("data", {}).get("text/markdown", "") for output in outputs]


@pytest.mark.slow
def test_the_set_up_check_passes(kit):
    notebook = nbformat.read(kit / "student" / "00_setup_check.ipynb", 4)
    assert spoken(notebook, kit)[-1].startswith("**Ready.**")


@pytest.mark.slow
@pytest.mark.parametrize("entry", chapters().values(), ids=chapters())
def test_checks_tell_blank_right_and_wrong_answers_apart(kit, entry):
    notebook = nbformat.read(kit / "student" / entry.path.name, 4)
    notebook.cells.append(new_code_cell(SPOIL))
    for name, code in solutions(entry).items():
        check = f"chapter.check({name!r})"
        notebook.cells.append(new_code_cell(f"{code}\n{check}\n{name} = spoil({name})\n{check}"))
    marks = [text.split(".")[0] for text in spoken(notebook, kit)]
    marks = [mark for mark in marks if mark in ("**Not answered yet", "**Right", "**Not yet")]
    count = len(solutions(entry))
    assert marks == ["**Not answered yet"] * count + ["**Right", "**Not yet"] * count
