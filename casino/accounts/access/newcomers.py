"""Makes guests and accounts. A refusal is a ValidationError that gives the reason.

A visitor who may not join at all raises `joining.MayNotJoinError`, which `may_make_player` shows.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.hashers import make_password
from django.db.models import Q
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from casino.accounts.access import earlier_players, joining, names, sign_ins
from casino.accounts.models import Invitee, SignIn, Submission
from ledger import clock
from ledger.models import Player
from tables.reading import attempts
from tables.writing import players
from tables.writing.unit import unit_of_work

RETRY_WITHIN = clock.HOUR  # For how long a browser that lost an answer may try again.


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
        if not request.user.is_authenticated and (digest := _arrival_digest(request)):
            arrival = {"answer": str(player.pk), "answer_until": clock.now() + RETRY_WITHIN}
            Submission.objects.update_or_create(digest=digest, defaults=arrival)
    if not request.user.is_authenticated:
        sign_ins.sign_in(request, player)


def recover_guest(request: HttpRequest) -> None:
    """Signs in the guest whom this browser made, if the answer never reached it.

    That answer replaces the CSRF cookie, so only a browser that missed it still sends the old one.
    """
    arrivals = Submission.objects.filter(answer_until__gt=clock.now())
    if (digest := _arrival_digest(request)) and (arrival := arrivals.filter(pk=digest).first()):
        has_not_signed_out = Q(last_login=None) | Q(pk__in=SignIn.objects.values("player"))
        guests = Player.objects.filter(has_not_signed_out, is_guest=True, is_active=True)
        if guest := guests.filter(pk=int(arrival.answer)).first():
            sign_ins.sign_in(request, guest)


def _arrival_digest(request: HttpRequest) -> str | None:
    secret = request.META.get("CSRF_COOKIE")
    return salted_hmac("arrival", secret, algorithm="sha256").hexdigest() if secret else None


def sign_up(request: HttpRequest, name: str, email: str, password: str) -> None:
    """A guest becomes the account, and so keeps their chips, history and limits."""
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
