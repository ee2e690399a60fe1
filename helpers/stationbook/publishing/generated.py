"""The parts of prose pages that are written from the chapters and their results."""

import base64
import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from stationbook.chapter.contents import chapters, source
from stationbook.display.words import as_text
from stationbook.publishing import verdicts
from stationbook.publishing.verdicts import Study
from stationbook.study.wording import count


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
            f"`{entry.defaults['station']}` by default. It needs "
            f"{count(needs['years'], 'year')} of {' and '.join(names) or 'values'}"
            f"{' by day' if needs['step'] == 'day' else ''}.\n",
        ]
        rows = re.findall(r"^(\w+) = (.*?)  # (.*)$", source(entry.cells("parameters")[0]), re.M)
        own = [
            f"| `{n}` | `{value}` | {as_text(why)} |" for n, value, why in rows if n not in common
        ]
        lines += ["| Parameter | Default | Meaning |", "|---|---|---|", *own, ""] if own else []
    return "\n".join(lines)


def findings(executed: Path) -> str:
    """The book's result, its figure and each paper's verdict, from the executed chapters."""
    studies = [
        Study(entry.id, f"../notebooks/{entry.path.name}", facts)
        for entry in chapters().values()
        if (facts := _facts(executed / entry.path.name))
    ]
    if not studies:
        return "The chapters have not been executed, so there is nothing to show yet."
    blocks = [verdicts.overview(studies)]
    if drawn := verdicts.figure(studies, name_stations=True):
        png = base64.b64encode(verdicts.as_bytes(drawn, "png")).decode()
        blocks += [f"![{verdicts.alt_text(studies)}](data:image/png;base64,{png})", verdicts.KEY]
    for study in studies:
        blocks += [f"## {study.name}", verdicts.claim(study), verdicts.scores(study)]
    return "\n\n".join([*blocks, verdicts.short_names(" ".join(blocks[:1] + blocks[3:]))])


def _facts(notebook: Path) -> dict[str, Any]:
    """What ``headline`` and ``conclude`` left in the outputs of an executed notebook."""
    cells = json.loads(notebook.read_bytes())["cells"] if notebook.exists() else []
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    found = [output.get("metadata", {}).get("findings", {}) for output in outputs]
    return {key: value for facts in found for key, value in facts.items()}
