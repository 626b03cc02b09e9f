"""Commands for auditors. They need no key."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from evalrefresh.cli.output import AsJson, Result, conclude, counted, some, table
from evalrefresh.cli.score_lines import interval, named

app = typer.Typer(help="Verify and read the ledger.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def verify(
    checkpoint: Annotated[
        Path | None, typer.Option(help="A checkpoint file that the ledger must still contain.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check every event's signature, the chain, and every file that an event signs."""

    def work() -> Result:
        from evalrefresh.steps import audit
        from evalrefresh.steps.workspace import find_root

        return audit.verify(find_root(), checkpoint)

    def show(result: Result) -> str:
        sound = f"{counted(result['events'], 'event')} and {counted(result['files'], 'file')}: ok."
        if not result["anchored"]:
            sound += " Unanchored: with no checkpoint, a ledger that was cut short would pass."
        return "\n".join(result["problems"]) or sound

    conclude(work, as_json, show, lambda result: result["problems"])


@app.command()
def log(as_json: AsJson = False) -> None:
    """List the ledger's events. With --json, each has all its detail."""

    def work() -> Result:
        from evalrefresh.steps import audit
        from evalrefresh.steps.workspace import find_root

        return audit.log(find_root())

    def show(result: Result) -> str:
        rows = [
            [str(e["seq"]), e["time"][:19], e["actor"], e["type"], e["release"] or "", _detail(e)]
            for e in result["events"]
        ]
        heading = ["event", "time (UTC)", "actor", "type", "release", "detail"]
        return "\n".join([table([heading, *rows]), *result["problems"]])

    conclude(work, as_json, show, lambda result: result["problems"])


def _detail(event: Result) -> str:
    data = event["data"]
    match event["type"]:
        case "release" | "hold":
            reasons = Counter(entry["reason"] for entry in data["retired"] for _ in entry["items"])
            retired = ", ".join(f"{count} {reason}" for reason, count in reasons.items()) or "0"
            added = sum(len(entry["items"]) for entry in data["added"])
            verdict = data["equivalence"]["verdict"] if data["equivalence"] else "a check failed"
            simulated = " (simulated)" if (data["equivalence"] or {}).get("simulated") else ""
            return f"retired {retired}; added {added}; {verdict}{simulated}"
        case "score":
            figure = interval(data["score"], data["low"], data["high"])
            again = f", in place of event {data['supersedes']}" if data.get("supersedes") else ""
            return f"{named(data)} {'withheld' if data.get('withheld') else figure}{again}"
        case "export":
            to = f" for {data['to']}" if data.get("to") else ""
            return f"forms {', '.join(data['forms'])} as {data['format']}{to}"
        case "exposure":
            return f"forms {', '.join(data['forms'])} to {data['to']} for {data['model']}"
        case "erratum":
            reason = " ".join(data["reason"].split())
            return f"{data['action']} {counted(len(data['ids']), 'item')}: {reason}"
        case "ingest":
            return f"{counted(data['attempts'], 'result')} of {data['model']}"
        case "scan":
            return f"{data['leaked']} of {data['items']} items found"
        case "analysis":
            flagged = [name for name, found in data["models"].items() if found["signals"]]
            return f"flagged: {some(flagged) or 'no model'}"
        case "approval":
            return " ".join(data["reason"].split())
        case "redraw":
            return f"draw {data['draw']}"
        case "suite":
            return f"{data['suite']}, {counted(data['templates'], 'template')}"
        case "open":
            return f"the suite {data['suite']}, for editing"
    return ""
