"""What follows from an attempt: when to try again, when to give up, and when to raise an alarm.

A failure is blamed on the item if the receiver has taken another since this one first failed.
Such an item is retried by itself, and given up in the end. Any other failure is blamed on the
receiver, which is then tried less often, and loses nothing for as long as the feed keeps it.
"""

import logging
import random
from collections import defaultdict

from django.db.models import F

from casino.console import alarms
from casino.console.times import moment_text
from casino.integration.models import Delivery, Webhook
from casino.integration.webhooks.posting import LONGEST_HOLD, Outcome
from ledger import clock
from tables.models import Incident

log = logging.getLogger(__name__)

FIRST_RETRY, LONGEST_RETRY = 3 * clock.SECOND, 5 * clock.MINUTE
LONGEST_RETRY_OF_REJECTED = clock.HOUR
MOST_REJECTIONS = 24  # This many attempts at one item take about 13 hours.
FAILURES_BEFORE_REST, LONGEST_REST = 32, clock.MINUTE
FAILURES_BEFORE_ALARM, ALARM_AFTER = 3, clock.MINUTE
LONGEST_HOLD_WITHOUT_ALARM = 15 * clock.MINUTE
_MOST_DOUBLINGS = 20


def record(webhook: Webhook, outcomes: dict[int, Outcome], now: int) -> None:
    """Saves the outcomes on the deliveries. It changes the webhook too, but does not save it."""
    failed = Delivery.objects.in_bulk([id for id, outcome in outcomes.items() if outcome.problem])
    was_failing = bool(webhook.failures)
    # Deliveries that change alike share one statement.
    changes: defaultdict[tuple[tuple[str, object], ...], list[int]] = defaultdict(list)
    for id, outcome in outcomes.items():
        if not outcome.problem:
            webhook.delivered_at, webhook.failures, webhook.resting_until = outcome.at, 0, 0
            webhook.problem, webhook.alarmed = "", False
            changes[("state", Delivery.State.DELIVERED), ("due_at", None), ("problem", "")] += [id]
        elif id in failed:
            changes[tuple(_after_failure(webhook, failed[id], outcome, now).items())] += [id]
    for change, ids in changes.items():
        rows = Delivery.objects.filter(id__in=ids)
        rows.update(attempts=F("attempts") + 1, tried_at=now, **dict(change))
    if holds := [outcome for outcome in outcomes.values() if outcome.held_until]:
        _hold(webhook, max(holds, key=lambda outcome: outcome.held_until), now)
    if was_failing and not webhook.failures:
        put_off = webhook.deliveries.filter(due_at__range=(now + FIRST_RETRY + 1, clock.NEVER - 1))
        put_off.filter(rejections=0).update(due_at=now)


def is_down(webhook: Webhook) -> bool:
    """Whether the receiver counts as down, and so is sent a few items at a time with rests."""
    return webhook.failures >= FAILURES_BEFORE_REST


def is_held(webhook: Webhook, now: int) -> bool:
    """Whether the receiver itself has asked to be sent nothing, by Retry-After or by 410."""
    since = webhook.held_until - LONGEST_HOLD
    return webhook.is_stopped or not clock.has_passed(LONGEST_HOLD, since, now)


def is_resting(webhook: Webhook, now: int) -> bool:
    since = webhook.resting_until - LONGEST_REST
    return is_held(webhook, now) or not clock.has_passed(LONGEST_REST, since, now)


def needs_alarm(webhook: Webhook, now: int) -> bool:
    has_lasted = now - webhook.failing_since >= ALARM_AFTER
    is_known = webhook.alarmed or webhook.is_stopped
    return webhook.failures >= FAILURES_BEFORE_ALARM and has_lasted and not is_known


def raise_alarm(webhook: Webhook) -> None:
    webhook.alarmed = True
    _alarm("webhook_down", webhook, f"{webhook.problem}. Its items are kept, and will be retried.")


def report_missed(webhook: Webhook, detail: str) -> None:
    """Raises an alarm about missed items, unless this webhook already has one that is open."""
    if not alarms.unacknowledged().filter(kind="webhook_missed_items", subject=str(webhook)):
        _alarm("webhook_missed_items", webhook, detail)


def _after_failure(
    webhook: Webhook, delivery: Delivery, outcome: Outcome, now: int
) -> dict[str, object]:
    change: dict[str, object] = {"problem": outcome.problem}
    longest = LONGEST_RETRY
    if not delivery.first_failed_at:
        change["first_failed_at"] = now
    if outcome.unavailable or not 0 < delivery.first_failed_at < webhook.delivered_at:
        _blame_receiver(webhook, outcome, now)
    elif delivery.rejections + 1 < MOST_REJECTIONS:
        change["rejections"], longest = delivery.rejections + 1, LONGEST_RETRY_OF_REJECTED
    else:
        given_up = f"{delivery} was given up. {outcome.problem}. The console can resend it."
        report_missed(webhook, given_up)
        return change | {"state": Delivery.State.FAILED, "due_at": None}
    wait = FIRST_RETRY * 2 ** min(delivery.attempts, _MOST_DOUBLINGS)
    return change | {"due_at": now + _jittered(min(wait, longest))}


def _blame_receiver(webhook: Webhook, outcome: Outcome, now: int) -> None:
    if not webhook.failures or webhook.failing_since > now:
        webhook.failing_since = now
    webhook.failures += 1
    webhook.problem = outcome.problem
    if is_down(webhook):
        rest = max(FIRST_RETRY, (now - webhook.failing_since) // 4)
        webhook.resting_until = now + _jittered(min(rest, LONGEST_REST))


def _hold(webhook: Webhook, outcome: Outcome, now: int) -> None:
    if is_held(webhook, now) and outcome.held_until <= webhook.held_until:
        return
    webhook.held_until = outcome.held_until
    if webhook.is_stopped:
        detail = (
            f"{outcome.problem}, so nothing more is sent. Its items are kept. To go on, resend "
            "them from the console or use `casino webhook --move`. Otherwise remove it."
        )
    elif webhook.held_until - now > LONGEST_HOLD_WITHOUT_ALARM and not webhook.alarmed:
        until = moment_text(webhook.held_until)
        detail = f"{outcome.problem}, and asked for a pause until {until}. Its items are kept."
    else:
        return
    webhook.alarmed = True
    _alarm("webhook_down", webhook, detail)


def _jittered(wait: int) -> int:
    """Takes up to a quarter off, so that items which failed together do not come back together.

    There are only a few possible results, because deliveries that change alike share a statement.
    """
    return wait * random.randint(24, 32) // 32


def _alarm(kind: str, webhook: Webhook, detail: str) -> None:
    log.warning("%s: %s", webhook, detail)
    Incident.record(kind, str(webhook), detail)
