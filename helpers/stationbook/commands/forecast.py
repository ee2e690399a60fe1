"""``stationbook forecast``."""

from typing import Any

import click

from stationbook.commands.options import station_options
from stationbook.errors import InputError


@click.command()
@click.argument("stations", metavar="STATION...", nargs=-1, required=True)
@click.option(
    "--days", type=click.IntRange(1, 14), default=7, show_default=True, help="Days ahead."
)
@click.option(
    "--target",
    "targets",
    type=click.Choice(["tmean", "tmin", "tmax"]),
    multiple=True,
    default=["tmean"],
    show_default=True,
    help="What to forecast. May be repeated.",
)
@click.option(
    "--neighbour",
    "neighbours",
    metavar="STATION",
    multiple=True,
    help="Another station to learn from, best upwind. May be repeated. For a bundled station, "
    "'nearby' gives the bundled ones within 500 km.",
)
@click.option(
    "--guidance",
    metavar="SOURCE",
    help="A weather model's forecasts to correct for this station: a table of forecasts, or "
    "open-meteo:LAT,LON.",
)
@click.option(
    "--below", metavar="T", multiple=True, help="Give the chance of under T °C. May be repeated."
)
@click.option(
    "--above", metavar="T", multiple=True, help="Give the chance of over T °C. May be repeated."
)
@click.option(
    "--since",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="DATE",
    help="Give instead every forecast that would have been issued for this date or later.",
)
@click.option(
    "--as-of",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="DATE",
    help="Use nothing later than this day, such as 2023-06-30.",
)
@click.option(
    "--max-age",
    type=click.IntRange(0),
    metavar="DAYS",
    help="Fail if the last value is more days than this before today, or before --as-of.",
)
@click.option("--plot", metavar="FILE", help="Save a picture too: .png, .jpg, .pdf or .svg.")
@click.option("--csv", is_flag=True, help="Print one CSV table; notes go to standard error.")
@station_options
def forecast(stations: tuple[str, ...], plot: str | None, csv: bool, **options: Any) -> None:
    """Forecast the days after each STATION's last, with 90% intervals.

    A station that fails is reported and the others go on; the exit status is then not 0.
    """
    from stationbook.bulletins import Forecast, forecast_all
    from stationbook.bulletins.product import check_picture, draw
    from stationbook.bulletins.wording import on_chances
    from stationbook.results.files import to_csv

    if plot is not None:
        check_picture(plot, len(set(stations)) * len(set(options["targets"])))
    errors, made, told = [], list[Forecast](), set()
    for outcome in forecast_all(stations, **options):
        if not isinstance(outcome, Forecast):
            source, error, neighbour = outcome
            why = error if isinstance(error, InputError) else repr(error)
            if neighbour:
                click.echo(f"Warning: going on without the neighbour {source}. {why}", err=True)
            else:
                click.echo(f"Error: no forecast for {source}. {why}", err=True)
                errors.append(error)
            continue
        if csv:
            for note in [*outcome.notes, *on_chances(outcome)]:
                if (line := f"{outcome.station}: {note}") not in told:
                    click.echo(line, err=True)
                    told.add(line)
            text = to_csv(outcome.rows(), header=not made, float_format="{:z.2f}".format)
            click.echo(text, nl=False)
        else:
            click.echo(f"\n{outcome}" if made else outcome)
        made.append(outcome)
    if plot is not None and made:
        draw(made, plot)
    if errors:
        raise SystemExit(2 if all(isinstance(error, InputError) for error in errors) else 1)
