"""Secrets live in the environment or in files that only their owner can read, never in a row."""

import os
import re
import secrets
import tempfile
from hashlib import sha256
from pathlib import Path

NAMES = ("dealing", "signing", "secret")
# A byte order mark, or two ASCII characters with a NUL beside each.
UTF_16 = re.compile(rb"\xff\xfe|\xfe\xff|([^\0]\0){2}|(\0[^\0]){2}")
SAVED_AS_UTF_16 = "is saved as UTF-16. Save it as UTF-8, and try again."


class KeyFileError(OSError):
    pass


def variable_for(name: str) -> str:
    return f"CASINO_{name.upper()}_KEY"


def path_for(folder: Path, name: str) -> Path:
    return folder / f"{name}.key"


def read(folder: Path, name: str) -> str | None:
    if value := os.environ.get(variable_for(name), "").strip():
        return value
    path = path_for(folder, name)
    if not path.exists():
        return None
    if UTF_16.match(saved := path.read_bytes()):
        raise KeyFileError(f"{path} {SAVED_AS_UTF_16}")
    try:
        return saved.decode("utf-8-sig").replace("\r\n", "\n").strip()
    except UnicodeDecodeError:
        raise KeyFileError(f"{path} is not UTF-8 text, so it cannot be a key.") from None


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
                raise KeyFileError(f"{path_for(folder, name)} is empty") from None
    return read_or_create(folder, name)
