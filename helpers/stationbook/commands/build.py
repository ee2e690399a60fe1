"""``stationbook build``."""

from pathlib import Path

import click

from stationbook.commands.options import effort_option, finish, tell
from stationbook.commands.terminal import Terminal


@click.command()
@effort_option
@click.option("--paper-sites", is_flag=True, help="Download each paper's own site and run on it.")
@click.option("--out", type=click.Path(path_type=Path), default="_build/html", show_default=True)
def build(effort: str, paper_sites: bool, out: Path) -> None:
    """Execute every chapter and render the book."""
    from stationbook.running.processes import warmed_up

    with warmed_up():
        from stationbook.publishing import book

        terminal = Terminal(live=effort != "paper")
        problems = book.build(out, effort, paper_sites=paper_sites, terminal=terminal)
    finish(problems)
    tell(f"Open {out / 'index.html'}")
