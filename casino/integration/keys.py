"""Makes and finds the keys of the operator's API."""

import secrets
from collections.abc import Collection

from django.contrib.auth.hashers import make_password
from django.db import transaction

from casino.integration.models import ApiKey
from casino.integration.scopes import SCOPES
from ledger import clock
from ledger.models import Player
from tables.blackjack.refusals import bad_input
from tables.writing.operating import tidy_name
from tables.writing.players import token_digest

# The prefix lets a person, or a scanner for leaked secrets, tell a key from a player's token.
PREFIX = "vetu_key_"


def make(name: str, scopes: Collection[str]) -> str:
    """Returns the new key, which cannot be read again."""
    name = tidy_name(name)
    if not scopes or set(scopes) - set(SCOPES):
        raise bad_input(f"give one or more of these scopes: {', '.join(SCOPES)}")
    secret = PREFIX + secrets.token_hex(20)
    with transaction.atomic():
        account = Player.objects.create(
            username=secrets.token_hex(16), password=make_password(None), is_active=False
        )
        # No player or member of staff can have a colon in their name.
        Player.objects.filter(pk=account.pk).update(username=f"key {account.pk}: {name}")
        ApiKey.objects.create(
            account=account,
            name=name,
            digest=token_digest(secret),
            scopes=[scope for scope in SCOPES if scope in scopes],
            created_at=clock.now(),
        )
    return secret


def find(secret: str) -> ApiKey | None:
    return ApiKey.objects.filter(digest=token_digest(secret), revoked_at=None).first()
