"""A record's faults and its climate, in plain sentences."""

import math

import pandas as pd

from stationbook.display.words import Words, label, listing, name_of, with_unit
from stationbook.errors import all_of
from stationbook.evaluation.trends import FEWEST_YEARS
from stationbook.stations.breaks import testable
from stationbook.stations.climate import MONTH_NAMES, MONTHS, YEAR, Base, last_twelve_months
from stationbook.stations.station import Station
from stationbook.stations.variables import AIR, VARIABLES

MOST_NAMED = 3


def gaps(record: Station, target: str) -> Words:
    """The target's gaps, and the variables that are often missing."""
    y, step = record.data[target], record.step
    missing = y.loc[y.first_valid_index() : y.last_valid_index()].isna()
    runs = missing[missing].index.to_series().groupby((~missing).cumsum()).agg(["first", "size"])
    text = f"The {name_of(target)} has no gaps between its first value and its last."
    if len(runs):
        first, size = runs.loc[runs["size"].idxmax()]
        text = f"The {name_of(target)} lacks {missing.sum():,} of its {len(missing):,} {step}s"
        if size > 1:
            text += f"; the longest gap is {size:,} {step}s, from {first:%Y-%m-%d}."
        else:
            text += ", never two in a row." if len(runs) > 1 else f", {first:%Y-%m-%d}."
        lone = runs.loc[runs["size"] == 1, "first"].dt.strftime("%d %B").value_counts()
        if step == "day" and len(lone) and lone.iloc[0] >= max(3, lone.sum() / 3):
            text += (
                f" {lone.index[0].lstrip('0')} alone is missing in {lone.iloc[0]} years, which "
                "points to how the file was made, not to the station."
            )
        by_year = missing.groupby(missing.index.year).sum()
        if len(by_year) > 3 and len(runs) > 1 and by_year.max() >= max(10, missing.sum() / 3):
            text += f" The worst year is {by_year.idxmax()}, which lacks {by_year.max()}."
    present = record.data.notna().mean()
    if len(patchy := present.index[present < 0.8]):
        text += f" Present less than four fifths of the time: {listing(patchy)}."
    return Words(text)


def masked(record: Station) -> Words:
    """How many values the checks removed, and the commonest reason."""
    if record.masked.empty:
        return Words("The checks masked nothing.")
    counts = record.masked.value_counts(["variable", "reason"])
    variable, reason = counts.index[0]
    share = "all" if len(counts) == 1 else f"{counts.iloc[0]:,} of them"
    return Words(
        f"The checks masked {len(record.masked):,} of the values, {share} in the "
        f"{name_of(variable)} ({reason})."
    )


def breaks(found: pd.DataFrame, record: Station) -> Words:
    """The rows of ``find_breaks``, or that there are none, or that none could be looked for."""
    if not testable(record):
        return Words("Breaks were not looked for, since that needs five years.")
    if found.empty:
        return Words("No break was found, though a small one can go unseen.")
    ordered = found.sort_values("variable", key=lambda names: ~names.isin(AIR), kind="stable")
    steps = [
        f"{name_of(row.variable)} {'rises' if row.step > 0 else 'falls'} by {abs(row.step):.1f} "
        f"{VARIABLES[row.variable].unit} from about {row.date:%B %Y}"
        for row in ordered.itertuples()
    ]
    many = f"{len(steps)} likely breaks" if len(steps) > 1 else "a likely break"
    if len(steps) > MOST_NAMED + 1:
        rest = listing(ordered["variable"].iloc[MOST_NAMED:].unique())
        steps[MOST_NAMED:] = [f"and {len(steps) - MOST_NAMED} more, in {rest}"]
    return Words(f"The record has {many}: {'; '.join(steps)}.")


def normals(table: pd.DataFrame, target: str, base: Base, extremes: bool = False) -> Words:
    """The year's temperature and precipitation, and their highest and lowest months.

    ``extremes`` says that the minimum and the maximum are each month's, and not means of days.
    """
    if table[target].isna().all():
        return Words("No month is complete enough to have a mean.")
    names = dict(zip(MONTHS, MONTH_NAMES, strict=True))
    months, year = table.drop(YEAR).rename(names), table.loc[YEAR]
    own = months[target]
    level = f"is {year[target]:z.1f} °C, and " if pd.notna(year[target]) else ""
    text = (
        f"In the {base}, the {name_of(target)} {level}runs from {own.min():z.1f} °C in "
        f"{own.idxmin()} to {own.max():z.1f} °C in {own.idxmax()}."
    ).replace("-", "−")
    if target == "tmean" and not extremes and year.reindex(["tmin", "tmax"]).notna().all():
        low, high = (f"{year[name]:z.1f}".replace("-", "−") for name in ("tmin", "tmax"))
        text += f" The daily minimum averages {low} °C, and the maximum {high} °C."
    if own.hasnans:
        text += f" Never complete: {all_of(list(own.index[own.isna()]))}."
    if pd.notna(total := year.get("precipitation")):
        rain = months["precipitation"]
        text += f" Precipitation is {total:,.0f} mm a year"
        text += f", most of all in {rain.idxmax()} ({rain.max():,.0f} mm)." if total else "."
    if not base.is_normal:
        text += " That is an average and not a normal, which needs 24 of 30 agreed years."
    return Words(text)


def with_units(table: pd.DataFrame, record: Station) -> pd.DataFrame:
    """A table of normals under headings that say what each column is."""
    names = {"tmean": "Mean (°C)", "precipitation": with_unit("precipitation")}
    if record.monthly_extremes:
        return table.rename(columns=names | {"tmin": "Lowest (°C)", "tmax": "Highest (°C)"})
    return table.rename(columns=names | {"tmin": "Daily min. (°C)", "tmax": "Daily max. (°C)"})


