"""The checkpoints that the database holds, and the key that signs them."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from django.conf import settings
from django.db.models import QuerySet
from django.db.models.functions import Left

from casino.proof import models
from casino.proof.checks.findings import UnusableError
from ledger import keys
from ledger.checkpoints import key_name

_PAGE = 100


def _newest_first() -> QuerySet[models.StoredCheckpoint]:
    return models.StoredCheckpoint.objects.order_by("-number")


def newest() -> models.StoredCheckpoint | None:
    return _newest_first().first()


def newest_number() -> int:
    return _newest_first().values_list("pk", flat=True).first() or 0


def newest_time() -> int:
    return _newest_first().values_list("at", flat=True).first() or 0


def newest_names_key(key: str) -> bool:
    """Reads only the start of the line, which has the key, since its heads may be many."""
    starts = _newest_first().values_list(Left("line", 400))
    return any(key in start for (start,) in starts[:1])


def count(last: int) -> int:
    return models.StoredCheckpoint.objects.filter(number__lte=last).count()


def pages(last: int, first: int = 1) -> Iterator[list[str]]:
    """The lines of the checkpoints from `first` to `last`, oldest first, some at a time."""
    rows = models.StoredCheckpoint.objects.filter(number__lte=last).order_by("number")
    # Reading from the start has no lower bound, so that a forged number below 1 is found.
    rest = rows.filter(number__gte=first) if first > 1 else rows
    while page := list(rest.values_list("number", "line")[:_PAGE]):
        yield [str(line) for _, line in page]
        rest = rows.filter(number__gt=page[-1][0])


def lines(last: int, first: int = 1) -> Iterator[str]:
    return chain.from_iterable(pages(last, first))


KEY_NAME = "signing"
_MOST_PEM_BYTES = 4096


def key_location() -> str:
    return f"{keys.path_for(settings.DATA_DIR, KEY_NAME)} or {keys.variable_for(KEY_NAME)}"


def existing_key() -> Ed25519PrivateKey | None:
    try:
        text = keys.read(settings.DATA_DIR, KEY_NAME)
    except keys.KeyFileError as error:
        raise UnusableError(str(error)) from None
    return _parse(text) if text else None


def existing_or_new_key() -> Ed25519PrivateKey:
    return _parse(keys.read_or_create(settings.DATA_DIR, KEY_NAME))


def current_key() -> Ed25519PrivateKey:
    """Raises UnusableError if the key is damaged, lost, or not the last checkpoint's signer."""
    if not newest_number():
        return existing_or_new_key()
    key = existing_key()
    if key is None:
        raise UnusableError(f"The signing key is missing from {key_location()}.")
    if not newest_names_key(key_name(key.public_key())):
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
