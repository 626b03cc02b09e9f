"""Problems that ask for the body of a Python function, in HumanEval's shape."""

import re
import textwrap
from collections.abc import Callable

from pydantic import Field

from evalrefresh.core.python import parse_python
from evalrefresh.core.types import Problem
from evalrefresh.core.yamlfile import Location
from evalrefresh.templates.expression import Scope
from evalrefresh.templates.template import Spec, Template
from evalrefresh.templates.text import Text


class CodeSpec(Spec):
    entry_point: str = Field(description="The name of the function to complete, in Jinja.")
    test: str = Field(description="Python that defines check(candidate), in Jinja.")


class CodeTemplate(Template):
    spec_type = CodeSpec

    def __init__(self, spec: CodeSpec, where: Callable[[Location], str]) -> None:
        super().__init__(spec, where)
        self._answer = self.parse(Text, spec.answer, "answer")
        self._entry_point = self.parse(Text, spec.entry_point, "entry_point")
        self._test = self.parse(Text, spec.test, "test")

    def problem(self, question: str, scope: Scope) -> Problem:
        entry_point = self.evaluate(self._entry_point, scope).strip()
        if not (entry_point.isidentifier() and re.search(rf"def +{entry_point} *\(", question)):
            raise self.error(self._entry_point.at, "the text defines no function of this name")
        question, body = fitted(question, self.evaluate(self._answer, scope))
        test = self.evaluate(self._test, scope)
        return Problem(self.kind, question, body, test=test, entry_point=entry_point)


def fitted(question: str, body: str) -> tuple[str, str]:
    """A prompt and a body that join into a program. Those that do already stay as they are."""
    is_indented = re.match(r"(\s*\n)?[ \t]+\S", body)
    for prompt in (question, question + "\n") if is_indented else ():
        if (prompt.endswith("\n") or body[0] in "\r\n") and parse_python(prompt + body):
            return prompt, body
    return question.strip() + "\n", textwrap.indent(
        textwrap.dedent(body).strip("\n"), "    "
    ) + "\n"