def last_year(anomaly: pd.Series, envelope: pd.DataFrame, step: str) -> Words:
    """How much of the record's last twelve months lay outside the envelope."""
    last = last_twelve_months(anomaly).dropna()
    edges = envelope.loc[last.index.day_of_year].set_axis(last.index).dropna()
    if edges.empty:
        return Words("This record is too short for an envelope.")
    low, high, last = edges.iloc[:, 0], edges.iloc[:, -1], last[edges.index]
    return Words(
        f"In the twelve months to {last.index[-1]:%B %Y}, {(last > high).mean():.0%} of {step}s "
        f"were above the envelope and {(last < low).mean():.0%} below it."
    )


def direction(trend: pd.Series, up: str = "warming", down: str = "cooling") -> str:
    return up if trend["lower"] > 0 else down if trend["upper"] < 0 else "no clear change"


def _rate(trend: pd.Series, unit: str, digits: int) -> str:
    slope, low, high = (f"{trend[key]:+z.{digits}f}" for key in ("slope", "lower", "upper"))
    return f"{slope} {unit} a decade (95% interval {low} to {high})".replace("-", "−")


def yearly_trend(table: pd.DataFrame, target: str, found: pd.DataFrame) -> Words:
    """The trend of the target's annual means, and any break in ``found`` that may be part of it."""
    if (target, YEAR) not in table.index:
        return Words("With fewer than ten complete years, no annual trend is fitted.")
    trend = table.loc[target, YEAR]
    text = (
        f"Over {trend['years']:.0f} complete years, the {name_of(target)} shows "
        f"{direction(trend)}: {_rate(trend, '°C', 2)}."
    )
    if len(broken := found.loc[found["variable"].isin(AIR), "variable"].unique()):
        text += f" With a break in the {listing(broken)}, that may not be the climate's own trend."
    return Words(text)


def seasonal_trends(table: pd.DataFrame) -> Words:
    """For each variable, the seasons in which it clearly warms or cools."""
    sentences = []
    for variable, rows in table.groupby(level="variable", sort=False):
        seasons = rows.droplevel("variable").drop(YEAR, errors="ignore")
        found = pd.Series({name: direction(row) for name, row in seasons.iterrows()}, dtype=str)
        parts = [
            f"{way} in {'every season' if len(names) == 4 else all_of(list(names))}"
            for way in ("warming", "cooling")
            if len(names := found.index[found == way])
        ]
        shows = " and ".join(parts) or "no clear change in any one season"
        sentences.append(f"{label(variable)} shows {shows}.")
    return Words(" ".join(sentences))


def day_counts(counts: pd.DataFrame, trends: pd.DataFrame, dates: pd.DatetimeIndex) -> Words:
    """How many days of each kind a year has, any trend, and which years of ``dates`` it lacks."""
    whole = range(
        (dates[0] - pd.Timedelta(days=1)).year + 1, (dates[-1] + pd.Timedelta(days=1)).year
    )
    sentences = []
    for kind, yearly in counts.items():
        years = (
            f"{yearly.count()} complete years" if yearly.count() > 1 else "the one complete year"
        )
        if yearly.max() == 0:
            text = f"{kind}: none in {years}"
        elif yearly.count() == 1:
            text = f"{kind}: {yearly.max():.0f} in {years}"
        else:
            text = f"{kind}: {yearly.mean():.{1 if yearly.mean() < 10 else 0}f} a year over {years}"
        if kind in trends.index:
            trend = trends.loc[kind]
            way = direction(trend, "and rising", "and falling").replace("no ", "with no ")
            text += f", {way}: {_rate(trend, 'days', 1)}"
        elif yearly.max() > 0:
            few = yearly.count() < FEWEST_YEARS
            text += "; a trend needs ten" if few else ", too steady a count for a trend"
        if lost := [str(year) for year in whole if pd.isna(yearly.get(year))]:
            text += (
                f". Left out for gaps: {all_of(lost) if len(lost) < 5 else f'{len(lost)} years'}"
            )
        sentences.append(text + ".")
    return Words("\n\n".join(sentences))


def memory(table: pd.DataFrame, seasonal_share: float, step: str) -> Words:
    """What the annual cycle explains, and how long the anomalies' ``autocorrelation`` lasts."""
    faded, longest = table.index[table["acf"] < 1 / math.e], table.index[-1]
    if len(faded):
        lasts = f"has faded to about a third of its size (1/e) by {step} {faded[0]}"
    else:
        lasts = f"keeps more than a third of its size even after {longest} {step}s"
    return Words(
        f"The annual cycle is {seasonal_share:z.0%} of the variance, so a model that knew only the "
        f"date would have an R² of about {seasonal_share:z.2f} here. Anomalies a {step} apart "
        f"correlate at {table.at[1, 'acf']:z.2f}, and a typical one {lasts}."
    )


def to_beat(mae: pd.Series, step: str) -> Words:
    """The lowest of the baselines' MAE, by horizon and model, and when persistence is overtaken."""
    table = mae.unstack("model")
    first, overtaken = table.loc[1], table.index[table["climatology"] < table["persistence"]]
    if len(overtaken):
        race = f"Climatology first beats persistence at {step} {overtaken[0]}."
    else:
        race = f"Persistence is still ahead of climatology at {step} {table.index[-1]}."
    return Words(
        f"One {step} ahead, the score to beat at this station is an MAE of {first.min():.2f} °C, "
        f"from {name_of(first.idxmin())}. {race}"
    )
