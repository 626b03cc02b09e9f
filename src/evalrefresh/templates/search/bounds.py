"""From an expression to a function that bounds it on many boxes at once.

Arithmetic becomes interval arithmetic. Anything else, such as a field or a decision table, is
looked up in a table of its exact values, or left undecided where that table would be large.
"""

import ast
import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations, pairwise, product
from typing import Any

import numpy as np

from evalrefresh.templates.expression import Expression, Scope
from evalrefresh.templates.search import spans
from evalrefresh.templates.search.reader import Reader
from evalrefresh.templates.search.spans import Span, Truth
from evalrefresh.templates.slots import Steps
from evalrefresh.templates.template import Template
from evalrefresh.templates.values import Fault

MAX_TABLE = 20_000

Frame = dict[int | str, Span]
"""The indexes in each column, and by name the values that have been worked out from them."""
_SAFE = ""
"""In a frame, where nothing so far can have divided by zero or failed in another way."""
Value = Callable[[Frame], Span]
Test = Callable[[Frame], Truth]

_OPERATORS: dict[type, Callable[[Span, Span], Span]] = {
    ast.Add: spans.add,
    ast.Sub: spans.subtract,
    ast.Mult: spans.multiply,
    ast.Div: spans.divide,
    ast.FloorDiv: spans.floor_divide,
    ast.Mod: spans.modulo,
}
_COMPARISONS: dict[type, Callable[[Span, Span], Truth]] = {
    ast.Eq: spans.equal,
    ast.NotEq: lambda a, b: spans.opposite(spans.equal(a, b)),
    ast.Lt: spans.less,
    ast.LtE: lambda a, b: spans.opposite(spans.less(b, a)),
    ast.Gt: lambda a, b: spans.less(b, a),
    ast.GtE: lambda a, b: spans.opposite(spans.less(a, b)),
}
_OF_ONE: dict[str, Callable[[Span], Span]] = {
    "abs": spans.absolute,
    "ceil": partial(spans.to_whole, rounding=np.ceil),
    "floor": partial(spans.to_whole, rounding=np.floor),
    "int": partial(spans.to_whole, rounding=np.trunc),
    "round": spans.nearest,
}
_OF_MANY: dict[str, Callable[[Span, Span], Span]] = {
    "gcd": spans.gcd,
    "lcm": spans.lcm,
    "max": partial(spans.extreme, np.maximum),
    "min": partial(spans.extreme, np.minimum),
    "sum": spans.add,
}


class _Opaque(Exception):
    """This value has no bounds: it is not a number, or too costly to tabulate."""


def _apply(function: Callable[..., Any], *parts: Callable[[Frame], Any]) -> Callable[[Frame], Any]:
    return lambda frame: function(*[part(frame) for part in parts])


def _fold(function: Callable[..., Any], parts: Iterable[Any]) -> Callable[[Frame], Any]:
    return _apply(lambda *results: reduce(function, results), *parts)


def _note(frame: Frame, safe: spans.Array) -> None:
    frame[_SAFE] = spans.point(frame[_SAFE].low & safe if _SAFE in frame else safe)


def _divisor(part: Value) -> Value:
    def value(frame: Frame) -> Span:
        _note(frame, spans.nonzero(span := part(frame)).yes)
        return span

    return value


def _undecided(frame: Frame) -> Truth:
    _note(frame, spans.UNDECIDED.yes)
    return spans.UNDECIDED


def _constant(number: int | Fraction) -> Value:
    span = spans.listed([number])
    return lambda frame: span


