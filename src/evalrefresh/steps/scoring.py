"""Step 7: each model's figures on a release, into the ledger, MLflow and the report."""

from collections.abc import Iterable

from evalrefresh.core.errors import CapReached, Error, InputError, IntegrityError
from evalrefresh.core.names import ORIGINAL
from evalrefresh.core.progress import say
from evalrefresh.core.types import Json, Release
from evalrefresh.grading import GRADER_VERSION
from evalrefresh.steps.analysing import analyse
from evalrefresh.steps.attempts import Examinee, Examinees
from evalrefresh.steps.corrections import Corrections
from evalrefresh.steps.figures import figures, on_forms
from evalrefresh.steps.papers import Paper, Papers
from evalrefresh.steps.records import Record
from evalrefresh.steps.reporting import Reports
from evalrefresh.steps.summary import summarise
from evalrefresh.steps.workspace import Workspace
from evalrefresh.tracking.mlflow_view import sync
from evalrefresh.tracking.results import current_scores
from evalrefresh.vault.ledger import Event


def score_models(
    workspace: Workspace,
    published: Event,
    names: Iterable[str],
    examinees: Examinees,
    *,
    always: bool = False,
) -> None:
    """Score those of the models that lack a current score on the release.

    One that cannot be scored does not stop the others: its error is raised at the end. An external
    model with too few results is passed over, unless `always`.
    """
    papers = Papers(workspace, examinees.corrections, workspace.open_release(published))
    errors = []
    for model in [examinees[name] for name in names]:
        try:
            _score(workspace, papers, model, examinees, always=always)
        except IntegrityError:
            raise
        except Error as error:
            errors.append(error)
        model.forget()
    for later in errors[1:]:
        say(f"Error: {later}")
    catch_up(workspace)
    if errors:
        raise errors[0]


def catch_up(workspace: Workspace) -> None:
    """Bring all that follows from the scores up to date."""
    analyse(workspace)
    workspace.settle()
    reports = Reports(workspace)
    reports.write()
    sync(workspace.root, workspace.params.mlflow, workspace.ledger.events, reports.for_mlflow)
    if workspace.unpushed:
        raise workspace.unpushed


def _last_score(workspace: Workspace, release: str, model: str) -> Event | None:
    scored = reversed(workspace.ledger.of_type("score", release=release))
    return next((event for event in scored if event.data["model"] == model), None)


def _shown(model: Examinee, release: Release) -> list[str]:
    forms = list(model.clearance.forms(release.forms))
    if forms in ([], [ORIGINAL]):
        raise InputError(
            f'"{model.provider}" may see none of the forms of {release.name}. Give it one under '
            '"exposure" in params.yaml.'
        )
    return forms


def _score(
    workspace: Workspace, papers: Papers, model: Examinee, examinees: Examinees, *, always: bool
) -> None:
    release, record, params = papers.release, model.record, workspace.params
    shown, judge = _shown(model, release), examinees.judge_for(release.items)
    ingested = [e.seq for e in workspace.ledger.of_type("ingest") if record.role in e.files]
    terms = model.describe() | {
        "shown": shown,
        "judge": judge.described if judge else None,
        "errata": record.corrections.events(release),
        "probing": params.contamination.model_dump(exclude={"reference"}),
        "ingested": ingested[-1:],
    }
    last = _last_score(workspace, release.name, model.name)
    same_terms = last and all(last.data.get(key) == value for key, value in terms.items())
    if last and same_terms and not (last.data["withheld"] or last.data["causes"]):
        return
    paper = papers.of(shown, model.provider)
    model.attempt(release, paper.items, {})
    most, forms = params.scoring.max_failure_rate, shown
    if model.external:  # It is scored on the forms that it has results for.
        rates = {form: record.failure_rate(on_forms(release, [form])) for form in release.forms}
        forms = [form for form, rate in rates.items() if rate <= most]
        if not (forms or always):
            return
        forms = forms or [form for form, rate in rates.items() if rate < 1] or shown
    causes, capped = model.causes.copy(), None
    if record.failure_rate(on_forms(release, forms)) <= most:
        own = {item.id for item in paper.items}
        try:
            model.attempt(release, [i for i in paper.asked if i.id not in own], paper.sources)
            model.read(paper.texts)
        except CapReached as error:  # The score does not need the probes.
            capped = error
            record.mark(paper.asked, judge.described["fingerprint"] if judge else None)
            model.causes["a cap stopped the probes"] = 1
        causes += model.causes
    data = {"release": release.name, **terms, **figures(release, record, forms, most)}
    _record(workspace, papers, paper, record, data | {"causes": dict(causes)}, last)
    if capped:
        raise CapReached(f"{capped} Only probes are left, so `evalrefresh status` has the score.")


