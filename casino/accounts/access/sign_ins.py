"""Keeps track of each player's sessions. A socket closes when its session's row is deleted."""

from django.contrib import auth
from django.contrib.sessions.models import Session
from django.http import HttpRequest

from casino.accounts.models import SignIn
from ledger.models import Player


def sign_in(request: HttpRequest, player: Player) -> None:
    """Signs in a player who has just been created, without checking a password."""
    auth.login(request, player, "django.contrib.auth.backends.ModelBackend")


def record(request: HttpRequest, user: Player, **_: object) -> None:
    """Notes whose session this is. It is also the receiver of Django's `user_logged_in` signal."""
    if request.session.session_key is None:
        request.session.save()
    link = SignIn(session_id=request.session.session_key, player=user)
    SignIn.objects.bulk_create([link], ignore_conflicts=True)


def end_all(player: Player) -> None:
    Session.objects.filter(signin__player=player).delete()


def end_sessions_and_tokens(player: Player) -> None:
    """Tokens are revoked too, because someone who stole the account may have made one."""
    end_all(player)
    player.tokens.all().delete()


def end_others(request: HttpRequest, player: Player, *, revoke_tokens: bool = False) -> None:
    """Signs out the player's other browsers. This one stays signed in, under a new session key."""
    auth.update_session_auth_hash(request, player)
    if revoke_tokens:
        end_sessions_and_tokens(player)
    else:
        end_all(player)
    record(request, player)
