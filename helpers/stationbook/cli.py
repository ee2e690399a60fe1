"""The ``stationbook`` command. Exit status: 0 done, 2 the input was wrong, 1 anything else."""

import io
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from stationbook.commands.build import build
from stationbook.commands.check import check
from stationbook.commands.exercises import exercises
from stationbook.commands.forecast import forecast
from stationbook.commands.init import init
from stationbook.commands.judge import judge
from stationbook.commands.run import run
from stationbook.commands.workshop import workshop
from stationbook.errors import NO_ROOM, InputError, disk_trouble
from stationbook.paths import PACKAGE, own_book

USE_THE_BOOK = ("build", "check", "exercises", "run", "workshop")


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Windows would otherwise write a pipe in a code page that lacks many names' letters.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        try:
            with _signals_interrupt():
                return super().invoke(ctx)
        except InputError as error:
            message, status = f"Error: {error}", 2
        except OSError as error:
            if not disk_trouble(error):
                raise
            message, status = f"Error: {disk_trouble(error)}", 1 if error.errno in NO_ROOM else 2
        except MemoryError:
            message, status = "Error: There is not enough memory for this. Try a smaller file.", 1
        except KeyboardInterrupt as stop:
            message, status = "Stopped.", 128 + (stop.args[0] if stop.args else signal.SIGINT)
        click.echo(message, err=True)
        raise click.exceptions.Exit(status)


@contextmanager
def _signals_interrupt() -> Iterator[None]:
    """Treat a request to terminate, or a closed terminal, as Ctrl-C, which tidies up."""

    def interrupt(number: int, frame: Any) -> None:
        raise KeyboardInterrupt(number)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # One that is ignored, as under nohup, stays so.
    taken = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


@click.group(
    cls=_Commands, commands=[build, check, exercises, forecast, init, judge, run, workshop]
)
@click.version_option(package_name="stationbook")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Read, rerun and teach five studies of machine learning on station temperature."""
    if ctx.invoked_subcommand in USE_THE_BOOK and (book := own_book()):
        click.echo(f"Using the book in {book}", err=True)
        code = book / "helpers" / "stationbook"
        if code.is_dir() and code.resolve() != PACKAGE:
            click.echo(
                "Its helpers/ are not the installed ones, so changes there have no effect. "
                "To use them: pip install --editable .",
                err=True,
            )
