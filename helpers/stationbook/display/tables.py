"""Tables as a reader wants them: named in words, with units, sensibly rounded."""

import re
from functools import partial
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from stationbook.display.words import label

# Columns whose cells are ids.
NAMED = ("model", "variable", "target")


def to_html(table: pd.DataFrame, digits: int = 2, file: str = "") -> str:
    """The table as HTML in which every label and cell is plain text.

    ``file`` is the name under which a report has it as CSV, so that its page can link to that.
    """
    shown = table.astype(object)
    for position, column in enumerate(table.columns):
        keys = column if isinstance(column, tuple) else (column,)
        cells = shown.iloc[:, position].map(partial(_cell, keys=keys, digits=digits))
        shown.isetitem(position, cells)
    for axis in ("index", "columns"):
        for level, name in enumerate(getattr(table, axis).names):
            if name != "station":  # A station called "n" or "tree" keeps its name.
                shown = shown.rename(_heading, axis=axis, level=level)
    # Row labels become ordinary columns, which spares the header an empty second row.
    named = not isinstance(table.index, pd.RangeIndex) or table.index.name is not None
    shown.columns.names = [None] * shown.columns.nlevels
    if named:
        names = [label(name) or " " for name in table.index.names]
        shown = shown.reset_index(names=names, allow_duplicates=True)
    with pd.option_context("display.max_colwidth", None):
        html = shown.to_html(
            index=False, border=0, classes="stationbook tex2jax_ignore mathjax_ignore"
        )
    levels = table.index.nlevels if named else 0
    is_text = [True] * levels + [_is_text(column) for _, column in table.items()]
    html = re.sub(r"<tr.*?</tr>", lambda row: _row(row[0], levels or 1, is_text), html, flags=re.S)
    return html.replace("<table", f'<table data-file="{escape(file)}"', 1) if file else html


def _is_text(column: pd.Series) -> bool:
    return any(isinstance(value, str) for value in column)


def _row(html: str, names: int, is_text: list[bool]) -> str:
    """A row whose first cells name it, with words to the left and numbers unbroken."""
    cells, position = [], 0
    for tag, span, text in re.findall(r'<(t[hd])(?: colspan="(\d+)")?[^>]*>(.*?)</\1>', html, re.S):
        attributes = f' colspan="{span}"' if span else ""
        if tag == "th":
            attributes += ' scope="col"'
        elif position < names:
            tag, attributes = "th", ' scope="row"'
        styles = (
            ["text-align: center"] if span else ["text-align: left"] if is_text[position] else []
        )
        if re.match(r"(&lt; |\d{4}-)\d", text):
            styles.append("white-space: nowrap")
        if styles:
            attributes += f' style="{"; ".join(styles)}"'
        cells.append(f"<{tag}{attributes}>{text}</{tag}>")
        position += int(span or 1)
    return f"<tr>{''.join(cells)}</tr>"


def _heading(key: Any) -> Any:
    return f"{key:%Y-%m-%d}" if isinstance(key, pd.Timestamp) else label(key)


def _cell(value: Any, keys: tuple[Any, ...], digits: int) -> str:
    def named(*endings: str) -> bool:
        return any(str(key).endswith(endings) for key in keys)

    if isinstance(value, list):
        return ", ".join(_cell(item, keys, digits) for item in value)
    if np.ndim(value) == 0 and pd.isna(value):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, pd.Timestamp):
        return _heading(value)
    if isinstance(value, int | np.integer):
        return f"{value:,}" if abs(int(value)) >= 10_000 else str(value)
    if not isinstance(value, float | np.floating):
        return str(label(value) if named(*NAMED) else value)
    if named("p_value"):
        return "< 0.001" if value < 0.001 else f"{value:.3f}"
    return f"{value:z,.{digits + named('r2')}f}".replace("-", "−")
