"""What several commands share."""

import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import click

from stationbook.chapter.parameters import EFFORTS

if TYPE_CHECKING:
    from stationbook.publishing.session import Problems

F = TypeVar("F", bound=Callable[..., Any])

effort_option = click.option(
    "--effort",
    type=click.Choice(EFFORTS, case_sensitive=False),
    default="standard",
    show_default=True,
    help="How many repeats, refits and settings to try.",
)


def station_options(command: F) -> F:
    """Add the options that ``stationbook.load`` takes, under its own names."""
    options = [
        click.option("--start", metavar="DATE", help="First year or date to read."),
        click.option("--end", metavar="DATE", help="Last year or date to read."),
        click.option("--drop", metavar="V", multiple=True, help="Leave this variable out."),
        click.option(
            "--column",
            metavar='"HEADER=variable[unit]"',
            multiple=True,
            help="Name a column that is not recognised.",
        ),
        click.option("--select", metavar="NAME", help="Pick one station from a file of several."),
        click.option(
            "--keep",
            metavar='"HEADER[=name]"',
            multiple=True,
            help="Carry a column that is no standard variable, unconverted.",
        ),
        click.option(
            "--header", metavar='"year,month,day,..."', help="Name the columns of a file with none."
        ),
        click.option("--encoding", metavar="NAME", help="The file's encoding, such as cp949."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def as_settings(options: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The options that were given, as ``(parameter, text)`` pairs."""
    return [
        (name, json.dumps(value, ensure_ascii=False) if isinstance(value, tuple) else value)
        for name, value in options.items()
        if value
    ]


def tell(message: str) -> None:
    click.echo(message)


def finish(problems: "Problems") -> None:
    """Print what went wrong, if anything, and leave with the matching status."""
    for where, message in problems.messages.items():
        click.echo(f"Error: {message if where in message else f'{where}: {message}'}", err=True)
    if problems.messages:
        raise SystemExit(1 if problems.ours else 2)
