"""The servers that `serve` starts, which must not outlive it."""

import contextlib
import errno
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import psutil

from evalrefresh.core.errors import Error, InputError
from evalrefresh.vault.sealed import LOCAL

HOST = "127.0.0.1"
LOGS = f"{LOCAL}/logs"
SECONDS_TO_START, SECONDS_TO_STOP = 300, 15

# Our end of the pipe closes even if we are killed, and the child's group then stops itself.
_TETHER = 'exec 3<&0 </dev/null; (read _ <&3; kill 0) & exec "$@" 3<&-'


def check_port(port: int, option: str) -> None:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
        except OSError as error:
            cause = "is in use" if error.errno == errno.EADDRINUSE else "may not be used"
            raise InputError(f"Port {port} {cause}. Choose another with {option} N.") from None


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class Child:
    """A command in a process group of its own, so that it hears of Ctrl-C only in its turn."""

    def __init__(
        self, name: str, command: Sequence[str], root: Path, env: Mapping[str, str]
    ) -> None:
        self.name, self.log = name, root / LOGS / f"{name}.log"
        self.log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self.log.exists():
            self.log.replace(self.log.with_suffix(".previous.log"))
        with self.log.open("wb") as log:
            self._process = subprocess.Popen(
                ["sh", "-c", _TETHER, name, *command],
                cwd=root,
                env={**env, "PYTHONUNBUFFERED": "1"},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    def check(self) -> None:
        if (status := self._process.poll()) is not None:
            raise Error(f"The {self.name} process ended with status {status}. See {self.log}.")

    def wait_until(self, ready: Callable[[], object]) -> None:
        deadline = time.monotonic() + SECONDS_TO_START
        while not ready():
            self.check()
            if time.monotonic() > deadline:
                raise Error(f"The {self.name} process did not start in time. See {self.log}.")
            time.sleep(0.2)

    def stop(self) -> None:
        """Ask, wait, then insist. A worker's runs have process groups of their own."""
        family: list[psutil.Process] = []
        if self._process.poll() is None:
            family = psutil.Process(self._process.pid).children(recursive=True)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGTERM)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(SECONDS_TO_STOP)
        self._process.kill()
        for process in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.communicate()
