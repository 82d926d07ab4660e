"""Events to JSON and back. An event's type is a column of its own, not part of its payload."""

from collections.abc import Iterable
from typing import ClassVar, Generic, Protocol, TypeVar

import msgspec

from ledger import clock
from ledger.chain import Entry


class Fact(Protocol):
    type: ClassVar[str]


F = TypeVar("F", bound=Fact)
encode = msgspec.json.Encoder().encode


class Codec(Generic[F]):
    def __init__(self, kinds: Iterable[type[F]]) -> None:
        self._decoders = {kind.type: msgspec.json.Decoder(kind).decode for kind in kinds}

    def decode(self, kind: str, payload: str) -> F:
        return self._decoders[kind](payload)


def published(entries: Iterable[Entry]) -> msgspec.Raw:
    """Events as clients get them: one flat object each, spliced from the stored text."""
    objects = [
        f'{{"version":{version},"type":"{kind}","at":"{clock.iso(at)}"'
        f"{',' if len(payload) > 2 else ''}{payload[1:]}"
        for _, version, kind, at, payload, _ in entries
    ]
    return msgspec.Raw(f"[{','.join(objects)}]")
