"""MLflow as a view of the ledger: a run for each release, and a long-lived one for each model.

A model's run has a point per release, at the release's number, which MLflow draws as history
lines. Each run notes the last event that it shows, so syncing twice adds nothing.
"""

import json
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from evalrefresh.core.params import MlflowParams
from evalrefresh.core.progress import say
from evalrefresh.core.types import Json
from evalrefresh.tracking.metrics import analysis_metrics, score_metrics
from evalrefresh.tracking.mlflow_page import QUERY, colour_tag, featured
from evalrefresh.tracking.mlflow_store import open_experiment
from evalrefresh.tracking.results import counts, gate_figures
from evalrefresh.vault.git import Git
from evalrefresh.vault.ledger import Event

_SHOWN, _REPORTED = "evalrefresh.shown", "evalrefresh.report"
_LONGEST_TAG = 5000
Report = Callable[[str], tuple[str, bool]]
"""For a release's name, its page, and whether that could measure all that it should."""


def link(root: Path, params: MlflowParams, base_url: str) -> str:
    """The address of the history lines, on the UI at `base_url`. It makes the experiment."""
    failed = 'MLflow could not be opened: {} Check "mlflow" in params.yaml.'
    with open_experiment(root, params, [], failed) as (_, experiment):
        return f"{base_url.rstrip('/')}/#/experiments/{experiment}/runs?{QUERY}"


def sync(root: Path, params: MlflowParams, events: Sequence[Event], report: Report) -> None:
    """Log whatever the ledger has and MLflow lacks."""
    failed = (
        "The scores are in the ledger, but MLflow could not be updated: {} "
        "`evalrefresh sync` catches up, as does the next refresh."
    )
    releases = [str(event.release) for event in events if event.type == "release"]
    with open_experiment(root, params, releases, failed) as (client, experiment):
        view = _View(client, experiment, root, events)
        view.catch_up()
        view.attach(report)


def _milliseconds(event: Event) -> int:
    return round(datetime.fromisoformat(event.time).timestamp() * 1000)


