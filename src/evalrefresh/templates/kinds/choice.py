"""Problems with options, of which exactly one is right."""

import re
from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from evalrefresh.core.types import Problem
from evalrefresh.core.yamlfile import Location
from evalrefresh.templates.expression import Scope
from evalrefresh.templates.template import Spec, Template
from evalrefresh.templates.text import Text

# "All of the above" and "Both A and B" mean something else once the options move.
_REFERS_TO_OPTIONS = re.compile(
    r"(?i:\b(the|all) (above|below|preceding|previous|foregoing|former|latter)\b"
    r"|\b(options?|answers?|choices?) \(?[a-z1-9]\b"
    r"|\b(both|neither|either) \(?[a-h]\)? n?(and|or)\b"
    r"|^\(?[a-h]\)?(, | and | or | & )\(?[a-h]\b)"
    r"|\b[A-H]\)?(,| and| or| nor| &) \(?[A-H]\b"
)


class ChoiceSpec(Spec):
    choices: Annotated[list[str], Field(min_length=2, max_length=26)]
    shuffle: bool = True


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
        shuffled = self._shuffle and not any(map(_REFERS_TO_OPTIONS.search, choices))
        return Problem(self.kind, question.strip(), answer, choices, shuffled)
