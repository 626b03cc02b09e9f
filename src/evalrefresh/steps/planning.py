"""Step 1: which templates' items retire this quarter."""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from fractions import Fraction

from evalrefresh.core.errors import InputError
from evalrefresh.core.names import form_names, parse_quarter, quarter_of, quarters_between
from evalrefresh.core.params import RotationParams
from evalrefresh.core.types import Release, digest
from evalrefresh.steps.corrections import Corrections
from evalrefresh.steps.exposure import exposures
from evalrefresh.steps.suites import read_suites, templates_in
from evalrefresh.steps.workspace import Workspace
from evalrefresh.templates import Template

MAX_YEARS_AHEAD = 10


@dataclass(frozen=True, repr=False)
class Plan:
    quarter: str
    forms: tuple[str, ...]
    rotation: RotationParams
    previous: Release | None
    sources: Mapping[str, str]
    templates: Mapping[str, Template]
    due: Mapping[str, str]
    """Why each of these templates' items should retire, such as oldest, edited or leaked."""


def resolve_quarter(workspace: Workspace, text: str | None) -> str:
    """The quarter to refresh, today's by default. Time runs one way."""
    today = quarter_of(date.today())
    quarter = today if text is None else parse_quarter(text)
    if live := workspace.ledger.last("release"):
        last = str(live.release)
        if quarter < last:
            raise InputError(
                f"{quarter} is earlier than the last quarter, {last}. "
                f"Pass --quarter {last} or a later one."
            )
        if quarters_between(max(last, today), quarter) > 4 * MAX_YEARS_AHEAD:
            raise InputError(
                f"{quarter} is more than {MAX_YEARS_AHEAD} years after both today and {last}, and "
                "no earlier quarter could follow it. Check the year."
            )
    return quarter


def make_plan(workspace: Workspace, quarter: str) -> Plan:
    live, params = workspace.ledger.last("release"), workspace.params
    previous = workspace.open_release(live) if live else None
    sources, forms = read_suites(workspace), form_names(params.forms)
    exposed: set[str] = set()
    faulty: dict[str, str] = {}
    if previous:
        seen = {name for _, ids in exposures(workspace) for name in ids}
        exposed = {item.template for item in previous.items if item.id in seen}
        # Exporting a held candidate exposes live items, which must not change what it retires.
        if (held := workspace.held()) and held.release == quarter:
            due = workspace.open_release(held).due or {}
            exposed = {name for name, reason in due.items() if reason == "oldest"} or exposed
        faults = {"withdrawn": Corrections(workspace).withdrawn, "leaked": leaked_ids(workspace)}
        faulty = {
            i.template: why for why, ids in faults.items() for i in previous.items if i.id in ids
        }
    return plan_after(previous, quarter, sources, forms, params.rotation, exposed, faulty)


def leaked_ids(workspace: Workspace) -> set[str]:
    """The items that any scan has found with their own values."""
    scans = (event.data["corpora"].values() for event in workspace.ledger.of_type("scan"))
    return {name for corpora in scans for found in corpora for name in found["leaked"]}


def plan_after(
    previous: Release | None,
    quarter: str,
    sources: Mapping[str, str],
    forms: tuple[str, ...],
    rotation: RotationParams,
    exposed: Collection[str] = (),
    faulty: Mapping[str, str] = {},
) -> Plan:
    """`faulty` says which templates have an item that is `leaked` or `withdrawn`."""
    templates, due = templates_in(sources), {}
    if previous:
        due = dict(faulty) | _forced(previous, templates, forms)
        due |= dict.fromkeys(oldest(previous, rotation.share, due, exposed), "oldest")
    return Plan(quarter, forms, rotation, previous, sources, templates, due)


def _forced(
    previous: Release, templates: Mapping[str, Template], forms: tuple[str, ...]
) -> dict[str, str]:
    due = {}
    for name, tenure in previous.templates.items():
        if name not in templates:
            due[name] = "removed"
        elif templates[name].version != tenure.version:
            due[name] = "edited"
        elif forms != previous.forms:
            due[name] = "forms-changed"
    return due


def oldest(
    release: Release, share: float, leaving: Collection[str], exposed: Collection[str]
) -> list[str]:
    """Make up `share` of the varying templates, counting those that are `leaving` anyway.

    The oldest go first. Ties go to the exposed, and then to each skill in proportion to its size.
    The count rounds up, so that no item outstays 1/`share` quarters.
    """
    varying = {name for name, tenure in release.templates.items() if not tenure.static}
    wanted = math.ceil(Fraction(str(share)) * len(varying)) - len(varying & set(leaving))
    born = {item.template: str(item.born) for item in release.items}
    groups = {
        name: (born[name], name not in exposed, release.templates[name].skill)
        # In a scrambled but fixed order, since neighbouring ids are often alike.
        for name in sorted(varying - set(leaving), key=digest)
    }
    sizes = Counter(groups.values())
    passed: Counter[tuple[str, bool, str]] = Counter()
    ranks = {}
    for name, group in groups.items():
        ranks[name] = (*group[:2], (passed[group] + 0.5) / sizes[group])
        passed[group] += 1
    return sorted(ranks, key=ranks.__getitem__)[: max(wanted, 0)]
