"""Where a running chapter works, and keeps its finished folds."""

import os
import pickle
from collections import defaultdict
from collections.abc import Iterator, Mapping, MutableMapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import pandas as pd

from stationbook.results import files
from stationbook.results.owned import files_in, write_whole
from stationbook.results.units import Unit

if TYPE_CHECKING:
    from stationbook.stations.station import Station

# The folder in which a chapter's kernel finds its inputs and leaves its results.
DRAFT_VARIABLE = "STATIONBOOK_DRAFT"


class Inputs(NamedTuple):
    """What a run gives a chapter beside its parameters, so that it reads none of our files."""

    chapter: str
    station: "Station"
    neighbours: list["Station"]
    paper_figures: bytes
    guidance: pd.DataFrame | str = ""


class FoldStore(MutableMapping[str, Any]):
    """Finished folds, one file each, for ``backtest(store=...)``. A file is whole or absent."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)

    def __setitem__(self, key: str, value: Any) -> None:
        write_whole(self._file(key), pickle.dumps(value))

    def __getitem__(self, key: str) -> Any:
        if key not in self:
            raise KeyError(key)
        return pickle.loads(self._file(key).read_bytes())

    def __delitem__(self, key: str) -> None:
        self._file(key).unlink()

    def __contains__(self, key: object) -> bool:
        return self._file(key).exists()

    def __iter__(self) -> Iterator[str]:
        return (file.stem for file in self.folder.glob("*.fold"))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _file(self, key: object) -> Path:
        return self.folder / f"{key}.fold"


class Draft:
    """The working folder of one chapter on one station, before it joins a report.

    ``output`` is laid out like the report's own folder, with each experiment's rows in ``rows/``.
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.output = self.folder / "output"
        self.folds = self.folder / "folds"
        self.paper_figures = self.folder / "paper_figures.csv"
        self._inputs = self.folder / "inputs.pickle"

    @classmethod
    def of_this_kernel(cls) -> Self | None:
        """The draft that ``stationbook run`` started this kernel for, if it did."""
        folder = os.environ.get(DRAFT_VARIABLE)
        return cls(folder) if folder else None

    def write_inputs(self, inputs: Inputs) -> None:
        self._inputs.write_bytes(pickle.dumps(inputs))
        self.paper_figures.write_bytes(inputs.paper_figures)

    def read_inputs(self) -> Inputs:
        return pickle.loads(self._inputs.read_bytes())

    def save(self, name: str, content: bytes) -> None:
        (self.output / name).parent.mkdir(parents=True, exist_ok=True)
        (self.output / name).write_bytes(content)

    def save_figure(self, name: str, png: bytes, pdf: bytes) -> None:
        self.save(f"figures/{name}.png", png)
        self.save(f"figures/{name}.pdf", pdf)

    def save_table(self, name: str, table: pd.DataFrame) -> None:
        unnamed = isinstance(table.index, pd.RangeIndex) and table.index.name is None
        self.save(f"tables/{name}.csv", files.to_csv(table, index=not unnamed).encode())

    def save_predictions(self, number: int, table: pd.DataFrame, station: str, effort: str) -> None:
        """Keep the rows of the chapter's ``number``-th experiment, and their scores."""
        table = table.reindex(columns=files.PREDICTION_COLUMNS).dropna(subset="observed")
        # A millionth of a degree is plenty, and makes the file half the size.
        table = table.round(dict.fromkeys(files.PREDICTION_COLUMNS[-4:], 6))
        # With each day's rows together, the file packs a sixth smaller.
        by_day = table.sort_values("date", kind="stable")
        self.save(f"rows/{number:04}/{files.PREDICTIONS}", files.prediction_rows(by_day))
        self.save(f"rows/{number:04}/{files.SCORES}", files.score_rows(table, station, effort))

    def to_unit(self, record: Mapping[str, Any]) -> Unit:
        contents = {}
        rows: dict[str, bytes] = defaultdict(bytes)
        for name in files_in(self.output):
            if name.startswith("rows/"):
                rows[Path(name).name] += (self.output / name).read_bytes()
            else:
                contents[name] = (self.output / name).read_bytes()
        return Unit.pack(record, contents, rows)
