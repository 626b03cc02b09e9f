"""Evaluating a piece of a template exactly, given only the slots that it depends on."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from evalrefresh.templates.expression import Scope
from evalrefresh.templates.template import Template


class Reader:
    """The columns of a row, and the derived values in order, that lie behind some names."""

    def __init__(self, template: Template, names: Iterable[str]) -> None:
        needed = set(names)
        for name, part in reversed(template.steps):
            if name in needed:
                needed |= part.rule.names
        self.derived = [(name, part) for name, part in template.steps if name and name in needed]
        slots = [(n, name) for n, name in enumerate(template.slots, 1) if name in needed]
        self.columns = tuple(column for column, _ in slots)
        self._values = [(name, template.slots[name].values) for _, name in slots]

    def read(self, rule: Callable[[Scope], Any], cells: Sequence[int]) -> Any:
        """What `rule` gives where `columns` hold the values with the indexes `cells`."""
        scope = {name: values[n] for (name, values), n in zip(self._values, cells, strict=True)}
        for name, part in self.derived:
            scope[name] = part.rule(scope)
        return rule(scope)
