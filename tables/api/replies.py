"""The answer to a command, which is the same over REST and the socket."""

from typing import Any

from django.utils.translation import gettext
from msgspec import Raw

from ledger.refusals import Refusal


def error(refusal: Refusal) -> dict[str, Any]:
    """A refusal's code, with its message in the active language."""
    return {"code": refusal.code, "message": refusal.worded(gettext), **(refusal.details or {})}


def reply(
    command_id: str | None,
    events: Raw,
    refusal: Refusal | None,
    view: dict[str, Any] | Raw | None,
) -> dict[str, Any]:
    if refusal is None:
        return {"id": command_id, "events": events, "view": view}
    refused = {"id": command_id, "error": error(refusal)}
    return refused if view is None else refused | {"view": view}
