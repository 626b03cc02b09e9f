"""Problems with options, of which exactly one is right."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from evalrefresh.core.types import MAX_OPTIONS, Problem
from evalrefresh.core.yamlfile import Location
from evalrefresh.templates.expression import Scope
from evalrefresh.templates.references import Layout, layout
from evalrefresh.templates.template import Spec, Template
from evalrefresh.templates.text import Text


class ChoiceSpec(Spec):
    choices: Annotated[list[str], Field(min_length=2, max_length=MAX_OPTIONS)] = Field(
        description="The options, in Jinja. Those that refer to others keep their meaning."
    )
    shuffle: bool = Field(True, description="Whether variants may show the options reordered.")


class ChoiceTemplate(Template):
    spec_type = ChoiceSpec

    def __init__(self, spec: ChoiceSpec, where: Callable[[Location], str]) -> None:
        super().__init__(spec, where)
        self._shuffle = spec.shuffle
        self._answer = self.parse(Text, spec.answer, "answer")
        self._choices = [self.parse(Text, c, "choices", n) for n, c in enumerate(spec.choices)]
        self.require_shown(self._answer, *self._choices)

    def problem(self, question: str, scope: Scope) -> Problem | None:
        choices = tuple(self.evaluate(part, scope).strip() for part in self._choices)
        if len(set(choices)) < len(choices):
            return None
        if not all(choices):
            raise self.error(("choices",), "an option is empty")
        answer = self.evaluate(self._answer, scope).strip()
        if answer not in choices:
            raise self.error(
                self._answer.at,
                f"the answer is not one of the {len(choices)} options. Give the right option's "
                "text, not its letter",
            )
        free = layout(question, choices) if self._shuffle else Layout(False, (), True)
        return Problem(self.kind, question.strip(), answer, choices, **vars(free))
