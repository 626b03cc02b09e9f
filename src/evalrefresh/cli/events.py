"""An event in one line."""

from collections import Counter

from evalrefresh.cli.output import Result
from evalrefresh.report.words import counted, interval, named, some


def detail(event: Result) -> str:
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
        case "member":
            done = {"add": "added", "remove": "removed", "recovery": "renewed"}[data["action"]]
            return f"{done} {data.get('name', 'the recovery key')}; epoch {data['epoch']}"
        case "retirement":
            return f"{counted(len(data['ids']), 'item')}: {' '.join(data['reason'].split())}"
        case "approval":
            return " ".join(data["reason"].split())
        case "redraw":
            return f"draw {data['draw']}"
        case "suite":
            return f"{data['suite']}, {counted(data['templates'], 'template')}"
        case "open":
            return f"the suite {data['suite']}, for editing"
    return ""
