"""Describes the API to drf-spectacular, from the same types that the views read and write."""

from collections.abc import Callable
from typing import Any, TypeVar

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema

from tables.api import components, shapes

F = TypeVar("F", bound=Callable[..., Any])

WATCH = {"watch": "The secret of a room's watching link, which needs no sign-in"}


def described(
    name: str, answer: type, body: type | None = None, query: dict[str, str] | None = None
) -> Callable[[F], F]:
    """`name` becomes a function's name in a generated client, so it starts with a verb."""
    refusal = components.reference(shapes.Refusal)
    responses: dict[Any, OpenApiResponse] = {
        200: OpenApiResponse(components.reference(answer), "Done"),
        "4XX": OpenApiResponse(refusal, "Refused, and nothing was written"),
        503: OpenApiResponse(refusal, "Unavailable: send the same request again"),
    }
    return extend_schema(
        operation_id=name,
        request=None if body is None else {"application/json": components.reference(body)},
        responses=responses,
        parameters=[OpenApiParameter(key, description=text) for key, text in (query or {}).items()],
    )


def add_shapes(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    result.setdefault("components", {})["schemas"] = components.schemas()
    for operations in result["paths"].values():
        for operation in operations.values():
            if "requestBody" in operation:
                operation["requestBody"]["required"] = True
    return result


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "tables.api.framework.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "A player's API token"}


class SessionScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "tables.api.framework.SessionAuthentication"
    name = "session"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "cookie", "name": "sessionid"}
