"""The book's chapters, as ``_toc.yml`` lists them and their notebooks describe them."""

import ast
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from stationbook.chapter import parameters
from stationbook.errors import InputError
from stationbook.paths import book_folder

if TYPE_CHECKING:
    from stationbook.stations.station import Station

# The options of ``load`` that a notebook takes as parameters, each with the value that means none.
READING_OPTIONS: dict[str, Any] = {
    **dict.fromkeys(["start", "end", "select", "header", "encoding"], ""),
    **{name: [] for name in ["drop", "column", "keep"]},
}
# A run may set these in any chapter, even one that was written without them.
COMMON = READING_OPTIONS | {"effort": "standard"}
NO_NEEDS: dict[str, Any] = {"variables": [], "years": 0, "step": None}


@dataclass(frozen=True)
class Entry:
    """One chapter: its notebook, read as plain JSON, and where that lies."""

    path: Path
    notebook: dict[str, Any]

    @cached_property
    def about(self) -> dict[str, Any]:
        """What the notebook passes to ``Chapter``, and its ``stationbook`` metadata."""
        about = self._declared() | self.notebook["metadata"].get("stationbook", {})
        return about | {"needs": NO_NEEDS | about.get("needs", {})}

    def _declared(self) -> dict[str, Any]:
        """The literal arguments of ``Chapter(...)``, read without running anything."""
        for cell in self.notebook["cells"]:
            if cell["cell_type"] == "code" and "Chapter(" in source(cell):
                for node in ast.walk(self._parsed(cell)):
                    match node:
                        case ast.Call(func=ast.Name("Chapter"), args=[ast.Constant(key), *_]):
                            return {"id": key} | self._keywords(node)
        return {}

    def _parsed(self, cell: Mapping[str, Any]) -> ast.Module:
        magics = ("%", "!")
        lines = [line for line in source(cell).splitlines() if not line.startswith(magics)]
        try:
            return ast.parse("\n".join(lines))
        except SyntaxError as error:
            raise InputError(f"{self.path} has a mistake at: {error.text}") from None

    def _keywords(self, call: ast.Call) -> dict[str, Any]:
        try:
            return {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
        except ValueError:
            raise InputError(
                f"In {self.path}, write out the needs and paper_site of Chapter(...) as plain "
                "values: the commands read them without running the notebook."
            ) from None

    @property
    def id(self) -> str:
        return self.about["id"]

    @property
    def on_request(self) -> bool:
        """Whether ``stationbook run`` leaves the chapter out unless it is named."""
        return bool(self.about.get("on_request"))

    @property
    def title(self) -> str:
        prose = [source(c) for c in self.notebook["cells"] if c["cell_type"] == "markdown"]
        headings = [line for text in prose for line in text.splitlines() if line.startswith("# ")]
        return headings[0].lstrip("# ") if headings else self.id

    def cells(self, tag: str) -> list[dict[str, Any]]:
        return [cell for cell in self.notebook["cells"] if tag in tags(cell)]

    @property
    def defaults(self) -> dict[str, Any]:
        """Each parameter's default value."""
        with suppress(ValueError, SyntaxError):
            (cell,) = self.cells("parameters")
            if "station" in (values := parameters.assignments(source(cell))):
                return values
        raise InputError(
            f'{self.path} needs one cell tagged "parameters", with a line like: station = "busan"'
        )

    @property
    def settable(self) -> dict[str, Any]:
        """The defaults, and the common parameters that the notebook does not mention."""
        defaults = self.defaults
        return defaults | {name: COMMON[name] for name in COMMON if name not in defaults}

    def require(self, station: "Station") -> "Station":
        """Return the station, or raise ``CannotRun`` with what this chapter needs of it."""
        return require(station, self.about["needs"])

    def check(self, values: Mapping[str, Any]) -> None:
        """Refuse a name that the chapter lacks, or a value of another kind than its default."""
        parameters.check(self.id, values, self.settable)


def require(station: "Station", needs: Mapping[str, Any]) -> "Station":
    """Return the station, or raise ``CannotRun`` if it does not meet a chapter's ``needs``."""
    needs = NO_NEEDS | dict(needs)
    # A list among the variables is a choice, of which the first that is there will do.
    names = [
        need
        if isinstance(need, str)
        else next(filter(station.data.__contains__, need), f"one of {', '.join(need)}")
        for need in needs["variables"]
    ]
    return station.require(*names, years=needs["years"], step=needs["step"])


def source(cell: Mapping[str, Any]) -> str:
    return "".join(cell["source"])


def tags(cell: Mapping[str, Any]) -> list[str]:
    return cell["metadata"].get("tags", [])


def chapters(book: Path | None = None) -> dict[str, Entry]:
    """Every chapter by id, in the book's order. By default the book is the one we are in."""
    found: dict[str, Entry] = {}
    for entry in _notebooks(book or book_folder()):
        if "id" not in entry.about:
            continue
        if not (isinstance(entry.id, str) and re.fullmatch(r"[\w-]+", entry.id)):
            raise InputError(f"The id in {entry.path} must be a word of letters, digits, _ and -.")
        if found.setdefault(entry.id, entry) is not entry:
            raise InputError(
                f"{found[entry.id].path.name} and {entry.path.name} both have the id "
                f"{entry.id!r}. Change it in the copy's header, and in its Chapter(...)."
            )
    return found


def chapter(chapter_id: str) -> Entry:
    found = chapters()
    if chapter_id not in found:
        raise InputError(
            f"There is no chapter {chapter_id!r}. Choose from {', '.join(found)}; or, for one of "
            "your own, list it in _toc.yml and run the command inside your book."
        )
    return found[chapter_id]


def pages(book: Path) -> list[str]:
    """The pages that a book's ``_toc.yml`` lists."""
    try:
        return list(_files(yaml.safe_load((book / "_toc.yml").read_bytes())))
    except yaml.YAMLError as error:
        raise InputError(f"{book / '_toc.yml'} is not valid YAML: {error}") from None


def _notebooks(book: Path) -> Iterator[Entry]:
    for name in pages(book):
        stem = name.removesuffix(".ipynb").removesuffix(".py")
        path, script = book / f"{stem}.ipynb", book / f"{stem}.py"
        if path.exists():
            try:
                yield Entry(path, json.loads(path.read_bytes()))
            except ValueError:
                raise InputError(f"{path} is damaged: it is not a notebook.") from None
        elif script.exists():
            raise InputError(f'{script.name} has no notebook yet. Run: jupytext --sync "{script}"')
        elif stem.startswith("notebooks/") and not (book / stem).with_suffix(".md").exists():
            raise InputError(f"{book / '_toc.yml'} lists {name}, but there is no {path}.")


def _files(toc: Any) -> Iterator[str]:
    """The pages of a table of contents, however deep its parts and sections."""
    if isinstance(toc, dict):
        yield from (str(toc[key]) for key in ("root", "file") if key in toc)
        toc = list(toc.values())
    if isinstance(toc, list):
        for part in toc:
            yield from _files(part)
