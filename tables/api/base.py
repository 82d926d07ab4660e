"""What the API's views share."""

import codecs
from typing import TypeVar, cast
from urllib.parse import urlencode

import msgspec
from rest_framework.request import Request

from ledger.refusals import bad_input

T = TypeVar("T")


def caller(request: Request) -> int:
    return cast(int, request.user.pk)


def body_bytes(request: Request) -> bytes:
    return request.body.removeprefix(codecs.BOM_UTF8)


def body(request: Request, shape: type[T]) -> T:
    if not (sent := body_bytes(request)):  # The parser's own message for this would mislead.
        raise bad_input("the body is empty, and must be a JSON object")
    try:
        return msgspec.json.decode(sent, type=shape)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise bad_input(error) from error


def next_page(request: Request, **query: str) -> str:
    return request.build_absolute_uri(f"{request.path}?{urlencode(query)}")
