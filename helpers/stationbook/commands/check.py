"""``stationbook check``."""

from typing import Any

import click

from stationbook.chapter.contents import chapters
from stationbook.commands.options import station_options, tell
from stationbook.errors import CannotRun

MASKED_SHOWN = 10


@click.command()
@click.argument("source", metavar="STATION")
@click.option("--csv", "as_csv", is_flag=True, help="Print the clean table instead.")
@station_options
def check(source: str, as_csv: bool, **options: Any) -> None:
    """Say what was read, changed and is missing, and which chapters can run."""
    from stationbook.stations.loading import load
    from stationbook.stations.variables import ADJECTIVES, VARIABLES, variable

    station = load(source, **options)
    if as_csv:
        click.echo(station.data.to_csv(float_format="%.10g", lineterminator="\n"), nl=False)
        return

    first, last = station.data.index[[0, -1]]
    tell(f"{station.name}: {ADJECTIVES[station.step]} values, {first:%Y-%m-%d} to {last:%Y-%m-%d}")
    tell(f"Source: {station.source}. {station.credit}\n")
    coverage = station.coverage()
    coverage.insert(0, "unit", [variable(name).unit for name in coverage.index])
    tell(coverage.rename_axis(None).to_string(float_format="{:.1f}".format))
    if absent := [name for name in VARIABLES if name not in station.data]:
        tell(f"\nNot in this record: {', '.join(absent)}")
    if station.notes:
        tell("\nNotes\n" + "\n".join(f"- {note}" for note in station.notes))
    if count := len(station.masked):
        tell(f"\nMasked values ({min(count, MASKED_SHOWN)} of {count:,})")
        tell(station.masked.head(MASKED_SHOWN).to_string(index=False))

    tell("\nChapters")
    for key, entry in chapters().items():
        try:
            entry.require(station)
            tell(f"{key:<10} can run")
        except CannotRun as lack:
            tell(f"{key:<10} cannot run. {lack}")