class Bounds:
    """Compiles the expressions of one template, sharing its derived values between them."""

    def __init__(self, template: Template) -> None:
        self._template = template
        self._named: dict[str, Value | None] = {}

    def condition(self, expression: Expression) -> Test:
        reader = Reader(self._template, expression.names)
        # In order, not by recursion: a chain of derived values may be hundreds long.
        for name, part in reader.derived:
            if name not in self._named:
                self._named[name] = None
                with suppress(_Opaque):
                    self._named[name] = self._derived(part.rule)
        derived = [(name, value) for name, _ in reader.derived if (value := self._named[name])]
        test = self._test(expression, expression.tree)

        def judge(frame: Frame) -> Truth:
            for name, value in derived:
                if name not in frame:
                    frame[name] = value(frame)
            yes, no = test(frame)
            # "1 / a > 0 or b" is invalid where a is 0, whatever b is.
            return Truth(yes & frame[_SAFE].low if _SAFE in frame else yes, no)

        return judge

    def _derived(self, rule: Any) -> Value:
        if isinstance(rule, Expression):
            return self._value(rule, rule.tree)
        return self._table(rule.names, rule)

    def _test(self, whole: Expression, node: ast.expr) -> Test:
        with suppress(_Opaque):
            return self._logic(whole, node) or _apply(spans.nonzero, self._value(whole, node))
        with suppress(_Opaque):
            piece = whole.piece(node)
            return _apply(spans.nonzero, self._table(piece.names, lambda s: bool(piece(s))))
        return _undecided

    def _logic(self, whole: Expression, node: ast.expr) -> Test | None:
        value, test = partial(self._value, whole), partial(self._test, whole)
        match node:
            case ast.BoolOp(op=op, values=parts):
                join = spans.either if isinstance(op, ast.Or) else spans.both
                return _fold(join, map(test, parts))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return _apply(spans.opposite, test(operand))
            case ast.Compare(
                ops=[ast.In() | ast.NotIn() as op],
                comparators=[ast.List(elts=[_, *_] as parts) | ast.Tuple(elts=[_, *_] as parts)],
            ):
                left = value(node.left)
                found = _fold(spans.either, [_apply(spans.equal, left, value(p)) for p in parts])
                return found if isinstance(op, ast.In) else _apply(spans.opposite, found)
            case ast.Compare(ops=ops) if all(type(op) in _COMPARISONS for op in ops):
                sides = zip(ops, pairwise(map(value, [node.left, *node.comparators])), strict=True)
                return _fold(spans.both, [_apply(_COMPARISONS[type(op)], *s) for op, s in sides])
            case ast.Call(func=ast.Name(id="distinct"), args=[_, _, *_] as parts):
                pairs = combinations(map(value, parts), 2)
                return _fold(spans.both, [_apply(_COMPARISONS[ast.NotEq], *p) for p in pairs])
        return None

    def _value(self, whole: Expression, node: ast.expr) -> Value:
        with suppress(_Opaque):
            return self._arithmetic(whole, node)
        piece = whole.piece(node)
        return self._table(piece.names, piece)

    def _arithmetic(self, whole: Expression, node: ast.expr) -> Value:
        value = partial(self._value, whole)
        match node:
            case ast.Name(id=name):
                return self._name(name)
            case ast.BinOp(op=ast.Pow(), right=ast.Constant(value=int(times))) if 0 < times <= 16:
                return _apply(partial(spans.power, exponent=times), value(node.left))
            case ast.BinOp(op=ast.Div() | ast.FloorDiv() | ast.Mod() as op):
                return _apply(_OPERATORS[type(op)], value(node.left), _divisor(value(node.right)))
            case ast.BinOp(op=op) if type(op) in _OPERATORS:
                return _apply(_OPERATORS[type(op)], value(node.left), value(node.right))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return _apply(spans.negate, value(operand))
            case ast.IfExp(test=test, body=body, orelse=orelse):
                return _apply(spans.choose, self._test(whole, test), value(body), value(orelse))
            case ast.Call(func=ast.Name(id=name), args=parts) if name != "distinct":
                return self._call(name, parts, value)
        # "a or b" gives one of its operands, which need not be 0 or 1.
        truth = not isinstance(node, ast.BoolOp) or all(
            isinstance(part, ast.Compare) for part in node.values
        )
        if truth and (logic := self._logic(whole, node)):
            return _apply(spans.as_number, logic)
        raise _Opaque

    def _call(self, name: str, parts: list[ast.expr], value: Callable[[ast.expr], Value]) -> Value:
        match parts:
            case [ast.List(elts=[_, *_] as elements)] if name in ("max", "min", "sum"):
                return _fold(_OF_MANY[name], map(value, elements))
            case [_, _, *_] if name in _OF_MANY:
                return _fold(_OF_MANY[name], map(value, parts))
            case [only] if name in _OF_ONE:
                return _apply(_OF_ONE[name], value(only))
            case [number, ast.Constant(value=int(places))] if name == "round" and places < 16:
                scale = _constant(10**places)
                scaled = _apply(spans.nearest, _apply(spans.multiply, value(number), scale))
                return _apply(spans.divide, scaled, scale)
        raise _Opaque

    def _name(self, name: str) -> Value:
        if name not in self._template.slots:
            if self._named[name] is None:
                raise _Opaque
            return lambda frame: frame[name]
        values = self._template.slots[name].values
        column = list(self._template.slots).index(name) + 1
        if not isinstance(values, Steps):
            return self._lookup((column,), values)
        start, step = spans.listed([values.start]), spans.listed([values.step])

        def slot(frame: Frame) -> Span:
            if name not in frame:
                index = frame[column]
                offset = index if values.step == 1 else spans.multiply(index, step)
                frame[name] = spans.add(start, offset)
            return frame[name]

        return slot

    def _table(self, names: Iterable[str], rule: Callable[[Scope], Any]) -> Value:
        reader = Reader(self._template, names)
        sizes = [self._template.sizes[column] for column in reader.columns]
        if math.prod(sizes) > MAX_TABLE:
            raise _Opaque

        def read(cells: tuple[int, ...]) -> Any:
            with suppress(Fault, ZeroDivisionError):
                return reader.read(rule, cells)
            return None

        return self._lookup(reader.columns, map(read, product(*map(range, sizes))))

    def _lookup(self, columns: tuple[int, ...], values: Iterable[Any]) -> Value:
        numbers = []
        for value in values:
            if not isinstance(value, int | Fraction | None):
                raise _Opaque
            numbers.append(value)
        table, sizes = spans.listed(numbers), self._template.sizes
        least, most = table.low.min(), table.high.max()
        may_fail = None in numbers

        def look_up(frame: Frame) -> Span:
            place, settled = np.zeros(1), np.array(True)
            for column in columns:
                index = frame[column]
                place = place * sizes[column] + index.low
                settled = settled if index.is_point else settled & (index.low == index.high)
            found = table.map(lambda bound: bound[place.astype(np.intp)])
            if may_fail:
                _note(frame, settled & ~np.isnan(found.low))
            if settled.all():
                return found
            low, high = np.where(settled, found.low, least), np.where(settled, found.high, most)
            return Span(low, high, table.whole)

        return look_up
