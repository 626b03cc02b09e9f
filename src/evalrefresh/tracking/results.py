"""The files that `dvc metrics` and `dvc plots` show. They follow from the ledger alone."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from evalrefresh.core.files import write_durably
from evalrefresh.core.types import Json
from evalrefresh.vault.ledger import Event

RESULTS = "results"
FILES = tuple(f"{RESULTS}/{name}" for name in ("metrics.json", "scores.csv", "gate.csv"))
SCORE_FIGURES = ("score", "low", "high", "form_sd", "gap", "gap_low", "gap_high")
LINKED_FIGURES = ("linked", "linked_low", "linked_high")
GATE_FIGURES = ("form_sd", "form_sd_upper", "max_sd", "drift", "drift_low", "drift_high")
_BEFORE_OUTCOMES: Json = {
    **dict.fromkeys(("provider", "outcomes")),
    "samples": 1,
    "withheld": False,
    "causes": {},
    "pass_at": {},
    "served_by": [],
}
"""What holds for a score whose event does not say."""


def current_scores(events: Sequence[Event], release: str | None = None) -> list[Event]:
    """The last score of each model on each release, or on one, in the order of the releases."""
    scores = (e for e in events if e.type == "score" and release in (None, e.release))
    last = {(event.release, event.data["model"]): event for event in scores}
    return sorted(last.values(), key=lambda event: str(event.release))


def standings(events: Sequence[Event], release: str | None = None) -> list[Json]:
    """The current scores, each with what the analysis of its release found."""
    analyses = {event.release: event.data for event in events if event.type == "analysis"}
    rows = []
    for event in current_scores(events, release):
        data, analysis = event.data, analyses.get(event.release, {})
        found = (
            analysis["models"].get(data["model"]) if event.seq in analysis.get("of", ()) else None
        )
        row = _BEFORE_OUTCOMES | {"forms": list(data["form_scores"]), "event": event.seq} | data
        rows.append(row | linked_figures(found) | {"contamination": _contamination(found)})
    return rows


def linked_figures(found: Json | None) -> Json:
    linked = (found or {}).get("link") or {}
    return dict(zip(LINKED_FIGURES, map(linked.get, ("linked", "low", "high")), strict=True))


def _contamination(found: Json | None) -> Json | None:
    return {key: value for key, value in found.items() if key != "link"} if found else None


def counts(changes: Json) -> dict[str, int]:
    """How many items a candidate retires, adds and keeps."""
    moved = {key: sum(len(e["items"]) for e in changes[key]) for key in ("retired", "added")}
    return moved | {"kept": changes["kept"]}


def blocking(checks: Iterable[Json]) -> list[Json]:
    """The failed checks that hold a candidate. The other failures are warnings."""
    return [check for check in checks if not check["ok"] and check.get("blocking", True)]


def gate_figures(release: Event) -> Json:
    evidence = release.data["equivalence"]
    drift = evidence["drift"] or {}
    moved = {"drift": drift.get("change"), "drift_low": drift.get("low")}
    figures = evidence | moved | {"drift_high": drift.get("high")}
    return {name: figures[name] for name in GATE_FIGURES}


def write_results(root: Path, events: Sequence[Event]) -> bool:
    """Write the files that are out of date, and say whether any was."""
    releases = [event for event in events if event.type == "release"]
    scores = standings(events)
    gates = [
        {"release": event.release, **gate_figures(event)}
        | {key: event.data["equivalence"][key] for key in ("verdict", "simulated")}
        for event in releases
    ]
    metrics: Json = {"releases": len(releases)}
    if gates:
        live = gates[-1]
        metrics = _measured(live, ("release", "verdict", "simulated", "form_sd_upper", "drift"))
        metrics["scores"] = {
            score["model"]: _measured(score, ("score", "low", "high", "linked"))
            for score in scores
            if score["release"] == live["release"] and not score["withheld"]
        }
    texts = (
        json.dumps(metrics, indent=1) + "\n",
        _table(
            scores, ("release", "model", "simulated", *SCORE_FIGURES, *LINKED_FIGURES, "grader")
        ),
        _table(gates, ("release", "verdict", "simulated", *GATE_FIGURES)),
    )
    changed = False
    for name, text in zip(FILES, texts, strict=True):
        path = root / name
        if not path.exists() or path.read_bytes() != text.encode():
            write_durably(path, text.encode())
            changed = True
    return changed


def _measured(row: Json, names: Sequence[str]) -> Json:
    values = {name: row[name] for name in names if row[name] is not None}
    return {name: round(v, 4) if isinstance(v, float) else v for name, v in values.items()}


def _table(rows: Sequence[Json], columns: Sequence[str]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(_measured(row, columns) for row in rows)
    return text.getvalue()
