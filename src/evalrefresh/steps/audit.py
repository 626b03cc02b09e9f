"""Checking the ledger, and the files that it signs. Needs no key."""

from pathlib import Path

from evalrefresh.core.errors import IntegrityError, TransientError
from evalrefresh.core.types import Json
from evalrefresh.steps.workspace import ledger_problems, workspace_id
from evalrefresh.vault.checkpoint import compare_checkpoint, own_checkpoint
from evalrefresh.vault.ledger import Ledger
from evalrefresh.vault.sealed import read_signed


def verify(root: Path, checkpoint: Path | None = None) -> Json:
    ledger = Ledger(root)
    problems = ledger_problems(ledger)
    if checkpoint:
        problems += compare_checkpoint(checkpoint, ledger)
    files = [file for event in ledger.events for file in event.files.values()]
    for file in files:
        try:
            read_signed(root, file)
        except IntegrityError as error:
            problems.append(str(error))
        except TransientError:
            problems.append(f"{file['path']} is missing, and DVC could not fetch it.")
    name = workspace_id(ledger)
    return {
        "ok": not problems,
        "problems": list(dict.fromkeys(problems)),
        "events": len(ledger.events),
        "files": len(files),
        "anchored": bool(checkpoint or (name and own_checkpoint(name).exists())),
    }


def log(root: Path) -> Json:
    """The events whose signatures hold, and the ledger's faults if it has any."""
    ledger = Ledger(root)
    events = [vars(event) | {"release": event.release} for event in ledger.events]
    return {"events": events, "problems": ledger_problems(ledger)}
