"""``stationbook judge``."""

from pathlib import Path
from typing import Any

import click

from stationbook.commands.options import station_options, tell


@click.command()
@click.argument("source", metavar="STATION")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--target", metavar="V", help="What was predicted, if not tmean or as FILE says.")
@click.option(
    "--horizon",
    "horizons",
    multiple=True,
    type=click.IntRange(0),
    metavar="N",
    help="Days ahead, where FILE has no column horizon or issued.",
)
@click.option(
    "--out", type=click.Path(path_type=Path), help="Save a page, figures and tables here."
)
@click.option("--csv", is_flag=True, help="Print the summary as CSV; notes go to standard error.")
@station_options
def judge(
    source: str, file: Path, out: Path | None, csv: bool, horizons: tuple[int, ...], **options: Any
) -> None:
    """Score the predictions in FILE against STATION's observations and the simple answers.

    FILE has the columns date (the day predicted), horizon or issued, and either predicted or one
    column for each model.
    """
    if len(set(horizons)) > 1:
        raise click.UsageError(
            "Give --horizon once. For several, FILE needs a row for each date and horizon, and a "
            "column named horizon."
        )
    from stationbook.results.files import to_csv
    from stationbook.study import judging

    result = judging.judge(source, file, horizon=horizons[0] if horizons else None, **options)
    page = out and result.save(out)
    if csv:
        click.echo(to_csv(result.summary, index=True), nl=False)
        for note in (*result.notes, *result.station.notes):
            click.echo(note, err=True)
        return
    tell(repr(result))
    if result.station.notes:
        tell("\nThe record\n" + "\n".join(f"- {note}" for note in result.station.notes))
    if page:
        tell(f"\nOpen {page}")
