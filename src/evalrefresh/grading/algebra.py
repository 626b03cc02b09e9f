"""The program that compares expressions with math-verify, in a process of its own.

There a comparison can be stopped from any thread, even in the middle of a huge power, and nothing
that the libraries log can reach the user's terminal.
"""

import contextlib
import json
import os
import resource
import signal
import sys
from typing import Any

import sympy
import sympy.physics.units  # `simplify` loads it, which takes strings and time.
from latex2sympy2_extended.latex2sympy2 import (  # type: ignore[import-untyped,unused-ignore]
    ConversionConfig,
    latex2sympy,
)
from math_verify import LatexNormalizationConfig, verify
from sympy.parsing import sympy_parser

MEMORY_BYTES = 2 << 30

# math-verify's own defaults drop the m of 2m as a unit, and take R for r.
TIDYING = LatexNormalizationConfig(
    basic_latex=True, units=False, malformed_operators=True, nits=True, boxed="none"
)
READING = ConversionConfig(lowercase_symbols=False)


def parsed(latex: str) -> Any:
    value = latex2sympy(
        latex, is_real=True, normalization_config=TIDYING, conversion_config=READING
    )
    return value.xreplace({sympy.Symbol("i", real=True): sympy.I})


def equivalent(key: str, answer: str) -> bool:
    try:
        return bool(
            verify(
                parsed(key),
                parsed(answer),
                numeric_precision=100,
                allow_set_relation_comp=True,
                timeout_seconds=None,
            )
        )
    except Exception:  # The parser raises nothing more exact.
        return False


def main() -> None:
    # SymPy hands any string to `eval`. Here a string can only be a numeral, and 0.1 stays exact.
    sympy_parser.parse_expr = lambda text, *_, **__: sympy.Rational(text)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # It is lower already, or macOS refuses.
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    answers = os.dup(1)
    os.dup2(2, 1)
    for line in sys.stdin:
        signal.setitimer(signal.ITIMER_PROF, int(sys.argv[1]))  # It ends the process.
        same = equivalent(*json.loads(line[1:]))
        signal.setitimer(signal.ITIMER_PROF, 0)
        os.write(answers, b"1" if same else b"0")


if __name__ == "__main__":
    main()
