"""A template: wordings, slots, constraints and an answer rule."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from evalrefresh.core.errors import InputError
from evalrefresh.core.types import Json, Problem, Row, digest
from evalrefresh.core.yamlfile import Location
from evalrefresh.templates.expression import Expression, Scope
from evalrefresh.templates.slots import Slot, check_name, parse_slot
from evalrefresh.templates.table import Table
from evalrefresh.templates.text import Text
from evalrefresh.templates.values import Fault, to_json

MAX_SLOTS = 200


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Label = Annotated[str, Field(min_length=1, max_length=200)]
Strings = Annotated[list[str], BeforeValidator(_listed)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class Published(Strict):
    question: str
    answer: str


class Spec(Strict):
    """The keys that templates of every kind have."""

    id: Label = Field(description="Unique in the workspace. Not private: the ledger names it.")
    kind: str
    skill: Label = Field("general", description="A reserve replaces a template of its own skill.")
    reserve: bool = Field(False, description="Wait until a live template has to give way.")
    text: Strings = Field(min_length=1, description="The question in Jinja, or several wordings.")
    slots: dict[str, Any] = Field({}, max_length=MAX_SLOTS, description="What varies, by name.")
    let: dict[str, Any] = Field(
        {}, max_length=MAX_SLOTS, description="Derived values: expressions or decision tables."
    )
    require: Strings = Field([], description="Expressions that every variant must satisfy.")
    answer: str = Field(description="The key. For a number an expression, otherwise Jinja.")
    original: Published | None = Field(
        None, description="The item as published, which the slots' first values must reproduce."
    )


@dataclass(frozen=True)
class Part:
    """A text or an expression, and where in its template it stands."""

    at: Location
    rule: Text | Expression | Table
    slots: frozenset[str]
    """The slots that it depends on, also through derived values."""


class Template:
    """Base of the kinds. A kind parses its own keys, and turns a question into a problem."""

    spec_type: ClassVar[type[Spec]] = Spec

    def __init__(self, spec: Spec, where: Callable[[Location], str]) -> None:
        self.id, self.kind, self.skill = str(spec.id), str(spec.kind), str(spec.skill)
        self.reserve = spec.reserve
        # Only keys that the author wrote count, so a key added later leaves versions as they are.
        written = spec.model_dump(exclude_unset=True, exclude={"reserve", "original"})
        self.version = digest([written, list(spec.slots)])[:16]
        self.where = where
        self.published = spec.original
        self.slots: dict[str, Slot] = {}
        for name, data in spec.slots.items():
            with self.blaming("slots", name):
                self.slots[name] = parse_slot(name, data, self.slots)
        self.parts: list[Part] = []
        self._sources = {name: frozenset([name]) for name in self.slots}
        self.steps = self._parse_steps(spec)
        self.wordings = [self.parse(Text, text, "text", n) for n, text in enumerate(spec.text)]
        self.sizes = (len(self.wordings), *(len(slot.values) for slot in self.slots.values()))
        self.original_row: Row = (0, *(slot.original for slot in self.slots.values()))
        self._families = [slot.family for slot in self.slots.values()]
        self._original: tuple[Row, Problem] | None = None

    def _parse_steps(self, spec: Spec) -> list[tuple[str | None, Part]]:
        """Derived values by name, with each constraint as early as its inputs allow."""
        steps: list[tuple[str | None, Part]] = []
        for name, source in spec.let.items():
            with self.blaming("let", name):
                check_name(name)
                if name in self.slots:
                    raise Fault("a slot has this name too. Rename one")
                if not isinstance(source, str | list):
                    raise Fault("write a derived value as an expression, or a list of rules")
            parser = Expression if isinstance(source, str) else Table
            steps.append((name, self.parse(parser, source, "let", name)))
            self._sources[name] = steps[-1][1].slots
        earliest = 0
        for number, source in enumerate(spec.require):
            part = self.parse(Expression, source, "require", number)
            needs = [n + 1 for n, (name, _) in enumerate(steps) if name in part.rule.names]
            position = max([earliest, *needs])
            steps.insert(position, (None, part))
            earliest = position + 1
        return steps

    def error(self, at: Location, message: str) -> InputError:
        return InputError(f'{self.where(at)}: template "{self.id}", {_label(at)}: {message}.')

    @contextmanager
    def blaming(self, *at: str | int) -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            raise self.error(at, str(fault)) from None

    def parse(self, parser: type[Text | Expression | Table], source: Any, *at: str | int) -> Part:
        with self.blaming(*at):
            rule = parser(source)
            if unknown := sorted(rule.names - set(self._sources)):
                raise Fault(f'"{unknown[0]}" is not a slot or a value derived above')
        self.parts.append(Part(at, rule, slots_of(self._sources[name] for name in rule.names)))
        return self.parts[-1]

    def require_shown(self, answer: Part, *also_shown: Part) -> None:
        """A slot that moves the key but not the question would give one question several keys."""
        shown = slots_of(part.slots for part in also_shown)
        for wording in self.wordings:
            for name in sorted(answer.slots - wording.slots - shown):
                if len(self.slots[name].values) > 1:
                    raise self.error(
                        wording.at,
                        f'the answer depends on the slot "{name}", which this text does not '
                        f"show, so one question would have several keys. Add {{{{ {name} }}}}",
                    )

    def evaluate(self, part: Part, scope: Scope) -> Any:
        try:
            return part.rule(scope)
        except Fault as fault:
            raise self.error(part.at, str(fault)) from None

    def scope(self, row: Row) -> Scope | Location:
        """The values that `row` stands for, or the place of the rule that it breaks."""
        if len(set(zip(self._families, row[1:], strict=True))) < len(self._families):
            return ("slots",)
        scope = self._slot_values(row)
        for name, part in self.steps:
            try:
                value = self.evaluate(part, scope)
            except ZeroDivisionError:
                return part.at
            if name is not None:
                scope[name] = value
            elif not value:
                return part.at
        return scope

    def render(self, row: Row) -> Problem | None:
        """The problem that `row` stands for, or None where the row is not valid."""
        if self._original and row == self._original[0]:  # A refresh asks for it many times.
            return self._original[1]
        scope = self.scope(row)
        if isinstance(scope, tuple):
            return None
        wording = self.wordings[row[0]]
        try:
            question = self.evaluate(wording, scope)
            if not question.strip():
                raise self.error(wording.at, "the question is empty")
            problem = self.problem(question, scope)
        except ZeroDivisionError:
            return None
        if problem and row == self.original_row:
            self._original = row, problem
        return problem

    def problem(self, question: str, scope: Scope) -> Problem | None:
        raise NotImplementedError

    def original(self) -> Problem:
        if problem := self.render(self.original_row):
            return problem
        scope = self.scope(self.original_row)
        at, fault = ("answer",), "divides by zero or has two equal options"
        raise self.error(
            scope if isinstance(scope, tuple) else at,
            f"the original {'breaks this rule' if isinstance(scope, tuple) else fault}. Put "
            'values that work first in each slot, or name them with "original"',
        )

    def values(self, row: Row) -> Json:
        return {name: to_json(value) for name, value in self._slot_values(row).items()}

    def _slot_values(self, row: Row) -> dict[str, Any]:
        slots = zip(self.slots.items(), row[1:], strict=True)
        return {name: slot.values[index] for (name, slot), index in slots}


def slots_of(groups: Iterable[frozenset[str]]) -> frozenset[str]:
    return frozenset().union(*groups)


def _label(at: Location) -> str:
    return " ".join(str(step + 1) if isinstance(step, int) else step for step in at)
