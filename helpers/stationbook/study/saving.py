"""An evaluation as a page, and as files for a paper."""

import base64
import io
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import jinja2
import pandas as pd

from stationbook.display.words import label
from stationbook.errors import InputError
from stationbook.results.files import to_csv
from stationbook.results.owned import OwnedFolder
from stationbook.study import wording
from stationbook.study.pictures import PICTURES, draw

if TYPE_CHECKING:
    from stationbook.study.outcome import Evaluation

LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "°": r"$^\circ$",
    "²": "$^2$",
    "³": "$^3$",
}


def save(result: "Evaluation", path: Path) -> Path:
    folder = OwnedFolder(path)
    if folder.is_ours("index.html") and not (path / "tables" / "summary.csv").exists():
        raise InputError(f"{path} holds a report or a book. Choose another folder.")
    files = {"methods.txt": f"{result.methods}\n", "predictions.csv": to_csv(result.predictions)}
    tables = {
        "summary": (result.summary, wording.score_table(result), wording.score_caption(result))
    }
    if result.training is not None and result.models:
        shown = result.settings.rename(index=label).reset_index().rename(columns=str.capitalize)
        tables["settings"] = (
            result.settings,
            shown,
            "The models, where they differ from the defaults.",
        )
    for name, (exact, shown, caption) in tables.items():
        files[f"tables/{name}.csv"] = to_csv(exact, index=True)
        files[f"tables/{name}.tex"] = _latex(shown, caption, name)
        files[f"tables/{name}.html"] = _render("table", table=shown, caption=caption)
    captions = {name: picture.__doc__ for name, picture in PICTURES.items()}
    page = {"result": result, "title": wording.title(result), "tables": tables, "figures": captions}
    files["index.html"] = _render("page", **page)

    with TemporaryDirectory() as scratch:
        staging = Path(scratch)
        for name in ("tables", "figures"):
            (staging / name).mkdir()
        for name, text in files.items():
            (staging / name).write_bytes(text.encode())
        for name in PICTURES:
            figure = draw(result, name)
            figure.savefig(staging / "figures" / f"{name}.png", dpi=200)
            figure.savefig(
                staging / "figures" / f"{name}.pdf", dpi=200, metadata={"CreationDate": None}
            )
        folder.publish(staging)
    return path / "index.html"


def in_a_cell(result: "Evaluation") -> str:
    """The verdict, the table, one figure and the sample, for a notebook to show."""
    png = io.BytesIO()
    draw(result, "skill").savefig(png, format="png", dpi=100)
    table, caption = wording.score_table(result), wording.score_caption(result)
    image = base64.b64encode(png.getvalue()).decode()
    return _render("cell", result=result, table=table, caption=caption, image=image)


def _render(part: str, **facts: Any) -> str:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("stationbook.study", ""), autoescape=True
    )
    return pages.get_template("evaluation.html").render(part=part, **facts).strip() + "\n"


def _latex(table: pd.DataFrame, caption: str, name: str) -> str:
    """A table for ``\\input``, which needs no package."""

    def text(value: str) -> str:
        escaped = "".join(LATEX.get(sign, sign) for sign in " ".join(value.split()))
        return re.sub(r"(?:^|(?<= ))-(?=\d)", "$-$", escaped)

    def line(cells: Any) -> str:
        return "{}" + " & ".join(map(text, cells)) + r" \\"

    wide = table.map(len).max() > 40
    room = 0.75 / max(wide.sum(), 1)
    columns = [
        rf"p{{{room:.2f}\linewidth}}"
        if wide[key]
        else "l"
        if key in ("Model", "Settings", "Chose")
        else "r"
        for key in table
    ]
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\scriptsize\setlength{\tabcolsep}{2.5pt}",
        rf"\caption{{{text(caption)}}}\label{{tab:{name}}}",
        rf"\begin{{tabular}}{{{''.join(columns)}}}",
        *[r"\hline", line(table.columns), r"\hline"],
        *map(line, table.to_numpy()),
        *[r"\hline", r"\end{tabular}", r"\end{table}"],
    ]
    return "\n".join(lines) + "\n"
