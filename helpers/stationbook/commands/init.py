"""``stationbook init``."""

from pathlib import Path

import click

from stationbook.commands.options import tell


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def init(folder: Path) -> None:
    """Write an editable copy of the book in DIR."""
    from stationbook.publishing.own_book import write_book

    write_book(folder)
    tell(
        f"The book is in {folder}. Inside it, run, build, check and workshop use its chapters.\n"
        "To add one: copy notebooks/your_study.py, replace your_study in it with your own id,\n"
        "run jupytext --sync on the copy, and list it in _toc.yml."
    )
