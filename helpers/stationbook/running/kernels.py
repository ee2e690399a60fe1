"""Executing jobs with papermill, in this very Python environment."""

import errno
import logging
import math
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from stationbook.errors import NO_ROOM
from stationbook.results import drafts
from stationbook.results.owned import write_whole
from stationbook.running import inside, processes
from stationbook.running.forks import ForkProvisioner
from stationbook.running.jobs import Job

# What papermill would log, such as a kernel's death, is told as the chapter's outcome instead.
logging.getLogger("papermill").addHandler(logging.NullHandler())


class Outcome(NamedTuple):
    """``status`` is done, reused, skipped, refused (the input was wrong), failed or stopped."""

    status: str
    reason: str = ""
    seconds: float = 0


class Kernels:
    """The kernels that run on this machine, sharing its ``cores``. They work in ``scratch``."""

    def __init__(self, cores: int, scratch: Path, *, forks: bool = True) -> None:
        self.slots, self._forks = cores, forks and processes.FORKS
        self._share = scratch / "cores"
        self._managers: set[AsyncKernelManager] = set()
        self._stopped = False
        self.expect(cores)

    def expect(self, chapters: int) -> None:
        """Say how many chapters are unfinished. Only cores that they leave idle go to workers."""
        self._share.write_text(str(math.ceil(self.slots / max(chapters, 1))), encoding="ascii")

    def stop(self) -> None:
        """End every kernel now. Their chapters count as stopped, not as failed."""
        self._stopped = True
        for manager in list(self._managers):
            if pid := getattr(manager.provisioner, "pid", None):
                processes.kill_family(pid)

    def execute(self, job: Job, draft: drafts.Draft, scheduler: str = "") -> Outcome:
        """Run the notebook, which already holds its parameters.

        Its output folder gains the executed copy only if every cell ran.
        """
        try:
            outcome = self._execute(job, draft, scheduler)
        except Exception:
            if self._stopped:
                return Outcome("stopped")
            raise
        return Outcome("stopped") if self._stopped and outcome.status == "failed" else outcome

    def _execute(self, job: Job, draft: drafts.Draft, scheduler: str) -> Outcome:
        began = time.perf_counter()
        shutil.rmtree(draft.output, ignore_errors=True)
        draft.output.mkdir(parents=True)
        draft.write_inputs(job.inputs)
        environment = os.environ | processes.KERNEL_ENVIRONMENT
        environment |= {
            drafts.DRAFT_VARIABLE: str(draft.folder.resolve()),
            inside.SCHEDULER_VARIABLE: scheduler,
            inside.FOLDER_VARIABLE: job.folder,
            inside.CORES_VARIABLE: str(self._share),
        }
        long_run = job.parameters["effort"] == "paper"
        attempt = (draft.folder / job.name).resolve()
        try:
            with self._manager(environment, long_run) as manager:
                notebook = papermill.execute_notebook(
                    job.notebook,
                    # papermill fills in any {name} in a path.
                    str(attempt).replace("{", "{{").replace("}", "}}"),
                    kernel_name="python3",
                    language="python",
                    kernel_manager_class=manager,
                    progress_bar=False,
                    request_save_on_cell_execute=False,
                    start_timeout=300,
                    stdout_file=sys.stderr if long_run else None,
                )
        except papermill.PapermillExecutionError as error:
            return _outcome_of(error, draft)
        except DeadKernelError:
            return Outcome("failed", "The kernel died, perhaps for lack of memory.")
        for key in ("input_path", "output_path"):
            notebook.metadata.papermill.pop(key, None)
        # Should the run lose its run.json, this tells whose notebook it was.
        notebook.metadata.setdefault("stationbook", {})["id"] = job.chapter
        write_whole(draft.output / job.name, nbformat.v4.writes(notebook).encode())
        return Outcome("done", seconds=round(time.perf_counter() - began, 1))

    @contextmanager
    def _manager(self, environment: dict[str, str], show_progress: bool) -> Iterator[type]:
        kernels, started = self, []

        class Manager(AsyncKernelManager):
            def __init__(self, **options: Any) -> None:
                # With no folders to search, another `python3` kernel cannot win over this one.
                options["kernel_spec_manager"] = KernelSpecManager(kernel_dirs=[])
                options["connection_file"] = str(Path(sockets, "kernel.json"))
                if os.name == "posix":
                    options |= {"transport": "ipc", "ip": str(Path(sockets, "kernel"))}
                super().__init__(**options)
                if kernels._forks:
                    self.provisioner = ForkProvisioner(kernel_spec=self.kernel_spec, parent=self)

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                options["extra_arguments"] = [
                    *options.get("extra_arguments", []),
                    # Left uncaptured, the backtest's progress bar reaches the terminal.
                    f"--IPKernelApp.capture_fd_output={not show_progress}",
                    "--IPKernelApp.log_level=CRITICAL",
                    f"--IPKernelApp.extra_extensions={inside.__name__}",
                ]
                await super().start_kernel(env=environment, **options)
                started.append(self)
                kernels._managers.add(self)
                if kernels._stopped:
                    kernels.stop()

        with TemporaryDirectory() as sockets:
            try:
                yield Manager
            finally:
                self._managers.difference_update(started)


def _outcome_of(error: papermill.PapermillExecutionError, draft: drafts.Draft) -> Outcome:
    if error.ename == "CannotRun":
        return Outcome("skipped", error.evalue)
    if error.ename in ("InputError", "DownloadError"):
        return Outcome("refused", error.evalue)
    for number in (*NO_ROOM, errno.EROFS):
        if error.evalue.startswith(f"[Errno {number}]"):  # That is no fault of the chapter's.
            raise OSError(number, os.strerror(number), str(draft.folder))
    message = re.sub(r"\x1b\[[\d;]*m", "", error.evalue).strip().partition("\n")[0]
    return Outcome("failed", f"Cell {error.exec_count} raised {error.ename}: {message}")
