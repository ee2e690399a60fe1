"""The parts of prose pages that are written from the chapters and their results."""

import base64
import io
import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from stationbook.chapter.contents import Entry, chapters, source
from stationbook.display import style
from stationbook.display.words import as_text, label, name_of

Headline = tuple[Entry, dict[str, Any], pd.DataFrame]


def fill_in(page: str, executed: Path) -> str:
    writers = {"findings": lambda: findings(executed), "parameters": parameters}
    return re.sub(r"<!-- generated: (\w+) -->", lambda found: writers[found[1]](), page)


def parameters() -> str:
    """Each chapter's needs, and a table of the parameters that not all of them have."""
    entries = list(chapters().values())
    common = set.intersection(*(set(entry.defaults) for entry in entries))
    lines = []
    for entry in entries:
        needs = entry.about["needs"]
        names = [" or ".join(f"`{v}`" for v in np.atleast_1d(need)) for need in needs["variables"]]
        lines += [
            f"## `{entry.id}`\n",
            f"[{entry.title}](../../notebooks/{entry.path.name}) runs on "
            f"`{entry.defaults['station']}` by default. It needs {needs['years']} years of "
            f"{' and '.join(names)}"
            f"{' by day' * (needs['step'] == 'day')}.\n",
        ]
        rows = re.findall(r"^(\w+) = (.*?)  # (.*)$", source(entry.cells("parameters")[0]), re.M)
        own = [
            f"| `{n}` | `{value}` | {as_text(why)} |" for n, value, why in rows if n not in common
        ]
        lines += ["| Parameter | Default | Meaning |", "|---|---|---|", *own, ""] if own else []
    return "\n".join(lines)


def findings(executed: Path) -> str:
    """One table and one figure from the ``headline`` of each executed study."""
    studies = [found for entry in chapters().values() if (found := _headline(entry, executed))]
    if not studies:
        return "The chapters have not been executed, so there is nothing to show yet."
    lines = ["| Study | " + " | ".join(studies[0][2]["Score"]) + " |", "|---" * 6 + "|"]
    for entry, about, table in studies:
        metric = table.columns[-1]
        cells = [f"**{value:.3f}**<br>{name_of(m)}" for m, value in table[["model", metric]].values]
        study = f"[{label(entry.id)}](../notebooks/{entry.path.name})"
        lines.append(
            f"| {study}: {label(metric)} of {name_of(about['target'])}, "
            f"here at {as_text(about['station'])} | {' | '.join(cells)} |"
        )
    alt = "The table as bars: a panel for each study, with the paper's own score outlined."
    return "\n".join([*lines, "", f"![{alt}](data:image/png;base64,{_bars(studies)})"])


def _headline(entry: Entry, executed: Path) -> Headline | None:
    for cell in json.loads((executed / entry.path.name).read_bytes())["cells"]:
        for output in cell.get("outputs", []):
            if about := output.get("metadata", {}).get("headline"):
                return entry, about, pd.DataFrame(about["rows"], columns=about["columns"])
    return None


def _bars(studies: list[Headline]) -> str:
    style.use()
    figure = Figure(figsize=(8, 1.9 * len(studies)))
    axes = figure.subplots(len(studies), squeeze=False)[:, 0]
    for ax, (entry, about, table) in zip(axes, studies, strict=True):
        metric = table.columns[-1]
        colours = list(map(style.colour, table["model"]))
        bars = ax.barh(table["Score"], table[metric], color=["white", *colours[1:]], ec=colours)
        texts = [f"{value:.3f}  {name_of(m)}" for m, value in table[["model", metric]].values]
        ax.bar_label(bars, texts, padding=3, fontsize=8)
        better = "higher" if metric == "r2" else "lower"
        ax.set_title(f"{label(entry.id)}, here at {about['station']}", parse_math=False)
        ax.set_xlabel(f"{label(metric)}; {better} is better")
        ax.margins(x=0.4)
        ax.invert_yaxis()
        ax.grid(axis="y", visible=False)
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return base64.b64encode(png.getvalue()).decode()
