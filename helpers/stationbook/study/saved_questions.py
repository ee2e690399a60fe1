"""The results of a run on several stations, as questions to put to them as a network."""

from collections.abc import Sequence

import numpy as np

from stationbook.display.words import label, name_of
from stationbook.errors import CannotRun, InputError, all_of
from stationbook.evaluation.network import Question, on_shared_period, station_losses
from stationbook.models.baselines import BASELINES
from stationbook.results import read_predictions, read_scores


def saved_questions(
    folder: str, wanted: Sequence[str], usual: Sequence[str] = ()
) -> tuple[dict[str, Question], list[str]]:
    """Each experiment at its shortest horizon, on the test dates that the most stations share.

    Parameters
    ----------
    folder : str
        The ``--out`` of ``stationbook run``.
    wanted : list of str
        Experiments, as in ``lisbon/day_ahead``. With none, those of ``usual`` that the folder
        holds are taken; failing those, all that have a baseline.

    Returns
    -------
    questions : dict of str to Question
        One for each experiment and target, whose reference is its strongest baseline.
    notes : list of str
        A sentence on each: its stations and dates, or why it was passed over.
    """
    scores = read_scores(folder)
    held = scores[scores["model"].isin(BASELINES)]
    held = list((held["chapter"] + "/" + held["experiment"]).unique())
    chosen = np.ravel(wanted).tolist() or [key for key in usual if key in held] or held
    if not set(chosen) <= set(held):
        raise InputError(f"experiments must be among those with a baseline: {', '.join(held)}.")
    questions, notes = {}, []
    for chapter, experiment in (key.split("/", 1) for key in chosen):
        rows = read_predictions(folder, chapter)
        rows = rows[rows["experiment"] == experiment]
        for target, table in rows[rows["horizon"] == rows["horizon"].min()].groupby("target"):
            title = f"{label(chapter)}, {name_of(experiment)}, {name_of(target)}"
            try:
                table = on_shared_period(table)
                mae = station_losses(table).mean().groupby("model").mean()
            except InputError as reason:
                notes.append(f"{title}: passed over. {reason}")
                continue
            key = f"{chapter}_{experiment}_{target}"
            questions[key] = Question(title, table, mae.filter(BASELINES).idxmin())
            absent = sorted(set(scores["station"]) - set(table["station"].unique()))
            notes.append(
                f"{title}: {table['station'].nunique()} stations, from "
                f"{table['date'].min():%Y-%m-%d} to {table['date'].max():%Y-%m-%d}. Without such "
                f"results for those dates: {all_of(absent) or 'none'}."
            )
    if not questions:
        raise CannotRun(" ".join(["This needs results that two stations share.", *notes[:1]]))
    return questions, notes
