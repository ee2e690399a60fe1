"""Today's forecast for a station, or for several, with what a reader should be told of it."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from stationbook.bulletins import wording
from stationbook.bulletins.product import Forecast, check_picture, draw, in_order
from stationbook.errors import CannotRun, InputError
from stationbook.evaluation.misdated import running_early
from stationbook.features.recent import recent_weather
from stationbook.forecasting.chances import Limits, thresholds_of
from stationbook.forecasting.guidance import read_guidance
from stationbook.forecasting.issuing import side_by_side, standing
from stationbook.forecasting.leaks import check_neighbour
from stationbook.forecasting.outlook import outlook
from stationbook.forecasting.planning import horizons, target_of
from stationbook.models.blend import forecaster
from stationbook.stations.loading import load
from stationbook.stations.neighbours import load_neighbour, neighbour_sources
from stationbook.stations.station import Station

__all__ = ["Failure", "Forecast", "forecast", "forecast_all"]

FRESH_DAYS = 2
Source: TypeAlias = Station | str | Path | pd.DataFrame
Day = datetime.date | str | None


def forecast(
    record: Source,
    target: str = "tmean",
    days: int = 7,
    neighbours: Sequence[Source] = (),
    *,
    guidance: str | Path | pd.DataFrame | None = None,
    below: Limits = (),
    above: Limits = (),
    since: Day = None,
    as_of: Day = None,
    plot: str | Path | None = None,
    today: datetime.date | None = None,
    max_age: int | None = None,
    **options: Any,
) -> Forecast:
    """Forecast the days after a record's last value of ``target``, with 90% intervals.

    Parameters
    ----------
    record : Station, or anything that ``load`` takes
        A year or more of daily values; with guidance, two months.
    target : {"tmean", "tmin", "tmax"}
    days : int
        1 to 14.
    neighbours : sequence
        Other daily records. Nothing of theirs after the issue day is read.
    guidance : str, pathlib.Path or pandas.DataFrame, optional
        A weather model's forecasts to correct: a table of forecasts, or ``open-meteo:LAT,LON``.
    below, above : float or sequence of float
        Thresholds in °C. Each adds a column of chances, such as ``below_0``.
    since : str or datetime.date, optional
        Give instead every forecast that would have been issued for this date or later.
    as_of : str or datetime.date, optional
        Use nothing later than this day.
    plot : str or pathlib.Path, optional
        Save a picture of the newest forecast here.
    today : datetime.date, optional
        The day from which the record's age is counted; by default ``as_of``, or the real one.
    max_age : int, optional
        Refuse a record whose last value is more days old than this.
    options : keywords
        Those of ``load``, for a record that is not yet a ``Station``.

    Examples
    --------
    >>> forecast("busan", "tmin", days=3, below=0).table  # doctest: +SKIP
    """
    thresholds, wanted = thresholds_of(below, above), horizons(days)
    since, as_of = _day(since, "since"), _day(as_of, "as_of")
    if plot is not None:
        check_picture(plot)
    record, others = _records(record, neighbours, as_of, options)
    y = target_of(record, target).loc[: record.data[target].last_valid_index()]
    issued = y.index[-1]
    stale = _age(y, today or as_of or datetime.date.today(), max_age)
    notes = [*record.notes] if since else [*stale, *record.notes]
    if early := running_early(record.data, target):
        record = replace(record, data=record.data.drop(columns=early))
        notes.append(
            f"Not used, as its day seems to end after the next {target} is reached: "
            f"{', '.join(early)}."
        )
    for other in others:
        check_neighbour(record, other.require(step="day"))
    first = issued if since is None else pd.Timestamp(since) - pd.Timedelta(days=days)
    if first > issued:
        raise InputError(f"No forecast reaches {since}: the last {target} is of {issued:%Y-%m-%d}.")

    guide = None
    if guidance is not None:
        guide = read_guidance(guidance, y, days, newest=not (since or as_of))
    known = recent_weather(record.data.loc[:issued], target, [other.data for other in others])
    found = outlook(forecaster, record, known, days, first, guide)
    ahead = found.ahead
    if since and len(ahead):
        ahead = ahead[ahead["date"] >= pd.Timestamp(since)]
    if ahead.empty:
        raise CannotRun(wording.why_nothing(record.name, y, guide))

    past = ahead.dropna(subset="observed") if since else found.past
    table, scores = side_by_side(ahead), standing(past)
    if guide:
        table["guidance"] = table.get("guidance", float("nan"))
        notes += wording.on_guidance(guide, table, y)
    if not guide or table["guidance"].isna().any():
        notes += wording.on_predictors(record, others, known, found.used)
    notes += wording.on_missing_days(table, y, wanted, since, found.refits)
    notes += wording.on_scores(scores, past, y, thresholds)
    table = table.join(scores[["backtest_skill", "persistence_mae", "baseline"]])
    credit = f"{record.credit} {guide.credit if guide else ''}".strip()
    result = Forecast(
        station=record.name,
        target=target,
        issued=issued,
        test_start=scores["first"].min(),
        table=table if since else table.drop(columns=["issued", "observed"]),
        notes=tuple(dict.fromkeys(notes)),
        past=past,
        observed=y,
        credit=credit,
        thresholds=thresholds,
    ).with_chances()
    if plot is not None:
        draw([result], plot)
    return result


def _day(value: Day, name: str) -> datetime.date | None:
    if value is None:
        return None
    try:
        return datetime.date.fromisoformat(
            pd.to_datetime(str(value), format="ISO8601").isoformat()[:10]
        )
    except ValueError:
        raise InputError(f"{name} must be a date such as 2023-06-30, not {value!r}.") from None


def _until(as_of: datetime.date | None, options: dict[str, Any]) -> dict[str, Any]:
    """``load``'s options, ending at ``as_of``, so that not even the checks read a later value."""
    end = str(options.get("end") or "")
    # An end may be a year or a month, so it is compared with that much of the date.
    if as_of and not "" < end < as_of.isoformat()[: len(end)]:
        return options | {"end": as_of.isoformat()}
    return options


