"""Checkpoints. A chain cannot show that its end was cut off; a note of its end, kept apart, can."""

import json
from collections.abc import Sequence
from pathlib import Path

from evalrefresh.core.errors import InputError
from evalrefresh.core.files import write_durably
from evalrefresh.vault.keys import home
from evalrefresh.vault.ledger import Event, Ledger

FORMAT = 1


def own_checkpoint(workspace_id: str) -> Path:
    return home() / "checkpoints" / f"{workspace_id}.json"


def _text(last: Event) -> bytes:
    return json.dumps({"format": FORMAT, "seq": last.seq, "hash": last.hash}).encode() + b"\n"


def take_back(path: Path, given_up: Sequence[Event], last: Event) -> None:
    """If the checkpoint saw one of the events `given_up`, put it back to `last`."""
    if path.exists() and path.read_bytes() in map(_text, given_up):
        write_durably(path, _text(last))


def write_checkpoint(path: Path, ledger: Ledger) -> None:
    text = _text(ledger.events[-1])
    if not path.exists() or path.read_bytes() != text:
        write_durably(path, text)


def compare_checkpoint(path: Path, ledger: Ledger) -> list[str]:
    try:
        noted = json.loads(path.read_bytes())
        if noted["format"] != FORMAT:
            raise InputError(f"{path} was written by a newer evalrefresh. Upgrade it.")
        seq, expected = int(noted["seq"]), noted["hash"]
    except (OSError, ValueError, TypeError, KeyError):
        raise InputError(f"{path} cannot be read as a checkpoint. Check the path.") from None
    found = next((event for event in ledger.events if event.seq == seq), None)
    if found is None:
        return [
            f"The ledger lacks event {seq}, which the checkpoint {path} saw: it was cut short or "
            "rolled back. If this clone is merely behind, switch to its branch and run "
            "`evalrefresh sync`, or without a `git.remote`, `git pull`."
        ]
    if found.hash != expected:
        return [
            f"{found.path} is not the event that the checkpoint {path} saw: the ledger was "
            "rewritten, or two clones wrote without a shared `git.remote`."
        ]
    return []
