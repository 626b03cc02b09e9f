"""Scores on the release, their history, and why they moved."""

from collections.abc import Iterator

from evalrefresh.core.types import Json
from evalrefresh.report.blocks import Block, Figure, Row, Table, Text, Unmeasured
from evalrefresh.report.charts import STYLES, Mark, Series, axis, chart, mark
from evalrefresh.report.facts import Facts
from evalrefresh.report.findings import causes, undecided
from evalrefresh.report.words import estimate, interval, named, points

MOST_CHARTS = 36
_CAUSES = {"model": "the model", "grader": "the grader", "items": "the items"}


def scores(facts: Facts) -> Iterator[Block]:
    if not facts.scores:
        yield Unmeasured("Scores", f"No model has one on {facts.name}.", "evalrefresh score MODEL")
    else:
        rows = [_standing(row, facts) for row in facts.scores]
        yield Table(
            f"On {facts.name}",
            ["Model", "Score, %", "Linked, %", "Forms"],
            rows,
            "Each score has its 95% interval, clustered by template. A linked score is what the "
            "model would get on the items of the first scored release, so it compares over time.",
            axis(row.mark for row in rows),
        )
    if facts.previous:
        yield from _history(facts)


def _raw(row: Json) -> str:
    return "withheld" if row["withheld"] else interval(row["score"], row["low"], row["high"])


def _linked(row: Json) -> str:
    return interval(row["linked"], row["linked_low"], row["linked_high"])


def _standing(row: Json, facts: Facts) -> Row:
    unusual = {k: count for k, count in (row["outcomes"] or {}).items() if k != "answered"}
    notes = [f"{count:,} {outcome}" for outcome, count in unusual.items() if count]
    notes += [f"pass@{k} {estimate(passes)}" for k, passes in row["pass_at"].items()]
    flags = ["out of date"] * (row["model"] in facts.stale)
    flags += ["flagged"] * bool((row["contamination"] or {}).get("signals"))
    cells = [_raw(row), _linked(row), "".join(row["forms"])]
    return Row(named(row), cells, mark(row, "score"), ", ".join(flags), "; ".join(notes))


def _history(facts: Facts) -> Iterator[Block]:
    steps = [str(event.release) for event in facts.releases]
    known = {(row["model"], row["release"]): row for row in facts.history}
    # Those on this release first, then those that have left, the latest first.
    labels = {row["model"]: named(row) for row in facts.scores}
    labels |= {r["model"]: named(r) for r in reversed(facts.history) if r["model"] not in labels}

    def marks(model: str, key: str, prefix: str = "") -> list[Mark | None]:
        return [mark(known.get((model, step)), key, prefix) for step in steps]

    models = [name for name in labels if any(marks(name, "score"))]
    span = f"from {steps[0]} to {steps[-1]}. The table of all scores has the figures."
    top = [Series(labels[n], marks(n, "score"), at) for at, n in enumerate(models[:STYLES])]
    scale = axis(one for series in top for one in series.marks)
    which = f" These are the first {STYLES} of {len(models)} models." * (len(models) > STYLES)
    yield Figure(
        "Score history",
        f"Scores as measured, in per cent, with 95% intervals.{which}",
        [chart("", f"The scores of {len(top)} models {span}", steps, top, scale, 6)],
    )
    pairs = {
        name: [
            Series("raw", marks(name, "score"), 0, band=True),
            Series("linked", marks(name, "linked", "linked_"), 1),
        ]
        for name in models[:MOST_CHARTS]
    }
    scale = axis(one for pair in pairs.values() for series in pair for one in series.marks)
    which = f" These are the first {len(pairs)} models." * (len(models) > len(pairs))
    yield Figure(
        "Raw and linked, model by model",
        f"Where the two lines part, the items have become harder or easier.{which}",
        [
            chart(labels[name], f"Raw and linked scores of {name} {span}", steps, pair, scale, 4)
            for name, pair in pairs.items()
        ],
        small=True,
    )
    rows = [Row(named(r), [r["release"], _raw(r), _linked(r)]) for r in reversed(facts.history)]
    columns = ["Model", "Release", "Score, %", "Linked, %"]
    yield Table("All scores", columns, rows, folded=True, most=2000)


def changes(facts: Facts) -> Iterator[Block]:
    if not facts.changes:
        why = f"No model has a score on both {facts.previous} and {facts.name}."
        yield Unmeasured("The causes of change", facts.unmeasured.get("changes", why))
        return
    splits = facts.changes["models"]
    rows = [
        _split(row["model"], splits[row["model"]]) for row in facts.scores if row["model"] in splits
    ]
    yield Table(
        f"From {facts.previous} to {facts.name}, in points",
        ["Model", "Change", "Model itself", "Items", "Grader", "Noise"],
        rows,
        "The four parts add up to the change. A model whose settings and version are the same in "
        "both has no part of its own. The range of noise is what chance alone would give.",
    )
    for note in dict.fromkeys([*(s["note"] for s in splits.values()), *facts.changes["caveats"]]):
        if note:
            yield Text(note)


def _split(name: str, split: Json) -> Row:
    parts = [estimate(split[part], sign="+") for part in ("model", "items", "grader", "noise")]
    found = " and ".join(_CAUSES.get(cause, cause) for cause in causes(split))
    verdict = "" if found or undecided(split) else ", within noise"
    return Row(
        named(split | {"model": name}),
        [points(split["change"], "+"), *parts],
        flag=found,
        aside=f"{points(split['before'])} to {points(split['after'])}{verdict}",
    )
