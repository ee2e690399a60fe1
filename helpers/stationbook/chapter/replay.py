"""Running a chapter as its author wrote it, in a process of its own, to work out its answers.

Nothing that a student has named, changed in place or patched can reach that process.
"""

import inspect
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from stationbook.chapter.answers import is_empty, plain
from stationbook.chapter.contents import source, tags
from stationbook.display.words import as_text
from stationbook.errors import InputError
from stationbook.results import drafts

Cell = Mapping[str, Any]
EMPTY = "stationbook_empty"
START = "import sys; from stationbook.chapter.replay import serve; serve(sys.argv[1])"


@dataclass
class Worked:
    """One exercise on one record. ``empty`` says why it has no answer there."""

    answer: Any = None
    empty: str = ""
    mistakes: dict[str, Any] = field(default_factory=dict)  # by the sentence that names each
    other_ways: dict[str, Any] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)


@dataclass
class Replay:
    """A whole chapter on one record. ``failure`` says why it did not reach its end."""

    exercises: dict[str, Worked] = field(default_factory=dict)
    empty_sections: dict[str, str] = field(default_factory=dict)  # the reason, by heading
    failure: str = ""


def replay(cells: Sequence[Cell], parameters: Mapping[str, Any], folder: Path) -> Replay:
    """Run the cells in ``folder``, with these values in place of the parameters' defaults."""
    environment = {key: value for key, value in os.environ.items() if key != drafts.DRAFT_VARIABLE}
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "replay.pickle")
        file.write_bytes(pickle.dumps((cells, dict(parameters))))
        done = subprocess.run(
            # -P keeps a student's own random.py or pandas.py from being imported.
            [sys.executable, "-P", "-c", START, str(file)],
            cwd=folder,
            env=environment | {"MPLBACKEND": "agg", "IPYTHONDIR": scratch},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            last_line = done.stderr.strip().rpartition("\n")[2]
            return Replay(failure=last_line or "Python stopped, perhaps for lack of memory.")
        return pickle.loads(file.read_bytes())


def serve(file: str) -> None:
    """The other process: replace the job in ``file`` with its result."""
    cells, parameters = pickle.loads(Path(file).read_bytes())
    # A chapter may import a module that lies beside it, as it can in Jupyter.
    sys.path.append("")
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    names, result, heading = shell.user_ns, Replay(), ""
    for number, cell in enumerate(cells):
        if cell["cell_type"] == "markdown":
            heading = [heading, *re.findall(r"^#+ (.+)", source(cell), re.MULTILINE)][-1]
        elif answer := cell["metadata"].get("answer"):
            marking = [source(c) for c in cells[number + 1 : number + 2] if "marking" in tags(c)]
            before = dict(names)
            result.exercises[answer] = _work(shell, answer, source(cell), "".join(marking))
            # A student may skip an exercise, so nothing after it may rely on its names.
            names.clear()
            names.update(before)
        elif cell["cell_type"] == "code" and not {"marking", "solution"} & set(tags(cell)):
            empty, result.failure = _run(shell, source(cell))
            if result.failure:
                break
            if empty:
                result.empty_sections[heading] = empty
            if "parameters" in tags(cell):
                names.update(parameters)
    Path(file).write_bytes(pickle.dumps(result))


def _run(shell: InteractiveShell, code: str) -> tuple[str, str]:
    """Run a cell, and return why it is empty and what it raised; either may be nothing."""
    with capture_output() as shown:
        outcome = shell.run_cell(code)
    error = outcome.error_before_exec or outcome.error_in_exec
    reasons = [output.metadata[EMPTY] for output in shown.outputs if EMPTY in output.metadata]
    return " ".join(reasons), _described(error) if error else ""


def _work(shell: InteractiveShell, name: str, solution: str, marking: str) -> Worked:
    empty, error = _run(shell, solution)
    if error:
        return Worked(
            empty=f"Its solution stops here. {as_text(error)}", errors=[f"solution: {error}"]
        )
    worked = Worked(plain(shell.user_ns.get(name)))
    if empty or is_empty(worked.answer):
        return Worked(empty=empty or "This record has too little to work it out from.")
    before = dict(shell.user_ns)
    _run(shell, marking)
    for key, function in list(shell.user_ns.items()):
        if not key.startswith(("wrong_", "right_")) or function is before.get(key):
            continue
        try:
            with capture_output():
                value = plain(function())
        except Exception as raised:  # The answer still stands if a mistake cannot be made here.
            worked.errors.append(f"{key}: {_described(raised)}")
            continue
        if key.startswith("right_"):
            worked.other_ways[key] = value
        elif value is not None:
            worked.mistakes[" ".join((inspect.getdoc(function) or key).split())] = value
    return worked


def _described(error: BaseException) -> str:
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return f"{kind}{error}".partition("\n")[0]
