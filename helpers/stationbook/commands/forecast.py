"""``stationbook forecast``."""

import datetime
from typing import TYPE_CHECKING, Any

import click

from stationbook.commands.options import station_options
from stationbook.errors import InputError

if TYPE_CHECKING:
    from stationbook.bulletins import Forecast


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
@click.option("--csv", is_flag=True, help="Print one CSV table; notes go to standard error.")
@station_options
def forecast(
    stations: tuple[str, ...], as_of: datetime.datetime | None, csv: bool, **options: Any
) -> None:
    """Forecast the days after each STATION's last, with 90% intervals.

    A station that fails is reported and the others go on; the exit status is then not 0.
    """
    from stationbook.bulletins import Forecast, forecast_all
    from stationbook.results.files import to_csv

    errors, first = [], True
    for outcome in forecast_all(stations, as_of=as_of.date() if as_of else None, **options):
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
            for note in outcome.notes:
                click.echo(f"{outcome.station}: {note}", err=True)
            text = to_csv(outcome.rows(), header=first, float_format="{:z.2f}".format)
            click.echo(text, nl=False)
        else:
            click.echo("\n" * (not first) + _bulletin(outcome))
        first = False
    if errors:
        raise SystemExit(2 if all(isinstance(error, InputError) for error in errors) else 1)


def _bulletin(forecast: "Forecast") -> str:
    days = [
        f"{row.Index:>3}  {row.date:%a %Y-%m-%d}  {row.predicted:z8.1f}  {row.lower:z5.1f} to "
        f"{row.upper:z5.1f}  {row.climatology:z6.1f}  {row.backtest_mae:5.2f}  "
        f"{row.backtest_skill:+z5.0%}"
        for row in forecast.table.itertuples()
    ]
    return "\n".join(
        [
            f"{forecast.station}: {forecast.target} in °C, issued from {forecast.issued:%Y-%m-%d}",
            *forecast.notes,
            "Day  Date            Forecast    90% interval  Normal    MAE  Skill",
            *days,
            f"MAE and skill are from a backtest since {forecast.test_start:%Y-%m-%d}. Skill is the "
            "share of the normal's MAE\nthat the forecast removed: near 0%, the normal is as good.",
        ]
    )
