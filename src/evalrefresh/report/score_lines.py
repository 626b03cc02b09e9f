"""Scores, and the calls that they would take, in a few lines."""

from collections.abc import Iterator

from evalrefresh.core.types import Json
from evalrefresh.report.words import NOT_MEASURED, counted, estimate, interval, named, some, table


def score_lines(scores: list[Json]) -> list[str]:
    if not scores:
        return [f"Scores: {NOT_MEASURED}. Run `evalrefresh score MODEL`."]
    rows = [
        [
            named(score),
            "withheld"
            if score["withheld"]
            else interval(score["score"], score["low"], score["high"]),
            interval(score["linked"], score["linked_low"], score["linked_high"]),
            "".join(score["forms"]),
            interval(score["gap"], score["gap_low"], score["gap_high"], "+"),
        ]
        for score in scores
    ]
    heading = ["model", "score % (95% interval)", "linked", "forms", "originals - variants"]
    notes = [f"{score['model']}: {note}" for score in scores for note in _notes(score)]
    return [table([heading, *rows]), *notes]


def _notes(score: Json) -> Iterator[str]:
    outcomes = score["outcomes"] or {}
    causes = f" ({some(list(score['causes']), 3)})" if score["causes"] else ""
    if score["withheld"]:
        mend = "Ingest the rest" if score["external"] else "Score it again to retry them"
        yield f"{counted(outcomes['failed'], 'result')} missing{causes}, which is too many. {mend}."
    elif any(count for outcome, count in outcomes.items() if outcome != "answered"):
        said = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items() if count)
        yield f"{said}{causes}." + (" Failed calls are left out." if outcomes["failed"] else "")
    for k, passes in score["pass_at"].items():
        yield f"pass@{k} {estimate(passes)}"
    if len(score["served_by"]) > 1:
        yield f"its replies came from several versions: {some(score['served_by'])}."
    if score["stale"]:
        yield "this is from before an erratum, or from an older grader. Run `evalrefresh regrade`."
    if signals := (score["contamination"] or {}).get("signals"):
        yield f"flagged for {', '.join(signals)}. See `evalrefresh contamination`."


def call_lines(calls: list[Json]) -> list[str]:
    def number(count: int | None) -> str:
        return "unknown" if count is None else f"{count:,}"

    rows = [
        [
            entry["model"],
            " at ".join(filter(None, (entry["to"], entry["host"]))) or "stays here",
            ", ".join(entry["forms"]),
            *(number(entry[key]) for key in ("calls", "prompt_tokens", "reply_tokens")),
        ]
        for entry in calls
    ]
    heading = ["model", "goes to", "forms", "calls", "about tokens in", "at most out"]
    lines = [table([heading, *rows])]
    if readers := [f"{entry['model']} {entry['texts']}" for entry in calls if entry["texts"]]:
        lines.append(f"Texts to read too, where log-probabilities come back: {', '.join(readers)}.")
    for entry in calls:
        tokens = (entry["prompt_tokens"] or 0) + (entry["reply_tokens"] or 0)
        for cap, use in {"max_calls": entry["calls"], "max_total_tokens": tokens}.items():
            if entry[cap] and use > entry[cap]:
                lines.append(f"{entry['model']} may stop at its {cap} of {entry[cap]:,}.")
    return lines
