"""Time the commands as a user runs them, in a scratch workspace.

python benchmarks/speed.py             # --help, and simulated refreshes
python benchmarks/speed.py --real DIR  # `make refresh` in a new clone, which stays in DIR
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import date
from pathlib import Path

from evalrefresh.core.names import quarter_after, quarter_of

COMMAND = str(Path(sys.executable).with_name("evalrefresh"))


def timed(folder: Path, *command: str, show: bool = False) -> float:
    env = os.environ | {"EVALREFRESH_HOME": str(folder / "home")}
    (folder / "workspace").mkdir(parents=True, exist_ok=True)
    started = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder / "workspace", env=env, capture_output=True, text=True
    )
    seconds = time.perf_counter() - started
    if done.returncode:  # A held candidate skips steps, so its time would flatter.
        sys.exit(done.stdout + done.stderr)
    if show:
        print(done.stdout)
    return seconds


def report(name: str, seconds: float, target: float | None = None) -> bool:
    met = target is None or seconds <= target
    verdict = "" if target is None else f" (target {target} s: {'met' if met else 'MISSED'})"
    print(f"{name}: {seconds:.2f} s{verdict}", flush=True)
    return met


def simulated(folder: Path) -> list[bool]:
    usage = statistics.median(timed(folder, COMMAND, "--help") for _ in range(9))
    timed(folder, COMMAND, "init", ".", "--models", "simulated")
    first, *later = (timed(folder, COMMAND, "refresh", "--quarter", f"2027Q{n}") for n in "1234")
    return [
        report("--help, median of 9", usage, 0.5),
        report("first simulated refresh", first),
        report("later simulated refresh, slowest of 3", max(later), 40),
    ]


def real(folder: Path) -> list[bool]:
    timed(folder, "git", "clone", str(Path(__file__).resolve().parents[1]), ".")
    later = [
        ".venv/bin/evalrefresh",
        "refresh",
        "--quarter",
        quarter_after(quarter_of(date.today())),
    ]
    return [
        report("make install", timed(folder, "make", "install")),
        report("first default refresh", timed(folder, "make", "refresh", show=True), 900),
        report("later default refresh", timed(folder, *later, show=True), 300),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--real", type=Path, metavar="DIR", help="model downloads count as time")
    kept = parser.parse_args().real
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not all(real(kept.resolve()) if kept else simulated(Path(scratch))))
