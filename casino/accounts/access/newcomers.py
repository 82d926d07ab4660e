"""Makes guests and accounts. A refusal is a ValidationError that gives the reason.

A visitor who may not join at all raises `joining.MayNotJoinError`, which `may_make_player` shows.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.hashers import make_password
from django.http import HttpRequest

from casino.accounts.access import arrivals, earlier_players, joining, names, sign_ins
from casino.accounts.models import Invitee
from ledger.models import Player
from tables.reading import attempts
from tables.writing import players
from tables.writing.unit import unit_of_work


def admit_guest(request: HttpRequest, name: str | None = None) -> Player:
    """The player who is signed in, or else a new guest."""
    with admitting(request, name) as player:
        return player


@contextmanager
def admitting(request: HttpRequest, name: str | None = None) -> Iterator[Player]:
    """Like `admit_guest`, but if the block raises, no guest is made and no name is taken."""
    if not request.user.is_authenticated:
        attempts.allow_address("guest", request)
    with unit_of_work():
        player = _current_or_new_player(request)
        if name:
            names.give(player, name)
        yield player
        if not request.user.is_authenticated:
            arrivals.note(request, player)
    if not request.user.is_authenticated:
        arrivals.sign_in(request, player)


def sign_up(request: HttpRequest, name: str, email: str, password: str) -> None:
    """Makes an account. A guest becomes that account, and keeps their chips, history and limits."""
    attempts.allow_address("sign_up", request)
    hashed = make_password(password)  # Hashing is slow, so it is done before any lock is taken.
    with unit_of_work():
        player = _current_or_new_player(request)
        names.give(player, name)
        player.email, player.password, player.is_guest = email, hashed, False
        player.save(update_fields=["email", "password", "is_guest"])
    sign_ins.sign_in(request, player)


def _current_or_new_player(request: HttpRequest) -> Player:
    if request.user.is_authenticated:
        return request.user
    earlier = earlier_players.wallets_here(request)
    earlier_players.refuse_newcomer_during_break(earlier)
    earlier_players.refuse_newcomer_if_reached(earlier)
    invitation = joining.admit(request)
    newcomer = players.enrol()
    if invitation:
        Invitee.objects.create(player=newcomer, invitation=invitation)
    earlier_players.pass_limits_on(earlier, newcomer.pk)
    return newcomer
