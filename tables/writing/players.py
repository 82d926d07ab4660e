"""Makes players, and their API tokens."""

import hashlib
import secrets

from django.contrib.auth.hashers import make_password
from django.db import transaction

from ledger import sql
from ledger.models import Player
from ledger.wallets import cashier
from tables.models import ApiToken


def enrol(
    kind: str = "guest", *, name: str | None = None, cents: int = cashier.WELCOME_CENTS
) -> Player:
    """A new player with chips and no password. `kind` is "guest", "bot" or "player"."""
    with transaction.atomic():
        player = Player.objects.create(
            username=name or f"{kind}-{secrets.token_hex(5)}",
            password=make_password(None),
            is_guest=kind == "guest",
            is_bot=kind == "bot",
        )
        cashier.welcome(player.pk, cents)
    return player


def token_digest(token: str) -> str:
    # A token is 160 random bits, so a slow hash would add nothing.
    return hashlib.sha256(token.encode()).hexdigest()


def issue_token(player: Player, label: str = "") -> str:
    token = secrets.token_hex(20)
    ApiToken.objects.create(digest=token_digest(token), player=player, label=label)
    return token


def token_holders(digests: list[str]) -> dict[str, int]:
    """The player who holds each token. Revoked tokens and inactive players are left out."""
    rows = sql.look_up(
        "t.digest, p.id",
        "tables_apitoken t JOIN ledger_player p ON p.id = t.player_id"
        " WHERE p.is_active AND t.digest {keys}",
        digests,
    )
    return dict(rows)


def token_digest_in(authorization: str) -> str | None:
    """The digest of the token in an Authorization header; None for any other scheme."""
    scheme, _, token = authorization.strip().partition(" ")
    return token_digest(token.strip()) if scheme.lower() == "token" else None
