"""A model's figures under the names that MLflow shows. None is not measured, and is not logged."""

from evalrefresh.core.types import Json
from evalrefresh.tracking.results import SCORE_FIGURES, linked_figures


def score_metrics(score: Json) -> Json:
    names = {"low": "score_low", "high": "score_high"}
    metrics = {names.get(key, key): score[key] for key in (*SCORE_FIGURES, "original_score")}
    for k, estimate in score.get("pass_at", {}).items():
        metrics |= _with_interval(f"pass_at_{k}", estimate, "value")
    return metrics | {"failure_rate": score.get("failure_rate")}


def analysis_metrics(found: Json) -> Json:
    metrics = linked_figures(found) | {"signals": len(found["signals"])}
    for name in ("leakage", "exposure"):
        metrics |= _with_interval(f"{name}_gap", found[name], "gap")
    for name, test in (found["membership"] or {}).items():
        metrics |= _with_interval(f"{name}_auc", test, "auc")
    for name, test in (found["format"] or {}).items():
        metrics |= _with_interval(f"format_{name}", test, "effect")
    if gradient := found["gradient"]:
        metrics |= _with_interval("gradient_slope", gradient["slope"], "value")
        metrics |= _with_interval("solved_in_every_form", gradient["solved_in_every_form"], "value")
    for level, split in (found["overlap"] or {}).items():
        metrics |= _with_interval(f"overlap_{level}_effect", split["effect"], "gap")
        metrics[f"overlap_{level}_degradation"] = split["degradation"]
        for subset in ("clean", "contaminated"):
            metrics[f"overlap_{level}_{subset}"] = (split[subset] or {}).get("value")
    return metrics


def _with_interval(name: str, found: Json | None, key: str) -> Json:
    if not found:
        return {}
    return {name: found[key], f"{name}_low": found["low"], f"{name}_high": found["high"]}
