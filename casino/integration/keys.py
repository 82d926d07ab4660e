"""Makes, finds and revokes the keys of the operator's API."""

import secrets
from collections.abc import Collection

from django.contrib.auth.hashers import make_password
from django.contrib.sessions.models import Session

from casino.console.models import LogEntry
from casino.integration.models import ApiKey
from ledger import clock, feed
from ledger.models import Player
from ledger.refusals import bad_input
from tables.models import ApiToken
from tables.streams.casino import CASINO, ApiKeyRevoked, CasinoStream
from tables.writing.operating import tidy_name
from tables.writing.players import token_digest
from tables.writing.unit import unit_of_work

SCOPES = {
    "players": "make, rename and close players, and sign them in",
    "transfers": "move chips in and out of their wallets",
    "feed": "read the feed",
    "rooms": "make the house's tournaments, and read them with their links",
    "floor:read": "see the games, the tables and whether the casino is paused",
    "floor:write": "change games and tables, and pause the casino",
    "protection:read": "see players' limits, breaks and suspensions",
    "protection:write": "set players' limits, and suspend them",
    "rounds:read": "list and read ended rounds",
    "rounds:void": "void open rounds",
    "reports:read": "read reports and the period statement",
    "audits:read": "see audits and their results",
    "audits:start": "start audits",
}


# The prefix lets a person, or a scanner for leaked secrets, tell a key from a player's token.
PREFIX = "vetu_key_"
LAST_USE_WITHIN = clock.MINUTE


def make(name: str, scopes: Collection[str], reason: str = "") -> str:
    """Returns the new key, which cannot be read again."""
    name, known = tidy_name(name), ", ".join(SCOPES)
    if unknown := sorted(set(scopes) - set(SCOPES)):
        raise bad_input(f"there is no scope {unknown[0]!r}; the scopes are {known}")
    if not scopes:
        raise bad_input(f"a key needs at least one of the scopes {known}")
    secret = PREFIX + secrets.token_hex(20)
    with unit_of_work():
        key = ApiKey.objects.create(
            account=_new_account(name),
            name=name,
            digest=token_digest(secret),
            scopes=[scope for scope in SCOPES if scope in scopes],
            created_at=clock.now(),
        )
        if "feed" in scopes:
            feed.add_reader(f"key:{key.pk}")
        LogEntry.objects.create(kind=LogEntry.Kind.KEY_MADE, subject_id=key.pk, reason=reason)
    return secret


def _new_account(name: str) -> Player:
    account = Player.objects.create(
        username=secrets.token_hex(16), password=make_password(None), is_active=False
    )
    # This cannot clash with a player or a member of staff, whose names have no colon.
    account.username = f"key {account.pk}: {name}"
    account.save(update_fields=["username"])
    return account


def find(secret: str) -> ApiKey | None:
    return ApiKey.objects.filter(digest=token_digest(secret), revoked_at=None).first()


def note_use(key: ApiKey) -> None:
    """Writes at most once a minute, so that a call which only reads stays a read."""
    now = clock.now()
    if clock.has_passed(LAST_USE_WITHIN, key.last_used_at or 0, now):
        ApiKey.objects.filter(pk=key.pk, last_used_at=key.last_used_at).update(last_used_at=now)


def revoke(key: ApiKey, actor: int | None, reason: str, *, sign_out: bool) -> None:
    """With `sign_out`, every player that the key has signed in loses their tokens and sign-ins."""
    with unit_of_work() as work:
        work.run(work.lock(CasinoStream, CASINO), ApiKeyRevoked(actor, "", key.pk, sign_out))
        if not ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=clock.now()):
            raise bad_input("that key is already revoked")
        feed.remove_reader(f"key:{key.pk}")
        LogEntry.objects.create(
            kind=LogEntry.Kind.KEY_REVOKED, actor_id=actor, subject_id=key.pk, reason=reason
        )
        if sign_out:
            sessions = LogEntry.objects.filter(kind=LogEntry.Kind.SESSION_GIVEN, actor=key.pk)
            ApiToken.objects.filter(player__in=sessions.values("subject")).delete()
            Session.objects.filter(signin__player__in=sessions.values("subject")).delete()
