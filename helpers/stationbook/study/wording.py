"""An evaluation in words, all of them read from what really ran."""

from importlib.metadata import version
from math import comb
from typing import TYPE_CHECKING

import pandas as pd

from stationbook.display.words import LEVEL, label, listing, name_of, p_text, title_of
from stationbook.errors import all_of
from stationbook.evaluation.splits import InSample
from stationbook.stations.variables import ADJECTIVES
from stationbook.study.settings import describe

if TYPE_CHECKING:
    from stationbook.study.outcome import Evaluation

MOST_NAMED = 12


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def ahead(result: "Evaluation", horizon: int) -> str:
    step = result.station.step
    return f"{count(horizon, step)} ahead" if horizon else f"Same {step}"


def title(result: "Evaluation") -> str:
    hindsight = ", with hindsight" if result.hindsight else ""
    return f"{label(result.target)} at {result.station.name}{hindsight}"


def with_unit(result: "Evaluation", text: str) -> str:
    return f"{text} ({result.unit})" if result.unit else text


def caveat(result: "Evaluation") -> str:
    """What must stand beside any score that is not that of an honest test; else nothing."""
    caveats = ["With hindsight, so no forecast could score this. "] if result.hindsight else []
    if isinstance(result.split, InSample):
        caveats.append("Tested on its own training rows, so this measures fit, not skill. ")
    elif not result.forward:
        caveats.append("The split mixes earlier and later dates, which a forecast cannot do. ")
    return "".join(caveats)


def _in_a_sentence(model: str) -> str:
    return (
        f"the {name_of(model)}" if model in ("midpoint", "magnus", "calendar") else name_of(model)
    )


def sentence(result: "Evaluation", contrast: pd.Series) -> str:
    """One model against another, with the evidence."""
    ours, theirs = title_of(contrast["model"]), _in_a_sentence(contrast["against"])
    metric = "rmse" if "rmse" in contrast else "mae"
    error, other = contrast[[metric, f"against_{metric}"]]
    digits = 2 if abs(error - other) >= 0.02 else 3
    errors = f"{metric.upper()} {error:.{digits}f} against {other:.{digits}f} {result.unit}".strip()
    if pd.isna(contrast["skill"]):
        return f"{ours} cannot beat {theirs}, which is exact here ({errors})."
    claims = {
        "better": f"{ours} beats {theirs}",
        "worse": f"{ours} is worse than {theirs}",
        "unclear": f"{ours} and {theirs} cannot be told apart",
    }
    evidence = f"95% interval {interval(contrast)}, {p_text(contrast['p_value'])}"
    if contrast["outcome"] == "unclear" and contrast["lower"] * contrast["upper"] > 1e-12:
        evidence += " once the number of models tried is allowed for"
    return (
        f"{claims[contrast['outcome']]}: {errors}, a skill of "
        f"{_percent(contrast['skill'])} ({evidence})."
    )


def interval(row: pd.Series) -> str:
    if row["lower"] == -float("inf"):
        return "unbounded"
    return f"{_percent(row['lower'])} to {_percent(row['upper'])}"


def _percent(share: float) -> str:
    return f"{round(share, 9) + 0.0:+,.{1 if abs(share) < 1 else 0}%}"


def verdict(result: "Evaluation") -> str:
    paragraphs = []
    for horizon in result.horizons:
        scores = result.scores(horizon)
        ranked = [name for name in scores.index if name in result.models]
        baseline = scores["baseline"].iloc[0]
        text = f"{ahead(result, horizon)}, the strongest baseline is {_in_a_sentence(baseline)}"
        if ranked:
            text += f". {sentence(result, result.contrast(ranked[0], baseline, horizon))}"
        else:
            text += f", with an MAE of {scores['mae'].iloc[0]:.2f} {result.unit}".rstrip() + "."
        if len(ranked) > 1:
            # The leading pair was picked from all the pairs, and is held to that standard.
            p = result.contrast(ranked[0], ranked[1], horizon)["p_value"] * comb(len(ranked), 2)
            lead = "is clearly ahead of" if p < LEVEL else "cannot be told apart from"
            text += (
                f" {title_of(ranked[0])} has the lowest MAE of the {len(ranked)} models, and "
                f"{lead} the next, {name_of(ranked[1])} ({p_text(min(p, 1))})."
            )
        paragraphs.append(caveat(result) + text)
    return "\n\n".join(paragraphs)


