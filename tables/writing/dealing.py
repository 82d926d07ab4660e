"""The site's one dealer, built from the dealing key."""

import secrets
from functools import cache

from django.conf import settings

from ledger import keys
from tables.blackjack.fair import KeyedDealer

KEY_NAME = "dealing"


class DealingKeyError(Exception):
    def __init__(self, problem: str) -> None:
        place = keys.path_for(settings.DATA_DIR, KEY_NAME)
        super().__init__(
            f"The dealing key {problem}. Put this site's key at {place}, or in "
            f"{keys.variable_for(KEY_NAME)}. If it is lost, `casino replace-key` makes a new one, "
            "and voids and refunds the open rounds; so does `casino restore --key-lost`."
        )


@cache
def dealer() -> KeyedDealer:
    text = keys.read(settings.DATA_DIR, KEY_NAME)
    if not text:
        raise DealingKeyError("is missing")
    try:
        key = bytes.fromhex(text)
    except ValueError:
        key = b""
    if len(key) != 32:
        raise DealingKeyError("is not 64 hexadecimal digits")
    return KeyedDealer(key, lambda: secrets.token_hex(16))


def dealer_for(fingerprint: str) -> KeyedDealer:
    """Raises DealingKeyError unless the site's key has this fingerprint, which is the ledger's."""
    if dealer().fingerprint != fingerprint:
        raise DealingKeyError("is not the one that this ledger was dealt with")
    return dealer()
