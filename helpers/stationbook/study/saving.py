"""An evaluation as a page, and as files for a paper."""

import base64
import io
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import jinja2
import pandas as pd

from stationbook.display.words import title_of
from stationbook.errors import InputError
from stationbook.results.files import to_csv
from stationbook.results.owned import OwnedFolder
from stationbook.study import wording
from stationbook.study.pictures import PICTURES, draw

if TYPE_CHECKING:
    from stationbook.study.outcome import Evaluation

WORDS = ("Model", "Settings", "Chose")
GREEK = "alpha beta gamma delta epsilon eta theta lambda mu nu rho sigma tau phi omega"
LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "(": r"(\allowbreak{}",
    "=": r"=\allowbreak{}",
    "°": r"$^\circ$",
    "²": "$^2$",
    "³": "$^3$",
    **{sign: f"$\\{name}$" for sign, name in zip("αβγδεηθλμνρστφω", GREEK.split(), strict=True)},
}


def save(result: "Evaluation", path: Path) -> Path:
    folder = OwnedFolder(path)
    if folder.is_ours("index.html") and not (path / "tables" / "summary.csv").exists():
        raise InputError(f"{path} holds a report or a book. Choose another folder.")
    if folder.is_ours("tables/settings.csv") and result.training is None:
        raise InputError(f"{path} holds a study of your own models. Choose another folder.")
    files = {"methods.txt": f"{result.methods}\n", "predictions.csv": to_csv(result.predictions)}
    tables = {
        "summary": (result.summary, wording.score_table(result), wording.score_caption(result))
    }
    if result.training is not None and result.models:
        shown = result.settings.rename(index=title_of).reset_index().rename(columns=str.capitalize)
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
    return (
        pages.get_template("evaluation.html").render(part=part, words=WORDS, **facts).strip() + "\n"
    )


def _text(value: str) -> str:
    escaped = "".join(LATEX.get(sign, sign) for sign in " ".join(value.split()))
    return re.sub(r"(?:^|(?<= ))-(?=\d)", "$-$", escaped)


def _latex(table: pd.DataFrame, caption: str, name: str) -> str:
    """A table for ``\\input``, which needs no package and fits an article's line."""
    blocks = {"": table}
    if "Horizon" in table:
        groups = table.groupby(["Horizon", "N"], sort=False)
        blocks = {f"Horizon {horizon}, N = {n}": rows for (horizon, n), rows in groups}
        table = table.drop(columns=["Horizon", "N"])
    widths = {"Model": 0.2, "Settings": 0.5, "Chose": 0.24} if "Settings" in table else {}
    columns = [
        rf"p{{{widths[key]}\linewidth}}" if key in widths else "l" if key in WORDS else "r"
        for key in table
    ]
    # A unit goes under its heading.
    headings = [r"\\".join(map(_text, re.split(r" (?=\()", key))) for key in table]
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\scriptsize\sloppy\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{_text(caption)}}}\label{{tab:{name}}}\smallskip",
        rf"\begin{{tabular}}{{{''.join(columns)}}}",
        r"\hline",
        " & ".join(rf"\shortstack[r]{{\strut {heading}}}" for heading in headings) + r" \\",
    ]
    for title, rows in blocks.items():
        lines.append(r"\hline")
        if title:
            lines.append(rf"\multicolumn{{{len(columns)}}}{{l}}{{\emph{{{title}}}}} \\")
        # The braces keep a leading star from joining the line break before it.
        lines += ["{}" + " & ".join(map(_text, row)) + r" \\" for row in rows[list(table)].values]
    return "\n".join([*lines, r"\hline", r"\end{tabular}", r"\end{table}", ""])
