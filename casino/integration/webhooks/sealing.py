"""Keeps a webhook's secrets out of the database, by means of the site's secret key."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from casino.integration.models import Webhook
from ledger import clock

# After a renewal the old secret signs too, so that the receiver can change over without a gap.
FORMER_SECRET_SIGNS_FOR = clock.DAY


def seal(address: str) -> str:
    return _cipher().encrypt(address.encode()).decode()


def address_of(webhook: Webhook) -> str | None:
    """The webhook's address, or None if the site's secret key is not the one that sealed it."""
    try:
        return _cipher().decrypt(webhook.sealed_address).decode()
    except InvalidToken:
        return None


def secrets_of(webhook: Webhook) -> list[str]:
    """The secrets that sign its messages, the newest first."""
    salts = [webhook.salt, *signing_former_salts(webhook)]
    return [f"whsec_{base64.b64encode(_derive('secret', salt)).decode()}" for salt in salts]


def signing_former_salts(webhook: Webhook) -> dict[str, int]:
    since = clock.now() - FORMER_SECRET_SIGNS_FOR
    return {salt: at for salt, at in webhook.former_salts.items() if at > since}


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(_derive("address", "")))


def _derive(purpose: str, salt: str) -> bytes:
    return salted_hmac(f"webhook {purpose}", salt, algorithm="sha256").digest()
