"""A workspace's keys, which live outside it."""

import hmac
import os
from pathlib import Path
from typing import Self

import platformdirs
import pyrage
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from evalrefresh.core.errors import InputError, IntegrityError
from evalrefresh.core.files import write_durably

AGE_FILE = "age.key"
SIGNING_FILE = "signing.key"


def home() -> Path:
    chosen = os.environ.get("EVALREFRESH_HOME") or platformdirs.user_data_dir("evalrefresh")
    return Path(chosen).expanduser().resolve()


def key_folder(workspace_id: str) -> Path:
    return home() / "keys" / workspace_id


class Keys:
    """An age identity, which decrypts, and an Ed25519 key, which signs."""

    def __init__(self, identity: pyrage.x25519.Identity, signer: Ed25519PrivateKey) -> None:
        self._identity, self._signer = identity, signer
        self.recipient = str(identity.to_public())
        self.verify_key = signer.public_key().public_bytes_raw().hex()

    @classmethod
    def create(cls, folder: Path) -> Self:
        identity, signer = pyrage.x25519.Identity.generate(), Ed25519PrivateKey.generate()
        pem = signer.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        folder.mkdir(mode=0o700, parents=True)
        write_durably(folder / AGE_FILE, f"{identity}\n".encode(), mode=0o600, overwrite=False)
        write_durably(folder / SIGNING_FILE, pem, mode=0o600, overwrite=False)
        return cls(identity, signer)

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / AGE_FILE
        try:
            identity = pyrage.x25519.Identity.from_str(path.read_text(encoding="ascii").strip())
            path = folder / SIGNING_FILE
            signer = serialization.load_pem_private_key(path.read_bytes(), None)
            if not isinstance(signer, Ed25519PrivateKey):
                raise ValueError
        except (OSError, ValueError, TypeError, pyrage.IdentityError) as error:
            fault = "is missing" if isinstance(error, FileNotFoundError) else "cannot be read"
            raise InputError(
                f"The key file {path} {fault}. Restore it from your backup, or set "
                "EVALREFRESH_HOME to the folder that holds this workspace's keys."
            ) from None
        return cls(identity, signer)

    def sign(self, message: bytes) -> str:
        return self._signer.sign(message).hex()

    def encrypt(self, plain: bytes) -> bytes:
        return bytes(pyrage.encrypt(plain, [self._identity.to_public()]))

    def decrypt(self, sealed: bytes, name: str) -> bytes:
        try:
            return bytes(pyrage.decrypt(sealed, [self._identity]))
        except (pyrage.DecryptError, OSError):
            raise IntegrityError(f"{name} is damaged, or was sealed with another key.") from None

    def tag(self, message: bytes) -> str:
        """Proof that a key holder wrote `message`. Anyone can encrypt to the public recipient."""
        return hmac.new(str(self._identity).encode(), message, "sha256").hexdigest()
