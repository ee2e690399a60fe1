"""``stationbook workshop``."""

from pathlib import Path
from typing import Any

import click

from stationbook.commands.options import station_options, tell


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--station", "source", metavar="STATION", help="The class's own station.")
@station_options
def workshop(folder: Path, source: str | None, **options: Any) -> None:
    """Write a student kit and an instructor kit in DIR."""
    from stationbook.publishing.workshop import write_kits

    given = {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in options.items()
        if value
    }
    if given and not source:
        raise click.UsageError("The options for reading a station need --station.")
    write_kits(folder, source, given, tell)
    tell(f"Open {folder / 'instructor' / 'README.html'}, and hand out {folder / 'student'}")
