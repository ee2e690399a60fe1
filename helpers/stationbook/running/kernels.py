"""Executing a job with papermill, in this very Python environment."""

import os
import re
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from stationbook.results import drafts
from stationbook.running.jobs import Job

ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
ON_DASK = (
    "import distributed, joblib; _client = distributed.Client({address!r}); "
    "joblib.parallel_config(backend='dask')"
)


class Outcome(NamedTuple):
    """``status`` is done, skipped, refused (the input was wrong) or failed."""

    status: str
    reason: str = ""
    seconds: float = 0


def execute(job: Job, draft: drafts.Draft, workers: int, scheduler: str = "") -> Outcome:
    """Run the notebook, which already holds its parameters.

    Its output folder gains the executed copy only if every cell ran.
    """
    began = time.perf_counter()
    shutil.rmtree(draft.output, ignore_errors=True)
    draft.output.mkdir(parents=True)
    draft.write_inputs(job.inputs)
    environment = os.environ | dict.fromkeys(ONE_THREAD, "1")
    environment |= {
        drafts.DRAFT_VARIABLE: str(draft.folder.resolve()),
        "LOKY_MAX_CPU_COUNT": str(workers),
        "MPLBACKEND": "agg",
        # When the kernel ends, joblib tidies up after its workers and would say so.
        "PYTHONWARNINGS": "ignore:resource_tracker",
    }
    long_run = job.parameters["effort"] == "paper"
    attempt = draft.folder / job.name
    try:
        with TemporaryDirectory() as sockets:
            notebook = papermill.execute_notebook(
                job.notebook,
                str(attempt),
                kernel_name="python3",
                kernel_manager_class=_manager(environment, sockets, long_run, scheduler),
                progress_bar=False,
                request_save_on_cell_execute=False,
                start_timeout=300,
                stdout_file=sys.stderr if long_run else None,
            )
    except papermill.PapermillExecutionError as error:
        if error.ename == "CannotRun":
            return Outcome("skipped", error.evalue)
        if error.ename in ("InputError", "DownloadError"):
            return Outcome("refused", error.evalue)
        message = re.sub(r"\x1b\[[\d;]*m", "", error.evalue).strip().partition("\n")[0]
        return Outcome("failed", f"Cell {error.exec_count} raised {error.ename}: {message}")
    except DeadKernelError:
        return Outcome("failed", "The kernel died, perhaps for lack of memory.")
    nbformat.write(_tidied(notebook), attempt)
    attempt.replace(draft.output / job.name)
    return Outcome("done", seconds=round(time.perf_counter() - began, 1))


def _manager(
    environment: dict[str, str], sockets: str, show_progress: bool, scheduler: str
) -> type:
    class Manager(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # With no folders to search, another `python3` kernel cannot win over this one.
            options["kernel_spec_manager"] = KernelSpecManager(kernel_dirs=[])
            if os.name == "posix":
                options |= {"transport": "ipc", "ip": str(Path(sockets, "kernel"))}
            super().__init__(**options)

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            # Left uncaptured, the backtest's progress bar reaches the terminal.
            capture = f"--IPKernelApp.capture_fd_output={not show_progress}"
            quiet = "--IPKernelApp.log_level=CRITICAL"
            options["extra_arguments"] = [*options.get("extra_arguments", []), capture, quiet]
            if scheduler:
                options["extra_arguments"] += ["-c", ON_DASK.format(address=scheduler)]
            await super().start_kernel(env=environment, **options)

    return Manager


def _tidied(notebook: Any) -> Any:
    """Without papermill's paths."""
    for key in ("input_path", "output_path"):
        notebook.metadata.papermill.pop(key, None)
    return notebook
