"""Grading code: find the function in a reply, and run it against the item's tests."""

import ast
import re
import textwrap
import warnings

from evalrefresh.core.types import Problem
from evalrefresh.grading.sandbox import Job, Sandbox

_FENCED = re.compile(r"^[ \t]*```[^\n]*\n(.*?)(?:^[ \t]*```|\Z)", re.DOTALL | re.MULTILINE)


def extract(problem: Problem, reply: str) -> str | None:
    """A whole program: the prompt, completed by a body or followed by a new definition."""
    blocks = _FENCED.findall(reply) or [reply]
    definition = re.compile(rf"^def {re.escape(problem.entry_point)}\(", re.MULTILINE)
    whole = [block for block in map(textwrap.dedent, blocks) if definition.search(block)]
    if whole:
        return f"{_prelude(problem)}\n{_without_examples(whole[-1])}"
    body = blocks[0].lstrip("\n")
    if not body.strip():
        return None
    if not body[0].isspace():
        body = textwrap.indent(body, "    ")
    return _without_examples(f"{problem.question.rstrip()}\n{body}")


def is_right(problem: Problem, program: str, sandbox: Sandbox) -> bool:
    return sandbox.passes(Job(program, problem.entry_point, problem.test, _prelude(problem)))


def _prelude(problem: Problem) -> str:
    """The prompt as a module, for its imports and helpers. A bare signature needs a body."""
    prompt = problem.question.rstrip()
    return f"{prompt}\n    pass\n" if prompt.endswith(":") else f"{prompt}\n"


def _without_examples(source: str) -> str:
    """Drop top-level calls and asserts: a wrong example does not make the function wrong."""
    try:
        with warnings.catch_warnings(action="ignore"):  # A SyntaxWarning would quote the line.
            statements = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return source
    last = max((n for n, s in enumerate(statements) if isinstance(s, ast.FunctionDef)), default=0)
    lines = source.split("\n")
    for statement in statements[last + 1 :]:
        if isinstance(statement, ast.Expr | ast.Assert):
            return "\n".join(lines[: statement.lineno - 1]) + "\n"
    return source
