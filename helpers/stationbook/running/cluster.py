"""Sending jobs to a Dask cluster. A job travels whole and so does its output: no shared disk."""

import shutil
from tempfile import TemporaryDirectory

from stationbook.errors import InputError
from stationbook.results.drafts import Draft
from stationbook.results.owned import files_in
from stationbook.running import kernels
from stationbook.running.jobs import Job, code_hash
from stationbook.running.kernels import Outcome

PATIENCE_SECONDS = 15


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                '--scheduler needs the cluster extra: pip install ".[cluster]"'
            ) from None
        self.address = address
        try:
            self.client = Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
            self.client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except (OSError, ValueError):
            raise InputError(f"No Dask scheduler with a worker answers at {address}.") from None
        self.slots = sum(self.client.nthreads().values())
        if set(self.client.run(code_hash).values()) != {code_hash()}:
            raise InputError("The cluster's workers have another version of Stationbook.")

    def execute(self, job: Job, draft: Draft, workers: int) -> Outcome:
        """Run a job on a worker; or, at ``paper`` effort, run it here and send out its folds."""
        if job.parameters["effort"] == "paper" or job.compared_folder:
            return kernels.execute(job, draft, workers, self.address)
        outcome, files = self.client.submit(_execute_elsewhere, job, pure=False).result()
        shutil.rmtree(draft.output, ignore_errors=True)
        # The notebook goes last, as it marks the draft finished.
        for name in sorted(files, key=lambda name: name == job.name):
            draft.save(name, files[name])
        return outcome


def _execute_elsewhere(job: Job) -> tuple[Outcome, dict[str, bytes]]:
    with TemporaryDirectory() as folder:
        draft = Draft(folder)
        outcome = kernels.execute(job, draft, workers=1)
        return outcome, {
            name: (draft.output / name).read_bytes() for name in files_in(draft.output)
        }
