"""What the MLflow link opens on. The UI reads a saved view from a tag of the experiment."""

import json
from collections.abc import Sequence

from evalrefresh.core.types import Json

_VIEW = "evalrefresh"
# A search parameter here would make the UI ignore the view.
QUERY = f"workflowType=machine_learning&compareRunsMode=CHART&viewStateShareKey={_VIEW}"
_HISTORY, _SIGNS = "History", "Signs of contamination"
_CHARTS = {
    **dict.fromkeys(("score", "linked"), _HISTORY),
    **dict.fromkeys(("leakage_gap", "min_k_auc", "exposure_gap", "overlap_items_effect"), _SIGNS),
    **dict.fromkeys(("gradient_slope", "signals"), _SIGNS),
}
# Okabe and Ito's, which can be told apart without full colour vision.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")


def colour_tag(kind: str, earlier: int) -> dict[str, str]:
    """For a run that has `earlier` ones of its kind. The UI's own colours often repeat."""
    return {"mlflow.runColor": _COLOURS[earlier % len(_COLOURS)] if kind == "model" else "#999999"}


def featured(metrics: Json) -> Json:
    """With the charted ones again under a prefix.

    After a reload the UI drops the view. It then makes a section of each prefix, in alphabetical
    order and above all other metrics, so the page still opens on these.
    """
    return metrics | {f"{_CHARTS[k]}/{k}": value for k, value in metrics.items() if k in _CHARTS}


def experiment_tags(releases: Sequence[str]) -> dict[str, str]:
    # Steps can only be numbers, so the heading says which releases they stand for.
    span = " to ".join(dict.fromkeys([*releases[:1], *releases[-1:]]))
    state = {
        # Models before releases, since the UI loads only the first hundred runs.
        "orderByKey": "tags.`evalrefresh.kind`",
        "orderByAsc": True,
        "runsHiddenMode": "SHOW_ALL",
        "isAccordionReordered": True,
        "compareRunSections": [
            _section(_HISTORY) | {"name": f"Scores, {span}" if span else "Scores"},
            _section(_SIGNS),
            # The UI puts a chart of every other metric in the section of this name.
            _section("Model metrics") | {"display": False},
        ],
        "compareRunCharts": [
            *(_lines(metric, section) for metric, section in _CHARTS.items()),
            *(
                {"type": "LINE", "metricKey": f"{s}/{m}", "deleted": True}
                for m, s in _CHARTS.items()
            ),
        ],
    }
    view = {"name": "Scores and contamination", "createdAt": 0, "state": json.dumps(state)}
    return {
        "mlflow.experimentKind": "custom_model_development",
        f"mlflow.sharedViewState.{_VIEW}": json.dumps(view),
    }


def _section(name: str) -> Json:
    return {"uuid": name, "name": name, "display": True, "columns": 2, "cardHeight": 320}


def _lines(metric: str, section: str) -> Json:
    return {
        "type": "LINE",
        "uuid": metric,
        "metricSectionId": section,
        "metricKey": metric,
        "xAxisKey": "step",
        "scaleType": "linear",
        "xAxisScaleType": "linear",
        "lineSmoothness": 0,
        "displayPoints": True,
    }
