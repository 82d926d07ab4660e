"""Gives a new guest back to a browser that never got the answer that made them.

That answer replaces the CSRF cookie, so the old cookie points to the guest. Someone else may know
a CSRF cookie, so it leads only to a guest who has not been used, and only at the form's address.
"""

from collections.abc import Callable
from contextlib import suppress

from django.conf import settings
from django.db import DatabaseError
from django.db.models import Q
from django.http import HttpRequest, HttpResponseBase
from django.utils.crypto import salted_hmac

from casino.accounts.access import sign_ins
from casino.accounts.models import SignIn, Submission
from ledger import clock
from ledger.models import Player
from ledger.prepared import Argument, Query, prepared

RETRY_WITHIN = clock.HOUR  # For how long a browser that lost an answer may try again.
_ARRIVAL = "arrival"  # In a session that has not been used yet, the digest that leads to its guest.


def note(request: HttpRequest, guest: Player) -> None:
    """Call it in the unit of work that makes the guest, and `sign_in` after that."""
    if digest := _digest(request):
        until = clock.now() + RETRY_WITHIN
        Submission.objects.bulk_create(
            [Submission(digest=digest, answer=str(guest.pk), answer_until=until)],
            update_conflicts=True,
            unique_fields=["digest"],
            update_fields=["answer", "answer_until"],
        )


def sign_in(request: HttpRequest, guest: Player) -> None:
    digest = _digest(request)  # Signing in replaces the cookie that it is made from.
    sign_ins.sign_in(request, guest)
    if digest:
        request.session[_ARRIVAL] = digest


def recover_guest(request: HttpRequest) -> None:
    if (digest := _digest(request)) and (noted := _noted(digest, clock.now())):
        has_not_signed_out = Q(last_login=None) | Q(pk__in=SignIn.objects.values("player"))
        guests = Player.objects.filter(has_not_signed_out, is_guest=True, is_active=True)
        if guest := guests.filter(pk=int(noted[0].answer)).first():
            sign_ins.end_all(guest)  # So that two browsers can never come to share a guest.
            sign_in(request, guest)


@prepared
def _noted(digest: Argument, now: Argument) -> Query:
    return Submission.objects.filter(pk=digest, answer_until__gt=now)


def _digest(request: HttpRequest) -> str | None:
    if secret := request.META.get("CSRF_COOKIE"):
        sender = f"{secret} {request.get_full_path()}"
        return salted_hmac("arrival", sender, algorithm="sha256").hexdigest()
    return None


class ArrivedMiddleware:
    """Makes the old cookie worthless as soon as a request brings the new guest's session."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        session = request.session
        came_back = session.session_key == request.COOKIES.get(settings.SESSION_COOKIE_NAME)
        if came_back and session.accessed and _ARRIVAL in session:
            # The request has been served, and the next one will try again.
            with suppress(DatabaseError):
                Submission.objects.filter(pk=session[_ARRIVAL]).delete()
                del session[_ARRIVAL]
        return response
