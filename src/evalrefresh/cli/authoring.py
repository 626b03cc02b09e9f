"""Commands for whoever writes templates."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evalrefresh.cli.output import AsJson, Result, conclude, counted

Folder = Annotated[Path, Argument(metavar="DIR", help="A folder of templates, or one file.")]


def check(folder: Folder, as_json: AsJson = False) -> None:
    """Check templates, by rendering their originals and some variants. Needs no workspace."""

    def work() -> Result:
        from evalrefresh.steps.authoring import check_folder

        return check_folder(folder)

    def show(result: Result) -> str:
        return "\n".join(result["problems"]) or f"{counted(result['templates'], 'template')}: ok."

    conclude(work, as_json, show, lambda result: result["problems"])


def generate(
    folder: Folder,
    out: Annotated[Path, Option(help="The JSONL file to write.")],
    forms: Annotated[int, Option(min=1, max=10_000, help="Items for each template.")] = 5,
    seed: Annotated[str | None, Option(help="The same seed gives the same items.")] = None,
    with_original: Annotated[bool, Option("--with-original", help="Add the originals.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write variants of templates in the clear, to try them. Needs no workspace."""

    def work() -> Result:
        from evalrefresh.exporting import check_destination, write_jsonl
        from evalrefresh.steps.authoring import generate_items

        path = check_destination(out)
        items = generate_items(folder, forms, seed=seed, with_original=with_original)
        write_jsonl(path, items)
        return {"items": len(items), "out": str(path)}

    conclude(work, as_json, lambda r: f"Wrote {counted(r['items'], 'item')} to {r['out']}.")


def add(
    folder: Folder,
    suite: Annotated[str, Option(help="Its name. Using a name again replaces that suite.")],
    as_json: AsJson = False,
) -> None:
    """Seal templates into the workspace as a private suite, which git never sees in the clear."""

    def work() -> Result:
        from evalrefresh.steps.suites import add_suite
        from evalrefresh.steps.workspace import locked

        with locked() as workspace:
            event = add_suite(workspace, folder, suite)
            in_use = suite in (workspace.params.suites or [suite])
        return {"suite": suite, "templates": event.data["templates"], "in_use": in_use}

    def show(result: Result) -> str:
        then = (
            "The next refresh uses it" if result["in_use"] else "List it under `suites` to use it"
        )
        return (
            f"Sealed {counted(result['templates'], 'template')} as the suite {suite}. {then}.\n"
            f"{folder} is still in the clear: keep it out of git."
        )

    conclude(work, as_json, show)
