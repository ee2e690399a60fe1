"""What a reader is told of a forecast: its notes, and the bulletin that the command prints."""

import datetime
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from stationbook.display.forecasts import percent
from stationbook.display.words import name_of
from stationbook.errors import all_of
from stationbook.evaluation.scores import score
from stationbook.forecasting.chances import Threshold, verify
from stationbook.forecasting.guidance import FEWEST_DAYS as FEWEST_SHARED
from stationbook.forecasting.guidance import Guidance, by_horizon, overlap
from stationbook.forecasting.issuing import OURS
from stationbook.forecasting.outlook import FEWEST_DAYS, LONG_DAYS, REFIT_DAYS, has_a_year
from stationbook.forecasting.planning import in_season
from stationbook.stations.station import Station
from stationbook.study.wording import count

if TYPE_CHECKING:
    from stationbook.bulletins.product import Forecast

BASELINES = {"climatology": "normal", "guidance": "uncorrected guidance"}
FEWEST_FROSTS = 10
NEEDS = f"a year of record, with values on {FEWEST_DAYS} days or more"


def why_nothing(name: str, y: pd.Series, guidance: Guidance | None) -> str:
    span = (y.index[-1] - y.first_valid_index()).days + 1
    own = f"This needs {NEEDS}, but {name} has {y.count()} values of {y.name} in {span} days."
    if has_a_year(y).iloc[-1]:
        own = f"{name} has too few past forecasts at this time of year to give one an interval."
    if guidance is None:
        return f"{own} With --guidance, two months are enough."
    return " ".join([*guidance.notes, _unguided(guidance, y), "Without it:", own])


def _unguided(guidance: Guidance, y: pd.Series) -> str:
    shared = max((overlap(rows, y).iloc[-1] for _, rows in by_horizon(guidance)), default=0)
    if shared < FEWEST_SHARED:
        return (
            f"The guidance shares {shared} days with the record, and correcting it needs two "
            f"months ({FEWEST_SHARED} days or more)."
        )
    return f"The guidance has nothing issued from {y.index[-1]:%Y-%m-%d}, the last day observed."


def on_guidance(guidance: Guidance, table: pd.DataFrame, y: pd.Series) -> Iterator[str]:
    yield from guidance.notes
    without = table["guidance"].isna()
    if without.all():
        yield f"{_unguided(guidance, y)} This is the station's own forecast."
    elif without.any():
        by_day = without.groupby("horizon").agg(["all", "sum"])
        parts = [_days(by_day.index[by_day["all"]])] if by_day["all"].any() else []
        if odd := by_day.loc[~by_day["all"], "sum"].sum():
            parts.append(
                f"{count(odd, 'forecast')} at other horizons" if parts else count(odd, "forecast")
            )
        yield f"No usable guidance for {all_of(parts)}: the station's own forecast stands in."
    if guidance.credit and not without.all():
        yield guidance.credit


def on_predictors(
    record: Station, neighbours: Sequence[Station], known: pd.DataFrame, used: Sequence[str]
) -> Iterator[str]:
    """What the station's own model went without on the last day, and why."""
    issued, target = known.index[-1], known.columns[0]
    masked = record.masked[(record.masked["date"] > issued) & (record.masked["variable"] == target)]
    for row in masked.head(1).itertuples():
        yield f"The {target} of {row.date:%Y-%m-%d}, {row.value:g}, was masked ({row.reason})."
    if silent := [name for name in record.data if pd.isna(record.data.loc[issued, name])]:
        yield f"Not used, having no value on {issued:%Y-%m-%d}: {', '.join(silent)}."
    if brief := [name for name in record.data if name in known and name not in [*used, *silent]]:
        yield f"Not used, having too little record for the backtest to try: {', '.join(brief)}."
    for number, other in enumerate(neighbours, 1):
        if not other.data.reindex([issued]).count().any():
            yield f"Neighbour {other.name} has nothing for {issued:%Y-%m-%d}: not used."
        elif not any(name.startswith(f"neighbour{number}_") for name in used):
            yield (
                f"Neighbour {other.name} has too little record for the backtest to try: not used. "
                f"--start {other.data.index[0]:%Y-%m-%d} would keep to the days that both have."
            )
        else:
            yield from (f"Neighbour {other.name}: {note}" for note in other.notes)


