"""A chapter's exercises: how they are written, and how a student's answer is marked."""

import ast
import json
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from IPython.display import display

from stationbook.chapter import contents
from stationbook.chapter.answers import NEAR, TOLERANCE, agrees, hint, is_rough, misshapen, plain
from stationbook.chapter.contents import source, tags
from stationbook.chapter.replay import EMPTY, Cell, Replay, Worked, replay
from stationbook.display.words import as_text
from stationbook.errors import InputError


@dataclass(frozen=True)
class Exercise:
    """An exercise as its cells give it. ``name`` is the variable that holds the answer."""

    name: str
    title: str
    solution: str
    marking: str
    tolerance: float

    @property
    def mistakes(self) -> list[str]:
        """The sentence that names each usual mistake."""
        return [
            " ".join((ast.get_docstring(node) or node.name).split())
            for node in ast.parse(self.marking).body
            if isinstance(node, ast.FunctionDef) and node.name.startswith("wrong_")
        ]


def exercises_in(cells: Sequence[Cell]) -> dict[str, Exercise]:
    """The exercises that have a check, by the name of their answer."""
    found, title = {}, ""
    for cell, following in zip(cells, [*cells[1:], cells[0]], strict=True):
        if "exercise" in tags(cell):
            title = source(cell).partition("\n")[0].lstrip("# ")
        if name := cell["metadata"].get("answer"):
            marking = source(following) if "marking" in tags(following) else ""
            tolerance = cell["metadata"].get("tolerance", TOLERANCE)
            found[name] = Exercise(name, title or name, source(cell), marking, tolerance)
    return found


def show_empty(reason: str) -> None:
    """Say why a section or an exercise has nothing on this record, so that a kit can find it."""
    display({"text/markdown": reason, "text/plain": reason}, raw=True, metadata={EMPTY: reason})


def told_apart(exercise: Exercise, worked: Worked) -> dict[str, Any]:
    """The usual mistakes that change the answer on this record."""
    return {
        sentence: value
        for sentence, value in worked.mistakes.items()
        if not agrees(value, worked.answer, exercise.tolerance)
    }


def verdict(exercise: Exercise, worked: Worked, given: Any) -> str:
    """Mark a plain answer, in Markdown."""
    name, right, tolerance = f"`{exercise.name}`", worked.answer, exercise.tolerance
    mistakes = told_apart(exercise, worked)
    made = [sentence for sentence, value in mistakes.items() if agrees(given, value, tolerance)]
    if agrees(given, right, tolerance):
        if made and given != right:
            return (
                f"**Too few digits.** Rounded like that, {name} cannot be told from the result of "
                "a usual mistake. Leave it unrounded."
            )
        if worked.mistakes and not mistakes:
            return (
                f"**Right.** {name} agrees with the solution. On this record the usual mistake "
                "gives the same answer, so compare your working with the solution too."
            )
        return f"**Right.** {name} agrees with the solution."
    if not (made or is_rough(given, right, tolerance)):
        made = [sentence for sentence, value in mistakes.items() if is_rough(given, value)]
    if made:
        return f"**Not yet.** That is the result of a usual mistake. {made[0]}"
    if agrees(given, right, NEAR) and not any(agrees(given, m, NEAR) for m in mistakes.values()):
        return (
            f"**Right.** {name} agrees with the solution to three figures. Beyond those it differs "
            "a little, so your working is not quite the same."
        )
    if how := misshapen(given, right):
        return f"**Not yet.** The shape is wrong: {name} {how}."
    if is_rough(given, right, tolerance):
        return f"**Too few digits.** Give {name} to three significant figures, or unrounded."
    return (
        f"**Not yet.** {name} has the right shape, but another value. {hint(given, right)}".strip()
    )


class Marker:
    """Marks the answers in one running notebook.

    The right answers come from a replay of the unedited chapter, with the parameters and in the
    folder that the notebook had when this was made. It runs once, at the first answer.
    """

    def __init__(
        self, chapter_id: str, parameters: Mapping[str, Any], namespace: Mapping[str, Any]
    ) -> None:
        self._id, self._namespace = chapter_id, namespace
        self._parameters, self._folder = deepcopy(dict(parameters)), Path.cwd()
        self._file: Path | None = None
        self._replay: Replay | None = None

    def use(self, file: str) -> None:
        """Take the unedited chapter from a kit's own copy, and not from the book."""
        self._file, self._replay = self._folder / file, None

    def mark(self, name: str) -> str:
        """What to tell the student about the variable ``name``, in Markdown. It never raises."""
        try:
            return self._mark(name)
        except Exception as error:  # Whatever the variable holds, the notebook must run on.
            return f"**Not checked.** {as_text(f'{type(error).__name__}: {error}')}"

    def _mark(self, name: str) -> str:
        try:
            cells = self._cells()
        except InputError:
            return "**Not checked.** Keep this notebook in its kit, beside the `checks` folder."
        exercises = exercises_in(cells)
        known = ", ".join(f'`"{each}"`' for each in exercises) or "nothing"
        if not isinstance(name, str):
            return f"**Not checked.** Give the answer's name, in quotes: one of {known}."
        if (exercise := exercises.get(name)) is None:
            return (
                f"**Not checked.** The exercise on {as_text(name)} is gone from this chapter, or "
                f"its name is misspelt. The chapter now checks {known}. For an older exercise, "
                "compare your working with the instructor's copy of this notebook."
            )
        given = self._namespace.get(name)
        if given is None or given is ...:
            return f"**Not answered yet.** Put your answer in `{name}` and run both cells again."
        if callable(given):
            return f"**Not yet.** `{name}` holds a function, not its result. Add the brackets."
        if self._replay is None or name not in self._replay.exercises:
            self._replay = self._work_out(cells)
        if name not in self._replay.exercises:
            return (
                "**Not checked.** Run the notebook again from the top. With the parameters that it "
                f"last had, the chapter stops: {as_text(self._replay.failure)}"
            )
        worked = self._replay.exercises[name]
        if worked.empty:
            return f"**Nothing to check on this record.** {worked.empty}"
        return verdict(exercise, worked, plain(given))

    def _cells(self) -> list[Cell]:
        if self._file and self._file.is_file():
            return json.loads(self._file.read_bytes())
        return contents.chapter(self._id).notebook["cells"]

    def _work_out(self, cells: list[Cell]) -> Replay:
        wait = "Working out the answers. The first check takes about as long as the chapter did."
        notice = display({"text/plain": wait}, raw=True, display_id=True)
        try:
            return replay(cells, self._parameters, self._folder)
        finally:
            if notice:
                notice.update({"text/plain": ""}, raw=True)


def faults(exercise: Exercise, worked: Worked) -> list[str]:
    """What an author should mend: a right answer refused, or a mistake not named."""
    found = list(worked.errors)
    if worked.empty:
        return found
    if not exercise.mistakes:
        found.append("It has no function named wrong_... in a marking cell.")
    elif not worked.mistakes:
        found.append("None of its mistakes can be made on this record.")
    for sentence in exercise.mistakes:
        if sentence.isidentifier():
            found.append(f"{sentence} needs a docstring, which is what the student is told.")
    if not worked.other_ways:
        found.append("It has no working function named right_... in a marking cell.")
    for key, value in worked.other_ways.items():
        if not verdict(exercise, worked, value).startswith("**Right."):
            found.append(f"{key} gives {value!r}, which is not marked right.")
    for sentence, value in worked.mistakes.items():
        if sentence not in verdict(exercise, worked, value):
            found.append(f"This mistake gives {value!r}, and is not named: {sentence}")
    return found
