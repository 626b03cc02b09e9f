"""What the MLflow link opens on. The UI reads a shared view from a tag of the experiment."""

import json
from collections.abc import Sequence

from evalrefresh.core.types import Json

_VIEW = "evalrefresh"
# A search parameter here would make the UI ignore the shared view.
QUERY = f"workflowType=machine_learning&compareRunsMode=CHART&viewStateShareKey={_VIEW}"
_SCORES = {"score": "Raw score", "linked": "Linked score"}
_CONTAMINATION = {
    "leakage_gap": "Leakage gap",
    "min_k_auc": "Membership AUC",
    "gradient_slope": "Gradient slope",
    "signals": "Signals flagged",
    "exposure_gap": "Exposure gap",
    "overlap_items_effect": "Gain on items in a corpus",
}


def experiment_tags(releases: Sequence[str]) -> dict[str, str]:
    """A chart's steps can only be numbers, so the heading above it says which releases they are."""
    steps = [f"{number} is {name}" for number, name in enumerate(releases, 1)]
    key = ", ".join(steps if len(steps) <= 6 else [steps[0], "...", *steps[-4:]])
    view = {
        # Models before releases, since the UI loads only the first hundred runs.
        "orderByKey": "tags.`evalrefresh.kind`",
        "orderByAsc": True,
        "runsHiddenMode": "SHOW_ALL",
        "isAccordionReordered": True,
        "compareRunSections": [
            _section("scores", f"Scores. Step {key}" if key else "Scores", columns=2),
            _section("contamination", "Contamination", columns=3),
            # The UI puts a chart of every other metric in the section of this name.
            _section("others", "Model metrics", columns=3) | {"display": False},
        ],
        "compareRunCharts": [
            *(_lines("scores", *chart) for chart in _SCORES.items()),
            *(_lines("contamination", *chart) for chart in _CONTAMINATION.items()),
        ],
    }
    return {
        "mlflow.experimentKind": "custom_model_development",
        f"mlflow.sharedViewState.{_VIEW}": json.dumps(view, separators=(",", ":")),
    }


def _section(uuid: str, name: str, *, columns: int) -> Json:
    shape = {"columns": columns, "cardHeight": 330}
    return {"uuid": uuid, "name": name, "display": True, "isReordered": True} | shape


def _lines(section: str, metric: str, title: str) -> Json:
    return {
        "type": "LINE",
        "uuid": metric,
        "metricSectionId": section,
        "metricKey": metric,
        "displayName": title,
        "xAxisKey": "step",
        "scaleType": "linear",
        "xAxisScaleType": "linear",
        "lineSmoothness": 0,
        "displayPoints": True,
        "runsCountToCompare": 100,
    }
