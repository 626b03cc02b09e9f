"""Commands that make, score and hand out releases."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from evalrefresh.cli.output import AsJson, Result, conclude
from evalrefresh.cli.scores import withheld
from evalrefresh.report.release_lines import show_release
from evalrefresh.report.words import some

Release = Annotated[str, Argument(help="A release's name, such as 2027Q1.")]


def refresh(
    quarter: Annotated[str | None, Option(help="Such as 2027Q1. Default: this quarter.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the plan and its calls.")] = False,
    redraw: Annotated[bool, Option("--redraw", help="Replace a held candidate.")] = False,
    as_json: AsJson = False,
) -> None:
    """Retire the oldest items, publish equally hard new ones, and score every model.

    Running a quarter again finishes what is missing and changes nothing else.
    """

    def work() -> Result:
        from evalrefresh.cli.flow import run_refresh

        return run_refresh(quarter, dry_run=dry_run, redraw=redraw)

    conclude(work, as_json, show_release, _held, withheld)


def _held(result: Result) -> bool:
    return bool(result["status"] == "held")


def retire(
    reason: Annotated[str, Option(help="Why. It goes into the ledger, which is not encrypted.")],
    ids: Annotated[list[str] | None, Argument(metavar="[ITEM]...", help="Live items' ids.")] = None,
    template: Annotated[list[str] | None, Option(help="A template, to go for good.")] = None,
    form: Annotated[list[str] | None, Option(help="A whole form.")] = None,
    as_json: AsJson = False,
) -> None:
    """Declare live items leaked, and replace them at once in an off-cycle release."""

    def work() -> Result:
        from evalrefresh.cli.flow import run_refresh
        from evalrefresh.steps import retiring
        from evalrefresh.steps.workspace import locked

        with locked() as workspace:
            name = retiring.declare(workspace, ids or [], template or [], form or [], reason)
        return run_refresh(name)

    conclude(work, as_json, show_release, _held, withheld)


def publish(
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")],
    reason: Annotated[str, Option(help="Why. It goes into the ledger, which is not encrypted.")],
    license: Annotated[str, Option(help="For the card, such as cc-by-4.0.")] = "other",
    as_json: AsJson = False,
) -> None:
    """Write the retired items, with a dataset card, for making public. It uploads nothing."""

    def work() -> Result:
        from evalrefresh.steps import retiring
        from evalrefresh.steps.workspace import locked

        with locked() as workspace:
            return retiring.publish_retired(workspace, out, reason, license)

    def show(result: Result) -> str:
        lines = [f"Wrote {result['items']} retired items and their card to {result['out']}."]
        if live := result["live_templates"]:
            lines.append(f"They show what {len(live)} live templates look like: {some(live)}.")
        return "\n".join(lines)

    conclude(work, as_json, show)


def approve(
    release: Release,
    reason: Annotated[str, Option(help="Why. It goes into the ledger, which is not encrypted.")],
    as_json: AsJson = False,
) -> None:
    """Publish a candidate that the gate held, and score every model on it."""

    def work() -> Result:
        from evalrefresh.steps import publishing
        from evalrefresh.steps.scoring import score_release
        from evalrefresh.steps.workspace import locked

        with locked() as workspace:
            publishing.approve(workspace, release, reason)
            return score_release(workspace, release, list(workspace.params.models))

    conclude(work, as_json, show_release, unfinished=withheld)


def export(
    release: Release,
    out: Annotated[Path, Option(help="The file or folder to write, readable by you alone.")],
    form: Annotated[str | None, Option(help='One form, or "original". Default: all.')] = None,
    format: Annotated[
        Literal["jsonl", "parquet", "datasets", "lm-eval", "inspect"], Option(case_sensitive=False)
    ] = "jsonl",
    to: Annotated[str | None, Option(help="The provider or person who will get it.")] = None,
    candidate: Annotated[
        bool, Option("--candidate", help="The held candidate, for a panel that runs elsewhere.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write a release's items, with their answers, in the clear. Recorded as an exposure."""

    def work() -> Result:
        from evalrefresh.steps.exports import export_release
        from evalrefresh.steps.workspace import locked

        with locked() as workspace:
            return export_release(
                workspace, release, out, form=form, format=format, to=to, candidate=candidate
            )

    def show(result: Result) -> str:
        lines = [f"Wrote {result['items']} items of {result['release']} to {result['out']}."]
        if result["kept_back"]:
            lines.append(f"It has form {result['kept_back']}, which is kept back from providers.")
        return "\n".join(lines)

    conclude(work, as_json, show)
