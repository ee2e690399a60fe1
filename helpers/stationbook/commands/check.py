"""``stationbook check``."""

from typing import TYPE_CHECKING, Any

import click

from stationbook.chapter.contents import chapters
from stationbook.commands.options import station_options, tell
from stationbook.errors import CannotRun

if TYPE_CHECKING:
    from stationbook.stations.station import Station

MASKED_SHOWN = 10


@click.command()
@click.argument("source", metavar="STATION")
@click.option("--csv", "as_csv", is_flag=True, help="Print the clean table instead.")
@click.option("--masked", is_flag=True, help="Print every masked value and its reason instead.")
@click.option(
    "--neighbour",
    "neighbours",
    metavar="STATION",
    multiple=True,
    help="Another station to look for breaks against. May be repeated; three are best. For a "
    "bundled station, 'nearby' gives the bundled ones within 500 km.",
)
@station_options
def check(
    source: str, as_csv: bool, masked: bool, neighbours: tuple[str, ...], **options: Any
) -> None:
    """Say what was read, masked and is missing, where it breaks, and which chapters can run."""
    from stationbook.stations.loading import load
    from stationbook.stations.neighbours import load_neighbour, neighbour_sources
    from stationbook.stations.variables import ADJECTIVES, VARIABLES, variable

    station = load(source, **options)
    if masked or as_csv:
        table = station.masked.set_index("date") if masked else station.data
        click.echo(table.to_csv(float_format="%.10g", lineterminator="\n"), nl=False)
        return
    others = [load_neighbour(each, options, None) for each in neighbour_sources(source, neighbours)]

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
        tell(f"\nMasked values ({min(count, MASKED_SHOWN)} of {count:,}; --masked lists them all)")
        tell(station.masked.head(MASKED_SHOWN).to_string(index=False))
    tell("\nBreaks\n" + "\n".join(_breaks(station, others)))

    tell("\nChapters")
    for key, entry in chapters().items():
        try:
            entry.require(station)
            tell(f"{key:<10} can run")
        except CannotRun as lack:
            tell(f"{key:<10} cannot run. {lack}")


def _breaks(station: "Station", neighbours: list["Station"]) -> list[str]:
    from stationbook.stations.breaks import describe_breaks, find_breaks, helpful, testable

    if not testable(station):
        return [
            "Not looked for: that needs five years of temperature, humidity, wind, pressure or sun."
        ]
    lines = [f"- {line}" for line in describe_breaks(find_breaks(station, neighbours))]
    caution = "No value was changed for these. A date can be more than a year out."
    lines = [*lines, caution] if lines else ["None was found."]
    idle = [other.name for other in neighbours if not helpful(station, other)]
    if idle:
        lines.append(f"Not used, for lack of five years of like weather: {', '.join(idle)}.")
    if len(idle) == len(neighbours):
        lines.append("A station alone shows only large steps; --neighbour finds smaller ones.")
    return lines