def _flat(nested: Json, prefix: str = "") -> Json:
    flat: Json = {}
    for key, value in nested.items():
        flat |= (
            _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat


class _View:
    def __init__(self, client: Any, experiment: str, root: Path, events: Sequence[Event]) -> None:
        self._client, self._experiment, self._git = client, experiment, Git(root)
        self._events, self._workspace = events, events[0].data["workspace"]
        self._releases = {event.release: event for event in events if event.type == "release"}
        self._numbers = {name: number for number, name in enumerate(self._releases, 1)}
        self._runs: dict[tuple[str, str], tuple[str, int]] = {}
        self._reported: dict[str, str | None] = {}
        ours, page = f"tags.`evalrefresh.workspace` = '{self._workspace}'", None
        overtaken = []  # Runs that show events which gave way to another clone's.
        while True:
            runs = client.search_runs([experiment], ours, page_token=page)
            for run in runs:
                tags = run.data.tags
                key = (tags["evalrefresh.kind"], tags["evalrefresh.name"])
                seq, _, noted = tags.get(_SHOWN, "0").partition(" ")
                if noted and int(seq) <= len(events) and events[int(seq) - 1].hash != noted:
                    overtaken.append(run.info.run_id)
                else:
                    self._runs[key] = (run.info.run_id, int(seq))
                    self._reported[run.info.run_id] = tags.get(_REPORTED)
            if not (page := runs.token):
                break
        for run in overtaken:
            client.delete_run(run)

    def catch_up(self) -> None:
        for event in self._events:
            if event.release not in self._numbers:
                continue
            for kind, name, log in self._views(event):
                run, shown = self._runs.get((kind, name)) or (self._create(kind, name, event), 0)
                if event.seq > shown:
                    log(run, event)
                    self._client.set_terminated(run, end_time=_milliseconds(event))
                    self._client.set_tag(run, _SHOWN, f"{event.seq} {event.hash}")
                    self._runs[kind, name] = (run, event.seq)

    def attach(self, report: Report) -> None:
        """Give each release's run its report and its checks, if an event has changed them."""
        last = {
            name: event.hash
            for event in self._events
            for name in (event.release, *event.data.get("releases", ()))
        }
        for event in self._releases.values():
            name = str(event.release)
            run, _ = self._runs["release", name]
            if self._reported.get(run) == last[name]:
                continue
            page, whole = report(name)
            checks = {key: event.data.get(key) for key in ("checks", "equivalence", "approval")}
            try:
                self._client.log_text(run, json.dumps(checks, indent=1), "checks.json")
                self._client.log_text(run, page, "report.html")
            except Exception as error:  # Each artifact store raises its own library's errors.
                say(
                    "MLflow has the scores, but its artifact store did not take the reports: "
                    f"{' '.join(str(error).split())[:300]} `evalrefresh sync` tries again."
                )
                return
            if whole:
                self._client.set_tag(run, _REPORTED, last[name])

    def _views(self, event: Event) -> list[tuple[str, str, Callable[[str, Event], None]]]:
        """The runs that show `event`."""
        match event.type:
            case "release":
                return [("release", str(event.release), self._log_release)]
            case "scan":
                return [("release", str(event.release), self._log_scan)]
            case "score":
                return [("model", event.data["model"], self._log_score)]
            case "analysis":
                return [("model", n, partial(self._log_analysis, n)) for n in event.data["models"]]
        return []

    def _create(self, kind: str, name: str, event: Event) -> str:
        tags = {"workspace": self._workspace, "kind": kind, "name": name}
        colour = colour_tag(kind, sum(known == kind for known, _ in self._runs))
        run = self._client.create_run(
            self._experiment,
            start_time=_milliseconds(event),
            tags={f"evalrefresh.{key}": value for key, value in tags.items()} | colour,
            run_name=name,
        )
        return str(run.info.run_id)

    def _log(self, run: str, event: Event, metrics: Json, params: Json, tags: Json) -> None:
        from mlflow.entities import Metric, Param, RunTag

        # With the event's own time, a point that is logged again is the same point.
        when, step = _milliseconds(event), self._numbers[event.release]
        self._client.log_batch(
            run,
            metrics=[
                Metric(k, value, when, step) for k, value in metrics.items() if value is not None
            ],
            params=[Param(key, str(value)) for key, value in params.items()],
            tags=[RunTag(key, str(value)[:_LONGEST_TAG]) for key, value in tags.items()],
        )

    def _log_release(self, run: str, event: Event) -> None:
        from mlflow.entities import Dataset, DatasetInput

        data, evidence, file = event.data, event.data["equivalence"], event.files["items"]
        self._log(
            run,
            event,
            metrics=gate_figures(event)
            | counts(data)
            | {"templates": data["templates"]}
            | {"flagged_templates": len(evidence.get("flagged_templates", ()))}
            | _flat(data["coverage"], "coverage."),
            params=_flat(data["params"]) | {"panel": [m["model"] for m in evidence["panel"]]},
            tags={
                "verdict": evidence["verdict"],
                "approved": "approval" in data,
                "simulated": evidence["simulated"],
                "dataset_digest": data["digest"],
                "mlflow.source.git.commit": self._git.commit_that_added(event.path),
                "mlflow.user": event.actor,
            },
        )
        source = f'{{"uri": "{file["path"]}"}}'
        dataset = Dataset(str(event.release), data["digest"][:32], "local", source)
        self._client.log_inputs(run, [DatasetInput(dataset, [])])

    def _log_scan(self, run: str, event: Event) -> None:
        """The rates are of all the scans of these items, so a clean corpus undoes no leak."""
        before = [e for e in self._events[: event.seq] if e.release == event.release]
        scans = (e.data for e in before if e.type == "scan" and e.data["of"] == event.data["of"])
        corpora = [corpus for scan in scans for corpus in scan["corpora"].values()]
        leaked, related = ({n for c in corpora for n in c[key]} for key in ("leaked", "templates"))
        templates = self._releases[event.release].data["templates"]
        rates = {
            "leaked_rate": len(leaked) / event.data["items"],
            "template_rate": len(related) / templates,
        }
        self._log(run, event, rates, {}, {"scan_complete": event.data["complete"]})

    def _log_score(self, run: str, event: Event) -> None:
        data, step = event.data, f"step.{self._numbers[event.release]}"
        settings = {k: v for k, v in data["settings"].items() if not isinstance(v, dict)}
        # Tags, because a run's params cannot change and a model's settings can.
        tags = _flat(settings, "model.") | {
            "simulated": data["simulated"],
            step: event.release,
            f"{step}.terms": f"prompt {data['settings']['prompt']}, grader {data['grader']}, "
            f"forms {''.join(data.get('forms') or data['form_scores'])}",
        }
        self._log(run, event, featured(score_metrics(data)), {}, tags)

    def _log_analysis(self, model: str, run: str, event: Event) -> None:
        found = event.data["models"][model]
        earlier = (e for e in self._events if e.type == "analysis" and e.seq < event.seq)
        last = {e.release: e.data["models"] for e in earlier}.get(event.release, {}).get(model)
        # Scoring one more model analyses them all again. What did not move gets no second point.
        shown = analysis_metrics(last) if last else {}
        metrics = {k: v for k, v in analysis_metrics(found).items() if shown.get(k) != v}
        signals = {f"step.{self._numbers[event.release]}.signals": ", ".join(found["signals"])}
        self._log(run, event, featured(metrics), {}, signals)
