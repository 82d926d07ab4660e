"""Describes the API to drf-spectacular, from the same types that the views read and write."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema

from tables.api import shapes

F = TypeVar("F", bound=Callable[..., Any])

_REFERENCE = "#/components/schemas/{name}"
_used: list[type] = [shapes.Refusal]


def _reference(shape: type) -> dict[str, str]:
    _used.append(shape)
    return {"$ref": _REFERENCE.format(name=shape.__name__)}


def described(
    name: str, answer: type, body: type | None = None, query: dict[str, str] | None = None
) -> Callable[[F], F]:
    refusal = _reference(shapes.Refusal)
    responses: dict[Any, OpenApiResponse] = {
        200: OpenApiResponse(_reference(answer), "Done"),
        "4XX": OpenApiResponse(refusal, "Refused, and nothing was written"),
        503: OpenApiResponse(refusal, "Unavailable: send the same request again"),
    }
    return extend_schema(
        operation_id=name,
        request=None if body is None else {"application/json": _reference(body)},
        responses=responses,
        parameters=[OpenApiParameter(key, description=text) for key, text in (query or {}).items()],
    )


def add_shapes(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    schemas = msgspec.json.schema_components(_used, ref_template=_REFERENCE)[1]
    for field in schemas["SentCommand"]["properties"].values():
        for choice in field.get("anyOf", [field]):
            if "pattern" in choice:  # JSON Schema's ^ and $ mean what Python's \A and \Z do.
                choice["pattern"] = choice["pattern"].replace(r"\A", "^").replace(r"\Z", "$")
    result.setdefault("components", {})["schemas"] = schemas
    return result


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "tables.api.framework.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        description = "The word Token, a space, and your API token"
        return {
            "type": "apiKey",
            "in": "header",
            "name": "Authorization",
            "description": description,
        }


class SessionScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "tables.api.framework.SessionAuthentication"
    name = "session"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "cookie", "name": "sessionid"}
