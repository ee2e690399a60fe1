"""One chapter on one station: everything that its result depends on."""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from stationbook.chapter.contents import Entry
from stationbook.chapter.copies import copy_of
from stationbook.errors import InputError
from stationbook.paths import DATA, PACKAGE, paper_figures
from stationbook.results.drafts import Inputs
from stationbook.results.files import text_hash
from stationbook.results.reading import station_runs
from stationbook.stations.forecasts import read_forecasts
from stationbook.stations.neighbours import load_neighbour, neighbour_sources
from stationbook.stations.services.previous_runs import is_address
from stationbook.stations.sources import parts
from stationbook.stations.station import Station


@dataclass(frozen=True)
class Job:
    """A notebook with its parameters and its stations, so that it can run on any machine."""

    chapter: str
    name: str
    folder: str
    notebook: Any
    parameters: dict[str, Any]
    inputs: Inputs
    code: str

    @classmethod
    def prepare(cls, entry: Entry, station: Station, parameters: dict[str, Any]) -> Self:
        """Read neighbours and guidance too. The notebook is told no folder of this machine."""
        own, wanted = parameters["station"], parameters.get("neighbours", [])
        try:
            near = [load_neighbour(each, parameters) for each in neighbour_sources(own, wanted)]
        except InputError as error:
            raise InputError(f"A neighbour cannot be used. {error}") from error
        guidance = parameters.get("guidance", "")
        if guidance and not is_address(guidance):
            parameters = parameters | {"guidance": _without_folders(guidance)}
            guidance = read_forecasts(guidance)
        inputs = Inputs(entry.id, station, near, paper_figures().read_bytes(), guidance)
        parameters = parameters | {"station": _without_folders(own)}
        if wanted:
            # As they were asked for: "nearby" must mean others when the station is changed.
            several = [wanted] if isinstance(wanted, str) else wanted
            parameters["neighbours"] = [_without_folders(each) for each in several]
        if folder := parameters.get("results_folder"):
            with suppress(ValueError):  # On Windows, another drive has no relative path.
                parameters["results_folder"] = os.path.relpath(folder)
        notebook = copy_of(entry, parameters)
        return cls(
            entry.id,
            entry.path.name,
            str(entry.path.parent),
            notebook,
            parameters,
            inputs,
            code_hash(),
        )

    @property
    def compared_folder(self) -> str:
        """The folder of an earlier run that this chapter reads, if any."""
        return self.parameters.get("results_folder", "")

    @cached_property
    def fingerprint(self) -> str:
        """Equal only if data, parameters, notebook, package and libraries are all unchanged."""
        stations = [
            [data_hash(s), s.name, s.source, s.credit, s.notes, s.masked.to_csv()]
            for s in [self.inputs.station, *self.inputs.neighbours]
        ]
        compared = list(station_runs(self.compared_folder).values()) if self.compared_folder else []
        if not isinstance(self.inputs.guidance, str):
            stations.append([self.inputs.guidance.to_csv()])
        papers = self.inputs.paper_figures.decode().splitlines()
        own = list(map(_source_hash, _own_modules(self.notebook, Path(self.folder))))
        return text_hash([self.notebook, stations, compared, papers, own, self.code, versions()])


def _without_folders(source: str) -> str:
    return "+".join(Path(part).name if Path(part).is_absolute() else part for part in parts(source))


def _own_modules(notebook: Any, beside: Path) -> list[Path]:
    """The source of the modules that a notebook imports from its own or the working folder."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    names = sorted(set(re.findall(r"^\s*(?:from|import) (\w+)", code, re.MULTILINE)))
    return [
        file
        for name in names
        for folder in (Path(), beside)
        for file in sorted([*folder.glob(f"{name}.py"), *folder.glob(f"{name}/**/*.py")])
    ]


def _source_hash(file: Path) -> str:
    """The same for a checkout with Windows' line endings."""
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def data_hash(station: Station) -> str:
    data = station.data
    values = data.fillna(float("inf")).to_numpy().tobytes()
    return hashlib.sha256(
        f"{data.index[0]} {station.step} {list(data)}".encode() + values
    ).hexdigest()


@cache
def code_hash() -> str:
    """The package's source and the data that comes with it."""
    source = [file for file in PACKAGE.rglob("*.py") if "_sources" not in file.parts]
    return text_hash(sorted(map(_source_hash, [*source, *DATA.glob("*.csv*")])))


@cache
def versions() -> dict[str, str]:
    """The installed version of the package and of each library that can change a result."""
    wanted = [line for line in metadata.requires("stationbook") or [] if "'dev'" not in line]
    found = {}
    for name in ["stationbook", *(re.split(r"[^\w-]", line)[0] for line in wanted)]:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found
