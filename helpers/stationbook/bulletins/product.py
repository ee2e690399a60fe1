"""A finished forecast, as a table, as text and as a picture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure
from scipy.optimize import isotonic_regression

from stationbook.bulletins.wording import bulletin
from stationbook.display import forecasts as pictures
from stationbook.display import style
from stationbook.errors import InputError
from stationbook.forecasting.chances import Threshold, chance, verify
from stationbook.forecasting.issuing import OURS, standing
from stationbook.forecasting.planning import LEVEL
from stationbook.stations.variables import VARIABLES

COLUMNS = [
    *["station", "target", "issued", "date", "horizon", "predicted", "lower", "upper"],
    *["persistence", "climatology", "backtest_mae"],
]
ORDER = ["tmin", "tmean", "tmax"]
PICTURES, MOST_PANELS = (".png", ".jpg", ".jpeg", ".pdf", ".svg"), 12
RECENT_DAYS = 14


@dataclass(frozen=True, eq=False)
class Forecast:
    """One target at one station, from the day ``issued``. Printed, it is the command's bulletin.

    Attributes
    ----------
    table : pandas.DataFrame
        By ``horizon``, as ``issue`` returns it, with ``guidance`` and chances if they were asked
        for. With ``since`` it has a row for each day ``issued`` and horizon, and ``observed``.
    notes : tuple of str
        What a reader should be told.
    past : pandas.DataFrame
        The scored forecasts since ``test_start``, as ``backtest``'s table: the model ``forecast``
        and its baselines. With ``since``, they are the table's own.
    observed : pandas.Series
        The record of the target.
    """

    station: str
    target: str
    issued: pd.Timestamp
    test_start: pd.Timestamp
    table: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...]
    past: pd.DataFrame = field(repr=False)
    observed: pd.Series = field(repr=False)
    credit: str = field(default="", repr=False)
    thresholds: Mapping[str, Threshold] = field(default_factory=dict, repr=False)

    def rows(self) -> pd.DataFrame:
        """The table with the columns of ``stationbook forecast --csv``."""
        rows = self.table.reset_index().assign(station=self.station, target=self.target)
        rows["issued"] = rows.get("issued", self.issued)
        return rows.filter([*COLUMNS, "guidance", *self.thresholds, "observed"])

    @property
    def scores(self) -> pd.DataFrame:
        """By horizon: ``past``'s ``n``, ``mae`` and ``coverage``, and skill against a baseline."""
        return standing(self.past).drop(columns=["first", "persistence_mae"])

    @property
    def verification(self) -> dict[str, pd.DataFrame]:
        """For each column of chances, what ``verify`` finds in ``past``."""
        ours = self.past[self.past["model"] == OURS]
        return {
            name: verify(ours, self.observed, **limit.as_keyword)
            for name, limit in self.thresholds.items()
        }

    def with_chances(self) -> Self:
        found = {name: chance(self.table, **t.as_keyword) for name, t in self.thresholds.items()}
        return replace(self, table=self.table.assign(**found))

    def __str__(self) -> str:
        return bulletin(self)


def in_order(forecasts: Sequence[Forecast]) -> list[Forecast]:
    """One station's targets, moved where need be so that ``tmin <= tmean <= tmax`` on each date.

    Those that cross meet at their mean, weighted by how sure each is. An interval moves with its
    forecast. Replayed forecasts are paired by their day of issue as well.
    """
    if len(forecasts) < 2:
        return list(forecasts)
    tables = {
        each.target: each.table.set_index(list(each.table.filter(["issued", "date"])))
        for each in sorted(forecasts, key=lambda each: ORDER.index(each.target))
    }
    values = pd.DataFrame({name: rows["predicted"] for name, rows in tables.items()})
    widths = pd.DataFrame({name: rows["upper"] - rows["lower"] for name, rows in tables.items()})
    mended = values.copy()
    for key in values.index[(values < values.cummax(axis=1)).any(axis=1)]:
        row = values.loc[key].dropna()
        weights = widths.loc[key][row.index].clip(lower=1e-3) ** -2
        mended.loc[key, list(row.index)] = isotonic_regression(row, weights=weights).x
    done = []
    for each in forecasts:
        new = mended[each.target].reindex(tables[each.target].index).to_numpy()
        if (shift := new - each.table["predicted"].to_numpy()).any():
            bounds = {side: each.table[side] + shift for side in ("lower", "upper")}
            note = (
                f"On {(shift != 0).sum()} of these days, {each.target} was moved by up to "
                f"{abs(shift).max():.1f} °C, to keep the minimum, mean and maximum in order."
            )
            table = each.table.assign(predicted=new, **bounds)
            each = replace(each, table=table, notes=(*each.notes, note)).with_chances()
        done.append(each)
    return done


def check_picture(path: str | Path, panels: int = 1) -> None:
    """Refuse a picture that could not be saved, before the work of forecasting is done."""
    if Path(path).suffix.lower() not in PICTURES:
        raise InputError(f"The picture's name must end in one of {', '.join(PICTURES)}: {path}")
    if not Path(path).parent.is_dir():
        raise InputError(f"There is no folder {Path(path).parent} to save the picture in.")
    if panels > MOST_PANELS:
        raise InputError(f"One picture holds up to {MOST_PANELS} forecasts, not {panels}.")


def draw(forecasts: Sequence[Forecast], path: str | Path) -> None:
    """Save the newest issue of each forecast in one picture, one under another."""
    newest = [
        rows[rows["issued"] == rows["issued"].max()] for rows in map(Forecast.rows, forecasts)
    ]
    heights = [pictures.poster_inches(len(rows)) for rows in newest]
    with mpl.rc_context():
        style.use()
        figure = Figure(figsize=(4.5, sum(heights)))
        panels = figure.subfigures(len(forecasts), squeeze=False, height_ratios=heights)[:, 0]
        for panel, each, rows in zip(panels, forecasts, newest, strict=True):
            issued = rows["issued"].iloc[0]
            title = f"{VARIABLES[each.target].label}, issued {issued:%a %d %b %Y}"
            guided = rows.filter(["guidance"]).notna().any(axis=1)
            partly = "Days without a cross rest on the station's own record alone. "
            pictures.poster(
                panel,
                f"{each.station if len(each.station) <= 36 else '…' + each.station[-35:]}\n{title}",
                f"{partly if 0 < guided.mean() < 1 else ''}Made with Stationbook. {each.credit}",
                each.observed.loc[:issued].tail(RECENT_DAYS),
                rows,
                LEVEL,
                {name: limit.value for name, limit in each.thresholds.items()},
            )
        try:
            figure.savefig(path, dpi=240)
        except OSError as error:
            raise InputError(f"Cannot save the picture {path}: {error.strerror}.") from error
