"""A weather station's clean record."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

import pandas as pd

from stationbook.errors import CannotRun, all_of
from stationbook.stations.aggregate import RULES, aggregate_days
from stationbook.stations.variables import ADJECTIVES, STEPS_PER_YEAR, VARIABLES, Step

Kind = Literal["observations", "reanalysis", "unknown"]


def _nothing_masked() -> pd.DataFrame:
    types = {"date": "datetime64[us]", "variable": str, "value": float, "reason": str}
    return pd.DataFrame(columns=list(types)).astype(types)


@dataclass(frozen=True, eq=False)
class Station:
    """A record in standard units, with an account of how it was made.

    Attributes
    ----------
    name : str
        A bundled id, a file's stem, or the station selected from a file.
    data : pandas.DataFrame
        Floats on a complete index named ``date``, one column for each variable that has values.
    step : {"day", "week", "month"}
    source : str
        Where the record came from, for display.
    credit : str
        Whom to thank for it.
    kind : {"observations", "reanalysis", "unknown"}
    notes : tuple of str
        Everything that was converted, derived or masked, in plain sentences.
    masked : pandas.DataFrame
        ``date``, ``variable``, ``value`` and ``reason`` of each value that was removed.
    tmean_is_midpoint : bool
        Whether ``tmean`` is just the midpoint of ``tmin`` and ``tmax``, told from the values.
    monthly_extremes : bool
        Whether a monthly record's ``tmin`` and ``tmax`` are the month's extremes rather than
        means of daily values.
    title : str
        The station's name for people, where its source gives one.
    """

    name: str
    data: pd.DataFrame = field(repr=False)
    step: Step = "day"
    source: str = ""
    credit: str = field(default="", repr=False)
    kind: Kind = "unknown"
    notes: tuple[str, ...] = field(default=(), repr=False)
    masked: pd.DataFrame = field(default_factory=_nothing_masked, repr=False)
    tmean_is_midpoint: bool = False
    monthly_extremes: bool = False
    title: str = ""

    @property
    def kept(self) -> list[str]:
        """The columns of `data` that are no standard variable, and were carried unconverted."""
        return [name for name in self.data.columns if name not in VARIABLES]

    def coverage(self) -> pd.DataFrame:
        """Describe how much there is of each variable.

        Returns
        -------
        pandas.DataFrame
            By variable: its ``first`` and ``last`` date, the ``years``' worth of values, and the
            ``percent`` of the whole record's rows on which it is present.
        """
        present = self.data.notna()
        table = {
            "first": present.idxmax(),
            "last": present[::-1].idxmax(),
            "years": present.sum() / STEPS_PER_YEAR[self.step],
            "percent": 100 * present.mean(),
        }
        return pd.DataFrame(table).rename_axis("variable")

    def weekly(self) -> Self:
        """Return the record by week, dated by Mondays; a weekly record is returned as it is.

        A week needs five days, and a total all seven.
        """
        return self._by("week", extremes=False)

    def monthly(self, extremes: bool = False) -> Self:
        """Return the record by month; a monthly record is returned as it is.

        A month is blank when 11 or more days are missing, or 5 or more in a row; a total needs
        every day.

        Parameters
        ----------
        extremes : bool
            Take ``tmin`` and ``tmax`` as the month's extremes instead of means of daily values.
        """
        return self._by("month", extremes)

    def require(self, *variables: str, years: float = 0, step: Step | None = None) -> Self:
        """Return this station if it has what an analysis needs.

        Parameters
        ----------
        *variables : str
            Variables that must be present.
        years : float
            Years' worth of rows on which they must all be present. A shortfall of 2% is
            forgiven, so that ten years with a few gaps count as ten.
        step : {"day", "week", "month"}, optional
            The coarsest step that will do. Days can make weeks or months; weeks cannot make months.

        Raises
        ------
        CannotRun
            Saying in one sentence what is lacking.
        """
        if step and self.step not in ("day", step):
            wanted = "daily" if step == "day" else f"daily or {ADJECTIVES[step]}"
            raise CannotRun(
                f"This needs {wanted} values, but {self.name} has {ADJECTIVES[self.step]} ones."
            )
        if lacking := [name for name in variables if name not in self.data]:
            raise CannotRun(f"This needs {all_of(lacking)}, which {self.name} does not have.")
        rows = self.data[list(variables)].dropna() if variables else self.data.dropna(how="all")
        held = len(rows) / STEPS_PER_YEAR[self.step]
        if held < 0.98 * years:
            raise CannotRun(
                f"This needs {years:g} year{'s' * (years != 1)} of "
                f"{all_of(variables) or 'values'}, but {self.name} has {int(held * 10) / 10}."
            )
        return self

    def _by(self, step: Step, extremes: bool) -> Self:
        if self.require(step=step).step == step:
            return self
        data = aggregate_days(self.data, step, extremes).dropna(axis="columns", how="all")
        if data.empty:
            raise CannotRun(f"This needs complete {step}s, and {self.name} has none.")
        return replace(
            self,
            data=data.loc[data.first_valid_index() : data.last_valid_index()],
            step=step,
            notes=(*self.notes, f"Days were summarised by {step}. {RULES[step]}"),
            tmean_is_midpoint=self.tmean_is_midpoint and not extremes,
            monthly_extremes=extremes,
        )
