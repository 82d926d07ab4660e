"""The reasons that operators gave, as plain sentences for the players whom they concern."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, get_args

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from msgspec import json

from ledger import store
from ledger.models import NotableEvent
from ledger.wallets.events import Imposer, LimitKind, LimitSet, SuspensionChanged
from ledger.wallets.state import WalletState
from ledger.wallets.stream import wallet_stream
from tables.blackjack.commands import Command
from tables.blackjack.state import Table
from tables.streams.casino import CASINO, CasinoPaused, CasinoResumed
from tables.streams.table import table_stream

KEPT_BY_RESTORE = gettext_noop("Kept through a restore of the site.")
_SENTENCES = {
    "casino": gettext_noop("Reason for the casino’s pause: “%(reason)s”"),
    "table": gettext_noop("Reason for the pause: “%(reason)s”"),
    "closed": gettext_noop("Reason for closing: “%(reason)s”"),
    "void": gettext_noop("Reason for the void: “%(reason)s”"),
    "limit": gettext_noop("Reason for the casino’s limit: “%(reason)s”"),
    "suspension": gettext_noop("Reason for the suspension: “%(reason)s”"),
}


def of_casino_pause() -> list[str]:
    latest = _latest(CASINO, [CasinoPaused.type, CasinoResumed.type])
    return _said("casino", latest.get("reason")) if latest.get("type") == CasinoPaused.type else []


def of_table_pause(table: str, scope: str = "table") -> list[str]:
    latest = _latest(table_stream(table), ["pause", "resume"], f'"scope":"{scope}"')
    return _said(scope, latest["command"]["reason"]) if latest.get("type") == "pause" else []


def of_last_void(table: Table) -> list[str]:
    """The reason for voiding the table's last ended round, if an operator did."""
    command = _latest(table_stream(table.id), ["void"]).get("command", {})
    return _said("void", command["reason"]) if command.get("round") == table.last_round else []


def of_commands(commands: Iterable[Command | None]) -> list[str]:
    """The reasons for the pauses and the void among one round's commands."""
    return [
        sentence
        for command in commands
        if command and command.type in ("pause", "void")
        for sentence in _said("void" if command.type == "void" else command.scope, command.reason)
    ]


def of_limit(wallet: WalletState, kind: LimitKind, now: int) -> list[str]:
    """The reason for the strictest limit in force that staff or a key set."""
    imposed = [wallet.terms.set_by(setter, kind).at(now) for setter in get_args(Imposer)]
    value = min((each for each in imposed if each is not None), default=None)
    for event in (
        _newest(wallet_stream(wallet.player), [LimitSet.type]) if value is not None else ()
    ):
        if event["setter"] != "player" and (event["kind"], event["value"]) == (kind, value):
            return _said("limit", event["reason"])
    return []


def of_stop(wallet: WalletState, stop: Any, now: int) -> list[str]:
    """The reason behind a refusal from `wording.stops`, if an operator caused it."""
    cause = stop.details["reason"] if stop and stop.details else None
    if cause == "suspension":
        return _of_suspension(wallet)
    return of_limit(wallet, cause, now) if cause in ("daily_stake", "daily_loss") else []


def _of_suspension(wallet: WalletState) -> list[str]:
    """The reason for the latest suspension still in force. Staff and keys each lift their own."""
    lifted = set()
    for event in _newest(wallet_stream(wallet.player), [SuspensionChanged.type]):
        setter = event.get("setter", "operator")
        if not event["suspended"]:
            lifted.add(setter)
        elif setter not in lifted:
            return _said("suspension", event["reason"])
    return []


def _newest(stream: str, types: Collection[str]) -> Iterator[dict[str, Any]]:
    actions = NotableEvent.objects.filter(stream=stream, type__in=types).order_by("-version")
    places = actions.values_list("stream", "version")
    return (json.decode(entry.payload) for entry in store.read_each(places))


def _latest(stream: str, types: Collection[str], *marks: str) -> dict[str, Any]:
    """The type and payload of the latest such action whose payload has every one of `marks`."""
    actions = NotableEvent.objects.filter(stream=stream, type__in=types).order_by("-version")
    kinds = dict((actions if marks else actions[:1]).values_list("version", "type"))
    for entry in store.read_each((stream, version) for version in kinds):
        if all(mark in entry.payload for mark in marks):
            return dict(json.decode(entry.payload), type=kinds[entry.version])
    return {}


def _said(about: str, reason: str | None) -> list[str]:
    if reason == KEPT_BY_RESTORE:  # The site wrote this reason, so it has a translation.
        reason = _(KEPT_BY_RESTORE)
    return [_(_SENTENCES[about]) % {"reason": reason}] if reason else []
