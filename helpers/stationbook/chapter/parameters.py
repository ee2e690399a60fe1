"""A notebook's parameters: reading them from a cell, writing them into one, and checking them."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from stationbook.errors import InputError

EFFORTS = ("quick", "standard", "paper")
KINDS = {bool: "true or false", int: "a whole number", float: "a number", list: "a list"}


def _literals(code: str) -> Iterator[tuple[str, Any, ast.expr]]:
    for line in ast.parse(code).body:
        match line:
            case (
                ast.Assign(targets=[ast.Name(name)], value=node)
                | ast.AnnAssign(target=ast.Name(name), value=ast.expr() as node)
            ):
                with suppress(ValueError):
                    yield name, ast.literal_eval(node), node


def assignments(code: str) -> dict[str, Any]:
    """The values of a cell's ``name = literal`` statements."""
    return {name: value for name, value, _ in _literals(code)}


def with_values(code: str, values: Mapping[str, Any]) -> str:
    """The cell with other literals in those statements. Its comments stay."""
    lines = code.encode().splitlines(keepends=True)  # The parser counts columns in bytes.
    for name, old, node in reversed(list(_literals(code))):
        if name in values and values[name] != old:
            first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
            before, after = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
            lines[first : last + 1] = [before + repr(values[name]).encode() + after]
    return b"".join(lines).decode()


def _declared(cell: str) -> dict[str, Any]:
    """The values in a cell that has been run, if it is one of parameters: it sets the station."""
    with suppress(SyntaxError):
        if "station" in (values := assignments(cell)):
            return values
    return {}


def in_use(namespace: Mapping[str, Any], usual: Sequence[str]) -> dict[str, Any]:
    """A running notebook's parameters: the ``usual`` ones, and any set beside the station."""
    declared = [name for cell in namespace.get("In", []) for name in _declared(cell)]
    return {name: namespace[name] for name in [*usual, *declared] if name in namespace}


def check(chapter_id: str, values: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
    """Refuse a name that the chapter lacks, or a value of another kind than its default."""
    for name, value in values.items():
        if name not in defaults:
            raise InputError(
                f"{chapter_id} has no parameter {name!r}. It has: {', '.join(defaults)}."
            )
        if name in ("station", "select") and isinstance(value, int | float):
            raise InputError(
                f"{name} arrived as the number {value}, which has lost any leading zeros. "
                f"Give it as text: in papermill, -r {name} instead of -p {name}."
            )
        kind = type(defaults[name])
        also = {float: int, list: str}.get(kind)
        if kind in KINDS and type(value) not in (kind, also):
            raise InputError(f"{name} must be {KINDS[kind]}, not {value!r}.")
    if values.get("effort", EFFORTS[0]) not in EFFORTS:
        raise InputError(f"effort must be one of {', '.join(EFFORTS)}.")


def check_injected(chapter_id: str, cells: Sequence[str]) -> None:
    """Check the cell that papermill added after the parameters, among the ``cells`` run so far.

    Papermill itself only warns of a name that the notebook lacks.
    """
    for declared, added in pairwise(cells):
        if added.startswith("# Parameters\n") and (defaults := _declared(declared)):
            check(chapter_id, assignments(added), defaults)