def _span(dates: pd.DatetimeIndex, step: str) -> str:
    return f"{count(len(dates), step)} from {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}"


def sample(result: "Evaluation") -> str:
    step, folds = result.station.step, result.predictions["fold"].nunique()
    tested = _span(result.test_days, step)
    if result.summary["n"].nunique() > 1:
        tested += " (not all of them at every horizon)"
    if result.training is None:
        return f"The predictions were scored on {tested}. The baselines learned from earlier dates."
    if folds == 1:
        fitted = _span(result.training, step)
        if len(result.horizons) > 1:
            fitted += f" (at horizon {result.horizons[0]}; a few fewer further ahead)"
        split = f"The models were fitted on {fitted} and tested on {tested}."
    else:
        split = (
            f"The models were tested on {tested}, in {folds:,} folds of {describe(result.split)}; "
            f"the first was fitted on {count(len(result.training), step)}."
        )
    names = list(map(str, result.features))
    if len(names) > MOST_NAMED:
        names[MOST_NAMED - 2 :] = [f"{len(names) - MOST_NAMED + 2} more"]
    return f"{split} They read {count(len(result.features), 'feature')}: {all_of(names)}."


def methods(result: "Evaluation") -> str:
    station = result.station
    horizons = all_of([ahead(result, horizon).lower() for horizon in result.horizons])
    simple = [name for name in result.predictions["model"].unique() if name not in result.models]
    sentences = [
        f"{ADJECTIVES[station.step].capitalize()} {name_of(result.target)} at {station.name} was "
        f"predicted {horizons.replace('same', 'for the same')}.",
        f"The observations came from {station.source}. {station.credit}" if station.source else "",
        f"Quality checks masked {count(len(station.masked), 'value')}, and the target was never "
        "imputed.",
    ]
    if result.training is None:
        sentences.append(f"The predictions ({all_of(result.models)}) were made elsewhere.")
    elif result.models:
        models = "; ".join(map(_model, result.settings.itertuples()))
        sentences.append(f"The models and their settings were: {models}.")
    sentences.append(sample(result))
    if result.hindsight:
        sentences.append("The features were allowed to read later values (hindsight).")
    elif result.training is not None:
        sentences.append("Changing later values of the record moved no feature.")
    if result.forward and result.training is not None:
        sentences.append("Each fit used only targets known when its first prediction was made.")
    sentences += [
        f"The baselines, scored on the same dates, were {listing(simple)}.",
        "Skill is the share of the strongest baseline's mean absolute error (MAE) that a model "
        "removed. Differences were tested with a Diebold-Mariano test that allows for "
        "autocorrelation, with Holm's correction over the models at each horizon; the 95% "
        "intervals invert that test and are uncorrected.",
        f"The analysis used Stationbook {version('stationbook')} and scikit-learn "
        f"{version('scikit-learn')}.",
    ]
    return " ".join(" ".join(sentences).split())


def _model(row: tuple[str, ...]) -> str:
    name, settings, *chose = row
    return f"{name}, {settings}" + (f", which chose {chose[0]}" if any(chose) else "")


def score_table(result: "Evaluation") -> pd.DataFrame:
    """The summary as text, as a paper would print it."""
    rows = []
    for horizon in result.horizons:
        for name, row in result.scores(horizon).iterrows():
            tested = name != row["baseline"] and pd.notna(row["skill"])
            rows.append(
                {
                    "Horizon": horizon,
                    "Model": title_of(name) + (" *" if name == row["baseline"] else ""),
                    "N": f"{row['n']:,}",
                    with_unit(result, "MAE"): f"{row['mae']:.3f}",
                    with_unit(result, "RMSE"): f"{row['rmse']:.3f}",
                    "R²": f"{row['r2']:z.3f}",
                    with_unit(result, "Bias"): f"{row['bias']:+z.2f}",
                    "Skill": _percent(row["skill"]) if tested else "",
                    "95% interval": interval(row) if tested else "",
                    "P": p_text(row["p_value"]).lstrip("p= ") if tested else "",
                }
            )
    return pd.DataFrame(rows).astype(str)


def score_caption(result: "Evaluation") -> str:
    return (
        f"{caveat(result)}Scores for {name_of(result.target)}, by horizon in "
        f"{result.station.step}s. Skill is the share of the MAE of the strongest baseline (*) that "
        "is removed. P-values are Holm-corrected within each horizon."
    )
