"""Messages, with a line beneath them that says what is going on."""

import shutil
import sys
import threading
import time

import click

# Where the line cannot be redrawn, as in a log, it is printed this seldom.
LOG_SECONDS = 20


class Terminal:
    """Without ``live`` the line is not redrawn, which leaves room for a backtest's own bar."""

    def __init__(self, *, live: bool = True) -> None:
        self._live = live and sys.stdout.isatty()
        self._line = self._logged = ""
        self._due = 0.0
        self._lock = threading.Lock()

    def tell(self, message: str) -> None:
        with self._lock:
            line = self._line
            self._draw("")
            click.echo(message)
            self._draw(line)

    def status(self, line: str) -> None:
        with self._lock:
            if self._live:
                self._draw(line[: shutil.get_terminal_size().columns - 1])
            elif line and line != self._logged and time.monotonic() >= self._due:
                self._logged, self._due = line, time.monotonic() + LOG_SECONDS
                click.echo(line)

    def _draw(self, line: str) -> None:
        if line != self._line:
            click.echo(f"\r{' ' * len(self._line)}\r{line}", nl=False)
            self._line = line
