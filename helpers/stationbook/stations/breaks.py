"""Breaks: lasting steps in a record, as a move or a new instrument leaves. No value is changed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from stationbook.stations.station import Station
from stationbook.stations.variables import AIR, VARIABLES, Step

# Rain is too erratic for this test, and rivers, wells and soils have lasting swings of their own.
TESTED = [*AIR, "dewpoint", "humidity", "cloud", "wind", "wind_max", "gust", "pressure"]
TESTED += ["sea_level_pressure", "radiation", "sunshine"]
# Other instruments at the same station that see much the same weather, the best first.
WITNESSES = {
    "tmin": ["tmax"],
    "tmax": ["tmin"],
    "radiation": ["cloud", "sunshine"],
    "sunshine": ["cloud", "radiation"],
}
ROWS_A_MONTH: dict[Step, int] = {"day": 20, "week": 3, "month": 1}
FEWEST_MONTHS, SHORTEST_SIDE = 60, 12
PLACES = slice(SHORTEST_SIDE - 1, -SHORTEST_SIDE)
COLUMNS = {
    "variable": str,
    "date": "datetime64[us]",
    "step": float,
    "score": float,
    "against": str,
}


class Bar(NamedTuple):
    """What a step must reach."""

    plain: float  # standard errors
    beside_trend: float  # standard errors, with a trend fitted beside it
    size: float  # standard deviations of the station's monthly anomalies
    blocks: tuple[int, ...] = (3, 12)  # months over which the noise is measured


NEIGHBOURS, SAME_STATION = Bar(4.5, 1.5, 0.3), Bar(5.5, 2.5, 0.5)
ALONE = Bar(4.5, 4.4, 0.7, (3, 12, 24))  # The climate itself has warm and cold runs of years.


def find_breaks(
    station: Station, neighbours: Sequence[Station] = (), variables: Iterable[str] | None = None
) -> pd.DataFrame:
    """Find lasting steps in a record.

    Monthly anomalies are compared with the neighbours', which removes the weather and the climate
    that they share. Where no neighbour helps, a variable is compared with another instrument of
    the station, and with its own past. That finds only large steps, since a trend is no break.

    Parameters
    ----------
    station : Station
    neighbours : sequence of Station
        One is used for a variable if they share five years and it explains some of the weather.
    variables : list of str, optional
        By default all that can be tested. Precipitation, directions, water and soil cannot, nor
        can anything with under five years of values: those are passed over.

    Returns
    -------
    pandas.DataFrame
        A row for each break, by date: the ``variable``, the ``date`` on which the first month at
        the new level begins, the ``step`` in the variable's unit, its ``score`` in standard
        errors, and what it was seen ``against``.
    """
    asked = (
        TESTED if variables is None else [variables] if isinstance(variables, str) else variables
    )
    record = _monthly_anomalies(station)
    others = [(other.name, _monthly_anomalies(other)) for other in neighbours]
    rows = [
        row
        for name in record.columns.intersection(list(asked))
        for row in _breaks_of(name, record, others)
    ]
    table = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
    return table.sort_values("date", kind="stable", ignore_index=True)


def testable(station: Station) -> list[str]:
    """List the variables in which a break can be looked for."""
    return list(_monthly_anomalies(station))


def helpful(station: Station, neighbour: Station) -> bool:
    """Tell whether `find_breaks` can use a neighbour for any variable."""
    record, other = _monthly_anomalies(station), _monthly_anomalies(neighbour)
    return any(len(_gap(record[name].dropna(), other)) for name in record)


def describe_breaks(breaks: pd.DataFrame) -> list[str]:
    """Put each row of `find_breaks` into a sentence."""
    return [
        f"{row.variable} {'rises' if row.step > 0 else 'falls'} by {abs(row.step):.1f} "
        f"{VARIABLES[row.variable].unit} from about {row.date:%Y-%m-%d}, against {row.against}."
        for row in breaks.itertuples()
    ]


def _monthly_anomalies(station: Station) -> pd.DataFrame:
    months = station.data.filter(TESTED).resample("MS")
    means = months.mean().where(months.count() >= ROWS_A_MONTH[station.step])
    return _without_seasons(means.dropna(axis="columns", thresh=FEWEST_MONTHS))


def _without_seasons(months: pd.DataFrame) -> pd.DataFrame:
    return months - months.groupby(months.index.month).transform("mean")


def _gap(own: pd.Series, other: pd.DataFrame) -> pd.Series:
    """Return a variable's differences from a neighbour's, or none if they are of no help."""
    gap = _without_seasons((own - other.get(own.name, np.nan)).dropna())
    usable = (
        len(gap) >= FEWEST_MONTHS
        and 1e-9 < gap.diff().std() < own.diff().std()
        and own.diff().corr(other[own.name].diff()) > 0.4
    )
    return gap if usable else gap[:0]


def _breaks_of(
    name: str, record: pd.DataFrame, others: list[tuple[str, pd.DataFrame]]
) -> list[tuple]:
    own = record[name].dropna()
    gaps = pd.DataFrame({at: _gap(own, other) for at, (_, other) in enumerate(others)})
    gaps = gaps.dropna(axis="columns", how="all")
    found, reach = [], gaps.index[SHORTEST_SIDE:-SHORTEST_SIDE]
    if not gaps.empty:
        against = ", ".join(others[at][0] for at in gaps)
        found = [(*each, against) for each in _relative(own, gaps, NEIGHBOURS)]

    lone = _witnessed(name, record)
    if name in AIR:  # For the sun, the station's own sky says more than any neighbour can.
        lone = [each for each in lone if each[0] not in reach]
    for date, _, score in _steps(own, ALONE):
        step = _step_beside_trend(own, date)
        if date not in reach and abs(step) >= ALONE.size * own.std():
            lone.append((date, step, score, "its own past"))
    for each in lone:
        if all(abs(each[0] - known[0]).days > 730 for known in found):
            found.append(each)
    return [(name, *each) for each in found]


def _witnessed(name: str, record: pd.DataFrame) -> list[tuple]:
    """Find the steps in what is left of a variable once another of the station's explains it."""
    for witness in filter(record.__contains__, WITNESSES.get(name, [])):
        pair = record[[name, witness]].dropna()
        # Changes from month to month give the slope, as a step spoils only one of them.
        shared, spread = pair.diff().cov()[witness]
        if len(pair) >= max(FEWEST_MONTHS, record[name].count() / 2) and spread > 0:
            gap = pair[name] - shared / spread * pair[witness]
            steps = _relative(record[name].dropna(), gap.to_frame(), SAME_STATION)
            return [(*each, f"the station's {witness}") for each in steps]
    return []


