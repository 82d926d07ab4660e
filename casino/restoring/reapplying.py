"""Applies again, as ordinary events, the journal's lines that a restored database lacks.

It only ever takes rights away. A line that gave some back serves to cancel the lines before it.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, get_args

import msgspec

from casino import site_settings
from casino.accounts.access import closing
from casino.accounts.models import SiteInvitation
from casino.console import inviting
from casino.console.access import staff
from casino.console.forms.site import SiteForm
from casino.console.queries.stored import DAMAGE
from casino.console.times import moment_text
from casino.integration import keys
from casino.integration.models import ApiKey
from ledger import clock, store
from ledger.journal import Journal, Line, subject_of
from ledger.models import Player
from ledger.refusals import RefusedError
from ledger.wallets import commands
from ledger.wallets import events as e
from ledger.wallets.state import Limit, is_looser
from ledger.wallets.stream import WalletStream, player_of, read_wallet_state
from tables.models import Member, Room
from tables.reading.reasons import KEPT_BY_RESTORE
from tables.rooms import committing
from tables.rooms import events as room_events
from tables.rooms.commands import Command
from tables.rooms.stream import RoomStream, room_stream
from tables.streams.casino import (
    CASINO,
    ApiKeyRevoked,
    CasinoStream,
    JoiningChanged,
    RightsChanged,
    SiteInvitationWithdrawn,
)
from tables.wording.wallets import LIMIT_LABELS, limit_text
from tables.writing import protection, rollbacks
from tables.writing.unit import unit_of_work

_STREAMS = WalletStream, CasinoStream, RoomStream
_KINDS = {kind.type: kind for stream in _STREAMS for kind in stream.outlasts_restore}


class _Remedy(NamedTuple):
    what: str
    apply: Callable[[Player], bool]  # It returns whether it changed anything.
    matters_without_account: bool = False


def apply(journal: Journal) -> tuple[list[str], list[str]]:
    """Applies the journal. Returns phrases for what was applied, and for what could not be."""
    kept: list[str] = []
    not_kept: list[str] = []
    given_up = []
    for line in _lacking(journal.read()):
        event = msgspec.convert(line.fields, _KINDS[line.type])
        if isinstance(event, JoiningChanged | SiteInvitationWithdrawn):
            if what := _keep_strangers_out(event):
                kept.append(what)
            continue
        if isinstance(event, room_events.Event):
            for room, order, what in _orders_lacking(event, line):
                (kept if _give_order(room, order) else not_kept).append(f"room {room}: {what}")
            continue
        account = line.fields["account"] if line.stream == CASINO else player_of(line.stream)
        remedy = _remedy(event, line)
        if remedy is None:
            continue
        if player := Player.objects.filter(pk=account).first():
            if remedy.apply(player):
                kept.append(f"#{account}: {remedy.what}")
        elif remedy.matters_without_account and not line.is_given_up:
            given_up.append(msgspec.structs.replace(line, is_given_up=True))
            not_kept.append(f"#{account}, who joined after the backup: {remedy.what}")
    if given_up:
        rollbacks.write_to_journal(lambda journal: journal.add(given_up))
    return kept, not_kept


def _lacking(lines: Sequence[Line]) -> list[Line]:
    """Of the last lines about each thing, those whose event is not in the database."""
    last = {subject_of(line): line for line in lines if line.type in _KINDS}.values()
    held = store.read_places((line.stream, line.version) for line in last)
    hashes = {bytes(entry.hash).hex() for entry in held.values()}
    return [line for line in last if line.hash not in hashes]


def _keep_strangers_out(event: JoiningChanged | SiteInvitationWithdrawn) -> str:
    """Applies an event that is about no account. Returns a phrase if it changed anything."""
    if isinstance(event, JoiningChanged):
        strictness = get_args(site_settings.Joining).index
        if strictness(event.joining) > strictness(site_settings.read().joining):
            form = SiteForm({"joining": event.joining, "reason": KEPT_BY_RESTORE}, only=["joining"])
            if form.is_valid() and form.save(KEPT_BY_RESTORE):
                return f"joining={event.joining}"
    elif standing := SiteInvitation.objects.filter(pk=event.invitation, withdrawn_at=None).first():
        inviting.withdraw(standing, None, KEPT_BY_RESTORE)
        return f"invitation {standing.pk} withdrawn"
    return ""


def _orders_lacking(event: room_events.Event, line: Line) -> list[tuple[str, Command, str]]:
    """The orders that a restore lost: each with its room, and a phrase for the alarm."""
    rooms = Room.objects.filter(ended_at=None).values_list("id", flat=True)
    own = rooms.filter(id=line.stream.removeprefix(room_stream("")), ending=None)
    match event:
        case room_events.MemberLeft(player, "removed"):
            members = Member.objects.filter(room__in=own, player=player).exclude(presence="removed")
            order = Command("remove", player=player)
            return [(member.room_id, order, f"#{player} removed") for member in members]
        case room_events.LinksRenewed(revoked_label=label):
            # The room is found by its revoked label, since the renewal may have been made in a
            # later week's room that is now lost. It gets new links and not the lost ones, which
            # another machine may know to be revoked too.
            exposed = rooms.filter(watch_label=label)
            return [(room, Command("renew"), "its links renewed") for room in exposed]
        case room_events.RepeatsStopped():
            weekly = own.filter(weekly=True)
            return [(room, Command("stop_repeating"), "its repeats stopped") for room in weekly]
        case room_events.RoomClosed("host" | "operator"):
            return [(room, Command("close"), "closed") for room in own]
    return []


def _give_order(room: str, order: Command) -> bool:
    """Gives the order, and returns whether that worked. Damage must not hold up the restore."""
    command = msgspec.structs.replace(order, reason=KEPT_BY_RESTORE, after_restore=True)
    try:
        with unit_of_work() as work:
            committing.run(work, committing.lock_room(work, room), command)
    except (RefusedError, *DAMAGE):
        return False
    return True


def _remedy(event: Any, line: Line) -> _Remedy | None:
    now = clock.now()
    match event:
        case e.BreakTaken(until) if until > now:
            return _Remedy(f"a break until {moment_text(until)}", partial(_break, until), True)
        case e.SuspensionChanged(suspended=True):
            what = f"a suspension by {e.SETTERS[event.setter]}"
            return _Remedy(what, partial(_suspend, event.setter), True)
        case e.LimitSet(kind, setter, before, value, effective_at):
            limit = Limit(kind, setter, before, value, effective_at)
            if limit.at(now) is not None:
                what = f"a {LIMIT_LABELS[kind].lower()} of {limit_text(limit.at(now))}"
                return _Remedy(f"{what}, set by {e.SETTERS[setter]}", partial(_limit, limit), True)
        case e.AccountClosed():
            return _Remedy("the account closed", _close)
        case ApiKeyRevoked():
            return _Remedy("the key revoked", partial(_revoke, event.sign_out))
        case RightsChanged():
            what = "fewer rights as staff" if event.active else "disabled as staff"
            return _Remedy(what, partial(_restrict, event, is_guessed=not line.version))
    return None


def _break(until: int, player: Player) -> bool:
    if is_longer := until > read_wallet_state(player.pk).terms.break_until:
        protection.change(player.pk, commands.TakeBreak(until))
    return is_longer


def _suspend(setter: e.Imposer, player: Player) -> bool:
    if is_lifted := setter not in read_wallet_state(player.pk).terms.suspended_by:
        protection.set_suspended(player.pk, True, None, KEPT_BY_RESTORE, setter)
    return is_lifted


def _limit(lost: Limit, player: Player) -> bool:
    """Sets the limit to what the lost one would allow now. A rise that still waited is dropped."""
    now = clock.now()
    stored = read_wallet_state(player.pk).terms.set_by(lost.setter, lost.kind)
    allowed = lost.at(now)
    if is_looser(allowed, stored.at(now)) or allowed == stored.value:
        return False
    protection.set_limits(player.pk, {lost.kind: allowed}, lost.setter, None, KEPT_BY_RESTORE)
    return True


def _close(player: Player) -> bool:
    if was_open := player.is_active:
        closing.close_regardless(player, None)
    return was_open


def _revoke(sign_out: bool, account: Player) -> bool:
    if key := ApiKey.objects.filter(account=account, revoked_at=None).first():
        keys.revoke(key, None, KEPT_BY_RESTORE, sign_out=sign_out)
    return key is not None


def _restrict(lost: RightsChanged, member: Player, *, is_guessed: bool) -> bool:
    # A line with no event was made when the journal began, from the rights as they then stood. Any
    # change of rights that the database holds is therefore newer.
    if is_guessed and staff.revision(member.pk):
        return False
    return staff.restrict(member, lost.roles, active=lost.active)
