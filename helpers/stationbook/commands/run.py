"""``stationbook run``."""

from pathlib import Path
from typing import Any

import click

from stationbook.chapter import contents
from stationbook.commands.options import as_settings, effort_option, finish, station_options
from stationbook.commands.terminal import Terminal
from stationbook.errors import InputError


@click.command()
@click.argument("sources", metavar="STATION...", nargs=-1)
@click.option(
    "--stations",
    "listing",
    metavar="LIST",
    type=click.Path(path_type=Path),
    help="A table or a YAML file of stations: name, source and any parameters.",
)
@click.option("--chapter", "ids", metavar="ID", multiple=True, help="Run only this chapter.")
@effort_option
@click.option(
    "-p", "settings", metavar="NAME VALUE", nargs=2, multiple=True, help="Set a parameter."
)
@click.option("--out", type=click.Path(path_type=Path), default="results", show_default=True)
@click.option(
    "--force",
    is_flag=True,
    help="Replace these chapters' results even if of higher effort or from another source.",
)
@click.option("--scheduler", metavar="ADDRESS", default="", help="Send the work to a Dask cluster.")
@station_options
def run(
    sources: tuple[str, ...],
    listing: Path | None,
    ids: tuple[str, ...],
    settings: tuple[tuple[str, str], ...],
    out: Path,
    force: bool,
    scheduler: str,
    **options: Any,
) -> None:
    """Rerun the chapters on each STATION and render its report.

    A STATION is a bundled name, a file or a service address.
    """
    usual = [key for key, entry in contents.chapters().items() if not entry.on_request]
    entries = [contents.chapter(key) for key in dict.fromkeys(ids or usual)]
    if not (sources or listing):
        raise click.UsageError("Name a STATION, or a list of them with --stations.")
    if not entries:
        raise InputError("No chapter of this book runs unasked. Name one with --chapter.")

    from stationbook.running.processes import warmed_up

    with warmed_up():
        from stationbook.publishing.runs import run_stations
        from stationbook.running.lists import read_list
        from stationbook.running.requests import Request

        given = [*as_settings(options), *settings]
        requests = [Request(source, entries, given) for source in sources]
        requests += read_list(listing, entries, given) if listing else []
        terminal = Terminal(live=("effort", "paper") not in given)
        problems = run_stations(requests, out, force=force, scheduler=scheduler, terminal=terminal)
    finish(problems)