def _record(
    workspace: Workspace,
    papers: Papers,
    paper: Paper,
    record: Record,
    data: Json,
    last: Event | None,
) -> None:
    """Sign the score, with its attempts, unless it is the `last` one over again."""
    if last and last.without_files == data | {"supersedes": last.data.get("supersedes")}:
        return
    judge = data["judge"]
    record.mark(papers.retired, judge["fingerprint"] if judge else None)
    stored = record.to_seal([*paper.asked, *papers.retired], paper.texts)
    data = data | {"supersedes": last.seq if last else None}
    workspace.record_sealed("score", data, {record.role: {"settings": data["settings"]} | stored})
    record.sealed()


def foresee(papers: Papers, model: Examinee, *, gating: bool = False) -> Json:
    """The calls that scoring `model` would make, and with `gating`, its work on the panel."""
    paper = papers.of(_shown(model, papers.release), model.provider)
    asked = [*paper.asked, *(papers.retired if gating else ())]
    return model.foresee(papers.release, asked, paper.texts)


def score_release(workspace: Workspace, release: str | None, names: Iterable[str]) -> Json:
    """Score the models on a release, the live one by default, and summarise it."""
    published = workspace.published(release)
    score_models(workspace, published, names, Examinees(workspace))
    return summarise(workspace, published, "published")


def preview_score(workspace: Workspace, release: str | None, name: str) -> Json:
    """What `score_release` would send, and to whom. It sends and writes nothing."""
    examinees = Examinees(workspace)
    opened = workspace.open_release(workspace.published(release))
    calls = foresee(Papers(workspace, examinees.corrections, opened), examinees[name])
    return {"release": opened.name, "dry_run": True, "calls": examinees.with_judge([calls])}


def regrade(workspace: Workspace, release: str | None) -> Json:
    """Grade the stored replies behind each score again, with today's grader and keys.

    It calls no model, so it works for those that params.yaml no longer has.
    """
    releases = [workspace.published(release)] if release else workspace.ledger.of_type("release")
    corrections, changes = Corrections(workspace), []
    most = workspace.params.scoring.max_failure_rate
    for published in releases or [workspace.published()]:
        papers = Papers(workspace, corrections, workspace.open_release(published))
        terms = {"grader": GRADER_VERSION, "errata": corrections.events(papers.release)}
        for old in current_scores(workspace.ledger.events, published.release):
            data: Json = {"judge": None, "errata": [], "causes": {}} | old.without_files
            if all(data[key] == value for key, value in terms.items()):
                continue
            everything = [*papers.release.forms, ORIGINAL]
            paper = papers.of(data.get("shown", everything), data.get("provider"))
            record = Record(workspace, corrections, data["fingerprint"], data.get("samples"))
            record.recall(papers.release.name)
            judge = data["judge"]["fingerprint"] if data["judge"] else None
            if unjudged := len(record.mark(paper.asked, judge)):
                data["causes"] = data["causes"] | {"not judged on the new key": unjudged}
            new = figures(papers.release, record, data.get("forms", everything), most)
            _record(workspace, papers, paper, record, data | terms | new, old)
            figure = {"before": data["score"], "after": new["score"], "unjudged": unjudged}
            changes.append({"release": old.release, "model": data["model"]} | figure)
    catch_up(workspace)
    return {"regraded": changes}
