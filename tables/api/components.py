"""Turns Python types into the schema's components, in a form that suits generators of clients."""

import operator
from collections.abc import Iterable
from functools import reduce
from typing import Any

import msgspec
from drf_spectacular.drainage import warn

Field = tuple[str, Any] | tuple[str, Any, Any]  # A name, a type and perhaps a default.

_REFERENCE = "#/components/schemas/{name}"
_named: dict[str, Any] = {}
_used: list[type] = []


def reference(shape: type) -> dict[str, str]:
    _used.append(shape)
    return reference_to(shape.__name__)


def give_names(**aliases: Any) -> None:
    """Makes each Literal or union one component, which is then used wherever it appears.

    Otherwise a client would have a separate enum for each field, and could not send a hint's move.
    """
    _named.update(aliases)


def tagged_union(members: Iterable[tuple[str, str, Iterable[Field]]]) -> Any:
    """A union of objects that are told apart by `type`. Each is given as (name, tag, fields)."""
    structs = [msgspec.defstruct(name, of, tag=tag, kw_only=True) for name, tag, of in members]
    return reduce(operator.or_, structs)


def schemas() -> dict[str, Any]:
    shapes = [*_named.values(), *_used]
    inline, components = msgspec.json.schema_components(shapes, ref_template=_REFERENCE)
    for name in components:
        if "." in name:  # msgspec tells two classes of one name apart by their modules.
            warn(f"Two shapes have the same name. Rename {name}.")
    aliases = dict(zip(_named, inline, strict=False))
    made = {name: _adapted(schema, aliases) for name, schema in components.items()}
    made |= {name: {"title": name, **_adapted(schema, {})} for name, schema in aliases.items()}
    return dict(sorted(made.items()))


def reference_to(name: str) -> dict[str, str]:
    return {"$ref": _REFERENCE.format(name=name)}


def _adapted(node: Any, aliases: dict[str, dict[str, Any]]) -> Any:
    if isinstance(node, list):
        return [_adapted(item, aliases) for item in node]
    if not isinstance(node, dict):
        return node
    for name, alias in aliases.items():
        if alias.items() <= node.items():
            rest = {key: node[key] for key in node.keys() - alias.keys() - {"type"}}
            return reference_to(name) | rest
    node = {key: _adapted(value, aliases) for key, value in node.items()}
    match node:
        case {"discriminator": {"propertyName": _}}:
            node["oneOf"] = node.pop("anyOf")
        case {"enum": [str()]}:
            node |= {"type": "string", "const": node.pop("enum")[0]}
        case {"enum": list(values)} if all(isinstance(value, str) for value in values):
            node["type"] = "string"
        case {"pattern": str(pattern)}:  # JSON Schema's ^ and $ mean what Python's \A and \Z do.
            node["pattern"] = pattern.replace(r"\A", "^").replace(r"\Z", "$")
    return node
