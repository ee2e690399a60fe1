"""Starting Jupyter kernels as forks, which saves each the seconds that its imports take."""

import asyncio
import os
import signal
from contextlib import suppress
from typing import Any

from jupyter_client.provisioning import LocalProvisioner

from stationbook.running import processes
from stationbook.running.inside import become_kernel


class ForkProvisioner(LocalProvisioner):
    """Jupyter's own provisioner, with a fork of the server in place of a new Python."""

    fork: Any = None

    async def launch_kernel(self, cmd: list[str], **options: Any) -> Any:
        arguments = cmd[cmd.index("-f") :]
        # By its name it is no worker, and may have workers of its own, as any kernel may.
        fork = processes.context().Process(
            target=become_kernel, name="MainProcess", args=(arguments, options["env"])
        )
        fork.start()
        self.fork, self.pid = fork, fork.pid
        return self.connection_info

    @property
    def has_process(self) -> bool:
        return self.fork is not None

    async def poll(self) -> int | None:
        return self.fork.exitcode if self.fork else 0

    async def wait(self) -> int | None:
        while (status := await self.poll()) is None:
            await asyncio.sleep(0.02)
        self.fork = None
        return status

    async def send_signal(self, signum: int) -> None:
        # The kernel leads a group of its own, which holds its workers.
        if self.fork:
            with suppress(ProcessLookupError):
                os.killpg(self.fork.pid, signum)

    async def terminate(self, restart: bool = False) -> None:
        await self.send_signal(signal.SIGTERM)

    async def kill(self, restart: bool = False) -> None:
        if self.fork:
            processes.kill_family(self.fork.pid)
            await self.terminate()
