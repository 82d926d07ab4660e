"""What the floor's endpoints are sent: a change's reason and revision, and a list's filters."""

from base64 import urlsafe_b64encode
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import msgspec
from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac
from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Meta, Struct
from rest_framework.request import Request

from casino.console.forms.actions import LONGEST_REASON, tidy_reason
from ledger.refusals import bad_input
from tables.api.base import next_page

Reason = Annotated[str, Meta(max_length=LONGEST_REASON, min_length=1, pattern=r"\A[^\x00]*\Z")]


class Reasoned(Struct, forbid_unknown_fields=True):
    reason: Reason

    def __post_init__(self) -> None:
        self.reason = tidy_reason(self.reason)
        if not self.reason:
            raise ValueError("the reason is empty")


class Change(Reasoned):
    seen: Annotated[int, Meta(ge=0, description="The revision that you last read, or 0 to create")]


T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

PAGE = 100

Cursor = Annotated[str, Meta(max_length=2000, description="From the last page's `next`")]


class Paged(Struct, forbid_unknown_fields=True):
    cursor: Cursor = ""


def query(request: Request, shape: type[T]) -> T:
    try:
        return msgspec.convert(_given(request), shape, strict=False)
    except msgspec.ValidationError as error:
        raise bad_input(error) from error


def with_query(shape: type[Struct]) -> Callable[[F], F]:
    """Puts the shape's fields in the schema, as query parameters."""
    fields = msgspec.json.schema(shape)["$defs"][shape.__name__]["properties"]
    for field in fields.values():
        field.pop("default", None)  # A client gets the default by leaving the parameter out.
    return extend_schema(
        parameters=[
            OpenApiParameter(name, field, description=field.pop("description", ""))
            for name, field in fields.items()
        ]
    )


def next_link(request: Request, place: str | None) -> str | None:
    """The address of the same request for the page after `place`, or None if there is none."""
    if place is None:
        return None
    cursor = _cipher(request).encrypt(place.encode()).decode()
    return next_page(request, **_given(request) | {"cursor": cursor})


def place_in(request: Request, cursor: str) -> str:
    try:
        return cursor and _cipher(request).decrypt(cursor.encode()).decode()
    except InvalidToken as error:
        raise bad_input("that cursor is not from this list") from error


def _given(request: Request) -> dict[str, str]:
    typed = request.query_params.dict()
    return {name: str(value).strip() for name, value in typed.items() if str(value).strip()}


def _cipher(request: Request) -> Fernet:
    """A list's place is encrypted, as it may name a round that the key is not allowed to see."""
    key = salted_hmac("cursor", request.path, algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))
