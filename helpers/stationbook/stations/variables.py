"""The variables that a station can hold, with their units, limits and summaries."""

import math
from dataclasses import dataclass
from typing import Literal

How = Literal["mean", "sum", "max", "min", "direction"]
Step = Literal["day", "week", "month"]

AIR = ["tmean", "tmin", "tmax"]
STEPS_PER_YEAR: dict[Step, float] = {"day": 365.25, "week": 365.25 / 7, "month": 12}
ADJECTIVES: dict[Step, str] = {"day": "daily", "week": "weekly", "month": "monthly"}


@dataclass(frozen=True)
class Variable:
    """What is known about one variable.

    Attributes
    ----------
    label, unit : str
        For axes and tables.
    low, high : float
        The range of possible daily values, a little beyond the world records.
    how : {"mean", "sum", "max", "min", "direction"}
        How days are summarised over a week or a month.
    can_stick : bool
        Whether a long run of one value means a stuck sensor. A dry spell does not.
    """

    label: str
    unit: str
    low: float
    high: float
    how: How = "mean"
    can_stick: bool = False


VARIABLES: dict[str, Variable] = {
    "tmean": Variable("Mean temperature", "°C", -90, 50, can_stick=True),
    "tmin": Variable("Minimum temperature", "°C", -95, 46, can_stick=True),
    "tmax": Variable("Maximum temperature", "°C", -90, 60, can_stick=True),
    "dewpoint": Variable("Dew point", "°C", -98, 38, can_stick=True),
    "humidity": Variable("Relative humidity", "%", 0, 100, can_stick=True),
    "cloud": Variable("Cloud cover", "%", 0, 100),
    "precipitation": Variable("Precipitation", "mm", 0, 1900, "sum"),
    "wind": Variable("Wind speed", "m/s", 0, 75, can_stick=True),
    "wind_max": Variable("Highest wind speed", "m/s", 0, 105, "max", can_stick=True),
    "gust": Variable("Highest gust", "m/s", 0, 120, "max", can_stick=True),
    "wind_direction": Variable("Wind direction", "degrees", 0, 360, "direction"),
    "gust_direction": Variable("Gust direction", "degrees", 0, 360, "direction"),
    "pressure": Variable("Station pressure", "hPa", 300, 1100, can_stick=True),
    "sea_level_pressure": Variable("Sea-level pressure", "hPa", 860, 1095, can_stick=True),
    "radiation": Variable("Solar radiation", "MJ/m² a day", 0, 50, can_stick=True),
    "sunshine": Variable("Sunshine", "hours", 0, 24, "sum"),
    "soil_moisture": Variable("Soil moisture", "fraction", 0, 1),
    # Tidal rivers flow backwards, and artesian wells stand above the ground.
    "streamflow": Variable("Streamflow", "m³/s", -20_000, 400_000),
    "groundwater_depth": Variable("Depth to groundwater", "m", -100, 1500),
    "weather_code": Variable("Weather code", "WMO category", 0, 99, "max"),
}


def variable(name: str) -> Variable:
    """Describe any column of a station. A kept column has no limits, and is averaged."""
    return VARIABLES.get(name) or Variable(name, "as given", -math.inf, math.inf)
