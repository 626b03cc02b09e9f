"""Templates: parse, render and cover. Internal."""

from evalrefresh.templates.cover import Coverage, key_position, valid_rows
from evalrefresh.templates.forms import FormFiller
from evalrefresh.templates.load import load_templates, parse_sources, read_sources
from evalrefresh.templates.template import Template

__all__ = [
    "Coverage",
    "FormFiller",
    "Template",
    "key_position",
    "load_templates",
    "parse_sources",
    "read_sources",
    "valid_rows",
]
