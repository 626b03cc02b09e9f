"""Parsing Python that may be private, or may not be Python at all."""

import ast
import threading
import warnings

_WARNINGS = threading.Lock()  # `catch_warnings` changes the whole process.


def parse_python(source: str) -> ast.Module | None:
    """None if it does not parse. Neither an error nor a warning gets out: both quote the line."""
    try:
        with _WARNINGS, warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
