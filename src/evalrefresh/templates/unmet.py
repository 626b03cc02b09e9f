"""Whether any row is valid, and if none is, which constraints are at fault."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from random import Random

from evalrefresh.core.errors import InputError
from evalrefresh.core.types import Row
from evalrefresh.core.yamlfile import Location
from evalrefresh.templates.expression import Expression
from evalrefresh.templates.rows import searched_rows, valid_rows
from evalrefresh.templates.template import Template

TRIES = 5_000
"""How many rows that meet the constraints are rendered in search of one that works."""


def first_valid_row(template: Template) -> Row | None:
    """A row that can serve as the original, and keeps what it can of the one that is written."""
    from evalrefresh.templates.search.rules import groups_of, rules_of

    written = template.original_row
    if template.render(written):
        return written
    row = next(filter(template.render, islice(valid_rows(template, Random(0)), TRIES)), None)
    if row is None:
        return None
    groups = [list(group.sizes) for group in groups_of(rules_of(template), template.sizes)]
    for columns in [*groups, *([column] for column in range(len(row)))]:
        nearer = tuple(written[c] if c in columns else index for c, index in enumerate(row))
        row = nearer if template.render(nearer) else row
    return row


def unmet_constraint(template: Template) -> InputError | None:
    """Why no row is valid, or None if one is. The error quotes constraints, but no item."""
    from evalrefresh.templates.search.conflict import find_conflict

    if template.render(template.original_row):
        return None
    if conflict := find_conflict(template):
        return _conflict_error(template, conflict.places, proved=conflict.proved)
    faults: Counter[Location] = Counter()
    for row in islice(searched_rows(template, Random(0)), TRIES):
        if template.render(row):
            return None
        scope = template.scope(row)
        faults[scope if isinstance(scope, tuple) else ("answer",)] += 1
    [(at, _)] = faults.most_common(1) or [(("require",), 0)]
    tried = "every row" if math.prod(template.sizes) < TRIES else "every row that was tried"
    fault = "divides by zero" if at[0] == "let" else "divides by zero or has two equal options"
    return template.error(at, f"{tried} breaks a constraint, or {fault}. Change the slots' values")


def _conflict_error(template: Template, places: Sequence[Location], *, proved: bool) -> InputError:
    texts = {
        part.at: part.rule.source
        for name, part in template.steps
        if name is None and isinstance(part.rule, Expression)
    }
    *others, last = [at for at in texts if at in places] or [places[-1]]
    company = [f'"{texts[at]}" (require {int(at[1]) + 1}, {template.where(at)})' for at in others]
    if last in texts and any(at not in texts for at in places):
        company.append('the rule that slots joined by "like" differ')
    what = f'"{texts[last]}"' if last in texts else 'the rule that slots joined by "like" differ'
    if company:
        what += f" together with {' and '.join(company)}"
    verdict = (
        f"no values of the slots meet {what}"
        if proved
        else f"a long search found no values that meet {what}, though it has not proved that "
        'there are none. If you know some, name them with "original"'
    )
    advice = f"Loosen {'one of them' if company else 'the constraint'}, or change the slots' values"
    return template.error(last, f"{verdict}. {advice}")
