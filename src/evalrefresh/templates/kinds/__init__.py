"""The kinds of template, by name."""

from evalrefresh.templates.kinds.choice import ChoiceTemplate
from evalrefresh.templates.kinds.code import CodeTemplate
from evalrefresh.templates.kinds.expression import ExpressionTemplate
from evalrefresh.templates.kinds.number import NumberTemplate
from evalrefresh.templates.kinds.text import TextTemplate
from evalrefresh.templates.template import Template

KINDS: dict[str, type[Template]] = {
    "number": NumberTemplate,
    "choice": ChoiceTemplate,
    "text": TextTemplate,
    "code": CodeTemplate,
    "expression": ExpressionTemplate,
}
