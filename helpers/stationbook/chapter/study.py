"""What a chapter shows about its study: the paper's figures, settings, headline and methods."""

from collections.abc import Mapping
from functools import cached_property
from importlib.metadata import version
from typing import Any

import pandas as pd
from IPython.display import Markdown, display

from stationbook.chapter.notebook import Notebook
from stationbook.display.verdicts import OUTCOMES, REHEARSAL, headline_table
from stationbook.display.words import Words, as_text, say
from stationbook.errors import InputError, listed
from stationbook.paths import paper_figures
from stationbook.study.outcome import Evaluation
from stationbook.study.standing import standing, variables_in
from stationbook.study.wording import count


class Chapter(Notebook):
    """A running chapter. Under ``stationbook run``, what it shows is saved in the report too.

    Any notebook can make one, in a book or not.

    Parameters
    ----------
    chapter_id : str
        The chapter's id, which begins the names of its files.
    namespace : mapping
        The notebook's ``globals()``, which hold ``station`` and perhaps ``effort``,
        ``neighbours`` and the options of ``load``.
    needs : dict, optional
        The ``variables``, ``years`` and ``step`` that a record must have. A list among the
        variables is a choice.
    paper_site : dict, optional
        The ``station``, ``start`` and ``end`` that stand for the paper's own record.

    Attributes
    ----------
    effort : str
        ``quick``, ``standard`` or ``paper``.
    store : mapping or None
        For ``backtest(store=...)``. It keeps the finished folds of a run at ``paper`` effort.
    """

    @cached_property
    def _reads(self) -> dict[str, list[str]]:
        return {}

    def keep(self, **experiments: Any) -> None:
        super().keep(**experiments)
        for name, result in experiments.items():
            self._reads[name] = variables_in(getattr(result, "features", ()))

    def paper(self, metric: str, experiment: str, target: str = "tmean") -> pd.Series:
        """The paper's own figures by model, where it prints them."""
        figures = self._draft.paper_figures if self._draft else paper_figures()
        rows = pd.read_csv(figures, encoding="utf-8").query(
            "chapter == @self.id and metric == @metric "
            "and experiment == @experiment and target == @target"
        )
        return rows.set_index("model")["value"].rename(f"paper_{metric}")

    def settings(self, settings: Mapping[str, tuple[Any, Any]]) -> None:
        """Show each setting as ``(this run's, the paper's)``."""
        rows = {name: [str(value) for value in pair] for name, pair in settings.items()}
        table = pd.DataFrame(rows, index=["This run", "The paper"]).T
        self.table(table.rename_axis("Setting"), "settings")

    def summary(self, result: Evaluation, name: str, *beside: pd.Series) -> None:
        """Show and save an evaluation's scores, the best first, and any columns ``beside`` them."""
        scores = {horizon: result.scores(horizon).join(list(beside)) for horizon in result.horizons}
        table = pd.concat(scores, names=["horizon"]) if len(scores) > 1 else scores.popitem()[1]
        table[["skill", "lower", "upper"]] *= 100
        percents = {"skill": "Skill (%)", "lower": "Lower (%)", "upper": "Upper (%)"}
        table = table.drop(columns=["n", "baseline"]).rename(columns=percents)
        self.table(table, name)

    def verdict(self, words: str) -> None:
        """Show a verdict, such as ``result.verdict``; at ``quick`` effort, as a rehearsal."""
        say(Words(f"{words} ({REHEARSAL})" if self.effort == "quick" else words))

    def conclude(self, claim: str, task: str, outcome: str, evidence: str) -> None:
        """Give the verdict on the paper's claim, which the findings and a report's front collect.

        Parameters
        ----------
        claim : str
            What the paper claims, in one sentence.
        task : str
            What kind of task that is, such as "a same-day estimate".
        outcome : {"holds", "fails", "unclear"}
            What this run found of the claim. A ``contrast``'s "better" and "worse" will do.
        evidence : str
            A sentence or two that give the figures and their uncertainty.
        """
        outcome = {"better": "holds", "worse": "fails"}.get(outcome, outcome)
        if outcome not in OUTCOMES:
            raise InputError(f"The outcome must be one of {', '.join(OUTCOMES)}, not {outcome!r}.")
        verdict = {"claim": claim, "task": task, "outcome": outcome, "evidence": str(evidence)}
        words = Markdown(f"**The paper's claim:** {as_text(claim)} **{OUTCOMES[outcome]}**")
        display(words, metadata=self._record_facts(verdict=verdict))
        self.verdict(evidence)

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
        baseline in its experiment, and has its skill against that baseline. A model that did not
        run is replaced by the best that did.
        """
        printed = self.paper(metric, recipe[0], target).get(recipe[1])
        about: dict[str, Any] = {"target": target, "metric": metric}
        about["is_midpoint"] = self.record.tmean_is_midpoint
        about["paper"] = {"model": recipe[1], "score": None if printed is None else float(printed)}
        for side, (experiment, model) in {"recipe": recipe, "past_only": past_only}.items():
            if experiment not in self._kept:
                raise InputError(f"Keep {experiment!r} first; so far: {listed(self._kept)}.")
            rows = self._kept[experiment].query("target == @target")
            found = standing(rows, model, metric, is_midpoint=self.record.tmean_is_midpoint)
            about[side] = {"experiment": experiment, **found, "reads": self._reads[experiment]}
        table = headline_table(about)
        self.table(table, "headline", digits=3, **self._record_facts(headline=about))

    def _record_facts(self, **facts: Any) -> dict[str, Any]:
        """Keep findings for a report, and return them as the output metadata that a book reads."""
        facts["station"] = self.record.title or self.record.name
        facts["rehearsal"] = self.effort == "quick"
        self.findings(**facts)
        return {"findings": facts}

    def methods(self, text: str, result: Evaluation | None = None) -> None:
        """Show the methods paragraph.

        ``text`` says what was done, in Markdown; the source of the data and the software are added
        to it. With a ``result``, the text is plain, and that evaluation's own methods follow it.
        """
        record = self.record
        if record.tmean_is_midpoint:
            text = f"Mean temperature is the midpoint of the minimum and the maximum. {text}"
        if result is not None:
            say(Words(f"{text} {result.methods} The chapter ran at {self.effort} effort.".strip()))
            return
        software = ", ".join(f"{name} {version(name)}" for name in ("stationbook", "scikit-learn"))
        say(
            f"Data for {as_text(record.name)} came from {as_text(record.source)}. "
            f"{as_text(record.credit, links=True)} Quality checks masked "
            f"{count(len(record.masked), 'value')}, and the target was never imputed. "
            f"{text} The analysis used {software}, at {self.effort} effort."
        )
