"""``stationbook exercises``."""

import re
from pathlib import Path
from textwrap import shorten

import click

from stationbook.commands.options import tell


@click.command()
@click.argument("chapter_id", metavar="CHAPTER")
@click.option(
    "--station",
    "sources",
    metavar="STATION",
    multiple=True,
    help="Try them here, and not on the chapter's own station. May be repeated.",
)
def exercises(chapter_id: str, sources: tuple[str, ...]) -> None:
    """Test that a chapter's checks pass right answers and name the usual mistakes."""
    from stationbook.chapter.contents import chapter
    from stationbook.chapter.copies import copy_of
    from stationbook.chapter.exercises import exercises_in, faults
    from stationbook.chapter.replay import replay

    entry = chapter(chapter_id)
    cells, sound = copy_of(entry, {}).cells, True
    for source in sources or [entry.defaults["station"]]:
        result = replay(cells, {"station": source, "effort": "quick"}, Path.cwd())
        tell(f"{entry.id} on {source}")
        for heading, reason in result.empty_sections.items():
            tell(f"  Empty section, {heading}: {reason}")
        for name, worked in result.exercises.items():
            found = faults(exercises_in(cells)[name], worked)
            tell(f"  {name}: {'FAULTY' if found else 'empty' if worked.empty else 'sound'}")
            values = [f"answer {worked.answer!r}"]
            values += [f"mistake {value!r}" for value in worked.mistakes.values()]
            for line in [worked.empty] if worked.empty else map(_brief, values):
                tell(f"    {line}")
            for line in found:
                tell(f"    {line}")
            sound &= not found
        if result.failure:
            tell(f"  The chapter stopped. {result.failure}")
            sound = False
    if not sound:
        raise SystemExit(1)


def _brief(text: str) -> str:
    return shorten(re.sub(r"\d+\.\d{7,}", lambda number: f"{float(number[0]):.6g}", text), 96)
