"""Summarises the operators' actions that are recorded outside the ledger."""

from dataclasses import replace

from casino.console.models import Acknowledgement, ResetLink
from casino.console.queries.event_summaries import EventSummary, of_incident
from casino.console.times import moment_text


def of_acknowledgement(row: Acknowledgement) -> EventSummary:
    alarm = of_incident(row.alarm)
    return replace(
        alarm,
        at=row.at,
        title="Alarm acknowledged",
        tone="action",
        actor=row.actor_id,
        reason=row.reason,
        details=[f"{alarm.title}, {moment_text(alarm.at)}"],
    )


def of_reset_link(row: ResetLink) -> EventSummary:
    return EventSummary(
        row.at, "Reset link given", actor=row.actor_id, reason=row.reason, player=row.player_id
    )
