"""Step 5: whether a candidate's forms agree with each other, and with the last release."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from evalrefresh.core.params import GateParams
from evalrefresh.core.types import Item, Json, Release
from evalrefresh.stats import Drift, Scores, compare_forms, compare_releases
from evalrefresh.steps.attempts import Examinee

_MORE_EVIDENCE = "Add a panel model or more templates and run the refresh again"
_FORM_ADVICE = {
    None: "The forms differ in difficulty by more than max_sd. Draw again with --redraw, and look "
    "for a template whose variants are not equally hard if it happens twice",
    "few-templates": "Too few templates vary to compare the forms. Add templates with slots",
    "floor": "The panel gets nearly everything wrong, so it cannot compare the forms. Add a "
    "stronger panel model",
    "ceiling": "The panel gets nearly everything right, so it cannot compare the forms. Add a "
    "weaker panel model",
    "noise": f"The forms may differ by more than max_sd. {_MORE_EVIDENCE}, or use --redraw",
}
_DRIFT_ADVICE = {
    "different": "The new items change the whole set's difficulty by more than max_drift. Look at "
    "the templates that were edited, or draw again with --redraw",
    "inconclusive": f"The set's difficulty may have moved by more than max_drift. {_MORE_EVIDENCE}",
    "unmeasured": "Too few varying templates are also in the last release to compare the two",
}


def varying(release: Release) -> list[Item]:
    return [item for item in release.items if not release.templates[item.template].static]


def replaced_templates(previous: Release, candidate: Release) -> set[str]:
    """The varying templates that are in both, with new items."""
    old = {item.id for item in previous.items}
    renewed = {item.template for item in varying(candidate) if item.id not in old}
    return renewed & set(previous.templates)


def outgoing(previous: Release, candidate: Release) -> list[Item]:
    """The old items that the panel must have tried too, for the releases to be compared."""
    names = replaced_templates(previous, candidate)
    return [item for item in previous.items if item.template in names]


def judge(
    candidate: Release, previous: Release | None, panel: Sequence[Examinee], gate: GateParams
) -> Json:
    """The gate's verdict and its evidence, as the ledger records them."""
    forms = candidate.forms
    scores = _panel_mean(panel, varying(candidate), len(forms))
    spread = compare_forms(scores, max_sd=gate.max_sd)
    drift = _drift(previous, candidate, panel, gate) if previous else None
    verdicts = {spread.verdict, drift.verdict if drift else "equivalent"}
    advice = [] if spread.verdict == "equivalent" else [_FORM_ADVICE[spread.doubt]]
    if drift and drift.verdict != "equivalent":
        advice.append(_DRIFT_ADVICE["unmeasured" if drift.change is None else drift.verdict])
    by_form = scores.mean(axis=0).tolist() if len(scores) else [None] * len(forms)
    return asdict(spread) | {
        "verdict": next(v for v in ("different", "inconclusive", "equivalent") if v in verdicts),
        "forms_verdict": spread.verdict,
        "max_sd": gate.max_sd,
        "templates": len(scores),
        "form_scores": dict(zip(forms, by_form, strict=True)),
        "drift": asdict(drift) if drift else None,
        "max_drift": gate.max_drift,
        "panel": [model.describe() for model in panel],
        "simulated": any(model.simulated for model in panel),
        "advice": [f"{sentence}." for sentence in advice],
    }


def _drift(
    previous: Release, candidate: Release, panel: Sequence[Examinee], gate: GateParams
) -> Drift:
    names = replaced_templates(previous, candidate)
    shared = {item.template for item in varying(candidate)} & set(previous.templates)
    incoming = [item for item in candidate.items if item.template in names]
    return compare_releases(
        _panel_mean(panel, outgoing(previous, candidate), len(previous.forms)),
        _panel_mean(panel, incoming, len(candidate.forms)),
        kept=len(shared - names),
        max_drift=gate.max_drift,
    )


def _panel_mean(panel: Sequence[Examinee], items: Sequence[Item], forms: int) -> Scores:
    """Models that stumble on the same item are not independent, so the panel counts as one."""
    return np.asarray(np.mean([model.scores(items, forms) for model in panel], axis=0))
