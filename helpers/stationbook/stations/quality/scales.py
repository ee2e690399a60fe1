"""Stretches of a temperature, or of rain, that were written in another unit."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from stationbook.stations.quality.climate import MAD_TO_SD, runs, seasonal_median, spread
from stationbook.stations.variables import AIR, STEPS_PER_YEAR, Step

# How to mend each mistake, and the least that it must have moved a stretch, in °C.
REPAIRS: list[tuple[Callable[[np.ndarray], np.ndarray], float]] = [
    (lambda fahrenheit: (fahrenheit - 32) / 1.8, 10),
    (lambda converted: converted * 1.8 + 32, 10),  # It was °C all along, in a file of °F.
    (lambda tenths: tenths / 10, 22),  # Any cold wave looks mended where the normal is zero.
    (lambda divided: divided * 10, 10),
]
FEWEST_ROWS = 15
FAR = 8  # standard deviations; further counts no more


class Element(NamedTuple):
    """One temperature with its climate."""

    values: np.ndarray
    normal: np.ndarray
    scale: np.ndarray

    def distance(self, values: np.ndarray) -> np.ndarray:
        return np.minimum(np.abs(values - self.normal) / self.scale, FAR)

    def gains(self, mended: np.ndarray) -> np.ndarray:
        """Say what mending each row gains. It costs a whole deviation, and a gap next to none."""
        return np.nan_to_num(self.distance(self.values) - self.distance(mended) - 1, nan=-0.01)


def other_units(data: pd.DataFrame, step: Step) -> pd.DataFrame:
    """Mark the stretches that lie far from the climate, and on it once converted."""
    air = data.filter([*AIR, "dewpoint"]).dropna(axis="columns", thresh=FEWEST_ROWS)
    elements = {name: _with_climate(air[name], step) for name in air}
    found = [
        (gain, rows, repair)
        for repair, least in REPAIRS
        for element in elements.values()
        for gain, rows in _stretches(element, repair(element.values))
        if _beyond_weather(element, repair(element.values), rows, step, least)
    ]
    bad = {name: np.zeros(len(air), bool) for name in air}
    mistake = np.full(len(air), None)
    for _, rows, repair in sorted(found, key=lambda each: -each[0]):
        if set(mistake[rows]) <= {None, repair}:  # Of two explanations, the better one stands.
            mistake[rows] = repair
            for name, element in elements.items():  # The clearest shows the way for the rest.
                bad[name][rows] |= element.gains(repair(element.values))[rows].sum() > 0
    if "precipitation" in data:
        bad["precipitation"] = _rain_in_tenths(data["precipitation"])
    return pd.DataFrame(bad, data.index)


def _rain_in_tenths(rain: pd.Series) -> np.ndarray:
    """Mark long runs of whole numbers, among decimals, with five times the season's rain."""
    whole = rain[rain > 0] % 1 == 0
    bad = pd.Series(False, rain.index)
    run = runs(whole.astype(float))
    long = whole & (whole.groupby(run).transform("size") >= FEWEST_ROWS)
    for _, wet in whole[long].groupby(run[long]):
        stretch = rain[wet.index[0] : wet.index[-1]].dropna()
        rest = rain.drop(stretch.index)
        normal = rest.groupby(rest.index.month).mean().reindex(stretch.index.month)
        bad[stretch.index] = stretch.mean() > 5 * normal.mean() and whole.mean() < 0.7
    return bad.to_numpy()


def _beyond_weather(
    element: Element, mended: np.ndarray, rows: slice, step: Step, least: float
) -> bool:
    """Tell a stretch in another unit from a cold wave, which a conversion can also seem to mend."""
    values = element.values
    count = np.isfinite(values[rows]).sum()
    if count < 2:
        return False
    far, near = (np.nanmean(element.distance(each)[rows]) for each in (values, mended))
    shift = np.nanmean(np.abs(values - element.normal)[rows])
    if near > 2.5 or shift < least:
        return False
    # Weather seldom comes and goes overnight, each time by just what the conversion would mend.
    ends = [(rows.start, rows.start - 1), (rows.stop - 1, rows.stop)]
    mends = [
        abs(values[inside] - values[outside]) - abs(mended[inside] - values[outside])
        for inside, outside in ends
        if 0 <= outside < len(values) and np.isfinite(values[outside])
    ]
    sudden = bool(mends) and min(mends) > 6
    # The worst cold waves lie four deviations out for a week, or 21 °C for a fortnight. The longer
    # a stretch, the less it needs.
    root = np.sqrt(count * 52 / STEPS_PER_YEAR[step])  # of the weeks
    needed = min(0.6 + 4.2 / root if sudden else 1.5 + 5.5 / root, 6)
    return bool(far - near > needed or shift > 12 + 18 / root)


def _with_climate(values: pd.Series, step: Step) -> Element:
    if values.count() >= 3.9 * STEPS_PER_YEAR[step]:
        normal = seasonal_median(values)
        scale = spread(values - normal).to_numpy()
        # Among few years, one wrong year widens the spread; it hardly affects the daily changes.
        scale = np.fmin(scale, 2 * spread(values.diff()).to_numpy())
        return Element(values.to_numpy(), normal.to_numpy(), scale)
    curve = _seasonal_curve(values)
    size = max(MAD_TO_SD * (values - curve).abs().median(), 1)
    scale = np.fmax(size, spread(values.diff()).to_numpy())
    return Element(values.to_numpy(), curve, scale)


def _seasonal_curve(values: pd.Series) -> np.ndarray:
    """Fit a yearly wave to the two thirds of a short record that suit one best.

    With fewer than four years, a median for the time of year can hardly outvote a wrong season.
    """
    angle = 2 * np.pi * values.index.day_of_year.to_numpy() / 365.25
    waves = np.column_stack([np.ones(len(angle)), np.sin(angle), np.cos(angle)])
    known, y = waves[values.notna()], values.dropna().to_numpy()
    size, fits = len(y) * 2 // 3, []
    for start in np.linspace(0, len(y), 9, endpoint=False).astype(int):
        rows = np.roll(np.arange(len(y)), start)[:size]
        for _ in range(3):
            # The small penalty keeps the wave of a few weeks' record from swinging wildly.
            moments = known[rows].T @ known[rows] + np.diag([0, 0.5, 0.5])
            fit = np.linalg.solve(moments, known[rows].T @ y[rows])
            misfit = np.abs(y - known @ fit)
            rows = misfit.argsort()[:size]
        fits.append((misfit[rows].sum(), fit))
    return waves @ min(fits, key=lambda each: each[0])[1]


def _stretches(element: Element, mended: np.ndarray) -> list[tuple[float, slice]]:
    """List the stretches that gain much by being mended, each with its gain.

    Smoothing the jump at either end counts too, which finds the very day of the change.
    """
    values, total = element.values, np.concatenate([[0], element.gains(mended).cumsum()])
    jump = np.abs(np.diff(values))
    into, out = (
        np.pad(np.nan_to_num((jump - np.abs(left)) / element.scale[1:]).clip(-3, 3), 1)
        for left in (mended[1:] - values[:-1], values[1:] - mended[:-1])
    )
    found, parts = [], [(0, len(values))]
    while parts:
        low, high = parts.pop()
        starts, ends = (total - into)[low:high], (total + out)[low + 1 : high + 1]
        gains = ends - np.minimum.accumulate(starts)
        if gains.max(initial=0) >= 12:
            last = int(gains.argmax())
            rows = slice(low + int(starts[: last + 1].argmin()), low + last + 1)
            found.append((gains[last], rows))
            parts += [(low, rows.start), (rows.stop, high)]
    return found
