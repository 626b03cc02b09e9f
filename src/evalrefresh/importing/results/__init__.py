"""Results made elsewhere: plain tables, and the logs of lm-evaluation-harness and Inspect."""

from pathlib import Path

from evalrefresh.importing.results.table import read_table
from evalrefresh.importing.results.types import Result, Results

__all__ = ["Result", "Results", "read_results"]


def read_results(path: Path) -> Results:
    return read_table(str(path.absolute()))
