"""What the audit checked, and what people did by hand."""

from collections.abc import Iterator

from evalrefresh.report.blocks import Block, Row, Table, Text
from evalrefresh.report.facts import Facts
from evalrefresh.report.words import counted, some
from evalrefresh.tracking.results import counts
from evalrefresh.vault.ledger import Event

RECENT = 12


def audit(facts: Facts) -> Iterator[Block]:
    found = facts.audit
    if found["problems"]:
        rows = [Row(str(at), [problem]) for at, problem in enumerate(found["problems"], 1)]
        yield Table("Faults", ["No.", "Fault"], rows, words=True, most=RECENT)
    else:
        anchored = (
            "The ledger still has all that this machine's checkpoint saw."
            if found["anchored"]
            else "This machine has no checkpoint, so the loss of the last events would not show."
        )
        yield Text(
            f"The ledger has {counted(found['events'], 'event')}, signed and chained without a "
            f"break. They sign {counted(found['files'], 'encrypted file')}, and every copy on this "
            f"machine is as signed. {anchored}"
        )
    yield Text("The DVC remote was not checked for this report.", "evalrefresh audit verify")
    if not facts.events:
        return
    if facts.releases:
        columns = ["Release", "Published", "By", "Gate", "Items retired", "Items added"]
        rows = [_release(event) for event in reversed(facts.releases)]
        yield Table("Releases", columns, rows, words=True, most=RECENT)
    acts = facts.of_type("approval", "erratum", "retirement", "redraw")
    if acts := [e for e in acts if str(e.release) <= facts.name or e in facts.errata or facts.live]:
        rows = [
            Row(_act(e), [e.time[:10], e.actor, e.data.get("reason", "")], aside=f"event {e.seq}")
            for e in reversed(acts)
        ]
        columns = ["Decision", "Date", "By", "Reason"]
        yield Table("Decisions by people", columns, rows, words=True, most=RECENT)
    yield Text(f"Members, who can open releases and sign events: {some(list(facts.members), 20)}.")


def _release(event: Event) -> Row:
    data, moved = event.data, counts(event.data)
    gate = data["equivalence"]
    notes = ["off-cycle"] * ("." in data["release"])
    notes += [f"skipped {some(data['skipped'], 3)}"] * bool(data["skipped"])
    notes += [f"draw {data['draw']}"] * (data["draw"] > 1)
    verdict = gate["verdict"] + " (simulated)" * gate["simulated"]
    return Row(
        data["release"],
        [event.time[:10], event.actor, verdict, f"{moved['retired']:,}", f"{moved['added']:,}"],
        flag="approved" * ("approval" in data),
        aside=", ".join(notes),
    )


def _act(event: Event) -> str:
    items = counted(len(event.data.get("ids", ())), "item")
    if event.type == "erratum":
        done = "corrected" if event.data["action"] == "correct" else "withdrawn"
        return f"Erratum: {items} of {some(event.data['templates'], 2)} {done}"
    if event.type == "retirement":
        return f"{items} of {event.release} declared leaked"
    return f"{event.release} {'approved' if event.type == 'approval' else 'drawn again'}"
