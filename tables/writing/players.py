"""Makes players and their API tokens, and tops up their chips."""

import hashlib
import re
import secrets

from django.contrib.auth.hashers import make_password

from ledger import clock, sql
from ledger.models import Player
from ledger.refusals import RefusedError
from ledger.wallets.commands import Welcome
from ledger.wallets.decide import WELCOME_CENTS
from ledger.wallets.state import WalletState
from ledger.wallets.stream import WalletStream, read_wallet_state
from tables.models import ApiToken
from tables.reading import lobby
from tables.wording import stops
from tables.wording.names import is_generated
from tables.writing import cashier
from tables.writing.unit import unit_of_work

_TOKEN = re.compile(r"[0-9a-f]{40}")


def enrol(kind: str = "guest", *, name: str | None = None, cents: int = WELCOME_CENTS) -> Player:
    """A new player with chips and no password. `kind` is guest, bot, player or outside."""
    prefix = "player" if kind == "outside" else kind
    with unit_of_work() as work:
        player = Player.objects.create(
            username=name or f"{prefix}-{secrets.token_hex(5)}",
            password=make_password(None),
            is_guest=kind == "guest",
            is_bot=kind == "bot",
            is_outside=kind == "outside",
        )
        work.run(work.begin(WalletStream, player.pk), Welcome(cents))
    return player


def has_generated_name(player: Player) -> bool:
    return is_generated(player.username)


def top_up(player: int) -> WalletState:
    """Tops a player up. If that is refused, the refusal says when it will be possible."""
    try:
        return cashier.top_up(player, lobby.lowest_minimum_bet())
    except RefusedError as error:
        refusal = stops.declined_top_up(error.refusal, read_wallet_state(player), clock.now())
        raise RefusedError(refusal) from error


def token_digest(token: str) -> str:
    # A token is 160 random bits, so a slow hash would add nothing.
    return hashlib.sha256(token.encode()).hexdigest()


def issue_token(player: Player, label: str = "", expires_at: int | None = None) -> str:
    token = secrets.token_hex(20)
    ApiToken.objects.create(
        digest=token_digest(token), player=player, label=label, expires_at=expires_at
    )
    return token


def token_holders(digests: list[str]) -> dict[str, int]:
    """The player who holds each token, unless it is revoked or expired, or they are inactive."""
    rows = sql.look_up(
        "t.digest, p.id, t.expires_at",
        "tables_apitoken t JOIN ledger_player p ON p.id = t.player_id"
        " WHERE p.is_active AND t.digest {keys}",
        digests,
    )
    now = clock.now()
    return {digest: player for digest, player, end in rows if end is None or now < end}


def token_digest_in(authorization: str) -> str | None:
    """The digest of the token in an Authorization header; None for any other scheme."""
    scheme, _, token = authorization.strip().partition(" ")
    scheme, token = scheme.lower(), token.strip()
    # A sign-in proxy may add a Bearer token of its own, which must not displace a player's cookie.
    is_ours = scheme == "token" or (scheme == "bearer" and _TOKEN.fullmatch(token))
    return token_digest(token) if is_ours else None
