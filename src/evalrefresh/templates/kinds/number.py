"""Problems whose answer is an exact number."""

from collections.abc import Callable
from fractions import Fraction

from evalrefresh.core.types import Problem
from evalrefresh.core.yamlfile import Location
from evalrefresh.templates.expression import Expression, Scope
from evalrefresh.templates.template import Spec, Template
from evalrefresh.templates.values import show


class NumberTemplate(Template):
    def __init__(self, spec: Spec, where: Callable[[Location], str]) -> None:
        super().__init__(spec, where)
        self._answer = self.parse(Expression, spec.answer, "answer")
        self.require_shown(self._answer)

    def problem(self, question: str, scope: Scope) -> Problem:
        answer = self.evaluate(self._answer, scope)
        if isinstance(answer, bool) or not isinstance(answer, int | Fraction):
            raise self.error(self._answer.at, "the answer must be a number")
        return Problem(self.kind, question.strip(), show(answer))
