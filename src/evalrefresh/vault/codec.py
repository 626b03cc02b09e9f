"""Releases and attempts as stored JSON. Stored fields are a promise: add, but never change."""

from collections.abc import Iterable, Mapping
from sys import intern
from typing import Any

from evalrefresh.core.types import (
    Attempt,
    History,
    Item,
    Json,
    Likelihoods,
    Problem,
    Release,
    Tenure,
)


def encode_release(release: Release) -> Json:
    return {
        "release": release.name,
        "draw": release.draw,
        "forms": release.forms,
        "items": [_encode_item(item) for item in release.items],
        "originals": [_encode_item(item) for item in release.originals],
        "templates": {name: vars(tenure) for name, tenure in release.templates.items()},
        "history": {
            "identities": sorted(release.history.identities),
            "rows": dict(release.history.rows),
            "replaced": sorted(release.history.replaced),
        },
        "secret": release.secret.hex(),
        "sources": dict(release.sources),
        "redrawn": list(release.redrawn),
        "due": release.due,
        "avoided": sorted(release.avoided),
    }


def decode_release(stored: Json) -> Release:
    history = stored["history"]
    return Release(
        name=stored["release"],
        draw=stored["draw"],
        forms=tuple(stored["forms"]),
        items=tuple(map(_decode_item, stored["items"])),
        originals=tuple(map(_decode_item, stored["originals"])),
        templates={name: Tenure(**tenure) for name, tenure in stored["templates"].items()},
        history=History(
            frozenset(history["identities"]),
            {version: tuple(map(tuple, rows)) for version, rows in history["rows"].items()},
            frozenset(history["replaced"]),
        ),
        secret=bytes.fromhex(stored["secret"]),
        sources=stored["sources"],
        redrawn=tuple(stored.get("redrawn", ())),
        due=stored.get("due"),
        avoided=frozenset(stored.get("avoided", ())),
    )


def _encode_item(item: Item) -> Json:
    return vars(item) | {"problem": vars(item.problem)}


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _decode_item(stored: Json) -> Item:
    problem = Problem(**{key: _frozen(value) for key, value in stored["problem"].items()})
    fields: Json = stored | {"problem": problem, "row": tuple(stored["row"])}
    return Item(**fields)


def encode_attempts(attempts: Iterable[Attempt]) -> Json:
    return {"attempts": [vars(attempt) for attempt in attempts]}


def decode_attempts(stored: Json) -> list[Attempt]:
    # Most values recur, and one copy of each halves the memory. Interned keywords bind faster.
    shared: dict[Any, Any] = {}
    return [
        Attempt(**{intern(key): shared.setdefault(value, value) for key, value in attempt.items()})
        for attempt in stored.get("attempts", ())
    ]


def encode_likelihoods(by_text: Mapping[str, Likelihoods]) -> Json:
    return {"likelihoods": {name: vars(found) for name, found in by_text.items()}}


def decode_likelihoods(stored: Json) -> dict[str, Likelihoods]:
    return {
        name: Likelihoods(**{key: _frozen(value) for key, value in found.items()})
        for name, found in stored.get("likelihoods", {}).items()
    }
