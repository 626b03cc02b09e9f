"""What the commands report, read from the ledger alone."""

from datetime import date

from evalrefresh.core.names import quarter_of
from evalrefresh.core.types import Json
from evalrefresh.steps.workspace import Workspace
from evalrefresh.tracking.results import SCORE_FIGURES, counts, current_scores
from evalrefresh.vault.ledger import Event

_SHOWN = ("model", "simulated", *SCORE_FIGURES)


def summarise(workspace: Workspace, event: Event, status: str) -> Json:
    """A release or a held candidate: what changed, the gate's evidence and the scores."""
    data = event.data
    scores = [e.data for e in current_scores(workspace.ledger.events) if e.release == event.release]
    return {
        "release": event.release,
        "status": status,
        **counts(data),
        "forms": data["forms"],
        "templates": data["templates"],
        "coverage": data["coverage"],
        "static": data["static"],
        "failed_checks": [check for check in data["checks"] if not check["ok"]],
        "equivalence": data["equivalence"],
        "approval": data.get("approval"),
        "scores": [{key: score[key] for key in _SHOWN} for score in scores],
    }


def status(workspace: Workspace) -> Json:
    live, held = workspace.ledger.last("release"), workspace.held()
    today = quarter_of(date.today())
    started = max((str(event.release) for event in (live, held) if event), default="")
    return {
        "due": today if today > started else None,
        "workspace": str(workspace.root),
        "release": live.release if live else None,
        "releases": [event.release for event in workspace.ledger.of_type("release")],
        "live": summarise(workspace, live, "published") if live else None,
        "held": summarise(workspace, held, "held") if held else None,
    }
