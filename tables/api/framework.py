"""The classes with which Django REST framework signs callers in and writes JSON."""

from typing import Any

from django.utils.translation import gettext
from rest_framework import authentication, exceptions, renderers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request

from ledger.codec import encode
from ledger.models import Player
from tables.writing import players


class TokenAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Player, None] | None:
        digest = players.token_digest_in(request.META.get("HTTP_AUTHORIZATION", ""))
        if digest is None:
            return None
        player = players.token_holders([digest]).get(digest)
        if player is None:
            raise exceptions.AuthenticationFailed
        # Only the id is loaded; Django fetches any other field if it is asked for.
        return Player.from_db("default", ["id"], [player]), None


class SessionAuthentication(authentication.SessionAuthentication):
    def enforce_csrf(self, request: Request) -> None:
        # The CSRF check may consume the body as a form. Reading it first keeps it for the view.
        _ = request.body
        try:
            super().enforce_csrf(request._request)  # type: ignore[arg-type]
        except exceptions.PermissionDenied as error:
            message = gettext("The CSRF token is missing or is not valid here. Reload the page.")
            raise exceptions.PermissionDenied(message) from error


class JSONRenderer(renderers.JSONRenderer):
    def render(self, data: Any, *args: Any, **kwargs: Any) -> bytes:
        return encode(data)


class FirstRendererNegotiation(DefaultContentNegotiation):
    """Always picks a view's first renderer, whatever the client's Accept header says."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type
