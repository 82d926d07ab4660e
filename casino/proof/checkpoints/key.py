"""The site's signing key, which is never in the database."""

from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from django.conf import settings

from casino.proof.checkpoints import stored
from casino.proof.checks.findings import UnusableError
from ledger import keys
from ledger.checkpoints import key_name

KEY_NAME = "signing"
_MOST_PEM_BYTES = 4096


def key_location() -> str:
    return f"{keys.path_for(settings.DATA_DIR, KEY_NAME)} or {keys.variable_for(KEY_NAME)}"


def existing_key() -> Ed25519PrivateKey | None:
    text = keys.read(settings.DATA_DIR, KEY_NAME)
    return _parse(text) if text else None


def existing_or_new_key() -> Ed25519PrivateKey:
    return _parse(keys.read_or_create(settings.DATA_DIR, KEY_NAME))


def current_key() -> Ed25519PrivateKey:
    """The key that signs checkpoints. Raises UnusableError if it is damaged, lost or another."""
    if not stored.newest_number():
        return existing_or_new_key()
    key = existing_key()
    if key is None:
        raise UnusableError(f"The signing key is missing from {key_location()}.")
    if not stored.newest_names_key(key_name(key.public_key())):
        raise UnusableError(f"The key in {key_location()} did not sign the last checkpoint.")
    return key


def to_pem(key: Ed25519PublicKey) -> str:
    layout = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    return key.public_bytes(*layout).decode()


def read_pem(path: Path) -> Ed25519PublicKey:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(_MOST_PEM_BYTES)
    try:
        key = serialization.load_pem_public_key(text.encode())
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise UnusableError(f"{path} is not an Ed25519 public key in PEM.")
    return key


def _parse(text: str) -> Ed25519PrivateKey:
    try:
        return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(text))
    except ValueError:
        raise UnusableError(f"The key in {key_location()} is not 64 hexadecimal digits.") from None
