"""Keeps track of each player's sessions. A socket closes when its session's row is deleted."""

from django.contrib import auth
from django.contrib.sessions.models import Session
from django.http import HttpRequest

from casino.accounts.models import SignIn
from ledger.models import Player


def sign_in(request: HttpRequest, player: Player) -> None:
    """For a player who was just made, and so has had no password checked."""
    auth.login(request, player, "django.contrib.auth.backends.ModelBackend")


def record(request: HttpRequest, user: Player, **_: object) -> None:
    """Also receives Django's `user_logged_in`."""
    if request.session.session_key is None:
        request.session.save()
    SignIn.objects.get_or_create(session_id=request.session.session_key, player=user)


def end_all(player: Player) -> None:
    Session.objects.filter(signin__player=player).delete()


def shut_out(player: Player) -> None:
    """After a reset of the password. Whoever had stolen the account may have made a token."""
    end_all(player)
    player.tokens.all().delete()


def end_others(request: HttpRequest, player: Player, *, revoke_tokens: bool = False) -> None:
    """After a change of password. This browser stays signed in, under a new key."""
    auth.update_session_auth_hash(request, player)
    if revoke_tokens:
        shut_out(player)
    else:
        end_all(player)
    record(request, player)
