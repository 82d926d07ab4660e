"""What the operator's endpoints share: a key, its rate limit, a scope and a schema."""

from typing import Any, ClassVar, cast

from django.conf import settings
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request
from rest_framework.views import APIView

from casino.integration import keys
from casino.integration.feed.shapes import AnyItem
from casino.integration.keys import SCOPES
from casino.integration.models import ApiKey
from ledger.refusals import Refusal, RefusedError
from tables.api import components
from tables.writing import admission

components.give_names(FeedItem=AnyItem)

_WEBHOOK_HEADERS = {
    "webhook-id": "The item's id, which is the same each time that it is sent",
    "webhook-timestamp": "When this try was made, in seconds since 1970",
    "webhook-signature": "As the Standard Webhooks specification says",
}


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "casino.integration.api.base.KeyAuthentication"
    name = "key"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        scopes = "\n".join(f"- `{scope}`: {allows}" for scope, allows in SCOPES.items())
        description = f"A key from `casino key`. Each call needs one of its scopes.\n\n{scopes}"
        return {"type": "http", "scheme": "bearer", "description": description}

    def get_security_requirement(self, auto_schema: Any) -> dict[str, list[str]]:
        return {"key": [auto_schema.view.scope]}


class ScopedSchema(AutoSchema):
    """Adds the scope to each description, since a generated client keeps only the description."""

    def get_description(self) -> str:  # type: ignore[override]
        view: Any = self.view
        return f"{super().get_description()}\n\nIt needs the scope `{view.scope}`."


def add_webhooks(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    headers = [
        {"name": name, "in": "header", "required": True, "description": text}
        | {"schema": {"type": "string"}}
        for name, text in _WEBHOOK_HEADERS.items()
    ]
    body = {"application/json": {"schema": components.reference_to("FeedItem")}}
    post = {
        "operationId": "receive_feed_item",
        "description": "Each item of the feed is posted to the address given to `casino webhook`.",
        "tags": ["operator"],
        "parameters": headers,
        "requestBody": {"required": True, "content": body},
        "responses": {"2XX": {"description": "Received. After any other answer it is sent again"}},
    }
    return result | {"webhooks": {"feed_item": {"post": post}}}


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
        """The id that names the key in an event, where a member of staff's id would stand."""
        return self.key.pk
