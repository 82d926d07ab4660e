"""Gives a new guest back to a browser that never received the response which signed it in.

Signing in replaces the CSRF cookie, so a browser that still sends the old one has missed the
response. A digest of the old cookie is stored with the guest's id. Someone else may know that
cookie, so it works only until the guest's session is first used, and only at the same address.
"""

from contextlib import suppress

from django.conf import settings
from django.db import DatabaseError
from django.db.models import Q
from django.http import HttpRequest, HttpResponseBase
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from casino.accounts.access import sign_ins
from casino.accounts.models import SignIn, Submission
from ledger import clock
from ledger.models import Player
from ledger.prepared import Argument, Query, prepared

RETRY_WITHIN = clock.HOUR  # A browser that missed the response may try again for this long.
# This key of a new guest's session holds the digest, until the session is used.
_ARRIVAL = "arrival"


def note(request: HttpRequest, guest: Player) -> None:
    """Stores the digest that leads to a new guest.

    Call it in the unit of work that makes the guest, and call `sign_in` after that unit.
    """
    if digest := _digest(request):
        until = clock.now() + RETRY_WITHIN
        Submission.objects.bulk_create(
            [Submission(digest=digest, answer=str(guest.pk), answer_until=until)],
            update_conflicts=True,
            unique_fields=["digest"],
            update_fields=["answer", "answer_until"],
        )


def sign_in(request: HttpRequest, guest: Player) -> None:
    digest = _digest(request)  # The digest is made from the CSRF cookie, which signing in replaces.
    sign_ins.sign_in(request, guest)
    if digest:
        request.session[_ARRIVAL] = digest


def recover_guest(request: HttpRequest) -> None:
    if (digest := _digest(request)) and (noted := _noted(digest, clock.now())):
        has_not_signed_out = Q(last_login=None) | Q(pk__in=SignIn.objects.values("player"))
        guests = Player.objects.filter(has_not_signed_out, is_guest=True, is_active=True)
        if guest := guests.filter(pk=int(noted[0].answer)).first():
            sign_ins.end_all(guest)  # Two browsers must never come to share a guest.
            sign_in(request, guest)


@prepared
def _noted(digest: Argument, now: Argument) -> Query:
    return Submission.objects.filter(pk=digest, answer_until__gt=now)


def _digest(request: HttpRequest) -> str | None:
    if secret := request.META.get("CSRF_COOKIE"):
        sender = f"{secret} {request.get_full_path()}"
        return salted_hmac("arrival", sender, algorithm="sha256").hexdigest()
    return None


class ArrivedMiddleware(MiddlewareMixin):
    """Deletes a new guest's digest as soon as a request arrives with their session."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        session = request.session
        came_back = session.session_key == request.COOKIES.get(settings.SESSION_COOKIE_NAME)
        if came_back and session.accessed and _ARRIVAL in session:
            # A failure is ignored, since the request has been served and the next will try again.
            with suppress(DatabaseError):
                Submission.objects.filter(pk=session[_ARRIVAL]).delete()
                del session[_ARRIVAL]
        return response
