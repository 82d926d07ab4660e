"""Carries over the protections that were set before the journal, or keys' own limits, existed."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from django.db.models import Q, QuerySet
from msgspec import json

from casino.console.access import staff
from casino.integration.models import ApiKey
from ledger import packs, store
from ledger.journal import Line, line_for, subject_of
from ledger.models import NotableEvent, Player
from ledger.wallets import commands
from ledger.wallets import events as e
from ledger.wallets.stream import WalletStream, player_of, wallet_stream
from tables.streams.casino import (
    CASINO,
    ApiKeyRevoked,
    JoiningChanged,
    RightsChanged,
    SiteInvitationWithdrawn,
)
from tables.writing.unit import unit_of_work

_IMPOSED = e.LimitSet.type, e.SuspensionChanged.type


def give_keys_their_protections() -> None:
    """Assigns to keys the limits and suspensions that a key was the last to change.

    Release 0.2.0 kept a single set for staff and keys together, which this release would otherwise
    take for the staff's.
    """
    keys = set(ApiKey.objects.values_list("pk", flat=True))
    rows = NotableEvent.objects.filter(type__in=_IMPOSED, player__is_outside=True)
    actors: dict[int, dict[e.Imposed, int | None]] = {}
    for line in _lines(rows):
        if line.fields.get("setter", "operator") == "operator":
            own = actors.setdefault(player_of(line.stream), {})
            own[line.fields.get("kind", "suspension")] = line.fields["actor"]
    by_key = {p: [what for what in own if own[what] in keys] for p, own in actors.items()}
    with unit_of_work() as work:
        for player, wallet in work.take(WalletStream, [p for p in by_key if by_key[p]]).items():
            terms = wallet.state.terms
            as_staffs: list[e.Imposed] = [x.kind for x in terms.limits if x.setter == "operator"]
            if terms.suspended_by_staff:
                as_staffs.append("suspension")
            if due := tuple(what for what in by_key[player] if what in as_staffs):
                locked = work.lock(WalletStream, player) if wallet.busy else wallet
                work.run(locked, commands.AssignToKey(due))


def lines_for_database() -> Iterator[Line]:
    """The first lines of a new journal, so that it also covers a backup older than itself."""
    keys = dict(ApiKey.objects.values_list("pk", "revoked_at"))
    last = {}
    types = *_IMPOSED, e.BreakTaken.type, JoiningChanged.type, SiteInvitationWithdrawn.type
    for line in _lines(NotableEvent.objects.filter(type__in=types)):
        if line.type in _IMPOSED:
            line.fields.setdefault("setter", "operator")
        # The last line is picked before any is marked as a key's, because in release 0.2.0 staff
        # and keys could undo each other's changes.
        last[subject_of(line)] = line
    for line in sorted(last.values(), key=attrgetter("version")):
        if line.type in _IMPOSED and line.fields["actor"] in keys:
            line.fields["setter"] = "key"
        yield line
    for account in Player.objects.filter(Q(is_active=False) | Q(is_staff=True)):
        if account.is_staff:
            rights = account.pk, account.is_active, tuple(staff.roles_of(account))
            yield _without_event(CASINO, RightsChanged(None, "", *rights))
        elif account.pk not in keys:
            yield _without_event(wallet_stream(account.pk), e.AccountClosed(None))
        elif keys[account.pk]:
            yield _without_event(CASINO, ApiKeyRevoked(None, "", account.pk, sign_out=True))


def _lines(rows: QuerySet[NotableEvent]) -> Iterator[Line]:
    places = list(rows.order_by("stream", "version").values_list("stream", "version"))
    for start in range(0, len(places), store.PAGE):
        for entry in store.read_places(places[start : start + store.PAGE]).values():
            if entry.type != packs.DAMAGED:
                yield line_for(entry)


def _without_event(stream: str, event: Any) -> Line:
    return Line(stream, 0, "", event.type, json.decode(json.encode(event)))
