"""Figures, lists and tables as people read them."""

from evalrefresh.core.types import Json

NOT_MEASURED = "not measured"


def points(share: float | None, sign: str = "") -> str:
    return NOT_MEASURED if share is None else f"{100 * share:{sign}z.1f}"


def interval(value: float | None, low: float | None, high: float | None, sign: str = "") -> str:
    if value is None:
        return NOT_MEASURED
    return f"{points(value, sign)} ({points(low, sign)} to {points(high, sign)})"


def estimate(found: Json | None, key: str = "value", sign: str = "") -> str:
    """The figure `key` of a result that has a `low` and a `high`."""
    if not found:
        return NOT_MEASURED
    nothing = found["low"] == found["high"] == 0
    return "0" if nothing else interval(found[key], found["low"], found["high"], sign)


def p_value(p: float | None) -> str:
    return "" if p is None else f"{p:.3f}" if p >= 0.001 else "<0.001"


def named(score: Json) -> str:
    return str(score["model"]) + (" (simulated)" if score.get("simulated") else "")


def table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return "\n".join(lines)


def some(names: list[str], most: int = 5) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
