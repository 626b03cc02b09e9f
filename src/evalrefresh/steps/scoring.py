"""Step 7: each model's figures on a release, into the ledger and from there into MLflow."""

from collections.abc import Iterable

from evalrefresh.core.errors import InputError
from evalrefresh.core.types import Json, Release
from evalrefresh.stats import mean_score, original_gap
from evalrefresh.steps.attempts import Examinee, Examinees
from evalrefresh.steps.summary import summarise
from evalrefresh.steps.workspace import Workspace
from evalrefresh.tracking.mlflow_view import sync
from evalrefresh.vault.ledger import Event


def figures(release: Release, model: Examinee) -> Json:
    scores = model.scores(release.items, len(release.forms))
    originals = model.scores(release.originals, 1)
    varies = [not release.templates[item.template].static for item in release.originals]
    score, by_form = mean_score(scores), scores.mean(axis=0)
    gap = original_gap(originals[varies], scores[varies])
    return {
        "score": score.value,
        "low": score.low,
        "high": score.high,
        "form_scores": dict(zip(release.forms, by_form.tolist(), strict=True)),
        "form_sd": float(by_form.std(ddof=1)) if any(varies) else None,
        "original_score": float(originals.mean()),
        "gap": gap.value if gap else None,
        "gap_low": gap.low if gap else None,
        "gap_high": gap.high if gap else None,
    }


def score_models(
    workspace: Workspace, published: Event, names: Iterable[str], examinees: Examinees
) -> None:
    """Score those of the models that lack a current score on the release."""
    for name in names:
        if name not in workspace.params.models:
            raise InputError(
                f'There is no model "{name}". Add it under "models" in params.yaml, which has: '
                f"{', '.join(workspace.params.models)}."
            )
        model = examinees[name]
        described = model.describe()
        scored = workspace.ledger.of_type("score", release=published.release)
        last = next((event for event in reversed(scored) if event.data["model"] == name), None)
        if last and all(last.data[key] == described[key] for key in ("fingerprint", "grader")):
            continue
        release = workspace.open_release(published)
        items = [*release.items, *release.originals]
        model.attempt(release.name, items)
        [file] = workspace.seal({workspace.next_path("attempts"): model.to_seal(items)})
        data = {"release": release.name, **described, **figures(release, model)}
        workspace.record("score", data | {"files": {f"attempts:{model.fingerprint}": file}})
        model.sealed()
    workspace.settle()
    sync(workspace.root, workspace.params.mlflow, workspace.ledger.events)
    if workspace.unpushed:
        raise workspace.unpushed


def score_release(workspace: Workspace, release: str | None, names: Iterable[str]) -> Json:
    """Score the models on a release, the live one by default, and summarise it."""
    published = workspace.published(release)
    score_models(workspace, published, names, Examinees(workspace))
    return summarise(workspace, published, "published")
