"""The signed, hash-chained list of events: one JSON file each."""

import hashlib
import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from evalrefresh.core.errors import InputError, TransientError
from evalrefresh.core.files import write_durably
from evalrefresh.core.types import Json, canonical
from evalrefresh.vault.keys import Keys
from evalrefresh.vault.roster import Roster

FOLDER = "evalsets/ledger"
FORMAT = 1
_DOMAIN = b"evalrefresh event\n"


@dataclass(frozen=True)
class Event:
    """`hash` is the SHA-256 of all that is signed; the next event's `previous` repeats it."""

    seq: int
    type: str
    time: str
    actor: str
    key: str
    previous: str | None
    data: Json
    hash: str

    @property
    def path(self) -> str:
        return _path(self.seq)

    @property
    def release(self) -> str | None:
        return self.data.get("release")

    @property
    def files(self) -> dict[str, Json]:
        """The encrypted files that this event signs, by role: each a `path` and a `sha256`."""
        return dict(self.data.get("files", {}))

    @property
    def without_files(self) -> Json:
        return {key: value for key, value in self.data.items() if key != "files"}


def _path(seq: int) -> str:
    return f"{FOLDER}/{seq:08d}.json"


def _event(body: Json, signed: bytes) -> Event:
    names = ("seq", "type", "time", "actor", "key", "previous", "data")
    return Event(**{name: body[name] for name in names}, hash=hashlib.sha256(signed).hexdigest())


def _no_repeats(pairs: list[tuple[str, Any]]) -> Json:
    # With a key given twice, a person could read one value while the signature covers the other.
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError
    return fields


class Ledger:
    """The events whose signatures hold, and in `problems` whatever is wrong with the rest."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.events: list[Event] = []
        self.problems: list[str] = []
        self.roster = Roster()
        expected = 1
        for file in sorted((root / FOLDER).glob("[!.]*"), key=str):
            name = f"{FOLDER}/{file.name}"
            if not re.fullmatch(r"[0-9]{8}\.json", file.name):
                self.problems.append(f"{name} is not an event. Move it out of the ledger.")
                continue
            if int(file.stem) != expected:
                self.problems.append(f"{_path(expected)} is missing.")
            expected = int(file.stem) + 1
            if problem := self._read(file, name):
                self.problems.append(f"{name} {problem}.")

    def _read(self, file: Path, name: str) -> str | None:
        try:
            body = json.loads(file.read_bytes(), object_pairs_hook=_no_repeats)
            signature, key = body.pop("signature"), bytes.fromhex(body["key"])
            if not re.fullmatch(r"[0-9a-f]{128}", signature):
                raise InvalidSignature
            signed = canonical(body)
            message = _DOMAIN + signed
            Ed25519PublicKey.from_public_bytes(key).verify(bytes.fromhex(signature), message)
            if objection := self.roster.objection(body["type"], body["key"], body["actor"]):
                return objection
            if body["format"] != FORMAT:
                raise InputError(f"{name} was written by a newer evalrefresh. Upgrade it.")
            event = _event(body, signed)
            roster = self.roster.after(event.type, event.key, event.actor, event.data)
        except InvalidSignature:
            return "was edited: its signature does not match"
        except (OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
            return "is damaged: it cannot be read as an event"
        if event.path != name:
            return f"is out of order: it was written as event {event.seq}"
        if (event.seq == 1) != (event.type == "init"):
            return "is out of order: a ledger starts with its only init event"
        last = self.events[-1] if self.events else None
        self.events.append(event)
        self.roster = roster
        if last and last.seq == event.seq - 1 and event.previous != last.hash:
            return "does not follow from the event before it"
        return None

    def of_type(self, *types: str, release: str | None = None) -> list[Event]:
        return [e for e in self.events if e.type in types and release in (None, e.release)]

    def last(self, *types: str, release: str | None = None) -> Event | None:
        return next(reversed(self.of_type(*types, release=release)), None)

    def append(self, type: str, data: Json, *, actor: str, keys: Keys) -> Event:
        """Create the next event. This is the commit point: it never overwrites another's."""
        body = {
            "format": FORMAT,
            "seq": len(self.events) + 1,
            "type": type,
            "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "actor": actor,
            "key": keys.verify_key,
            "previous": self.events[-1].hash if self.events else None,
            "data": json.loads(json.dumps(data)),
        }
        signed = canonical(body)
        event = _event(body, signed)
        text = json.dumps(body | {"signature": keys.sign(_DOMAIN + signed)}, indent=1)
        try:
            write_durably(self._root / event.path, f"{text}\n".encode(), overwrite=False)
        except FileExistsError:
            raise TransientError(f"{event.path} was just written by another run.") from None
        self.events.append(event)
        self.roster = self.roster.after(type, event.key, actor, event.data)
        return event
