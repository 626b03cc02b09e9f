"""Step 4: getting a model's attempts, and never asking it the same thing twice."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from evalrefresh.core.progress import progress
from evalrefresh.core.types import Attempt, Item, Json, digest
from evalrefresh.grading import GRADER_VERSION, grade
from evalrefresh.models import Ask, open_model
from evalrefresh.stats import Scores
from evalrefresh.steps.workspace import Workspace
from evalrefresh.vault.codec import decode_attempts, encode_attempts


class Examinee:
    """A model from params.yaml, with its stored attempts."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self.name, self._workspace = name, workspace
        params = workspace.params.models[name]
        self.simulated = params.backend == "simulated"
        self._model = open_model(name, params, workspace.root)
        self._attempts: dict[str, Attempt] = {}
        self._unsealed: set[str] = set()
        self._files_read: set[str] = set()

    @cached_property
    def fingerprint(self) -> str:
        return digest(self._model.settings)[:16]

    def describe(self) -> Json:
        """What the ledger says of the model."""
        return {
            "model": self.name,
            "fingerprint": self.fingerprint,
            "settings": self._model.settings,
            "grader": GRADER_VERSION,
            "simulated": self.simulated,
        }

    def attempt(self, release: str, items: Iterable[Item]) -> None:
        """Make sure of a graded attempt for each of `items`. New ones are stored as they come."""
        wanted = {item.id: item for item in items}
        self._recall(release)
        missing = [item for name, item in wanted.items() if name not in self._attempts]
        settings, stash = self._model.settings, self._workspace.stash(self.fingerprint)
        with self._workspace.sandbox() as sandbox:
            for name, item in wanted.items():
                if (old := self._attempts.get(name)) and old.grader != GRADER_VERSION:
                    verdict = grade(item.problem, old.reply, sandbox)
                    self._attempts[name] = replace(old, verdict=verdict, grader=GRADER_VERSION)
            if not missing:
                return
            with progress(self.name, len(missing)) as advance:
                for replies in self._model.answer([Ask(item) for item in missing]):
                    batch = [
                        Attempt(
                            item=ask.item.id,
                            model=self.fingerprint,
                            revision=settings.get("revision"),
                            prompt=settings["prompt"],
                            grader=GRADER_VERSION,
                            reply=reply.text,
                            verdict=grade(ask.item.problem, reply.text, sandbox),
                        )
                        for ask, reply in replies
                    ]
                    stash.add(encode_attempts(batch))
                    self._take(batch, sealed=False)
                    advance(len(batch))

    def _recall(self, release: str) -> None:
        """Read what is stored for `release`, and for its neighbours, with which it shares items."""
        workspace, role = self._workspace, f"attempts:{self.fingerprint}"
        events = [event for event in workspace.ledger.events if role in event.files]
        names = {str(event.release) for event in events if event.type == "score"}
        before = max((name for name in names if name < release), default=None)
        after = min((name for name in names if name > release), default=None)
        for event in events:
            file = event.files[role]
            if event.release in (before, release, after) and file["path"] not in self._files_read:
                self._take(decode_attempts(workspace.unseal(file)), sealed=True)
                self._files_read.add(file["path"])
        for stored in workspace.stash(self.fingerprint):
            self._take(decode_attempts(stored), sealed=False)

    def _take(self, attempts: Iterable[Attempt], *, sealed: bool) -> None:
        for attempt in attempts:
            self._attempts.setdefault(attempt.item, attempt)
            if not sealed:
                self._unsealed.add(attempt.item)

    def scores(self, items: Sequence[Item], forms: int) -> Scores:
        """Right or wrong for `items`, which come template by template, `forms` at a time."""
        right = [self._attempts[item.id].verdict == "correct" for item in items]
        return np.array(right, dtype=np.float64).reshape(-1, forms)

    def to_seal(self, items: Iterable[Item]) -> Json:
        """The attempts at `items`, and any others that are not yet in a signed file."""
        names = sorted({item.id for item in items} | self._unsealed)
        return {"settings": self._model.settings} | encode_attempts(
            map(self._attempts.__getitem__, names)
        )

    def sealed(self) -> None:
        """An event now signs what `to_seal` gave, so the local copy can go."""
        self._workspace.stash(self.fingerprint).clear()
        self._unsealed.clear()


class Examinees(dict[str, Examinee]):
    """By name, each made when it is first needed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def __missing__(self, name: str) -> Examinee:
        self[name] = Examinee(self._workspace, name)
        return self[name]