def on_missing_days(
    table: pd.DataFrame,
    y: pd.Series,
    horizons: range,
    since: datetime.date | None,
    refits: Sequence[pd.Timestamp],
) -> Iterator[str]:
    """Which forecasts were asked for and not made; for a replay, also when it refitted."""
    days = y.dropna().index if since else y.index[-1:]
    asked = pd.MultiIndex.from_product([days, horizons], names=["issued", "horizon"]).to_frame()
    asked["date"] = asked["issued"] + pd.to_timedelta(asked["horizon"], unit="D")
    asked = asked[asked["date"] >= pd.Timestamp(since or y.index[-1])]
    lost = asked[~asked.index.isin(list(zip(table["issued"], table.index, strict=True)))]
    young = ~has_a_year(y)[lost["issued"]].to_numpy()
    unseen = ~young & ~in_season(y, lost["issued"], lost["date"])
    reasons = {
        f"too little history. Without guidance, a forecast needs {NEEDS}": lost[young],
        f"{y.name} had never been observed at that time of year": lost[unseen],
        "too little history to give an interval": lost[~young & ~unseen],
    }
    for reason, rows in reasons.items():
        if len(rows) and since:
            span = f"{rows['date'].min():%Y-%m-%d} to {rows['date'].max():%Y-%m-%d}"
            yield f"For {span}, {count(len(rows), 'forecast')} had to be left out: {reason}."
        elif len(rows):
            yield f"No forecast for {_days(rows['horizon'])}: {reason}."
    if since and "guidance" in table and table["guidance"].notna().any():
        yield "The correction of the guidance was refitted every 7 to 91 days, as history grew."
    if since and ("guidance" not in table or table["guidance"].isna().any()):
        yield (
            f"The station's own model was refitted every {REFIT_DAYS} days, and when a silent "
            f"predictor came back: on {', '.join(f'{day:%Y-%m-%d}' for day in refits)}."
        )


def on_scores(
    scores: pd.DataFrame, past: pd.DataFrame, y: pd.Series, thresholds: Mapping[str, Threshold]
) -> Iterator[str]:
    """Where the forecast is weak: against persistence, and on the nights of a frost."""
    if len(beaten := scores.query("persistence_mae < mae")):
        yield (
            f"In the backtest, repeating the last value did better on {_days(beaten.index)}. "
            "More years of record may help."
        )
    if y.count() < LONG_DAYS and has_a_year(y).iloc[-1]:
        yield "With under four years' worth of days, the normal is only a rough guide."
    for limit in thresholds.values():
        if (y.name, limit.side) in [("tmax", "below"), ("tmin", "above")]:
            yield f"'{limit}' here is a chance for the {name_of(str(y.name))}."
        if limit.side == "below" and limit.value > y.max():
            yield f"Thresholds are in °C: {y.name} has never reached {limit.value:g} °C here."
    if y.name == "tmean" and thresholds:
        yield "The chances are of the day's mean. For frost or heat, set --target."
    if y.name == "tmin" and not thresholds and len(past):
        frosts = verify(past[past["model"] == OURS], y, below=0)
        for row in frosts.head(1).query("events >= @FEWEST_FROSTS").itertuples():
            yield (
                f"In the backtest, the forecast for day {row.Index} was below 0 °C before "
                f"{row.hits} of {row.events} frosts, and ran {abs(row.event_bias):.1f} °C too "
                f"{'warm' if row.event_bias > 0 else 'cold'} on those nights. --below 0 gives the "
                "chance of frost."
            )


def on_chances(forecast: "Forecast") -> Iterator[str]:
    """The first day's verification in a sentence, for where the bulletin's table is not shown."""
    for name, table in forecast.verification.items():
        for row in table.head(1).itertuples():
            yield (
                f"{forecast.target} {name} on day {row.Index}, in the backtest: {row.hits} hits, "
                f"{row.misses} misses and {row.false_alarms} false alarms in {row.n:,} days; "
                f"Brier skill {_number(row.brier_skill, '+z.2f')}."
            )


def _days(horizons: Iterable[int]) -> str:
    days = list(horizons)
    if len(days) > 2 and days[-1] - days[0] == len(days) - 1:
        return f"days {days[0]} to {days[-1]}"
    return f"{'day' if len(days) == 1 else 'days'} {all_of(list(map(str, days)))}"


def _number(value: float, form: str) -> str:
    return "-" if pd.isna(value) else format(value, form)


def _numbers(values: pd.Series, form: str) -> list[str]:
    return [_number(value, form) for value in values]


