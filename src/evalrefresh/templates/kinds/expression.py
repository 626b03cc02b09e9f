"""Problems whose answer is mathematics that need not be a number."""

import re
from collections.abc import Callable

from evalrefresh.core.types import Problem
from evalrefresh.core.yamlfile import Location
from evalrefresh.templates.expression import Scope
from evalrefresh.templates.template import Spec, Template
from evalrefresh.templates.text import Text


class ExpressionTemplate(Template):
    def __init__(self, spec: Spec, where: Callable[[Location], str]) -> None:
        super().__init__(spec, where)
        self._answer = self.parse(Text, spec.answer, "answer")
        named = set(re.findall(r"\w+", spec.answer)) & {*spec.slots, *spec.let}
        if named and not self._answer.rule.names:
            raise self.error(
                self._answer.at,
                f'here the answer is text, so every key would hold the name "{min(named)}" itself. '
                f'Write "{{{{ {min(named)} }}}}" for its value',
            )
        self.require_shown(self._answer)

    def problem(self, question: str, scope: Scope) -> Problem:
        if not (answer := self.evaluate(self._answer, scope).strip()):
            raise self.error(self._answer.at, "the answer is empty")
        return Problem(self.kind, question.strip(), answer)
