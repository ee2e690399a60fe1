"""Sending jobs to a Dask cluster. A job travels whole and so does its output: no shared disk."""

import shutil
from concurrent.futures import CancelledError
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from stationbook.errors import InputError
from stationbook.results.drafts import Draft
from stationbook.results.owned import files_in, write_whole
from stationbook.running.jobs import Job, code_hash
from stationbook.running.kernels import Kernels, Outcome

PATIENCE_SECONDS = 15


class Cluster:
    """Stands in for the ``local`` kernels, which it uses only for what cannot travel."""

    def __init__(self, address: str, local: Kernels) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                '--scheduler needs the cluster extra: pip install ".[cluster]"'
            ) from None
        self.address, self._local, self._stopped = address, local, False
        self._futures: set[Any] = set()
        try:
            self.client = Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
            self.client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except (OSError, ValueError):
            raise InputError(f"No Dask scheduler with a worker answers at {address}.") from None
        self.slots = sum(self.client.nthreads().values())
        if set(self.client.run(code_hash).values()) != {code_hash()}:
            raise InputError("The cluster's workers have another version of Stationbook.")

    def expect(self, chapters: int) -> None:
        self._local.expect(chapters)

    def stop(self) -> None:
        self._stopped = True
        self._local.stop()
        self.client.cancel(list(self._futures))

    def execute(self, job: Job, draft: Draft) -> Outcome:
        """Run a job on a worker; or, at ``paper`` effort, run it here and send out its folds."""
        if job.parameters["effort"] == "paper" or job.compared_folder:
            return self._local.execute(job, draft, self.address)
        future = self.client.submit(_execute_elsewhere, job, pure=False)
        self._futures.add(future)
        try:
            if self._stopped:
                future.cancel()
            outcome, files = future.result()
        except CancelledError:
            if self._stopped:
                return Outcome("stopped")
            raise
        finally:
            self._futures.remove(future)
        shutil.rmtree(draft.output, ignore_errors=True)
        # The notebook goes last, as it marks the draft finished.
        for name in sorted(files, key=lambda name: name == job.name):
            write_whole(draft.output / name, files[name])
        return outcome


def _execute_elsewhere(job: Job) -> tuple[Outcome, dict[str, bytes]]:
    with TemporaryDirectory() as folder:
        draft = Draft(folder)
        # A Dask worker is a daemon, and so may not start forks of its own.
        outcome = Kernels(1, Path(folder), forks=False).execute(job, draft)
        return outcome, {
            name: (draft.output / name).read_bytes() for name in files_in(draft.output)
        }
