"""What every chapter's notebook does around its study: check, read, show and keep."""

import io
import os
import pickle
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from typing import Any, TypeVar

import joblib
import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display

from stationbook.chapter import contents, exercises
from stationbook.display import style, tables
from stationbook.display.words import as_text, name_of, say
from stationbook.evaluation.scores import score, stack
from stationbook.models.baselines import BASELINES
from stationbook.paths import DATA
from stationbook.results import drafts
from stationbook.results import files as result_files
from stationbook.stations.bundled import catalogue
from stationbook.stations.loading import load
from stationbook.stations.neighbours import load_neighbour, neighbour_sources
from stationbook.stations.station import Station
from stationbook.stations.variables import ADJECTIVES

T = TypeVar("T")


class Chapter:
    """A running chapter. Under ``stationbook run``, what it shows is saved in the report too.

    Parameters
    ----------
    chapter_id : str
        The id in the notebook's metadata.
    namespace : mapping
        The notebook's ``globals()``, in which the parameters are checked.

    Attributes
    ----------
    store : mapping or None
        For ``backtest(store=...)``. It keeps the finished folds of a run at ``paper`` effort.
    """

    def __init__(self, chapter_id: str, namespace: Mapping[str, Any]) -> None:
        self._entry, self._namespace = contents.chapter(chapter_id), namespace
        # A saved notebook lacks the parameters that were added since, which take their defaults.
        defaults = self._entry.defaults
        self._parameters = {name: namespace.get(name, defaults[name]) for name in defaults}
        # papermill only warns of a name that the notebook lacks, so read the cell that it added.
        added = [cell for cell in namespace.get("In", []) if cell.startswith("# Parameters\n")]
        self._entry.check(contents.assignments("".join(added[-1:])) | self._parameters)
        self._options = {name: self._parameters[name] for name in contents.READING_OPTIONS}
        self._kept: dict[str, pd.DataFrame] = {}

        folder = os.environ.get(drafts.DRAFT_VARIABLE)
        self._draft = drafts.Draft(folder) if folder else None
        self._stations = pickle.loads(self._draft.stations.read_bytes()) if self._draft else {}
        resumable = self._parameters["effort"] == "paper"
        self.store = drafts.FoldStore(self._draft.folds) if self._draft and resumable else None
        if address := os.environ.get(drafts.SCHEDULER_VARIABLE):
            from distributed import Client

            self._client = Client(address)
            joblib.parallel_config(backend="dask")
        style.use()

    def read_station(self) -> Station:
        """Load the ``station`` parameter, check the chapter's needs, and say what record it is."""
        source = str(self._parameters["station"])
        record = self._stations.get(source) or load(source, **self._options)
        self._record = self._entry.require(record)
        first, last = record.data.index[[0, -1]]
        kind = {"observations": "observations", "reanalysis": "reanalysis values"}
        site = self._entry.about.get("paper_site", {}).get("station")
        if site is None:
            relation = ""
        elif source == site:
            relation = "This is a reanalysis of the paper's site, not the paper's own file."
        elif source in catalogue().index:
            relation = "This is another place, not the paper's data, so the scores will differ."
        else:
            relation = "This record was supplied for this run; it is not taken to be the paper's."
        say(
            f"**This page ran on {as_text(record.name)}**: {ADJECTIVES[record.step]} "
            f"{kind.get(record.kind, 'values')} from {first:%Y-%m-%d} to {last:%Y-%m-%d}, at "
            f"`{self._parameters['effort']}` effort. {relation}\n\n"
            f"Source: {as_text(record.source)}. {as_text(record.credit, links=True)}"
        )
        return record

    def read_neighbours(self) -> list[Station]:
        """Load the stations in the ``neighbours`` parameter."""
        own, wanted = str(self._parameters["station"]), self._parameters["neighbours"]
        if self._draft:
            return [self._stations[key] for key in wanted]
        return [load_neighbour(source, self._options) for source in neighbour_sources(own, wanted)]

    def by_effort(self, quick: T, standard: T, paper: T) -> T:
        """The setting for this run's ``effort``."""
        return {"quick": quick, "standard": standard, "paper": paper}[self._parameters["effort"]]

    def paper(self, metric: str, experiment: str, target: str = "tmean") -> pd.Series:
        """The paper's own figures by model, where it prints them."""
        rows = _paper_figures().query(
            "chapter == @self._entry.id and metric == @metric "
            "and experiment == @experiment and target == @target"
        )
        return rows.set_index("model")["value"].rename(f"paper_{metric}")

    def figure(self, name: str, alt: str) -> None:
        """Show and save the current figure; ``alt`` describes it for those who cannot see it."""
        figure, png, pdf = plt.gcf(), io.BytesIO(), io.BytesIO()
        figure.savefig(png, format="png")
        if self._draft:
            figure.set_layout_engine("none")
            figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
            self._draft.save_figure(f"{self._entry.id}_{name}", png.getvalue(), pdf.getvalue())
        plt.close(figure)
        display({"image/png": png.getvalue(), "text/plain": alt}, raw=True)

    def table(
        self, table: pd.DataFrame | pd.Series, name: str, digits: int = 2, **metadata: Any
    ) -> None:
        """Show a table with readable labels and ``digits`` decimals, and save it in full."""
        table = pd.DataFrame(table)
        if self._draft:
            self._draft.save_table(f"{self._entry.id}_{name}", table)
        shown = {"text/html": tables.to_html(table, digits), "text/plain": table.to_string()}
        display(shown, raw=True, metadata=metadata)

    def settings(self, settings: Mapping[str, tuple[Any, Any]]) -> None:
        """Show each setting as ``(this run's, the paper's)``."""
        rows = {name: [str(value) for value in pair] for name, pair in settings.items()}
        table = pd.DataFrame(rows, index=["This run", "The paper"]).T
        self.table(table.rename_axis("Setting"), "settings")

    def keep(self, **experiments: pd.DataFrame) -> None:
        """Add backtests, each under its experiment's id, to the result files."""
        self._kept |= experiments

    def headline(
        self,
        metric: str,
        *,
        recipe: tuple[str, str],
        past_only: tuple[str, str],
        target: str = "tmean",
    ) -> None:
        """Show the study in one small table, which the book's findings page collects.

        ``recipe`` is the kept ``(experiment, model)`` that matches the paper's headline, and
        ``past_only`` is one that uses only past information. Each is followed by the strongest
        baseline in its experiment.
        """
        paper = self.paper(metric, recipe[0], target).get(recipe[1])
        rows = [("The paper's headline", *recipe, paper)]
        for what, rival, (experiment, model) in [
            ("The same recipe here", "Strongest simple baseline", recipe),
            ("With only past information", "Strongest baseline there", past_only),
        ]:
            kept = self._kept[experiment]
            scores = score(kept[kept["target"] == target])
            best = scores.filter(BASELINES, axis=0)["rmse" if metric == "r2" else metric].idxmin()
            rows += [
                (what, experiment, model, scores.loc[model, metric]),
                (rival, experiment, best, scores.loc[best, metric]),
            ]
        table = pd.DataFrame(rows, columns=["Score", "experiment", "model", metric])
        about: dict[str, Any] = {"station": self._record.name, "target": target}
        about |= {"columns": list(table), "rows": table.to_numpy(object, na_value=None).tolist()}
        self.table(table.set_index("Score"), "headline", digits=3, headline=about)

    def methods(self, text: str) -> None:
        """End the chapter: show its methods paragraph, and write out the kept predictions.

        ``text`` says what was done; the source of the data and the software are added to it.
        """
        record = self._record
        software = ", ".join(f"{name} {version(name)}" for name in ("stationbook", "scikit-learn"))
        say(
            f"Data for {as_text(record.name)} came from {as_text(record.source)}. "
            f"{as_text(record.credit, links=True)} Quality checks masked {len(record.masked):,} "
            f"value{'s' * (len(record.masked) != 1)}, and the target was never imputed. "
            + f"{name_of('tmean').capitalize()} is the midpoint of the minimum and the maximum. "
            * record.tmean_is_midpoint
            + f"{text} The analysis used {software}, at {self._parameters['effort']} effort."
        )
        if self._draft and self._kept:
            predictions = stack(**self._kept).dropna(subset="observed")
            predictions = predictions.assign(chapter=self._entry.id)
            # A millionth of a degree is plenty, and makes the file half the size.
            predictions = predictions.round(dict.fromkeys(result_files.PREDICTION_COLUMNS[-4:], 6))
            scores = score(predictions, by=["chapter", "experiment", "target", "horizon", "model"])
            scores = scores.reset_index().assign(
                station=record.name, effort=self._parameters["effort"]
            )
            result_files.write_predictions(self._draft.output, predictions, scores)

    def check(self, name: str) -> None:
        """Say whether the variable ``name`` holds the right answer to its exercise."""
        say(exercises.mark(self._entry, name, self._namespace))


@cache
def _paper_figures() -> pd.DataFrame:
    return pd.read_csv(DATA / "paper_figures.csv", encoding="utf-8")
