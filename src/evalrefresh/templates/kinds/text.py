"""Problems whose answer is a word, a short phrase, or open and judged by a rubric."""

from collections.abc import Callable

from pydantic import Field

from evalrefresh.core.types import Problem
from evalrefresh.core.yamlfile import Location
from evalrefresh.templates.expression import Scope
from evalrefresh.templates.template import Spec, Strings, Template
from evalrefresh.templates.text import Text


class TextSpec(Spec):
    accept: Strings = Field([], description="Other answers that count as right.")
    rubric: str = Field("", description="What a judge should look for in an answer, in Jinja.")


class TextTemplate(Template):
    spec_type = TextSpec

    def __init__(self, spec: TextSpec, where: Callable[[Location], str]) -> None:
        super().__init__(spec, where)
        self._answer = self.parse(Text, spec.answer, "answer")
        self._accept = [self.parse(Text, text, "accept", n) for n, text in enumerate(spec.accept)]
        self._rubric = self.parse(Text, spec.rubric, "rubric") if spec.rubric else None
        name, *fields = spec.answer.strip().split(".")
        if name in {*spec.slots, *spec.let} and all(map(str.isidentifier, fields)):
            raise self.error(
                self._answer.at,
                f'here the answer is text, so every key would be the name "{name}" itself. Write '
                f'"{{{{ {spec.answer.strip()} }}}}" for its value',
            )
        self.require_shown(self._answer)
        if self._rubric:
            self.require_shown(self._rubric)

    def problem(self, question: str, scope: Scope) -> Problem:
        if not (answer := self.evaluate(self._answer, scope).strip()):
            raise self.error(self._answer.at, "the answer is empty")
        others = (self.evaluate(part, scope).strip() for part in self._accept)
        accept = tuple(dict.fromkeys(other for other in others if other not in ("", answer)))
        rubric = self.evaluate(self._rubric, scope).strip() if self._rubric else ""
        if self._rubric and not rubric:
            raise self.error(self._rubric.at, "the rubric is empty")
        return Problem(self.kind, question.strip(), answer, accept=accept, rubric=rubric)
