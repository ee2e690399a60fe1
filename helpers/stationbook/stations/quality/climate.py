"""What is usual in a record, estimated so that its faults hardly count."""

import numpy as np
import pandas as pd

PARTS = 24  # of a year
MAD_TO_SD = 1.4826


def seasonal_median(values: pd.Series) -> pd.Series:
    """Return each row's median for the time of year, over however many years there are."""
    season = (values.index.day_of_year.to_numpy() - 1) / 366
    present = values.notna().to_numpy()
    if not present.any():
        return values
    part = (season[present] * PARTS).astype(np.uint8)
    sizes = np.bincount(part)
    groups = np.split(values.to_numpy()[present][part.argsort(kind="stable")], sizes.cumsum()[:-1])
    full = np.flatnonzero(sizes >= np.median(sizes[sizes > 0]) / 3)
    middles = np.bincount(part, season[present])[full] / sizes[full]
    medians = [np.sort(groups[each])[sizes[each] // 2] for each in full]
    return pd.Series(np.interp(season, middles, medians, period=1), values.index)


def spread(departures: pd.Series) -> pd.Series:
    """Return each row's standard deviation for the time of year, leaning on the whole year's."""
    size = departures.abs()
    own = size.count() / (size.count() + 10 * PARTS)
    blend = own * seasonal_median(size) + (1 - own) * size.median()
    return (MAD_TO_SD * blend).clip(lower=0.5)


def excess(errors: pd.Series) -> pd.Series:
    """Say how far out in the record's own tail, on its own side, each error lies.

    The unit is the distance from the 90th percentile to the 98th, and the count starts at the 98th.
    In an exponential tail each unit is five times rarer than the last. So a climate of sudden hot
    winds, whose tail is long, is allowed more than a steady one.
    """
    if not errors.count():
        return errors
    low, lower, higher, high = np.quantile(errors.dropna(), [0.02, 0.1, 0.9, 0.98])
    least = max((higher - lower) / 4, 1e-6)
    above, below = (
        (errors - high) / max(high - higher, least),
        (low - errors) / max(lower - low, least),
    )
    return np.maximum(above, below)


def runs(values: pd.Series) -> pd.Series:
    """Number the runs of one value."""
    return values.ne(values.shift()).cumsum()