def _records(
    source: Source,
    neighbours: Sequence[Source],
    as_of: datetime.date | None,
    options: dict[str, Any],
) -> tuple[Station, list[Station]]:
    reading = _until(as_of, options)
    if not isinstance(source, Station):
        record = load(source, **reading)
    elif options:
        raise InputError(f"A Station is already read: give {', '.join(options)} to load instead.")
    else:
        data = source.data.loc[: str(as_of) if as_of else None]
        record = replace(source, data=data.dropna(axis="columns", how="all"))
    near = (
        [neighbours]
        if isinstance(neighbours, Station | str | Path | pd.DataFrame)
        else list(neighbours)
    )
    named = [str(each) for each in near if isinstance(each, str | Path)]
    own = str(source) if isinstance(source, str | Path) else record.name
    others = [each for each in near if isinstance(each, Station) and each is not source]
    others += [load(each) for each in near if isinstance(each, pd.DataFrame)]
    return record, others + [load_neighbour(n, reading) for n in neighbour_sources(own, named)]


def _age(y: pd.Series, today: datetime.date, max_age: int | None) -> list[str]:
    age = (today - y.index[-1].date()).days
    if age < -1:  # East of here it may already be tomorrow.
        raise InputError(
            f"The last {y.name} is dated {y.index[-1]:%Y-%m-%d}, which is after {today}. Mend the "
            "date, or cut the record with --end."
        )
    unit = "day" if age == 1 else "days"
    old = f"The last {y.name} is of {y.index[-1]:%Y-%m-%d}, {age:,} {unit} before {today}"
    if max_age is not None and age > max_age:
        raise InputError(f"{old}; --max-age allows {max_age}.")
    return [f"{old}: this forecast starts from then, not from now."] if age > FRESH_DAYS else []


class Failure(NamedTuple):
    """What went wrong with a ``source``. Only the loss of a ``neighbour`` stops no forecast."""

    source: str
    error: Exception
    neighbour: bool = False


def forecast_all(
    sources: Iterable[str],
    targets: Iterable[str] = ("tmean",),
    days: int = 7,
    neighbours: Iterable[str] = (),
    *,
    guidance: str | Path | pd.DataFrame | None = None,
    below: Limits = (),
    above: Limits = (),
    since: Day = None,
    as_of: Day = None,
    max_age: int | None = None,
    **options: Any,
) -> Iterator[Forecast | Failure]:
    """Load and forecast each source in turn. One that fails does not stop the others.

    ``neighbours`` go through ``neighbour_sources``, and each is read once. With ``as_of``, every
    record is cut at that day before it is checked. ``options`` are those of ``load``, and
    reach the neighbours through ``load_neighbour``. The other parameters are those of ``forecast``.
    A station's targets are kept in order: no minimum is forecast above that day's maximum.
    """
    thresholds_of(below, above)
    options = _until(_day(as_of, "as_of"), options)
    asked: dict[str, Any] = {"guidance": guidance, "below": below, "above": above}
    asked |= {"since": since, "as_of": as_of, "max_age": max_age}
    neighbours, targets = list(neighbours), list(dict.fromkeys(targets))
    others: dict[str, Station | None] = {}
    names = set()
    for source in dict.fromkeys(sources):
        try:
            record = load(source, **options)
        except Exception as error:
            yield Failure(source, error)
            continue
        # Two files may share a name, and their forecasts must be told apart.
        record = replace(record, name=source) if record.name in names else record
        names.add(record.name)
        wanted = neighbour_sources(source, neighbours)
        for other in wanted:
            if other not in others:
                try:
                    others[other] = load_neighbour(other, options)
                except Exception as error:
                    others[other] = None
                    yield Failure(other, error, neighbour=True)
        near = [found for other in wanted if (found := others[other])]
        made = []
        for target in targets:
            try:
                made.append(forecast(record, target, days, near, **asked))
            except Exception as error:
                yield Failure(source, error)
        yield from in_order(made)