def _relative(own: pd.Series, gaps: pd.DataFrame, bar: Bar) -> list[tuple]:
    """Find the steps in a station's differences from others that are the station's own doing."""
    # The blend that varies least, though every neighbour keeps a say.
    moments = gaps.diff().cov().fillna(0).to_numpy()
    shares = np.linalg.pinv(moments + 0.1 * np.diag(moments.diagonal())).sum(axis=1)
    weights = gaps.notna() * np.maximum(shares, 0.1 * np.abs(shares).max())
    steps = _steps((gaps * weights).sum(axis=1) / weights.sum(axis=1), bar)
    edges = [gaps.index[0], *(date for date, _, _ in steps), gaps.index[-1] + pd.Timedelta(days=1)]
    kept = []
    for start, (date, step, score), end in zip(edges, steps, edges[2:], strict=False):
        before = gaps[(gaps.index >= start) & (gaps.index < date)]
        after = gaps[(gaps.index >= date) & (gaps.index < end)]
        seen = np.minimum(before.count(), after.count()) >= SHORTEST_SIDE / 2
        sizes = (after.mean() - before.mean())[seen]
        if len(sizes) > 1:  # A neighbour's own break shows against that neighbour alone.
            ours = (sizes / step > 0.5).mean() > 0.5
        else:  # Of two records, the one that moved is to blame.
            ours = len(sizes) == 1 and _step_beside_trend(own, date) / step > 0.5
        if ours and abs(sizes.median()) >= bar.size * own.std():
            kept.append((date, sizes.median(), score))
    return kept


def _step_beside_trend(values: pd.Series, date: pd.Timestamp) -> float:
    years = ((values.index - date).days / 365.25).to_numpy()
    near = np.abs(years) <= 20
    design = np.column_stack([years >= 0, years, np.ones(len(years))])
    return np.linalg.lstsq(design[near], values.to_numpy()[near])[0][0]