def _lines(columns: Mapping[str, Iterable[object]]) -> Iterator[str]:
    """A table in plain text. Words stand to the left, and numbers to the right."""
    padded = []
    for heading, values in columns.items():
        cells = [heading, *map(str, values)]
        pad = str.ljust if heading in ("Date", "Issued", "Against") else str.rjust
        width = max(map(len, cells))
        padded.append([pad(cell, width) for cell in cells])
    return ("  ".join(row).rstrip() for row in zip(*padded, strict=True))


def _skill(table: pd.DataFrame, mae: str) -> dict[str, list[str]]:
    return {
        "MAE": _numbers(table[mae], "5.2f"),
        "Skill": _numbers(table["backtest_skill"].clip(lower=-9.99), "+z.0%"),
        "Against": [BASELINES.get(key, key.replace("_", " ")) for key in table["baseline"]],
    }


def _worth_of_guidance(past: pd.DataFrame) -> str:
    """The nearest guided day's errors with the weather model and without it."""
    guided = past[past["model"] == "guidance"]
    if guided.empty:
        return ""
    day = guided["horizon"].min()
    dates = guided.loc[guided["horizon"] == day, "date"]
    mae = score(past[(past["horizon"] == day) & past["date"].isin(dates)])["mae"]
    alone = mae.drop([OURS, "guidance", "running_bias"]).min()
    return (
        f"The running bias is the weather model plus the mean of its recent errors. On day {day}, "
        f"the MAE was {mae[OURS]:.2f} °C for this forecast, {mae['running_bias']:.2f} for the "
        f"running bias, {mae['guidance']:.2f} for the model as it came, and {alone:.2f} for the "
        "best simple answer without a model."
    )


def bulletin(forecast: "Forecast") -> str:
    table, replayed = forecast.table, "observed" in forecast.table
    columns: dict[str, Iterable[object]] = {
        "Day": table.index,
        "Date": table["date"].dt.strftime("%a %Y-%m-%d"),
        "Forecast": _numbers(table["predicted"], "z.1f"),
        "90% interval": [f"{row.lower:z5.1f} to {row.upper:z5.1f}" for row in table.itertuples()],
        "Normal": _numbers(table["climatology"], "z.1f"),
    }
    if not replayed:
        columns |= _skill(table, "backtest_mae")
    if "guidance" in table:
        columns["Guidance"] = _numbers(table["guidance"], "z.1f")
    for name, limit in forecast.thresholds.items():
        columns[str(limit)] = map(percent, table[name])
    if replayed:
        columns = {"Issued": table["issued"].dt.strftime("%Y-%m-%d"), **columns}
        columns["Observed"] = _numbers(table["observed"], "z.1f")
    days = f"{forecast.issued:%Y-%m-%d}"
    if replayed:
        days = f"{table['issued'].min():%Y-%m-%d} to {days}"
    lines = [
        f"{forecast.station}: {forecast.target} in °C, issued from {days}",
        *forecast.notes,
        *_lines(columns),
    ]
    if forecast.past.empty:
        return "\n".join(lines)
    scores, source = forecast.scores, f"a backtest since {forecast.test_start:%Y-%m-%d}"
    if scores["n"].min() < 0.8 * scores["n"].max():
        source = f"backtests of {scores['n'].min():,} to {scores['n'].max():,} days"
    if replayed:
        source = "the forecasts above"
        counts = {"Day": scores.index, "Forecasts": scores["n"]}
        inside = {"Inside interval": _numbers(scores["coverage"], ".0%")}
        lines += ["", *_lines(counts | inside | _skill(scores, "mae"))]
    lines += textwrap.wrap(
        f"MAE and skill are from {source}. Skill is the share of MAE that the forecast removed "
        "from the strongest simple answer for that day: near 0%, that answer is as good.",
        90,
    )
    lines += textwrap.wrap(_worth_of_guidance(forecast.past), 90)
    for name, found in forecast.verification.items():
        counts = {"Day": found.index, "Days": found["n"], "Hits": found["hits"]}
        counts |= {"Misses": found["misses"], "False alarms": found["false_alarms"]}
        heading = f"{forecast.thresholds[name]} °C in {source}; a chance over 50% is a warning."
        skills = {"Brier skill": _numbers(found["brier_skill"], "+z.2f")}
        lines += ["", heading, *_lines(counts | skills)]
    if forecast.thresholds:
        lines.append("Brier skill is 1 for perfect chances, and 0 for the season's usual chance.")
    return "\n".join(lines)
