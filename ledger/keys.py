"""Secrets live in the environment or in files that only their owner can read, never in a row."""

import os
import secrets
import tempfile
from hashlib import sha256
from pathlib import Path

NAMES = ("dealing", "signing", "secret")


def variable_for(name: str) -> str:
    return f"CASINO_{name.upper()}_KEY"


def path_for(folder: Path, name: str) -> Path:
    return folder / f"{name}.key"


def read(folder: Path, name: str) -> str | None:
    if value := os.environ.get(variable_for(name), "").strip():
        return value
    path = path_for(folder, name)
    return path.read_text(encoding="utf-8-sig").strip() if path.exists() else None


def digest_of_all(folder: Path) -> str:
    """A short text that changes when any key does, and reveals none."""
    return sha256(repr([read(folder, name) for name in NAMES]).encode()).hexdigest()[:16]


def read_or_create(folder: Path, name: str) -> str:
    """The key of that name. If there is none, it is made from 32 random bytes, in hex."""
    if value := read(folder, name):
        return value
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The file is written first and then linked into place, so two processes that start together end
    # up with the same key. A temporary file's mode is already 0600.
    with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
        draft.write(secrets.token_hex(32) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        try:
            os.link(draft.name, path_for(folder, name))
        except FileExistsError:
            if not read(folder, name):
                raise OSError(f"{path_for(folder, name)} is empty") from None
    return read_or_create(folder, name)
