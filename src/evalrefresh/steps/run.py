"""One refresh: its state between the steps, and the steps as flows call them."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from evalrefresh.core.errors import InputError, discreet
from evalrefresh.core.progress import say
from evalrefresh.core.types import Json
from evalrefresh.steps import gating, publishing
from evalrefresh.steps.attempts import Examinee, Examinees
from evalrefresh.steps.authoring import verify_keys
from evalrefresh.steps.checking import check_candidate
from evalrefresh.steps.generating import Candidate, generate_candidate
from evalrefresh.steps.planning import Plan, make_plan, resolve_quarter
from evalrefresh.steps.scoring import score_models
from evalrefresh.steps.summary import summarise
from evalrefresh.steps.workspace import PathLike, Workspace, locked
from evalrefresh.templates import FormFiller
from evalrefresh.tracking.results import counts


class Refresh:
    """One quarter's refresh. Get one from `open_refresh`, and call its steps in order.

    Every step may be called again after a `TransientError`. Private text stays inside: no
    argument, result or error holds any, so Prefect has none to store.
    """

    _plan: Plan
    _candidate: Candidate

    def __init__(self, workspace: Workspace, quarter: str | None, *, redraw: bool) -> None:
        self._workspace, self._redraw = workspace, redraw
        self._quarter = resolve_quarter(workspace, quarter)
        self._was_published = bool(workspace.ledger.last("release", release=self._quarter))
        if redraw and self._was_published:
            raise InputError(f"{self._quarter} is published, and a release never changes.")
        self._examinees = Examinees(workspace)
        self._checks: list[Json] = []
        self._evidence: Json | None = None

    @property
    def _panel(self) -> list[Examinee]:
        return [self._examinees[name] for name in self._workspace.params.panel]

    @discreet
    def plan(self) -> bool:
        """Choose the items that retire. False if the quarter is published already."""
        self._plan = make_plan(self._workspace, self._quarter)
        return not self._was_published

    @discreet
    def generate(self) -> None:
        """Draw variants that no release has held. A rerun draws the same ones."""
        workspace, quarter = self._workspace, self._quarter
        held = workspace.held()
        held = held if held and held.release == quarter else None
        redraw = self._redraw and held is not None
        draw = 1 + len(workspace.ledger.of_type("redraw", release=quarter)) + redraw
        stash, label = workspace.stash(publishing.SECRETS), [quarter, draw]
        if held and not redraw:
            known = workspace.open_release(held).secret
        else:
            known = next((bytes.fromhex(s["secret"]) for s in stash if s["for"] == label), b"")
        self._generate(known or secrets.token_bytes(32), draw)
        # Only now, so that a broken template leaves no trace. Nothing has seen the items yet.
        if not known:
            stash.add({"for": label, "secret": self._candidate.release.secret.hex()})
        if held and redraw:
            workspace.record("redraw", {"release": quarter, "draw": draw, "hold": held.seq})
        moved = counts(self._candidate.changes)
        say(f"{quarter}: " + ", ".join(f"{count} items {how}" for how, count in moved.items()))

    def _generate(self, secret: bytes, draw: int) -> None:
        with self._workspace.sandbox() as sandbox:
            self._candidate = generate_candidate(self._plan, secret, draw, sandbox)

    @discreet
    def check(self) -> bool:
        """Run the Great Expectations checkpoint. False holds the candidate."""
        self._checks = check_candidate(self._plan, self._candidate)
        if not (passed := self._passed()):
            publishing.hold(self._workspace, self._candidate.release, self._description(), [])
        return passed

    @discreet
    def run_panel(self) -> None:
        """Have the panel try the new items. Stored attempts are reused."""
        release, previous = self._candidate.release, self._plan.previous
        outgoing = gating.outgoing(previous, release) if previous else []
        for model in self._panel:
            # With the originals, which scoring needs, so that each model is loaded once.
            model.attempt(release.name, [*release.items, *release.originals, *outgoing])

    @discreet
    def gate(self) -> bool:
        """Judge whether the candidate is equally hard. False holds it."""
        workspace, release = self._workspace, self._candidate.release
        gate = workspace.params.gate
        self._evidence = gating.judge(release, self._plan.previous, self._panel, gate)
        if not (passed := bool(self._evidence["verdict"] == "equivalent")):
            publishing.hold(workspace, release, self._description(), self._panel)
        return passed

    @discreet
    def publish(self) -> None:
        """Encrypt the release, push it with DVC, sign it into the ledger, commit and tag."""
        if not self._evidence or self._evidence["verdict"] != "equivalent" or not self._passed():
            raise InputError("The flow may publish only what has passed the checks and the gate.")
        publishing.publish(self._workspace, self._candidate.release, self._description())

    def _passed(self) -> bool:
        return bool(self._checks) and all(check["ok"] for check in self._checks)

    def _description(self) -> Json:
        return publishing.describe(self._workspace, self._candidate, self._checks, self._evidence)

    @discreet
    def score(self) -> None:
        """Score every model on the quarter's release, if it has one, and update MLflow."""
        workspace = self._workspace
        if published := workspace.ledger.last("release", release=self._quarter):
            score_models(workspace, published, workspace.params.models, self._examinees)

    def summary(self) -> Json:
        """The outcome, as `evalrefresh refresh --json` prints it."""
        event = self._workspace.ledger.last("release", "hold", release=self._quarter)
        if event is None:
            raise InputError("The flow ended before the candidate was published or held.")
        status = "held" if event.type == "hold" else "published"
        summary = summarise(self._workspace, event, status)
        if self._was_published:
            live = summary["added"] + summary["kept"]
            summary |= {"status": "unchanged", "retired": 0, "added": 0, "kept": live}
        return summary


@contextmanager
def open_refresh(
    workspace: PathLike = ".", quarter: str | None = None, *, redraw: bool = False
) -> Iterator[Refresh]:
    """Lock the workspace and verify its ledger, for the refresh of `quarter` (default: today's).

    With `redraw`, a held candidate of that quarter is given up for a new draw.
    """
    with locked(workspace) as opened:
        yield Refresh(opened, quarter, redraw=redraw)


@discreet
def preflight(run: Refresh) -> None:
    """Find bad input in a second or two, before Prefect starts and anything is written."""
    run.plan()
    workspace, plan = run._workspace, run._plan
    for name in workspace.params.models:
        _ = run._examinees[name]
    served = plan.previous.templates if plan.previous else {}
    filler = FormFiller(plan.forms, b"", born=None)
    with workspace.sandbox() as sandbox:
        for name, template in plan.templates.items():
            if name not in served or name in plan.due:
                verify_keys(template, [filler.original(template)], sandbox)


@discreet
def dry_run(run: Refresh) -> Json:
    """What the refresh would change, from a draw that is thrown away. It writes nothing."""
    if not run.plan():
        return run.summary() | {"dry_run": True}
    run._generate(secrets.token_bytes(32), 0)
    release, changes = run._candidate.release, run._candidate.changes
    return {
        "release": release.name,
        "status": "planned",
        "dry_run": True,
        **counts(changes),
        "forms": list(release.forms),
        "templates": len(release.templates),
        "static": release.static,
        "coverage": changes["coverage"],
        "retiring": {entry["template"]: entry["reason"] for entry in changes["retired"]},
        "panel": run._workspace.params.panel,
        "equivalence": None,
    }
