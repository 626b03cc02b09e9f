"""Problems that ask for the body of a Python function, in HumanEval's shape."""

import textwrap
from collections.abc import Callable

from evalrefresh.core.types import Problem
from evalrefresh.core.yamlfile import Location
from evalrefresh.templates.expression import Scope
from evalrefresh.templates.template import Spec, Template
from evalrefresh.templates.text import Text


class CodeSpec(Spec):
    entry_point: str
    test: str


class CodeTemplate(Template):
    spec_type = CodeSpec

    def __init__(self, spec: CodeSpec, where: Callable[[Location], str]) -> None:
        super().__init__(spec, where)
        self._answer = self.parse(Text, spec.answer, "answer")
        self._entry_point = self.parse(Text, spec.entry_point, "entry_point")
        self._test = self.parse(Text, spec.test, "test")

    def problem(self, question: str, scope: Scope) -> Problem:
        entry_point = self.evaluate(self._entry_point, scope).strip()
        if not entry_point.isidentifier() or f"def {entry_point}(" not in question:
            raise self.error(self._entry_point.at, "the text defines no function of this name")
        body = textwrap.dedent(self.evaluate(self._answer, scope)).strip("\n")
        return Problem(
            self.kind,
            question.strip() + "\n",
            textwrap.indent(body, "    ") + "\n",
            test=self.evaluate(self._test, scope),
            entry_point=entry_point,
        )
