"""What every endpoint of the operator's API shares: a key, its rate limit and a scope."""

from typing import ClassVar, cast

from django.conf import settings
from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request
from rest_framework.views import APIView

from casino.integration import keys
from casino.integration.api.schema import ScopedSchema
from casino.integration.models import ApiKey
from ledger.refusals import Refusal, RefusedError
from tables.writing import admission

NO_KEY = Refusal("not_signed_in", "Send a valid key, as Authorization: Bearer KEY.")
TOO_MANY_CALLS = Refusal("rate_limited", "This key is calling too often. Try again in a second.")


class KeyAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, ApiKey]:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
        key = keys.find(secret.strip()) if scheme.lower() == "bearer" else None
        if key is None:
            raise RefusedError(NO_KEY)
        if not admission.is_within_rate(key.pk, settings.KEY_RATE):
            raise RefusedError(TOO_MANY_CALLS)
        keys.note_use(key)
        return None, key


class HasScope(permissions.BasePermission):
    def has_permission(self, request: Request, view: APIView) -> bool:
        endpoint = cast(OperatorEndpoint, view)
        if endpoint.scope not in endpoint.key.scopes:
            raise exceptions.PermissionDenied(f"This key lacks the scope {endpoint.scope}.")
        return True


class OperatorEndpoint(APIView):
    scope: ClassVar[str]
    authentication_classes = [KeyAuthentication]
    permission_classes = [HasScope]
    schema = ScopedSchema()

    @property
    def key(self) -> ApiKey:
        return cast(ApiKey, self.request.auth)

    @property
    def actor(self) -> int:
        """Names the key in an event, where a member of staff's id would stand."""
        return self.key.pk
