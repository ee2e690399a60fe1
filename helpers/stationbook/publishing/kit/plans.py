"""Timetables for half a day and for two days."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from stationbook.errors import all_of
from stationbook.publishing.kit.lessons import Lesson

HALF_DAY = ("explore", "lisbon", "forecast")
# Minutes, and times of day as minutes since midnight.
OPENING, REVIEW, BREAK, LUNCH, CLOSING, LONGEST_SITTING = 15, 10, 15, 60, 15, 120
START, EARLIEST_LUNCH, LATEST_LUNCH = 9 * 60, 11 * 60 + 45, 13 * 60


class Slot(NamedTuple):
    start: str
    minutes: int
    what: str
    notebook: str = ""


def half_day(lessons: Sequence[Lesson]) -> list[Slot]:
    """The usual three chapters; in a book without them, its first three."""
    usual = [lesson for lesson in lessons if lesson.entry.id in HALF_DAY]
    chosen = usual if len(usual) == len(HALF_DAY) else lessons[: len(HALF_DAY)]
    return _day(chosen, "Set-up check", "Closing discussion", lunch=False)


def two_days(lessons: Sequence[Lesson]) -> list[list[Slot]]:
    """Every chapter in order, on two days of like length; nothing if half a day holds them."""
    if len(lessons) <= len(HALF_DAY):
        return []
    ends = list(accumulate(map(_length, lessons)))
    middle = min(range(1, len(lessons)), key=lambda count: abs(2 * ends[count - 1] - ends[-1]))
    return [
        _day(lessons[:middle], "Set-up check", "What surprised you today?"),
        _day(lessons[middle:], "Questions on the first day", "Closing discussion"),
    ]


def _length(lesson: Lesson) -> int:
    return lesson.minutes + (REVIEW if lesson.exercises else 0)


def _day(lessons: Sequence[Lesson], opening: str, closing: str, lunch: bool = True) -> list[Slot]:
    slots: list[Slot] = []
    clock = rested = START

    def add(minutes: int, what: str, notebook: str = "") -> None:
        nonlocal clock
        slots.append(Slot(f"{clock // 60:02}:{clock % 60:02}", minutes, what, notebook))
        clock += minutes

    def rest(minutes: int, what: str) -> None:
        nonlocal rested, lunch
        add(minutes, what)
        rested, lunch = clock, lunch and what != "Lunch"

    add(OPENING, opening)
    for number, lesson in enumerate(lessons):
        end = clock + BREAK + sum(map(_length, lessons[number:])) + CLOSING
        if lunch and clock >= EARLIEST_LUNCH and end > LATEST_LUNCH:
            rest(LUNCH, "Lunch")
        elif number and clock + _length(lesson) - rested > LONGEST_SITTING:
            rest(BREAK, "Break")
        add(lesson.minutes, lesson.entry.title, lesson.entry.path.name)
        if numbers := [str(n) for n in lesson.exercises]:
            if lunch and clock + REVIEW > LATEST_LUNCH and number + 1 < len(lessons):
                rest(LUNCH, "Lunch")
            noun = "exercises" if len(numbers) > 1 else "exercise"
            add(REVIEW, f"Go through {noun} {all_of(numbers)} together")
    add(CLOSING, closing)
    add(0, "End")
    return slots
