"""The gate's evidence: forms against each other, and each release against the last."""

from collections.abc import Iterator, Sequence

from evalrefresh.core.types import Json
from evalrefresh.report.blocks import Block, Row, Table, Text, Unmeasured
from evalrefresh.report.charts import Mark, axis, mark
from evalrefresh.report.facts import Facts
from evalrefresh.report.words import estimate, interval, named, p_value, points, some
from evalrefresh.tracking.results import blocking
from evalrefresh.vault.ledger import Event

RECENT = 8
MOST_TEMPLATES = 20


def forms(facts: Facts) -> Iterator[Block]:
    current = {event.seq: event for event in (facts.held, facts.subject) if event}.values()
    events = [*filter(None, [facts.held]), *reversed(facts.releases)]
    if gated := [event for event in events if event.data["equivalence"]]:
        yield _spread(gated)
        if compared := [event for event in gated if event.data["equivalence"]["drift"]]:
            yield _drift(compared)
    for event in current:
        if gate := event.data["equivalence"]:
            yield from _details(_label(event), gate)
        else:
            yield Unmeasured(f"The forms of {event.release}", "It failed a check before the gate.")
        yield from _checks(event)


def _label(event: Event) -> str:
    return f"{event.release}{' (held)' * (event.type == 'hold')}"


def _row(event: Event, verdict: str, cells: Sequence[str], drawn: Mark | None) -> Row:
    simulated = "simulated panel" * event.data["equivalence"]["simulated"]
    return Row(_label(event), cells, drawn, verdict * (verdict != "equivalent"), simulated)


def _spread(events: Sequence[Event]) -> Table:
    rows = []
    for event in events:
        gate = event.data["equivalence"]
        sd, upper = gate["form_sd"], gate["form_sd_upper"]
        lower = gate.get("form_sd_lower") or 0.0
        cells = [interval(sd, lower, upper), points(gate["max_sd"]), gate["forms_verdict"]]
        rows.append(
            _row(
                event,
                gate["forms_verdict"],
                cells,
                mark({"value": sd, "low": lower, "high": upper}),
            )
        )
    limit = events[0].data["equivalence"]["max_sd"]
    return Table(
        "How far the forms differ",
        ["Release", "SD, points", "Limit", "Verdict"],
        rows,
        "The standard deviation of the panel's scores between forms. Forms are equivalent only if "
        "its whole interval is left of the limit. The dashed line is the latest limit.",
        axis((row.mark for row in rows[:RECENT]), origin=0, limits=[limit]),
        most=RECENT,
    )


def _drift(events: Sequence[Event]) -> Table:
    rows = []
    for event in events:
        drift, limit = (event.data["equivalence"][key] for key in ("drift", "max_drift"))
        cells = [estimate(drift, "change", "+"), f"±{points(limit)}", drift["verdict"]]
        rows.append(_row(event, drift["verdict"], cells, mark(drift, "change")))
    limit = events[0].data["equivalence"]["max_drift"]
    return Table(
        "Each release against the last",
        ["Release", "Change, points", "Limit", "Verdict"],
        rows,
        "What the new items did to the panel's score on the whole set. The 90% interval has to lie "
        "between the dashed lines.",
        axis((row.mark for row in rows[:RECENT]), origin=0, limits=[-limit, limit]),
        most=RECENT,
    )


def _details(label: str, gate: Json) -> Iterator[Block]:
    by_form = [f"{f} {points(s)}" for f, s in gate["form_scores"].items() if s is not None]
    scored = f" Its scores by form are {', '.join(by_form)}." if by_form else ""
    panel = some([named(model) for model in gate["panel"]], 12)
    yield Text(f"The panel for {label} is {panel}. The gate speaks for models like these.{scored}")
    if uneven := gate.get("uneven"):
        yield Table(
            f"Templates of {label} whose variants differ",
            ["Template", "Spread, points", "Hardest form", "p"],
            [
                Row(name, [points(found["spread"]), found["hardest_form"], p_value(found["p"])])
                for name, found in uneven.items()
            ],
            most=MOST_TEMPLATES,
        )
    if effects := gate.get("slot_effects"):
        rows = [
            Row(
                f"Value {found['value']} of {found['slot']}",
                [estimate(found, "effect", "+"), f"{found['templates']:,}"],
                mark(found, "effect"),
                aside=f"as numbered in {found['template']}",
            )
            for found in effects
        ]
        yield Table(
            f"Slot values that change the difficulty of {label}",
            ["Value", "Effect, points", "Templates"],
            rows,
            "Values are private, so each is given by its index, from 0.",
            axis((row.mark for row in rows[:MOST_TEMPLATES]), origin=0),
            most=MOST_TEMPLATES,
        )


def _checks(event: Event) -> Iterator[Block]:
    checks = [check for check in event.data["checks"] if check.get("blocking", True)]
    failed = blocking(checks)
    rows = [
        Row(
            c["name"],
            ["passed" if c["ok"] else "failed", some(c["templates"])],
            flag="" if c["ok"] else "failed",
        )
        for c in checks
    ]
    title = f"Checks on {_label(event)}: {len(checks) - len(failed)} of {len(checks)} passed"
    yield Table(title, ["Check", "Result", "Templates"], rows, words=True, folded=not failed)
