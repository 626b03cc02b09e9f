"""A release, or a candidate, in a few lines."""

from collections import Counter

from evalrefresh.cli.output import Result, counted, some, table

NOT_MEASURED = "not measured"


def _points(share: float | None, sign: str = "") -> str:
    return NOT_MEASURED if share is None else f"{100 * share:{sign}.1f}"


def _interval(value: float | None, low: float, high: float, sign: str = "") -> str:
    if value is None:
        return NOT_MEASURED
    return f"{_points(value, sign)} ({_points(low, sign)} to {_points(high, sign)})"


def release_lines(result: Result) -> list[str]:
    name, status, evidence = result["release"], result["status"], result["equivalence"]
    headline = {"unchanged": "is published already", "planned": "dry run"}.get(status, status)
    lines = [
        f"{name} {headline}: {result['retired']} items retired, {result['added']} added, "
        f"{result['kept']} kept ({counted(result['templates'], 'template')}, "
        f"{len(result['forms'])} forms)."
    ]
    if (coverage := result["coverage"])["total"]:
        tuples = "pairs" if coverage["strength"] == 2 else "triples"
        lines.append(
            f"Releases so far cover {coverage['covered']:,} of {coverage['total']:,} {tuples} of "
            "slot values."
        )
    if result["static"]:
        lines.append(f"Static, so overdue for new variants or a reserve: {some(result['static'])}.")
    if status == "planned":
        if reasons := Counter(result["retiring"].values()):
            lines.append(f"Templates retiring: {some([f'{n} {r}' for r, n in reasons.items()])}.")
        return [*lines, f"Panel: {', '.join(result['panel'])}.", "Nothing was changed."]
    for check in result["failed_checks"]:
        where = f" in {some(check['templates'])}" if check["templates"] else ""
        lines.append(f'The check "{check["name"]}" failed{where}.')
    if evidence:
        lines += _gate_lines(evidence)
    if approval := result["approval"]:
        lines.append(f"Approved by {approval['actor']}: {approval['reason']}")
    if status == "held" and evidence:
        lines += ["", *evidence["advice"]]
        lines.append(f'To publish it as it is: evalrefresh approve {name} --reason "..."')
    elif status == "held":
        lines.append("Mend the templates, then run the refresh again.")
    else:
        lines += ["", score_table(result["scores"])]
    return lines


def _gate_lines(evidence: Result) -> list[str]:
    lines = [f"Gate: {evidence['verdict']}{' (simulated panel)' if evidence['simulated'] else ''}"]
    spread = NOT_MEASURED
    if evidence["form_sd"] is not None:
        spread = (
            f"{_points(evidence['form_sd'])} points, at most {_points(evidence['form_sd_upper'])}; "
            f"limit {_points(evidence['max_sd'])}"
        )
    lines.append(f"  SD of form scores: {spread}")
    if evidence["forms_verdict"] != "equivalent" and evidence["templates"]:
        forms = (f"{form} {_points(score)}" for form, score in evidence["form_scores"].items())
        lines.append(f"  Panel's score by form: {', '.join(forms)}")
    if drift := evidence["drift"]:
        change = _interval(drift["change"], drift["low"], drift["high"], "+")
        limit = _points(evidence["max_drift"])
        lines.append(f"  Points of change from the last release: {change}; limit {limit}")
    return lines


def score_table(scores: list[Result]) -> str:
    if not scores:
        return f"Scores: {NOT_MEASURED}. Run `evalrefresh score MODEL`."
    rows = [
        [
            score["model"] + (" (simulated)" if score["simulated"] else ""),
            _interval(score["score"], score["low"], score["high"]),
            _points(score["form_sd"]),
            _interval(score["gap"], score["gap_low"], score["gap_high"], "+"),
        ]
        for score in scores
    ]
    return table([["model", "score % (95% interval)", "form SD", "originals - variants"], *rows])


def show_release(result: Result) -> str:
    lines = release_lines(result)
    if result["status"] in ("published", "unchanged"):
        out = f"../{result['release']}.jsonl"
        next_steps = [
            ["  mlflow ui", "scores over time"],
            ["  evalrefresh audit log", "what changed, and who did it"],
            [f"  evalrefresh export {result['release']} --out {out}", "the items"],
        ]
        lines += ["", "Next:", table(next_steps)]
    return "\n".join(lines)
