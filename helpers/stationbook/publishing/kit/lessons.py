"""Each chapter as a class will meet it: on which station, and what is empty there."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from stationbook.chapter.contents import Entry, source
from stationbook.chapter.exercises import Exercise, exercises_in, told_apart
from stationbook.chapter.replay import Replay

USUAL_MINUTES, MINUTES_A_PART, LEAST_MINUTES = 45, 5, 15


@dataclass(frozen=True)
class Lesson:
    """A chapter with the parameters that a kit gives it.

    ``trial`` is its run on the class's station, and ``stays`` says why it is not on that station.
    """

    entry: Entry
    parameters: Mapping[str, Any]
    trial: Replay = field(default_factory=Replay)
    stays: str = ""

    @property
    def all_exercises(self) -> dict[str, Exercise]:
        return exercises_in(self.entry.notebook["cells"])

    @property
    def empty_exercises(self) -> dict[str, str]:
        """The reason, by the name of the answer."""
        return {name: worked.empty for name, worked in self.trial.exercises.items() if worked.empty}

    @property
    def exercises(self) -> dict[int, Exercise]:
        """Those that can be done, by their number in the chapter."""
        numbered = enumerate(self.all_exercises.values(), 1)
        return {n: each for n, each in numbered if each.name not in self.empty_exercises}

    @property
    def minutes(self) -> int:
        """The time that the chapter's opening promises, less a little for each empty part."""
        text = " ".join(map(source, self.entry.notebook["cells"]))
        promised = re.search(r"\*\*Time:\*\*\D{0,20}(\d+) min", text)
        whole = int(promised[1]) if promised else USUAL_MINUTES
        saved = MINUTES_A_PART * (len(self.empty_exercises) + len(self.trial.empty_sections))
        return max(whole - saved, min(whole, LEAST_MINUTES))

    @property
    def warnings(self) -> list[str]:
        """What the teacher should know beforehand, in Markdown."""
        found = [
            f"The section “{heading}” is empty. {reason}"
            for heading, reason in self.trial.empty_sections.items()
        ]
        for name, worked in self.trial.exercises.items():
            exercise = self.all_exercises[name]
            if worked.empty:
                found.append(f"The exercise “{exercise.title}” is empty. {worked.empty}")
            elif worked.mistakes and not told_apart(exercise, worked):
                found.append(
                    f"In the exercise “{exercise.title}”, the usual mistake gives the right answer "
                    "here, so look at students' working."
                )
        return found
