"""Events to JSON and back. An event's type is a column of its own, not part of its payload."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import msgspec
from msgspec.structs import asdict, astuple

from ledger import clock
from ledger.chain import Entry


class TypedEvent(Protocol):
    type: ClassVar[str]


F = TypeVar("F", bound=TypedEvent)
encode = msgspec.json.Encoder().encode
_CONTAINERS = (dict, list)


class Codec(Generic[F]):
    def __init__(self, kinds: Iterable[type[F]]) -> None:
        self._decoders = {kind.type: msgspec.json.Decoder(kind).decode for kind in kinds}

    def decode(self, kind: str, payload: str) -> F:
        return self._decoders[kind](payload)


def require_plain_keys(text: str, value: object, beside: Collection[str] = ()) -> None:
    """Raises DecodeError if `text`, which decodes to `value`, has an unknown or a repeated key.

    Two readers could disagree about such a text. `beside` names keys allowed at its top level.
    """
    # Text that this release wrote encodes back to itself, and needs no further check.
    if encode(value).decode() == text:
        return
    try:
        written = _read_json(text)
    except ValueError as error:
        raise msgspec.DecodeError(str(error)) from error
    for key in beside:
        written.pop(key, None)
    _require_all_read(written, value)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} is repeated")
    return found


_read_json = json.JSONDecoder(object_pairs_hook=_without_repeats).decode


def _require_all_read(written: Any, value: Any) -> None:
    """Raises if the parsed JSON `written` has something that the decoded `value` lacks."""
    if isinstance(value, msgspec.Struct):
        value = (asdict if isinstance(written, dict) else astuple)(value)
    elif isinstance(value, dict):
        value = {str(key): item for key, item in value.items()}
    if isinstance(written, dict):
        if unknown := written.keys() - value.keys():
            raise msgspec.DecodeError(f"the key {min(unknown)!r} is unknown")
        for key, item in written.items():
            if type(item) in _CONTAINERS:
                _require_all_read(item, value[key])
    elif len(written) > len(value):
        raise msgspec.DecodeError(f"the item at index {len(value)} of a list is unknown")
    elif tuple(written) != value:  # A list of plain values, such as a shoe, needs no closer look.
        for item, kept in zip(written, value, strict=False):
            if type(item) in _CONTAINERS:
                _require_all_read(item, kept)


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


def joined(lists: Sequence[msgspec.Raw]) -> msgspec.Raw:
    """Joins several results of `published` into one JSON list."""
    if len(lists) == 1:
        return lists[0]
    return msgspec.Raw(b"[%b]" % b",".join([bytes(each)[1:-1] for each in lists if len(each) > 2]))
