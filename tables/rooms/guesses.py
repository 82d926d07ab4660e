"""Limits how many wrong invitations a player or an address may try."""

from ledger.refusals import RefusedError
from tables.reading import attempts
from tables.rooms import refusals

MOST_BY_A_PLAYER = 10
# A whole party may share one address, and all of it may try a link that was renewed.
MOST_BY_AN_ADDRESS = 100
_ACTION = "wrong invitation"


def require_some_left(player: int | None, address: str | None) -> None:
    for who, most in ((player, MOST_BY_A_PLAYER), (address, MOST_BY_AN_ADDRESS)):
        if who is not None and attempts.made(_ACTION, who) >= most:
            raise RefusedError(refusals.TOO_MANY_GUESSES)


def count_wrong(player: int | None, address: str | None) -> None:
    for who in (player, address):
        if who is not None:
            attempts.count(_ACTION, who)
