"""The studies' verdicts as Markdown, for the book's findings and for a report's front page."""

import io
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from stationbook.display.verdicts import REHEARSAL, SIDES, Facts, advantages, skill_text
from stationbook.display.words import as_text, label, name_of
from stationbook.errors import all_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KEY = (
    "**Skill** is the share of the strongest simple baseline's mean absolute error (MAE) that the "
    "paper's winning model removes, on the same test dates. At 0 it only matches that baseline, "
    "and at −100% its error is twice as large. Lines are 95% intervals, and a result is "
    "clear if its line does not reach 0."
)
CLAIMS = {"holds": "holds", "fails": "does not hold", "unclear": "cannot be decided"}
CONTESTS = {
    "better": "clearly beats its strongest simple baseline",
    "unclear": "cannot be told from that baseline",
    "worse": "is clearly worse than that baseline",
    "identity": "has nothing to learn, since the baseline is exact,",
}
SHORT_NAMES = {
    "MLP": "a multilayer perceptron, a small neural network",
    "M5P": "a decision tree with a linear model in each leaf",
    "SVR": "support vector regression, linear or with a kernel",
    "XGBoost": "a sum of many small decision trees",
    "ARIMA": "a classical linear model of a series' own past",
    "KNN": "the mean of the most similar training days",
    "PLS": "partial least squares",
    "OLS": "ordinary least squares",
    "LSTM": "a neural network for sequences",
    "RMSE": "the root mean squared error, which weighs large misses more than the MAE does",
    "R²": "the share of the variance explained, so that higher is better",
}


class Study(NamedTuple):
    """A chapter that recorded a ``headline``, a ``verdict`` or both, and the link to its page."""

    id: str
    link: str
    facts: Facts

    @property
    def name(self) -> str:
        return as_text(label(self.id))

    @property
    def headline(self) -> Facts:
        return self.facts.get("headline", {})

    @property
    def verdict(self) -> Facts:
        return self.facts.get("verdict", {})


def overview(studies: Sequence[Study]) -> str:
    """All the verdicts in one paragraph: the papers' claims, and then their skill."""
    sentences = []
    if claims := {study.name: study.verdict["outcome"] for study in studies if study.verdict}:
        sentences.append(f"**The paper's own claim** {_tally(claims, CLAIMS)}.")
    openings = {
        "recipe": "Run **as the paper ran it**, the winning model",
        "past_only": "Given **only past information**, it",
    }
    for key, opening in openings.items():
        if found := {s.name: contest(s.headline[key]) for s in studies if s.headline}:
            sentences.append(f"{opening} {_tally(found, CONTESTS)}.")
    forecasts = {s.name: s.headline["past_only"] for s in studies if s.headline}
    winners = [name for name, side in forecasts.items() if contest(side) == "better"]
    if len(forecasts) > 1 and winners:
        best = max(winners, key=lambda name: forecasts[name]["skill"])
        sentences.append(
            f"The most that any of these forecasts clearly gains is {best}'s skill of "
            f"{skill_text(forecasts[best])}."
        )
    if quick := [study.name for study in studies if study.facts["rehearsal"]]:
        sentences.append(f"{REHEARSAL.removesuffix('.')} of {all_of(quick)}.")
    return " ".join(sentences)


def contest(side: Facts) -> str:
    """How one side of a headline fared against its baseline: a key of ``CONTESTS``."""
    return "identity" if side["identity"] else side["outcome"]


def _tally(outcomes: dict[str, str], wording: dict[str, str]) -> str:
    parts: list[str] = []
    for outcome, words in wording.items():
        if names := [name for name in outcomes if outcomes[name] == outcome]:
            words = words if parts else words.replace("that base", "its strongest simple base")
            share = f"{len(names)} of the {len(outcomes)} studies" if not parts else len(names)
            where = (
                f"in the {names[0]} study"
                if len(outcomes) == 1
                else f"in {share} ({all_of(names)})"
            )
            parts.append(f"{words} {where}")
    return "; it ".join(parts)


