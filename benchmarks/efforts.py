"""Each study's verdict across stations, and whether effort changes what it measures.

A chapter is run from its own cells, less those tagged ``aside``, with only the models that its
headline and verdict need. A verdict alone also does without the cells tagged ``headline``. Each
command prints rows of the tables in book/manual/replication.md.
"""

import ast
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import click
import matplotlib.pyplot as plt
import pandas as pd
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from stationbook.chapter import Chapter
from stationbook.chapter.contents import chapter, source, tags
from stationbook.display.words import label
from stationbook.evaluation.significance import block_bootstrap
from stationbook.stations.bundled import catalogue

NEEDED = {
    "lisbon": ["linear", "ridge", "lasso", "svr", "mlp"],
    "zonguldak": ["linear", "svr"],
    "gharbia": ["linear", "additive_regression", "random_subspace", "m5p", "svr"],
    "crary": ["tree", "quantile_tree", "gradient_boosting", "random_forest", "svr"],
    "keosauqua": ["ridge", "xgboost"],
}


@dataclass
class Run:
    """What a chapter found and kept, and whether ``paper`` effort would set anything otherwise."""

    facts: dict[str, Any] = field(default_factory=dict)
    kept: dict[str, pd.DataFrame] = field(default_factory=dict)
    differs: bool = False

    def watch(self, running: Chapter) -> None:
        """Take the place of the chapter's result files, and spare it its figures."""
        by_effort, keep = running.by_effort, running.keep

        def choose(quick: Any, standard: Any, paper: Any) -> Any:
            self.differs |= repr(standard) != repr(paper)
            return by_effort(quick, standard, paper)

        def note(**experiments: Any) -> None:
            keep(**experiments)
            self.kept |= {key: getattr(it, "predictions", it) for key, it in experiments.items()}

        spies = {"by_effort": choose, "keep": note, "findings": self.facts.update}
        vars(running).update(spies, figure=lambda *_: plt.close("all"))

    def score(self, side: str) -> tuple[float, float, float]:
        """A headline score, and its 95% interval from resampling runs of test dates."""
        headline = self.facts["headline"]
        rows = self.kept[headline[side]["experiment"]]
        for key in ("model", "horizon", "target"):
            rows = rows[rows[key] == (headline | headline[side])[key]]
        error, observed = rows["predicted"] - rows["observed"], rows["observed"]
        parts = {"absolute": error.abs(), "squared": error**2, "y": observed, "yy": observed**2}
        means = block_bootstrap(pd.DataFrame(parts).groupby(rows["date"]).mean())
        draws = {
            "mae": means["absolute"],
            "rmse": means["squared"] ** 0.5,
            "r2": 1 - means["squared"] / (means["yy"] - means["y"] ** 2),
        }[headline["metric"]]
        return headline[side]["score"], draws.quantile(0.025), draws.quantile(0.975)


def play(study: str, until: set[str], **parameters: Any) -> Run:
    """Run a chapter with these parameters, as far as the cells that give those facts."""
    shell, run = InteractiveShell.instance(), Run()
    names = shell.user_ns
    shell.reset()
    skipped = {"aside", "headline"} - until
    for cell in chapter(study).notebook["cells"]:
        if cell["cell_type"] != "code" or not skipped.isdisjoint(tags(cell)):
            continue
        for statement in ast.parse(source(cell)).body:
            fresh = "chapter" not in names
            with capture_output():
                exec(ast.unparse(statement), names)
            if fresh and "chapter" in names:
                run.watch(names["chapter"])
        if "parameters" in tags(cell):
            names.update(parameters)
        if "models" in tags(cell):
            names["models"] = {key: names["models"][key] for key in NEEDED[study]}
        if until <= run.facts.keys():
            break
    return run


def row(*cells: Any) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


studies = click.option(
    "--chapter", "chosen", multiple=True, default=list(NEEDED), type=click.Choice(list(NEEDED))
)


@click.group(help=__doc__)
def main() -> None:
    plt.switch_backend("agg")


@main.command()
@click.argument("stations", nargs=-1)
@studies
def verdicts(stations: tuple[str, ...], chosen: tuple[str, ...]) -> None:
    """The verdict at standard effort, by default at every bundled station."""
    for study in chosen:
        outcomes: Counter[str] = Counter()
        for station in stations or catalogue().index:
            verdict = play(study, {"verdict"}, station=station).facts["verdict"]
            outcomes[verdict["outcome"]] += 1
            row(label(study), station, verdict["outcome"], verdict["evidence"])
        row(label(study), dict(outcomes))


@main.command()
@click.argument("stations", nargs=-1, required=True)
@studies
@click.option("--start", default="", help="The first year to read, which shortens the work.")
def compare(stations: tuple[str, ...], chosen: tuple[str, ...], start: str) -> None:
    """Each score at standard effort with its interval, then at paper effort; and both verdicts.

    Exits with 1 if a score at paper effort is outside that interval, or a verdict is reversed.
    """
    agree, wanted = True, {"verdict", "headline"}
    for study in chosen:
        for station in stations:
            standard = play(study, wanted, station=station, start=start)
            paper = standard
            if standard.differs:
                paper = play(study, wanted, station=station, start=start, effort="paper")
            cells = []
            for side in ("recipe", "past_only"):
                (score, low, high), (full, *_) = standard.score(side), paper.score(side)
                cells += [f"{score:.3f} ({low:.3f}–{high:.3f})"]
                cells += [f"{full:.3f}" if standard.differs else "same"]
                agree &= low <= full <= high
            outcomes = [run.facts["verdict"]["outcome"] for run in (standard, paper)]
            agree &= set(outcomes) != {"holds", "fails"}
            row(label(study), label(station), *cells, ", ".join(outcomes))
    raise SystemExit(0 if agree else 1)


if __name__ == "__main__":
    main()
