"""Events to JSON and back. An event's type is a column of its own, not part of its payload."""

import json
from collections.abc import Collection, Iterable
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import msgspec

from ledger import clock
from ledger.chain import Entry


class TypedEvent(Protocol):
    type: ClassVar[str]


F = TypeVar("F", bound=TypedEvent)
encode = msgspec.json.Encoder().encode


class Codec(Generic[F]):
    def __init__(self, kinds: Iterable[type[F]]) -> None:
        self._decoders = {kind.type: msgspec.json.Decoder(kind).decode for kind in kinds}

    def decode(self, kind: str, payload: str) -> F:
        return self._decoders[kind](payload)


def require_plain_keys(text: str, value: object, beside: Collection[str] = ()) -> None:
    """Raises DecodeError if `text`, which decodes to `value`, has an unknown or a repeated key.

    Two readers could disagree about such a text. `beside` names keys allowed at its top level.
    """
    # This is nearly always true, unless an earlier release wrote the text.
    if encode(value).decode() == text:
        return
    try:
        written = json.loads(text, object_pairs_hook=_without_repeats)
    except ValueError as error:
        raise msgspec.DecodeError(str(error)) from error
    for key in beside:
        written.pop(key, None)
    _require_all_read(written, value)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} is repeated")
        found[key] = value
    return found


def _require_all_read(written: Any, value: Any) -> None:
    if isinstance(value, msgspec.Struct):
        fields = msgspec.structs.asdict(value)
    elif isinstance(value, dict):
        fields = {str(key): item for key, item in value.items()}
    elif isinstance(value, list | tuple):
        fields = {str(index): item for index, item in enumerate(value)}
    else:
        return
    if isinstance(written, list):  # Its items are the fields in order, and any more are unknown.
        written = dict(zip([*fields, f"[{len(fields)}]"], written, strict=False))
    for key, item in written.items():
        if key not in fields:
            raise msgspec.DecodeError(f"the key {key!r} is unknown")
        if isinstance(item, dict | list):
            _require_all_read(item, fields[key])


def published(entries: Iterable[Entry]) -> msgspec.Raw:
    """Events as clients get them, each as one flat JSON object.

    The stored payload's text is spliced in, which is faster than decoding and encoding it again.
    """
    objects = [
        f'{{"version":{version},"type":"{kind}","at":"{clock.iso(at)}"'
        f"{',' if len(payload) > 2 else ''}{payload[1:]}"
        for _, version, kind, at, payload, _ in entries
    ]
    return msgspec.Raw(f"[{','.join(objects)}]")