def claim(study: Study) -> str:
    """The paper's claim, its kind of task, and the verdict with its evidence."""
    if not (verdict := study.verdict):
        return f"[The chapter]({study.link}) gives no verdict on its paper's claim."
    rehearsal = f" ({REHEARSAL})" if study.facts["rehearsal"] else ""
    return (
        f"*{as_text(verdict['claim'])}* The task is {as_text(verdict['task'])}.\n\n"
        f"**At {as_text(study.facts['station'])}, the claim {CLAIMS[verdict['outcome']]}.** "
        f"{as_text(verdict['evidence'])}{rehearsal} [Read the chapter]({study.link})."
    )


def scores(study: Study) -> str:
    """A list of the paper's own score and of both sides of the headline, each with its baseline."""
    if not (headline := study.headline):
        return ""
    metric, _, unit = label(headline["metric"]).partition(" ")

    def value(score: float | None, form: str = ".3f") -> str:
        return "none" if score is None else f"{score:{form}} {unit.strip('()')}".strip()

    lines, paper = [], headline["paper"]
    if paper["score"] is not None:
        lines.append(
            f"- **The paper, at its own site:** {metric} {value(paper['score'], 'g')} for "
            f"{as_text(name_of(headline['target']))}, with {as_text(name_of(paper['model']))}."
        )
    for key, what in SIDES.items():
        side, extra = headline[key], advantages(headline[key])
        had = f" Unlike a forecast, it has {', and '.join(extra)}." if extra else ""
        if _scores_disagree(side, headline["metric"]):
            had += f" The MAE and the {metric} put the two in opposite orders."
        lines.append(
            f"- **{what}** (the experiment “{as_text(name_of(side['experiment']))}”): "
            f"{metric} {value(side['score'])} with "
            f"{as_text(name_of(side['model']))}, "
            f"against {value(side['baseline_score'])} for the strongest baseline "
            f"({as_text(name_of(side['baseline']))}). Skill in MAE {skill_text(side)}.{had}"
        )
    recipe, past = ([int(headline[key][end][:4]) for end in ("first", "last")] for key in SIDES)
    if max(abs(one - other) for one, other in zip(recipe, past, strict=True)) > 1:
        lines.append(
            "\nThose two were tested on different years, {}–{} and {}–{}, and some years are "
            "harder than others. Compare their skills, not their errors.".format(*recipe, *past)
        )
    return "\n".join(lines)


def _scores_disagree(side: Facts, metric: str) -> bool:
    if side["identity"] or side["score"] is None:
        return False
    gain = (side["baseline_score"] - side["score"]) * (-1 if metric == "r2" else 1)
    return gain * side["skill"] < 0


def short_names(text: str) -> str:
    """What each abbreviation in the ``text`` stands for."""
    used = [
        f"**{name}** is {what}."
        for name, what in SHORT_NAMES.items()
        if re.search(rf"\b{name}", text)
    ]
    return " ".join(used)


def figure(studies: Sequence[Study], *, name_stations: bool = False) -> "Figure | None":
    """The studies on one scale of skill, if any has a headline."""
    headlines = {
        label(study.id)
        + (f", rerun at {study.facts['station']}" if name_stations else "")
        + (" (rehearsal)" if study.facts["rehearsal"] else ""): study.headline
        for study in studies
        if study.headline
    }
    if not headlines:
        return None
    # A report with no study yet need not wait for matplotlib.
    from stationbook.display.skill_scale import skill_scale

    return skill_scale(headlines)


def as_bytes(drawn: "Figure", kind: str) -> bytes:
    content = io.BytesIO()
    metadata: dict[str, Any] = {"CreationDate": None} if kind == "pdf" else {}
    drawn.savefig(content, format=kind, dpi=125, metadata=metadata)
    return content.getvalue()


def alt_text(studies: Sequence[Study]) -> str:
    each = [
        f"{study.name}: {skill_text(study.headline['recipe'])} for the recipe, and "
        f"{skill_text(study.headline['past_only'])} with only past information."
        for study in studies
        if study.headline
    ]
    return " ".join(["Skill against the strongest baseline.", *each])


def table(studies: Sequence[Study]) -> pd.DataFrame:
    """A row for each side of each headline, beside the verdict on the claim."""
    return pd.DataFrame(
        {"chapter": study.id, "claim": study.verdict.get("outcome"), "side": key}
        | {name: value for name, value in study.headline[key].items() if name != "reads"}
        | {"metric": study.headline["metric"], "rehearsal": study.facts["rehearsal"]}
        for study in studies
        if study.headline
        for key in SIDES
    )