def _steps(series: pd.Series, bar: Bar) -> list[tuple]:
    """Return the date, size and score of each step in monthly anomalies.

    The series is cut wherever that might help. Then the weakest cut goes, and those beside it
    move to their best places, until every cut clears the bar.
    """
    if not series.diff().abs().median() > 1e-9:
        return []
    scan = _Scan(series, bar.blocks)

    def split(start: int, end: int) -> list[int]:
        if end - start < 2 * SHORTEST_SIDE:
            return []
        at, plain, _ = scan.best(start, end)
        return [*split(start, at), at, *split(at, end)] if plain > 2 else []

    edges = [0, *split(0, len(series)), len(series)]
    while len(edges) > 2:
        scores, strength = [], []
        for cut in range(1, len(edges) - 1):
            edges[cut], plain, beside_trend = scan.best(edges[cut - 1], edges[cut + 1])
            scores.append(plain)
            strength.append((plain >= bar.plain, beside_trend >= bar.beside_trend, plain))
        if all(clear and sharp for clear, sharp, _ in strength):
            levels = [scan.level(*part) for part in zip(edges, edges[1:], strict=False)]
            dates = series.index[list(map(scan.likeliest, edges, edges[2:]))]
            return list(zip(dates, np.diff(levels), scores, strict=True))
        del edges[1 + strength.index(min(strength))]
    return []


class _Scan:
    """Weighted least squares for one step, at every month of a stretch at once."""

    def __init__(self, series: pd.Series, blocks: tuple[int, ...]) -> None:
        self.values = series.to_numpy()
        self.years = ((series.index - series.index[0]).days / 365.25).to_numpy()
        # A calm season tells more than a stormy one.
        change = series.diff() ** 2
        by_month = (change + change.shift(-1)).groupby(series.index.month).transform("mean")
        variance = (by_month.fillna(by_month.mean()) + by_month.mean() / 4).to_numpy()
        self.weights = (1 / variance) / (1 / variance).mean()
        self.noise, end = 1.0, len(series)
        at = self.best(0, end)[0]
        rest = self.values - np.repeat([self.level(0, at), self.level(at, end)], [at, end - at])
        self.noise = max(self._noise(rest, months) for months in blocks)

    def _noise(self, values: np.ndarray, months: int) -> float:
        """Estimate the error of a mean of n months, times the root of n.

        Warm months come in runs, so it is taken from the differences between adjoining blocks of
        months. The few that straddle a further step are cut down to size.
        """
        block = np.ones(months)
        weight = np.convolve(self.weights, block, "valid")
        means = np.convolve(self.weights * values, block, "valid") / weight
        jumps = np.abs(means[months:] - means[:-months])
        jumps /= np.sqrt(1 / weight[months:] + 1 / weight[:-months])
        return float(np.sqrt(np.mean(np.minimum(jumps, 4 * np.median(jumps)) ** 2)))

    def level(self, start: int, end: int) -> float:
        return float(np.average(self.values[start:end], weights=self.weights[start:end]))

    def _sums(self, start: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        """Return, for each place, the sum of the departures before it and that sum's variance."""
        weights = self.weights[start:end]
        left = weights.cumsum()[PLACES]
        shift = (weights * (self.values[start:end] - self.level(start, end))).cumsum()[PLACES]
        return shift / self.noise, left * (1 - left / weights.sum())

    def best(self, start: int, end: int) -> tuple[int, float, float]:
        """Return the best place for a step, and its scores without and with a trend beside it."""
        shifts, spreads = self._sums(start, end)
        at = int(np.argmax(shifts**2 / spreads))
        shift, spread = shifts[at], spreads[at]
        # The part of the step that a straight line cannot imitate (Frisch and Waugh).
        weights, years = self.weights[start:end], self.years[start:end]
        years = years - np.average(years, weights=weights)
        lean, reach = (weights * years).cumsum()[PLACES][at], weights @ years**2
        rest = shift - lean * (weights * years) @ self.values[start:end] / reach / self.noise
        plain, beside_trend = shift / spread**0.5, rest / (spread - lean**2 / reach) ** 0.5
        return start + SHORTEST_SIDE + at, abs(plain), np.sign(plain) * beside_trend

    def likeliest(self, start: int, end: int) -> int:
        """Return the place that a step is as likely to precede as to follow."""
        shifts, spreads = self._sums(start, end)
        fit = shifts**2 / spreads / 2
        likelihood = np.exp(fit - fit.max()).cumsum()
        return start + SHORTEST_SIDE + int(likelihood.searchsorted(likelihood[-1] / 2))
