"""Backups in the age format (age-encryption.org/v1), which the `age` and `rage` commands open too."""

from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

import pyrage

from app.core.errors import Invalid

_HEADER = b"age-encryption.org/v1\n"
_LONGEST_KEY_FILE = 64 * 1024


def is_encrypted(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_HEADER)) == _HEADER


def new_key_file() -> bytes:
    """As `age-keygen` writes it."""
    identity = pyrage.x25519.Identity.generate()
    return f"# public key: {identity.to_public()}\n{identity}\n".encode()


@dataclass(frozen=True)
class BackupKey:
    path: Path
    identities: list[pyrage.x25519.Identity]

    @classmethod
    def read(cls, path: Path) -> Self:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            lines = [line.strip() for line in file.read(_LONGEST_KEY_FILE).splitlines()]
        try:
            identities = [pyrage.x25519.Identity.from_str(line) for line in lines if line and line[0] != "#"]
        except pyrage.IdentityError:
            identities = []
        if not identities:
            raise Invalid(f"{path} is not an age key file, whose keys are lines that start with AGE-SECRET-KEY-1.")
        return cls(path, identities)

    def encrypt(self, plain: IO[bytes], target: IO[bytes]) -> None:
        try:
            pyrage.encrypt_io(plain, target, [identity.to_public() for identity in self.identities])
        except pyrage.EncryptError as error:
            raise Invalid(f"The backup could not be encrypted: {error}") from None

    def decrypt(self, path: Path, target: IO[bytes]) -> None:
        with path.open("rb") as file:
            try:
                pyrage.decrypt_io(file, target, self.identities)
            except (pyrage.DecryptError, OSError) as error:
                raise Invalid(
                    f"{path} cannot be decrypted with {self.path} ({error}). It has another key, or is damaged."
                ) from None
