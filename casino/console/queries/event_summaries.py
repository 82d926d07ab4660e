"""Summarises each kind of significant event in one shape: who did what to what, and why."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec import Struct, json

from casino.console.access.failures import SIGN_IN_FAILED
from casino.console.models import AdjustmentRequest, LogEntry
from casino.console.queries.search import names_of
from casino.console.queries.stored import DAMAGE
from casino.console.times import moment_text
from casino.proof.models import AuditRun
from ledger.wallets import events as wallet
from ledger.wallets.stream import WalletStream
from tables.blackjack.commands import Command
from tables.blackjack.state import round_id
from tables.models import Incident, Seat
from tables.rooms.stream import RoomStream
from tables.streams.casino import CasinoStream
from tables.streams.game import GameStream, RulesChanged
from tables.wording.amounts import chips
from tables.wording.rules import console_changes
from tables.wording.wallets import protection_text

Tone = Literal["action", "alarm", "win", "plain"]

_TONES: dict[str, Tone] = {SIGN_IN_FAILED: "plain", "operator_reset": "plain"}
_ROOM_ORDERS = {
    "create": "Tournament made",
    "start": "Tournament started",
    "pause": "Tournament paused",
    "resume": "Tournament resumed",
    "remove": "Member removed",
    "renew": "Room’s links renewed",
    "stop_repeating": "Weekly tournament stopped",
    "close": "Room closed",
}
_TITLES = {
    "game_created": "Game created",
    "rules_changed": "Rules changed",
    "open": "Table opened",
    "change_game": "Table’s game changed",
    "pause": "Table paused",
    "resume": "Table resumed",
    "void": "Round voided",
    "casino_paused": "Casino paused",
    "casino_resumed": "Casino resumed",
    "key_installed": "Dealing key installed",
    "site_restored": "Site restored",
    "balance_adjusted": "Balance adjusted",
    "chips_transferred": "Transfer",
    "limit_set": "Limit set",
    "break_taken": "Break taken",
    "suspension_changed": "Suspension",
    "set_aside": "Table set aside",
    "mail_not_sent": "Mail not sent",
    "many_voids": "Many rounds voided",
    SIGN_IN_FAILED: "Failed sign-in",
}
_STATES = {"pause": "open → paused", "resume": "paused → open"}


@dataclass
class EventSummary:
    at: int
    title: str
    tone: Tone = "action"
    actor: int | None = None
    reason: str = ""
    details: list[str] = field(default_factory=list)
    # These name what the event happened to.
    player: int | None = None
    game: str = ""
    table: str = ""
    round: str = ""
    room: str = ""
    subject: str = ""
    # These name anyone besides the actor who had a hand in it.
    approver: int | None = None
    system_user: str = ""


class _WithCommand(Struct):
    command: Command


def names_in(summaries: Iterable[EventSummary]) -> dict[int, str]:
    return names_of(
        [person for each in summaries for person in (each.actor, each.approver, each.player)]
    )


def of_notable_event(row: Any) -> EventSummary:
    """Summarises a NotableEvent that has come through `significant._with_details`."""
    summary = EventSummary(row.at, _title(row.type))
    if row.command_run:
        summary.system_user = row.command_run["user"]
    try:
        return _of_event(summary, row)
    except DAMAGE as error:
        problem = f"Event {row.version} of {row.stream} cannot be read: {error}"
        return EventSummary(row.at, summary.title, "alarm", details=[problem], player=row.player_id)


def _of_event(summary: EventSummary, row: Any) -> EventSummary:
    kind, _, name = row.stream.partition(":")
    if kind == "wallet":
        return _of_wallet(summary, row)
    if kind == "table":
        return _of_table(summary, name, row)
    if kind == "room":
        command = RoomStream.codec.decode(row.type, row.payload).command
        summary.actor, summary.reason, summary.room = command.actor, command.reason, name
        summary.title, summary.player = _ROOM_ORDERS[command.type], command.player
        return summary
    event = (GameStream if kind == "game" else CasinoStream).codec.decode(row.type, row.payload)
    summary.actor, summary.reason, summary.game = event.actor, event.reason, name
    if isinstance(event, RulesChanged):
        summary.details = console_changes(event.before, event.rules)
    return summary


def _of_wallet(summary: EventSummary, row: Any) -> EventSummary:
    event, summary.player = WalletStream.codec.decode(row.type, row.payload), row.player_id
    summary.actor, summary.reason = (
        getattr(event, "actor", None if row.type == wallet.AssignedToKey.type else summary.player),
        getattr(event, "reason", ""),
    )
    if row.logged_actor:
        summary.actor, summary.reason = row.logged_actor, row.logged_reason
    if isinstance(event, wallet.BalanceAdjusted):
        summary.round, summary.approver = event.round or "", event.approver or None
    if isinstance(event, wallet.Movement):
        balances = f"{chips(event.balance - event.amount)} → {chips(event.balance)}"
        summary.details = [f"{chips(event.amount, signed=True)} chips: {balances}"]
    else:
        summary.details = [protection_text(event, moment_text)]
    return summary


def _of_table(summary: EventSummary, table: str, row: Any) -> EventSummary:
    command = json.decode(row.payload, type=_WithCommand).command
    summary.actor, summary.reason = command.actor, command.reason or ""
    if command.round:
        summary.round = round_id(table, command.round)
        return summary
    summary.table = table
    if command.scope == "closed":
        summary.title = "Table closed" if command.type == "pause" else "Table reopened"
    elif command.game:
        was = f"{json.decode(row.opening)['game']} → " if row.opening else ""
        summary.details = [f"Game: {was}{command.game.name}"]
    else:
        summary.details = [_STATES[command.type]]
    return summary


def of_incident(row: Incident) -> EventSummary:
    summary = EventSummary(
        row.at, _title(row.kind), _TONES.get(row.kind, "alarm"), details=[row.detail]
    )
    if row.kind == "set_aside":
        summary.table = row.subject
    elif player := re.fullmatch(r"(?:#|player )([0-9]+)", row.subject):
        summary.player = int(player[1])
    else:
        summary.subject = row.subject
    return summary


def of_win(seat: Seat) -> EventSummary:
    won = f"Won {chips(seat.net)} chips, having staked {chips(seat.staked)}."
    return EventSummary(
        seat.ended_at, "Large win", "win", details=[won], player=seat.player_id, round=seat.round_id
    )


def of_request(row: AdjustmentRequest, *, refusal: bool = False) -> EventSummary:
    summary = EventSummary(row.at, "Adjustment requested", actor=row.actor_id, reason=row.reason)
    if refusal:
        summary.at, summary.title = row.decided_at or row.at, "Adjustment refused"
        summary.actor, summary.reason = row.decider_id, row.decider_reason
    summary.details = [f"{row}: {chips(row.amount, signed=True)} chips"]
    summary.player, summary.round = row.player_id, row.round
    return summary


def of_audit(row: AuditRun) -> EventSummary:
    summary = EventSummary(row.started_at, "Audit started", actor=row.started_by_id)
    summary.reason, summary.details = row.reason, [f"{row}: {row.state}"]
    return summary


def of_log_entry(row: LogEntry) -> EventSummary:
    summary = EventSummary(
        row.at, str(row), actor=row.actor_id, reason=row.reason, player=row.subject_id
    )
    match row.kind:
        case LogEntry.Kind.STAFF_CHANGED:
            before, after = row.data["before"], row.data["after"]
            summary.details = [f"{before} → {after}" if before else f"Given {after}."]
        case LogEntry.Kind.WEBHOOK_RESENT:
            summary.details = [row.data["what"]]
        case LogEntry.Kind.SITE_CHANGED:
            summary.details = [
                f"{key}: {before or 'none'} → {after or 'none'}"
                for key, before, after in row.data["changes"]
            ]
            summary.system_user = row.data["user"]
        case LogEntry.Kind.SITE_INVITATION_MADE | LogEntry.Kind.SITE_INVITATION_WITHDRAWN:
            until = moment_text(row.data["expires_at"])
            summary.details = [f"Invitation {row.data['id']}, for {row.data['uses']} until {until}"]
        case LogEntry.Kind.SEASON_ENDED:
            winners = ", ".join(f"#{player}" for player in row.data["winners"]) or "nobody"
            summary.details = [f"{row.data['name']}, won by {winners}"]
        case LogEntry.Kind.COMMAND_RUN:
            summary.details = [f"casino {row.data['command']}"]
            summary.system_user = row.data["user"]
        case LogEntry.Kind.ALARM_ACKNOWLEDGED if row.alarm:
            alarm = of_incident(row.alarm)
            summary.details = [f"{alarm.title}, {moment_text(alarm.at)}"]
            summary.player, summary.table = alarm.player, alarm.table
            summary.subject = alarm.subject
    return summary


def _title(kind: str) -> str:
    return _TITLES.get(kind) or kind.replace("_", " ").capitalize()
