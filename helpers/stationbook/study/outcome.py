"""What ``evaluate`` and ``judge`` return."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from stationbook.display.words import LEVEL, Words
from stationbook.errors import InputError, listed
from stationbook.evaluation.significance import Metric, skill_test
from stationbook.evaluation.summary import absolute_errors, summarise
from stationbook.stations.station import Station
from stationbook.study import wording

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The result of a test. A notebook shows it whole; ``print`` gives its words and its table.

    Attributes
    ----------
    predictions : pandas.DataFrame
        ``target, model, horizon, fold, date, observed, predicted, lower, upper``.
    station : Station
    settings : pandas.DataFrame
        Each model's settings, as read from the estimator, and what a search chose.
    notes : tuple of str
        What bears on the scores: test days that were lost, a break in the record.
    features : tuple of str
    training : pandas.DatetimeIndex or None
        The training dates of the first fold; None for predictions made elsewhere.
    forward : bool
        Whether every test came after its training dates.
    hindsight : bool
        Whether the features were allowed to read the future.
    found : dict of str to list
        What ``inspect`` returned for each model, horizon by horizon and fold by fold.
    """

    predictions: pd.DataFrame
    station: Station
    settings: pd.DataFrame
    notes: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    split: Any = None
    training: pd.DatetimeIndex | None = None
    forward: bool = True
    hindsight: bool = False
    unit: str = "°C"
    found: dict[str, list[Any]] = field(default_factory=dict)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """By ``horizon`` and ``model``: ``n, mae, rmse, r2, bias, baseline, skill, lower, upper,
        p_value``.

        ``baseline`` is the strongest one at that horizon. ``skill`` is the share of its MAE that
        is removed, with a 95% interval. Within a horizon, p-values are Holm-corrected.
        """
        simple = set(self.predictions["model"].unique()).difference(self.models)
        table = summarise(self.predictions, simple)
        return table.assign(hindsight=True) if self.hindsight else table

    @property
    def models(self) -> list[str]:
        """The names of the models, without the baselines."""
        return list(self.settings.index)

    @property
    def horizons(self) -> list[int]:
        return sorted(self.predictions["horizon"].unique().tolist())

    @property
    def target(self) -> str:
        return self.predictions["target"].iloc[0]

    @property
    def test_days(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.predictions["date"].unique()).sort_values()

    def scores(self, horizon: int | None = None) -> pd.DataFrame:
        """The summary at one horizon (by default the first), by model, the lowest MAE first."""
        return self.summary.loc[self._horizon(horizon)].sort_values("mae", kind="stable")

    def best(self, horizon: int | None = None, metric: Metric = "mae") -> str:
        """The model with the lowest MAE, or RMSE; a baseline only if there is no model."""
        ranked = self.scores(horizon).sort_values(metric, kind="stable").index
        return next((name for name in ranked if name in self.models), ranked[0])

    def contrast(
        self,
        model: str | None = None,
        against: str | None = None,
        horizon: int | None = None,
        metric: Metric = "mae",
    ) -> pd.Series:
        """One model (by default the best) against another (by default the strongest baseline).

        With ``metric="rmse"``, that is the error on which both are picked and tested.

        Returns
        -------
        pandas.Series
            ``model`` and ``against``; their ``mae`` and ``against_mae``, or the same for ``rmse``;
            ``skill``, ``lower``, ``upper`` and ``p_value``; and the ``outcome``: "better", "worse"
            or "unclear". In MAE against the strongest baseline, the p-value is the summary's
            corrected one.
        """
        horizon, scores = self._horizon(horizon), self.scores(horizon)
        model = model or self.best(horizon, metric)
        against = against or scores[metric].drop(self.models).idxmin()
        if absent := [name for name in (model, against) if name not in scores.index]:
            raise InputError(f"There is no model {listed(absent)}, only {listed(scores.index)}.")
        rows = self.predictions[self.predictions["horizon"] == horizon]
        if metric == "rmse":
            loss = absolute_errors(rows, power=2)
            test = skill_test(loss[model], loss[against], horizon)
            test |= {key: 1 - (1 - test[key]) ** 0.5 for key in ("skill", "lower", "upper")}
        elif against == scores["baseline"].iloc[0]:
            test = scores.loc[model, ["skill", "lower", "upper", "p_value"]].to_dict()
        else:
            loss = absolute_errors(rows)
            test = skill_test(loss[model], loss[against], horizon)
        ours, theirs = scores.loc[[model, against], metric]
        clear = "better" if ours < theirs else "worse"
        about = {"model": model, "against": against, metric: ours, f"against_{metric}": theirs}
        return pd.Series(
            about | test | {"outcome": clear if test["p_value"] < LEVEL else "unclear"}
        )

    def compare(
        self,
        model: str | None = None,
        against: str | None = None,
        horizon: int | None = None,
        metric: Metric = "mae",
    ) -> Words:
        """``contrast`` as a sentence, which can come out either way."""
        contrast = self.contrast(model, against, horizon, metric)
        return Words(wording.caveat(self) + wording.sentence(self, contrast))

    @property
    def verdict(self) -> Words:
        """For each horizon: does the best model beat the strongest baseline, and its runner-up?"""
        return Words(wording.verdict(self))

    @property
    def sample(self) -> Words:
        """Which dates trained and tested, on which features, followed by the notes."""
        return Words("\n\n".join([wording.sample(self), *self.notes]))

    @property
    def methods(self) -> Words:
        """A paragraph for a paper's methods."""
        return Words(wording.methods(self))

    def plot(self, which: str = "skill") -> "Axes":
        """Draw ``"skill"``, ``"errors"``, ``"series"`` or ``"scatter"`` on a new pyplot figure."""
        import matplotlib.pyplot as plt

        from stationbook.study.pictures import draw

        return draw(self, which, plt.figure).axes[0]

    def save(self, folder: str | Path) -> Path:
        """Write ``index.html``, with its figures, tables and predictions, and return its path.

        Saving again replaces those files, unless one has been changed since.
        """
        from stationbook.study.saving import save

        return save(self, Path(folder).expanduser())

    def _horizon(self, horizon: int | None) -> int:
        if horizon is not None and horizon not in self.horizons:
            raise InputError(f"Horizon {horizon} was not tested, only {self.horizons}.")
        return self.horizons[0] if horizon is None else horizon

    def __repr__(self) -> str:
        table = wording.score_table(self).to_string(index=False)
        return "\n\n".join([wording.title(self), self.verdict, table, self.sample])

    def _repr_html_(self) -> str:
        from stationbook.study.saving import in_a_cell

        return in_a_cell(self)
