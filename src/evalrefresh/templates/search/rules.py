"""A template's constraints as small rules, in groups that share no slot."""

import ast
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations, pairwise
from typing import Any

from evalrefresh.core.types import Row
from evalrefresh.core.yamlfile import Location
from evalrefresh.templates.expression import Expression, Scope
from evalrefresh.templates.search import spans
from evalrefresh.templates.search.bounds import Bounds, Test
from evalrefresh.templates.search.reader import Reader
from evalrefresh.templates.template import Template
from evalrefresh.templates.values import Fault

Cells = tuple[int, ...]
"""The indexes of the values in some of a row's columns."""


@dataclass(frozen=True, eq=False)
class Rule:
    """`holds` is exact, and takes the cells of `columns`. `judge` may leave a box undecided."""

    at: Location
    columns: tuple[int, ...]
    holds: Callable[[Cells], bool]
    judge: Test = lambda frame: spans.UNDECIDED
    cost: int = 10
    """About how many operations it takes."""

    def meets(self, row: Row) -> bool:
        return self.holds(tuple(row[column] for column in self.columns))


@dataclass(frozen=True)
class Group:
    """Rules, and the number of values in each column that they read."""

    sizes: dict[int, int]
    rules: tuple[Rule, ...]

    @property
    def volume(self) -> int:
        return math.prod(self.sizes.values())

    @cached_property
    def reading(self) -> dict[int, list[Rule]]:
        return {c: [rule for rule in self.rules if c in rule.columns] for c in self.sizes}

    def holds(self, cells: Cells) -> bool:
        row = dict(zip(self.sizes, cells, strict=True))
        return all(rule.holds(tuple(row[c] for c in rule.columns)) for rule in self.rules)

    def order(self, settled: Iterable[int] = ()) -> list[int]:
        """The other columns, so that rules can be checked early and a rule's widest comes last."""
        done = dict.fromkeys(settled)
        given = len(done)

        def effort(rule: Rule) -> tuple[bool, int]:
            rest = [self.sizes[column] for column in rule.columns if column not in done]
            return len(rest) == len(rule.columns), math.prod(rest)

        while rules := [r for r in self.rules if any(c not in done for c in r.columns)]:
            done |= dict.fromkeys(
                sorted(min(rules, key=effort).columns, key=self.sizes.__getitem__)
            )
        return list(done)[given:]


def rules_of(template: Template) -> list[Rule]:
    """What the constraints say, split at each "and", and that slots of one family differ."""
    slots = list(enumerate(template.slots.items(), 1))
    rules = [
        _different(("slots", name), first, second)
        for (first, (_, earlier)), (second, (name, slot)) in combinations(slots, 2)
        if earlier.family == slot.family
    ]
    bounds = Bounds(template)
    for name, part in template.steps:
        if name is None and isinstance(part.rule, Expression):
            for piece in map(part.rule.piece, _conjuncts(part.rule.tree)):
                reader = Reader(template, piece.names)
                holds, cost = exactly(reader, piece), _cost(reader, piece)
                rules.append(Rule(part.at, reader.columns, holds, _judge(bounds, piece), cost))
    return rules


def _judge(bounds: Bounds, piece: Expression) -> Test:
    """Built when first used: it may tabulate thousands of values that no count asks for."""
    built = cache(lambda: bounds.condition(piece))
    return lambda frame: built()(frame)


def exactly(reader: Reader, test: Callable[[Scope], Any]) -> Callable[[Cells], bool]:
    def holds(cells: Cells) -> bool:
        try:
            return bool(reader.read(test, cells))
        except ZeroDivisionError:
            return False
        except Fault:
            # An earlier rule may guard this one. If none does, the whole row reports the fault.
            return True

    return holds


def groups_of(rules: Sequence[Rule], sizes: Sequence[int]) -> list[Group]:
    """Each group's columns can be filled without regard to any other column."""
    joined: list[set[int]] = []
    for rule in rules:
        columns = set(rule.columns).union(*(s for s in joined if s.intersection(rule.columns)))
        joined = [*(s for s in joined if not s <= columns or (columns and not s)), columns]
    return [
        Group(
            {column: sizes[column] for column in sorted(columns)},
            tuple(r for r in rules if (r.columns[0] in columns if r.columns else not columns)),
        )
        for columns in joined
    ]


def _different(at: Location, first: int, second: int) -> Rule:
    return Rule(
        at,
        (first, second),
        lambda cells: cells[0] != cells[1],
        lambda frame: spans.opposite(spans.equal(frame[first], frame[second])),
        cost=2,
    )


def _conjuncts(node: ast.expr) -> Iterator[ast.expr]:
    match node:
        case ast.BoolOp(op=ast.And(), values=parts):
            for part in parts:
                yield from _conjuncts(part)
        case ast.Compare(left=first, ops=ops, comparators=others):
            for op, (left, right) in zip(ops, pairwise([first, *others]), strict=True):
                yield ast.Compare(left, [op], [right])
        case _:
            yield node


def _cost(reader: Reader, piece: Expression) -> int:
    rules = [piece, *(part.rule for _, part in reader.derived)]
    return sum(
        sum(isinstance(node, ast.expr) for node in ast.walk(rule.tree))
        if isinstance(rule, Expression)
        else 10
        for rule in rules
    )
