"""What the operator's API adds to the schema: keys, scopes, and the webhooks that a site sends."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

from casino.integration.feed.shapes import AnyItem
from casino.integration.scopes import SCOPES
from tables.api import components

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
    """Says the scope in words too, since a generated client keeps only the description."""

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
