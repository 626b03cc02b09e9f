"""All that a report rests on. `steps.reporting` gathers it, and nothing here reads a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from evalrefresh.core.types import Item, Json
from evalrefresh.tracking.results import standings
from evalrefresh.vault.ledger import Event


@dataclass(frozen=True, repr=False)
class Private:
    """The items that were asked for, each with the reason why it is shown."""

    items: Sequence[tuple[Item, str]]
    event: int
    canary: str


@dataclass(frozen=True)
class Facts:
    audit: Json
    events: Sequence[Event] = ()
    """Empty if the ledger fails its own check, since nothing in it can then be relied on."""
    subject: Event | None = None
    """The release that the report is about, or the hold of a candidate."""
    held: Event | None = None
    """The candidate that waits to follow the subject, or that is the subject."""
    due: str | None = None
    members: Sequence[str] = ()
    models: Sequence[str] = ()
    """Those that params.yaml has scored, less the ones whose results come from elsewhere."""
    stale: Sequence[str] = ()
    changes: Json | None = None
    """What `compare` says of the subject and `previous`."""
    exposure: Json | None = None
    supply: Json | None = None
    unmeasured: Mapping[str, str] = field(default_factory=dict)
    """Why `changes` or `exposure` is missing, where that is for want of a key or a file."""
    private: Private | None = None

    @property
    def name(self) -> str:
        return str(self.subject.release) if self.subject else ""

    @property
    def data(self) -> Json:
        return self.subject.data if self.subject else {}

    @property
    def published(self) -> bool:
        return bool(self.subject and self.subject.type == "release")

    @cached_property
    def successor(self) -> Event | None:
        return next((e for e in self.of_type("release") if str(e.release) > self.name), None)

    @property
    def live(self) -> bool:
        return self.published and not self.successor

    def of_type(self, *types: str, release: str | None = None) -> list[Event]:
        return [e for e in self.events if e.type in types and release in (None, e.release)]

    @cached_property
    def releases(self) -> list[Event]:
        """Up to the subject."""
        return [event for event in self.of_type("release") if str(event.release) <= self.name]

    @cached_property
    def history(self) -> list[Json]:
        """Every standing up to the subject's."""
        return [row for row in standings(self.events) if row["release"] <= self.name]

    @cached_property
    def scores(self) -> list[Json]:
        """On the subject, best first and the withheld last."""
        own = (row for row in self.history if row["release"] == self.name)
        return sorted(own, key=lambda row: (row["withheld"], -(row["score"] or 0), row["model"]))

    @cached_property
    def analysed(self) -> list[Json]:
        return [row for row in self.scores if row["contamination"]]

    @cached_property
    def analysis(self) -> Json:
        found = self.of_type("analysis", release=self.name)
        return found[-1].data if found else {}

    @cached_property
    def previous(self) -> str | None:
        """The last earlier release on which any model has a score."""
        scored = (row["release"] for row in self.history if not row["withheld"])
        return max((name for name in scored if name < self.name), default=None)

    @cached_property
    def simulated(self) -> list[str]:
        """The simulated models behind any figure shown."""
        gates = (event.data["equivalence"] for event in (*self.releases, self.held) if event)
        panels = (model for gate in gates if gate for model in gate["panel"])
        return sorted({row["model"] for row in (*self.history, *panels) if row["simulated"]})

    @cached_property
    def templates(self) -> dict[str, Json]:
        """The subject's, each with its `skill`, its `items` and the release they were `born` in."""
        live: dict[str, Json] = {}
        candidate = [self.subject] if self.subject and not self.published else []
        for event in (*self.releases, *candidate):
            for entry in event.data["retired"]:
                live.pop(entry["template"], None)
            live |= {e["template"]: e | {"born": event.release} for e in event.data["added"]}
        return live

    @cached_property
    def leaked(self) -> dict[str, list[str]]:
        """By template, the subject's items that a scan has found or a member declared leaked."""
        corpora = (c for event in self.of_type("scan") for c in event.data["corpora"].values())
        ids = {name for corpus in corpora for name in corpus["leaked"]}
        ids.update(*(event.data["ids"] for event in self.of_type("retirement")))
        found = {n: [i for i in own["items"] if i in ids] for n, own in self.templates.items()}
        return {name: items for name, items in found.items() if items}

    @cached_property
    def corpora(self) -> dict[str, Json]:
        """What the subject's scans found between them, by corpus."""
        merged: dict[str, Json] = {}
        ours = {name for items in self.leaked.values() for name in items}
        for scan in self.of_type("scan", release=self.name) if self.subject else ():
            for name, found in scan.data["corpora"].items():
                known = merged.get(name, {})
                merged[name] = {key: {*own, *known.get(key, ())} for key, own in found.items()}
                merged[name] |= {key: scan.data[key] for key in ("level", "items")}
                partly = scan.data.get("incomplete", () if scan.data["complete"] else [name])
                merged[name]["complete"] = name not in partly
                merged[name]["leaked"] &= ours  # A candidate that was given up had the same name.
        return merged

    @cached_property
    def errata(self) -> list[Event]:
        return [event for event in self.of_type("erratum") if self.name in event.data["releases"]]
