"""Templates: parse, render and cover. Internal."""

from evalrefresh.templates.cover import marks
from evalrefresh.templates.forms import FormFiller
from evalrefresh.templates.kinds import KINDS
from evalrefresh.templates.load import load_templates, parse_sources, read_sources
from evalrefresh.templates.template import Template

__all__ = [
    "KINDS",
    "FormFiller",
    "Template",
    "load_templates",
    "marks",
    "parse_sources",
    "read_sources",
]
