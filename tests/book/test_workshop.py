"""The book's own exercises, worked in a kit as a student would."""

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from stationbook.chapter.contents import chapters, tags
from stationbook.chapter.exercises import exercises_in, faults
from stationbook.chapter.replay import replay

pytestmark = pytest.mark.slow

EXERCISES = {key: exercises_in(entry.notebook["cells"]) for key, entry in chapters().items()}
each_chapter = pytest.mark.parametrize("key", [key for key in EXERCISES if EXERCISES[key]])

# Works out every answer and mistake, ruins every other name, and only then asks for the checks.
STUDENT = """
def _student(exercises):
    from copy import deepcopy
    names, attempts = globals(), []
    for name, solution, marking in exercises:
        exec(solution, names)
        before = set(names)
        exec(marking, names)
        attempts.append((name, "Right", names[name]))
        for key in sorted(set(names) - before):
            if key.startswith(("right_", "wrong_")) and names[name] is not None:
                function = names.pop(key)
                words = " ".join(function.__doc__.split()) if key.startswith("wrong_") else "Right"
                attempts.append((name, words, function()))
    attempts = deepcopy(attempts)
    for key, value in list(names.items()):
        if type(value).__name__ in ("DataFrame", "Series"):
            value.drop(value.index, inplace=True)
        if key != "chapter" and not key.startswith("_"):
            names[key] = 0
    for name, words, value in attempts:
        if value is not None:
            names[name] = value
            print("Expect", words)
            chapter.check(name)
"""


@pytest.fixture(scope="module")
def kit(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workshop")
    command(folder, "workshop", "kit")
    return folder / "kit" / "student"


def executed(notebook, kit):
    NotebookClient(notebook, resources={"metadata": {"path": kit}}).execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def spoken(outputs):
    return [output.get("data", {}).get("text/markdown", "") for output in outputs]


def test_the_set_up_check_passes(kit):
    notebook = nbformat.read(kit / "00_setup_check.ipynb", 4)
    assert spoken(executed(notebook, kit))[-1].startswith("**Ready.**")


@each_chapter
def test_checks_hold_after_every_other_name_is_ruined(kit, key):
    notebook = nbformat.read(kit / chapters()[key].path.name, 4)
    (settings,) = (cell for cell in notebook.cells if "parameters" in tags(cell))
    settings.source += '\nstation, start = "busan", "2014"'
    work = [(each.name, each.solution, each.marking) for each in EXERCISES[key].values()]
    notebook.cells.append(new_code_cell(f"{STUDENT}\n_student({work!r})"))
    said = spoken(executed(notebook, kit))
    assert sum(text.startswith("**Not answered yet") for text in said) == len(work)
    expected, checked = None, 0
    for output in notebook.cells[-1].outputs:
        if output.get("text", "").startswith("Expect "):
            expected = output.text.removeprefix("Expect ").strip()
        elif expected and (mark := spoken([output])[0]):
            assert expected in mark
            checked += 1
    assert checked >= 3 * len(work)


@each_chapter
@pytest.mark.parametrize("kind", ["holed", "extremes"])
def test_exercises_are_sound_on_other_stations(awkward, tmp_path, key, kind):
    data = awkward if kind == "holed" else awkward.loc["2008":, ["tmin", "tmax"]]
    data.to_csv(tmp_path / "mine.csv")
    cells = chapters()[key].notebook["cells"]
    result = replay(cells, {"station": "mine.csv", "effort": "quick"}, tmp_path)
    assert result.failure == ""
    found = {name: faults(each, result.exercises[name]) for name, each in EXERCISES[key].items()}
    assert not any(found.values()), found
