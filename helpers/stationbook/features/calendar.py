"""Predictors made from dates and angles."""

import numpy as np
import pandas as pd

QUARTERS = ["Dec–Feb", "Mar–May", "Jun–Aug", "Sep–Nov"]


def circular(values: pd.Series, period: float) -> pd.DataFrame:
    """Sine and cosine of a quantity that wraps round, as ``<name>_sin`` and ``<name>_cos``.

    Parameters
    ----------
    values : pandas.Series
        A named series, such as a wind direction or a month.
    period : float
        One full turn in the same unit: 360 for degrees, 12 for months.
    """
    angle = 2 * np.pi * values / period
    return pd.DataFrame({f"{values.name}_sin": np.sin(angle), f"{values.name}_cos": np.cos(angle)})


def calendar_terms(dates: pd.DatetimeIndex, harmonics: int = 1) -> pd.DataFrame:
    """Annual harmonics of the day of the year: ``day_sin``, ``day_cos``, ``day2_sin``, ...

    Harmonic ``k`` turns ``k`` times in 365.25 days.
    """
    day = dates.day_of_year.to_numpy()
    waves: dict[str, np.ndarray] = {}
    for k in range(1, harmonics + 1):
        name, angle = f"day{k if k > 1 else ''}", 2 * np.pi * np.arange(367) / (365.25 / k)
        waves |= {f"{name}_sin": np.sin(angle)[day], f"{name}_cos": np.cos(angle)[day]}
    return pd.DataFrame(waves, index=dates)


def season(dates: pd.DatetimeIndex | pd.Series) -> pd.Categorical:
    """The meteorological season of each date, named by its months so that it holds anywhere."""
    codes = pd.DatetimeIndex(dates).month % 12 // 3
    return pd.Categorical.from_codes(codes, QUARTERS, ordered=True)
