"""Encrypted files: those that the ledger signs and DVC stores, and local work in progress."""

import hashlib
import hmac
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from evalrefresh.core.errors import InputError, IntegrityError
from evalrefresh.core.files import write_durably
from evalrefresh.core.types import Json, canonical
from evalrefresh.vault.dvc import Dvc
from evalrefresh.vault.keys import Keys

RELEASES = "evalsets/releases"
SEALED = "evalsets/sealed"
LOCAL = ".evalrefresh"
SECRETS = "secrets"
"""The stash of the secrets that candidates are drawn from, each `for` a quarter and a draw."""
FORMAT = 1


def _encode(content: Json) -> bytes:
    return canonical({"format": FORMAT, **content})


def _decode(plain: bytes, name: str) -> Json:
    content: Json = json.loads(plain)
    if content.pop("format") != FORMAT:
        raise InputError(f"{name} was written by a newer evalrefresh. Upgrade it.")
    return content


def seal(root: Path, keys: Keys, path: str, content: Json) -> Json:
    """Write `content` encrypted, and return the reference for an event to sign."""
    sealed = keys.encrypt(_encode(content))
    write_durably(root / path, sealed)
    return {"path": path, "sha256": hashlib.sha256(sealed).hexdigest()}


def read_signed(root: Path, reference: Json) -> bytes:
    """A file's ciphertext, pulled if it is not here, and only if it is what the ledger signed."""
    path = reference["path"]
    if not (root / path).exists():
        Dvc(root).pull([path])
    sealed = (root / path).read_bytes()
    if hashlib.sha256(sealed).hexdigest() != reference["sha256"]:
        raise IntegrityError(
            f"{path} is not the file that the ledger signed. Restore it: dvc pull --force {path}"
        )
    return bytes(sealed)


def unseal(root: Path, keys: Keys, reference: Json) -> Json:
    path = reference["path"]
    return _decode(keys.decrypt(read_signed(root, reference), path), path)


class Stash:
    """Encrypted work that no event signs yet. It lets an interrupted run carry on."""

    def __init__(self, root: Path, keys: Keys, name: str) -> None:
        self._folder, self._keys = root / LOCAL / "work" / name, keys

    def add(self, content: Json) -> None:
        plain = _encode(content)
        write_durably(self._file(plain), self._keys.encrypt(plain), mode=0o600)

    def _file(self, plain: bytes) -> Path:
        return self._folder / f"{self._keys.tag(self._folder.name.encode() + plain)}.age"

    def __iter__(self) -> Iterator[Json]:
        for file in sorted(self._folder.glob("*.age")):
            try:
                plain = self._keys.decrypt(file.read_bytes(), file.name)
            except IntegrityError:
                plain = b""
            if not hmac.compare_digest(self._file(plain).name.encode(), file.name.encode()):
                raise IntegrityError(f"{file} is not what this workspace wrote. Delete it.")
            yield _decode(plain, str(file))

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
