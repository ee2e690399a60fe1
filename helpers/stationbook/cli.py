"""The ``stationbook`` command. Exit status: 0 done, 2 the input was wrong, 1 anything else."""

import io
import sys
from typing import Any

import click

from stationbook.commands.build import build
from stationbook.commands.check import check
from stationbook.commands.exercises import exercises
from stationbook.commands.forecast import forecast
from stationbook.commands.judge import judge
from stationbook.commands.run import run
from stationbook.commands.workshop import workshop
from stationbook.errors import InputError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Windows would otherwise write a pipe in a code page that lacks many names' letters.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        try:
            return super().invoke(ctx)
        except (InputError, PermissionError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)


@click.group(cls=_Commands, commands=[build, check, exercises, forecast, judge, run, workshop])
@click.version_option(package_name="stationbook")
def main() -> None:
    """Read, rerun and teach five studies of machine learning on station temperature."""
