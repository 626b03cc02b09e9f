"""Running model-written code against tests, in the strongest isolation that the machine has."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from typing import Literal, Self

from evalrefresh.core.errors import InputError, TransientError

Isolation = Literal["auto", "bubblewrap", "landlock", "none"]


@dataclass(frozen=True, repr=False)
class Job:
    """`test` defines `check(candidate)`, and may use what `prelude` defines."""

    program: str
    entry_point: str
    test: str
    prelude: str = ""


_PROBE = Job("def f(): return 1", "f", "def check(f): assert f() == 1")


class Sandbox:
    """A context manager that starts its process with the first job."""

    def __init__(self, isolation: Isolation = "auto", *, seconds: int = 5) -> None:
        self._isolation, self._seconds = isolation, seconds
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def start(self) -> None:
        """Raise `InputError` unless the isolation works here. `auto` never settles for none."""
        if self._process:
            return
        auto = self._isolation == "auto"
        for isolation in ("bubblewrap", "landlock") if auto else (self._isolation,):
            if command := _command(isolation, self._seconds):
                self._process = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    cwd="/",
                    env={
                        "PYTHONHASHSEED": "0",
                        "PYTHONUTF8": "1",
                        "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
                    },
                )
                if self._exchange(_PROBE) == b"1":
                    return
                self._stop()
        raise InputError(
            "Code items need a sandbox, and none works here. It takes Linux with libseccomp, and "
            "either Landlock (kernel 5.13 or later) or bubblewrap (apt install bubblewrap). To run "
            'model-written code without isolation, set "isolation: none" under "sandbox" in '
            "params.yaml."
        )

    def passes(self, job: Job) -> bool:
        self.start()
        if not (answer := self._exchange(job)):
            self._stop()
            raise TransientError("The code sandbox stopped unexpectedly. Run the command again.")
        return answer == b"1"

    def _exchange(self, job: Job) -> bytes:
        assert self._process and self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(b">" + json.dumps(asdict(job)).encode() + b"\n")
            self._process.stdin.flush()
        except BrokenPipeError:
            return b""
        return self._process.stdout.read(1)

    def _stop(self) -> None:
        if process := self._process:
            self._process = None
            with contextlib.suppress(BrokenPipeError), process:
                process.kill()


def _command(isolation: str, seconds: int) -> list[str] | None:
    python = Path(sys.executable).resolve()
    folders = [sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib"]
    folders += ["/lib", "/lib64", "/usr/lib", "/usr/lib64"]
    readable = [folder for folder in dict.fromkeys(folders) if Path(folder).is_dir()]
    settings = {
        "seconds": seconds,
        "seccomp": isolation != "none",
        "landlock": readable if isolation == "landlock" else None,
    }
    jail = files(__package__).joinpath("jail.py").read_text(encoding="utf-8")
    command = [str(python), "-S", "-B", "-P", "-c", jail, json.dumps(settings)]
    if isolation != "bubblewrap":
        return command
    if not (bubblewrap := shutil.which("bwrap")):
        return None
    binds = [word for path in [*readable, str(python)] for word in ("--ro-bind", path, path)]
    options = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    return [bubblewrap, *options, *binds, "--dev-bind", os.devnull, os.devnull, *command]
