"""Refusing inputs that hold the answer. They would give a fine backtest and a poor forecast."""

import pandas as pd

from stationbook.errors import InputError
from stationbook.evaluation.misdated import FEWEST_DAYS, days_early
from stationbook.stations.station import Station
from stationbook.stations.variables import AIR

# No forecast comes closer than both of these: °C on day 1 and for each day more, and a share of
# persistence's error. At Magdeburg and Seoul, day 1 leaves 0.9 to 1.5 °C, and 40 to 60%.
BEST_ERROR, GROWTH, BEST_SHARE = 0.55, 0.12, 0.35
NOT_A_FORECAST = (
    "It looks like a reanalysis or observations, which are not known beforehand. Give forecasts "
    "as they were issued."
)


def check_neighbour(record: Station, neighbour: Station) -> None:
    """Refuse a neighbour whose rows hold the weather of later days."""
    for name in AIR:
        if name not in record.data or name not in neighbour.data:
            continue
        if days := days_early(record.data[name], neighbour.data[name]):
            raise InputError(
                f"The dates of the neighbour {neighbour.name} seem to run {_days(days)} early, or "
                f"those of {record.name} late: its {name} changes in step with ours of "
                f"{_days(days)} later, which would tell the backtest the answer. Mend the dates, "
                "or leave the neighbour out."
            )


def check_guidance(table: pd.DataFrame, y: pd.Series) -> None:
    """Refuse guidance under the wrong dates, or too good to be a forecast."""
    by_date = table.iloc[:, 0].unstack("horizon").dropna(thresh=2)
    copied = len(by_date) >= FEWEST_DAYS and (by_date.std(axis=1) < 0.01).mean() > 0.9
    for horizon, rows in table.groupby("horizon"):
        rows = rows.droplevel("horizon").reindex(y.index)
        errors = rows.rsub(y, axis=0)
        error = errors.iloc[:, 0].dropna()
        if len(error) < FEWEST_DAYS:
            continue
        if days := days_early(y, rows.iloc[:, 0]):
            raise InputError(
                f"The guidance fits the weather of {_days(days)} after its dates. Its date should "
                "be the day predicted, not the day of issue."
            )
        persistence = y.diff(horizon)[error.index].std()
        least = min(BEST_ERROR + GROWTH * (horizon - 1), BEST_SHARE * persistence)
        least *= 1 - 1.5 / len(error) ** 0.5  # A few weeks may be easy by luck.
        # Any column may hold the answer, or the model's error.
        paired = rows.loc[error.index]
        explained = pd.concat([error, paired], axis=1).corr().iloc[0, 1:].fillna(0) ** 2
        spread = errors.std().clip(upper=error.std() * (1 - explained).clip(lower=0) ** 0.5)
        spread = spread[paired.count() >= FEWEST_DAYS]
        if spread.min() < least:
            raise InputError(
                f"The guidance is too good to have been a forecast: {_days(horizon)} ahead, its "
                f"{spread.idxmin()} gives the station's {y.name} to {spread.min():.2f} °C, "
                f"bias aside, where no weather model gets under {least:.2f}. {NOT_A_FORECAST}"
            )
        if copied and error.std() < 0.8 * persistence:
            raise InputError(
                "The guidance is too good to have been a forecast: it gives a date the same value "
                f"at every horizon. {NOT_A_FORECAST}"
            )


def _days(count: int) -> str:
    return "a day" if count == 1 else f"{count} days"
